"""Derives the polynomials and constants of the elementary functions.

Run it to rewrite core/cuda/math/coefficients.cuh, or with --check to fail if that file differs.
"""

from collections.abc import Callable

from coefficient_headers import (
    CUDA,
    F32,
    F64,
    Format,
    Real,
    header_text,
    literal,
    round_to,
    update,
    wrap,
)
from least_squares_fits import WORKING_BITS, Fit, polynomials
from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

__all__ = ["render"]

TWO_OVER_PI_WORDS = 19  # Reaches 192 bits past the last place of the largest f64.


def odd(name: str, function: Callable[[Real], Real], reach: float, terms: tuple[int, int]) -> Fit:
    formula = f"{name}(x) = x + x^3 P(x^2)"
    return Fit(name, formula, function, lambda x: x, lambda x: x**3, 2, (0, reach), terms)


# Each interval is a little wider than its reduction gives, to allow for rounding there.
HALF_LN2 = 0.3467
QUARTER_PI = 0.792

# fmt: off
FITS = [
    Fit("exp", "exp(x) = 1 + x + x^2 P(x)", mp.exp,
        lambda x: 1 + x, lambda x: x**2, 1, (-HALF_LN2, HALF_LN2), (5, 10)),
    Fit("exp_precise", "exp(x) = 1 + x + x^2/2 + x^3 P(x)", mp.exp,
        lambda x: 1 + x + x**2 / 2, lambda x: x**3, 1, (-HALF_LN2, HALF_LN2), (5, 10)),
    Fit("exp2", "2^x = 1 + x P(x)", lambda x: 2**x,
        lambda x: 1, lambda x: x, 1, (-0.5, 0.5), (6, 11)),
    Fit("expm1", "expm1(x) = x + x^2 P(x)", mp.expm1,
        lambda x: x, lambda x: x**2, 1, (-HALF_LN2, HALF_LN2), (6, 11)),
    Fit("log1p", "log1p(x) = x + x^2 P(x)", mp.log1p,
        lambda x: x, lambda x: x**2, 1, (-0.293, 0.4143), (9, 21)),
    Fit("log_ratio", "log((1 + x) / (1 - x)) = 2x + 2x^3/3 + x^5 P(x^2)", lambda x: 2 * mp.atanh(x),
        lambda x: 2 * x + 2 * x**3 / 3, lambda x: x**5, 2, (0, 0.1716), (3, 7)),
    odd("sin", mp.sin, QUARTER_PI, (3, 6)),
    Fit("cos", "cos(x) = 1 + x^2 P(x^2)", mp.cos,
        lambda x: 1, lambda x: x**2, 2, (0, QUARTER_PI), (4, 7)),
    odd("tan", mp.tan, QUARTER_PI, (7, 14)),
    odd("asin", mp.asin, 0.5, (5, 12)),
    odd("atan", mp.atan, 1, (9, 20)),
    odd("sinh", mp.sinh, HALF_LN2, (2, 5)),
    Fit("cosh", "cosh(x) = 1 + x^2 P(x^2)", mp.cosh,
        lambda x: 1, lambda x: x**2, 2, (0, HALF_LN2), (3, 5)),
    odd("tanh", mp.tanh, 0.625, (5, 11)),
    Fit("inverse_cbrt", "1 / cbrt(x) = P(x)", lambda x: 1 / mp.cbrt(x),
        lambda x: 0, lambda x: 1, 1, (0.5, 1), (6, 6)),
]
# fmt: on


def constants(form: Format) -> list[str]:
    full = form.digits
    splits = {
        "ln2": (mp.ln2, [full, full]),
        # Its product with any exponent is exact.
        "short_ln2": (mp.ln2, [full - form.exponent_bits, full]),
        "log2e": (1 / mp.ln2, [full, full]),
        "log10e": (1 / mp.ln10, [full, full]),
        "log10_2": (mp.log10(2), [full, full]),
        "two_thirds": (mp.mpf(2) / 3, [full, full]),
        "half_pi": (mp.pi / 2, [full, full, full]),
    }
    lines = []
    for name, (rest, widths) in splits.items():
        for suffix, width in zip(("high", "low", "lowest"), widths, strict=False):
            part = round_to(rest, width)
            rest = rest - part
            lines.append(f"  static constexpr {form.name} {name}_{suffix} = {literal(part, form)};")
    return lines


def two_over_pi() -> list[str]:
    bits = 64 * TWO_OVER_PI_WORDS
    with mp.workprec(bits + 64):
        scaled = int(mp.ldexp(2 / mp.pi, bits))
    words = [f"0x{(scaled >> shift) % 2**64:016x}ull" for shift in range(bits, -1, -64)]
    return [
        "// The bits of 2 / pi. The binary point follows the first word.",
        "GA_TABLE u64 two_over_pi_bits[] = {",
        *wrap("    ", words, "};"),
    ]


def render() -> str:
    lines = ["template <class T> struct Coefficients;\n"]
    with mp.workprec(WORKING_BITS):
        for form in (F32, F64):
            lines += ["template <>", f"struct Coefficients<{form.name}> {{"]
            lines += [*constants(form), *polynomials(form, FITS), "};", ""]
    return header_text(__file__, "ga::elementary", [*lines, *two_over_pi(), ""])


if __name__ == "__main__":
    update(CUDA / "math" / "coefficients.cuh", render(), __doc__)
