"""Derives the polynomials and constants of the elementary functions.

Run it to rewrite core/cuda/math/coefficients.cuh, or with --check to fail if that file differs.
"""

import argparse
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

__all__ = [
    "F32",
    "F64",
    "HEADER",
    "WORKING_BITS",
    "Fit",
    "Format",
    "Real",
    "header_text",
    "literal",
    "polynomials",
    "round_to",
    "table",
    "update",
    "wrap",
]

Real: TypeAlias = Any  # mpmath has no type annotations.

HEADER = Path(__file__).parents[1] / "cuda" / "math" / "coefficients.cuh"
WORKING_BITS = 256
TWO_OVER_PI_WORDS = 19  # Reaches 192 bits past the last place of the largest f64.


class Format(NamedTuple):
    name: str
    digits: int
    exponent_bits: int


F32 = Format("f32", 24, 8)
F64 = Format("f64", 53, 11)


class Fit(NamedTuple):
    """A polynomial P such that function(x) is about head(x) + factor(x) * P(x**power)."""

    name: str
    formula: str
    function: Callable[[Real], Real]
    head: Callable[[Real], Real]
    factor: Callable[[Real], Real]
    power: int
    interval: tuple[float, float]
    terms: tuple[int, int]  # For f32 and for f64.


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


def round_to(value: Real, digits: int) -> Real:
    with mp.workprec(digits):
        return +value


def solve(fit: Fit, terms: int, digits: int) -> tuple[list[Real], Real]:
    """The coefficients from the constant term up, and their largest relative error at the nodes.

    Least squares on Chebyshev nodes comes close to the minimax polynomial. Coefficients are
    rounded one at a time, so that those still free make up for the rounding.
    """
    low, high = (mp.mpf(end) ** fit.power for end in fit.interval)
    count = 8 * terms
    rows, targets = [], []
    for node in range(count):
        z = (low + high + (high - low) * mp.cospi(mp.mpf(2 * node + 1) / (2 * count))) / 2
        x = z if fit.power == 1 else mp.sqrt(z)
        exact = fit.function(x)
        weight = fit.factor(x) / exact
        rows.append([weight * z**k for k in range(terms)])
        targets.append(1 - fit.head(x) / exact)

    # The normal equations, made triangular from the highest term down.
    columns = [*zip(*rows, strict=True), targets]
    system = [[mp.fdot(a, b) for b in columns] for a in columns[:-1]]
    for k in reversed(range(terms)):
        for i in range(k):
            ratio = system[i][k] / system[k][k]
            system[i] = [a - ratio * b for a, b in zip(system[i], system[k], strict=True)]

    coefficients: list[Real] = []
    for k, equation in enumerate(system):
        rest = equation[-1] - mp.fdot(equation[:k], coefficients)
        coefficients.append(round_to(rest / equation[k], digits))
    error = max(abs(mp.fdot(r, coefficients) - t) for r, t in zip(rows, targets, strict=True))
    return coefficients, error


def literal(value: Real, form: Format) -> str:
    if form is F64:
        return repr(float(value))
    return np.format_float_scientific(np.float32(float(value)), trim="0") + "f"


def wrap(start: str, items: list[str], end: str) -> list[str]:
    indent = " " * len(start)
    return textwrap.wrap(
        ", ".join(items) + end,
        width=100,
        initial_indent=start,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )


def table(name: str, comment: str, values: list[Real]) -> list[str]:
    items = [literal(value, F64) for value in values]
    return [f"// {comment}", f"GA_TABLE f64 {name}[] = {{", *wrap("    ", items, "};"), ""]


def header_text(generator: str, namespace: str, body: list[str]) -> str:
    """`body` within `namespace`, under a note that names the file `generator`."""
    opening = [
        f"// Generated by core/tools/{Path(generator).name}. Do not edit.",
        "// clang-format off",
        '#pragma once\n\n#include "math/arithmetic.cuh"\n',
        f"namespace {namespace} {{\n",
    ]
    return "\n".join([*opening, *body, f"}}  // namespace {namespace}", ""])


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


def polynomials(form: Format, fits: list[Fit]) -> list[str]:
    lines = []
    for fit in fits:
        coefficients, error = solve(fit, fit.terms[form is F64], form.digits)
        low, high = fit.interval
        lines += [
            "",
            f"  // {fit.formula} on [{low}, {high}], to {float(-mp.log(error, 2)):.1f} bits.",
            f"  static GA_INLINE {form.name} {fit.name}({form.name} x) {{",
            *wrap("    return horner(", ["x", *(literal(c, form) for c in coefficients)], ");"),
            "  }",
        ]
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


def update(header: Path, text: str, description: str) -> None:
    """Write the header, or compare it if the command line says so."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--check", action="store_true", help="compare instead of writing")
    if not parser.parse_args().check:
        header.write_text(text)
    elif header.read_text() != text:
        raise SystemExit(f"{header} is out of date. Run {parser.prog} to regenerate it.")


if __name__ == "__main__":
    update(HEADER, render(), __doc__)
