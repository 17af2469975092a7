"""Derives the polynomials and series of the gamma, zeta and error functions.

Run it to rewrite gamma_coefficients.cuh and error_coefficients.cuh in core/cuda/special, or with
--check to fail if either differs.
"""

from collections.abc import Callable
from functools import cache

from coefficient_headers import CUDA, F32, F64, Real, header_text, literal, round_to, table, update
from least_squares_fits import WORKING_BITS, Fit, polynomials
from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

__all__ = ["render"]

FOLDER = CUDA / "special"
STIRLING_FROM = 8
ERFCX_PIVOT = 2.5


@cache
def digamma_root(near: float) -> Real:
    return mp.findroot(mp.digamma, near)


def stirling_head(x: Real) -> Real:
    return (x - 0.5) * mp.log(x) - x + mp.log(2 * mp.pi) / 2


def erfcx_argument(q: Real) -> Real:
    return ERFCX_PIVOT * (1 + q) / (1 - q)


def erfcx(x: Real) -> Real:
    return mp.exp(x * x) * mp.erfc(x)


def erfinv_at(w: Real) -> Real:
    """erfinv(x), where w = -log(1 - x^2)."""
    logarithm = -w - mp.log1p(mp.sqrt(-mp.expm1(-w)))
    return mp.findroot(lambda y: mp.log(mp.erfc(y)) - logarithm, mp.sqrt(w))


def plain(
    name: str,
    formula: str,
    function: Callable[[Real], Real],
    interval: tuple[float, float],
    terms: tuple[int, int],
) -> Fit:
    return Fit(name, formula, function, lambda x: 0, lambda x: 1, 1, interval, terms)


# A fit with no terms for a type is left out of it.
# fmt: off
GAMMA_FITS = [
    Fit("reciprocal", "1 / gamma(1 + x) = 1 + x P(x)", lambda x: mp.rgamma(1 + x),
        lambda x: 1, lambda x: x, 1, (-0.5, 0.5), (0, 15)),
    Fit("log_near_two", "gammaln(2 + x) = x P(x)", lambda x: mp.loggamma(2 + x),
        lambda x: 0, lambda x: x, 1, (-0.75, 0.25), (9, 20)),
    Fit("stirling", "gammaln(1/x) = Stirling's formula + x P(x^2)",
        lambda x: 1 + mp.loggamma(1 / x) - stirling_head(1 / x),
        lambda x: 1, lambda x: x, 2, (0, 1 / STIRLING_FROM), (2, 6)),
    plain("digamma_positive", "digamma(y) = (y - root) P(x) / y, y = x + 1.5,",
          lambda x: mp.digamma(x + 1.5) * (x + 1.5) / (x + 1.5 - digamma_root(1.5)),
          (-0.5, 0.5), (9, 17)),
    plain("digamma_negative", "digamma(y) = (y - root) P(x) / (y (y + 1)), y = x - 0.5,",
          lambda x: mp.digamma(x - 0.5) * (x * x - 0.25) / (x - 0.5 - digamma_root(-0.5)),
          (-0.5, 0.5), (0, 22)),
    Fit("digamma_far", "log(1/x) - x/2 - digamma(1/x) = x^2 P(x^2)",
        lambda x: 1 - mp.log(x) - x / 2 - mp.digamma(1 / x),
        lambda x: 1, lambda x: x**2, 2, (0, 1 / STIRLING_FROM), (2, 6)),
    Fit("zeta", "zeta(x) = 1 / (x - 1) + 1/2 + x P(x)", mp.zeta,
        lambda x: 1 / (x - 1) + 0.5, lambda x: x, 1, (-0.5, 2), (0, 15)),
]

ERROR_FITS = [
    Fit("erf_near", "erf(x) = x + x P(x^2)", mp.erf,
        lambda x: x, lambda x: x, 2, (0, 1), (7, 12)),
    # An error in the exponent counts in proportion to erfc.
    Fit("erf_far", "erf(x + 1) = 1 - exp(P(x))",
        lambda x: 1 + mp.erfc(x + 1) * mp.log(mp.erfc(x + 1)),
        lambda x: 1, lambda x: mp.erfc(x + 1), 1, (0, 5), (7, 17)),
    Fit("erfcx", f"0.5 / erfcx(y) = 0.5 + y P(x), x = (y - {ERFCX_PIVOT}) / (y + {ERFCX_PIVOT}),",
        lambda x: 0.5 / erfcx(erfcx_argument(x)),
        lambda x: 0.5, erfcx_argument, 1, (-1, 1), (13, 29)),
    plain("erfinv_near", "erfinv(y) = y P(x), x = -log(1 - y^2) - 2.5,",
          lambda x: erfinv_at(x + 2.5) / mp.sqrt(-mp.expm1(-x - 2.5)), (-2.5, 2.5), (10, 23)),
    # In f64 it is only a first guess.
    *(plain("erfinv_far", "erfinv(y) = s P(x), s^2 = -log(1 - y^2), x = 1/s - 0.25,",
            lambda x: erfinv_at((x + 0.25) ** -2) * (x + 0.25), (low, 0.2), terms)
      for low, terms in [(-0.153, (10, 0)), (-0.22, (0, 10))]),
    Fit("dawsn", "dawsn(x) = x + x^3 P(x^2)",
        lambda x: mp.sqrt(mp.pi) / 2 * mp.exp(-x * x) * mp.erfi(x),
        lambda x: x, lambda x: x**3, 2, (0, 1), (0, 12)),
]
# fmt: on


def uniform_series(terms: int) -> list[Real]:
    """The Taylor series of f = z / v, where z^2 / 2 = v - log(1 + v).

    It follows term by term from f - z f' = f^2 (f + z).
    """
    f, square = [mp.one], [mp.one]
    for m in range(1, terms):
        partial = mp.fdot(f[1:], f[:0:-1])
        cube = partial + mp.fdot(f[1:], square[:0:-1])
        f.append(-(cube + square[-1]) / (m + 2))
        square.append(partial + 2 * f[-1])
    return f


def gamma_tables() -> list[str]:
    bernoulli = [mp.bernoulli(2 * k) for k in range(1, 13)]
    log_series = [1 - mp.euler, *((-1) ** k * (mp.zeta(k) - 1) / k for k in range(2, 41))]
    return [
        *table(
            "stirling_series",
            "B(2k) / (2k (2k - 1)), from k = 1.",
            [b / (2 * k * (2 * k - 1)) for k, b in enumerate(bernoulli, 1)],
        ),
        *table(
            "euler_maclaurin_series",
            "B(2k) / (2k)!, from k = 1.",
            [b / mp.factorial(2 * k) for k, b in enumerate(bernoulli, 1)],
        ),
        *table("log_gamma_series", "The Taylor series of gammaln(2 + x) / x.", log_series),
        *table(
            "uniform_gamma_series",
            "The Taylor series in z of z / v, where z^2 / 2 = v - log(1 + v).",
            uniform_series(30),
        ),
    ]


def gamma_constants() -> dict[str, Real]:
    return {
        "half_log_two_pi": mp.log(2 * mp.pi) / 2,
        "positive_root": digamma_root(1.5) - 1,
        "negative_root": digamma_root(-0.5),
    }


def render(name: str, fits: list[Fit], constants: dict[str, Real], tables: list[str]) -> str:
    """The text of a header. Each constant is written as the sum of two numbers."""
    lines = [f"template <class T> struct {name};\n"]
    for form in (F32, F64):
        lines += ["template <>", f"struct {name}<{form.name}> {{"]
        for constant, value in constants.items():
            high = round_to(value, form.digits)
            for suffix, part in (("", high), ("_low", value - high)):
                declaration = f"static constexpr {form.name} {constant}{suffix}"
                lines.append(f"  {declaration} = {literal(part, form)};")
        lines += [*polynomials(form, [fit for fit in fits if fit.terms[form is F64]]), "};", ""]
    return header_text(__file__, "ga::elementary", [*lines, *tables])


if __name__ == "__main__":
    with mp.workprec(WORKING_BITS):
        gamma = render("GammaCoefficients", GAMMA_FITS, gamma_constants(), gamma_tables())
        weights = [mp.exp(-mp.mpf(k * k) / 16) / mp.pi / (1 if k else 2) for k in range(28)]
        error = render(
            "ErrorCoefficients",
            ERROR_FITS,
            {"erfcx_pivot": mp.mpf(ERFCX_PIVOT)},
            table("faddeeva_weights", "exp(-(k/4)^2) / pi, halved for k = 0.", weights),
        )
    update(FOLDER / "gamma_coefficients.cuh", gamma, __doc__)
    update(FOLDER / "error_coefficients.cuh", error, __doc__)
