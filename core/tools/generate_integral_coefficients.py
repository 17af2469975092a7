"""Derives the polynomials of the exponential, trigonometric and Fresnel integrals, and of spence.

Run it to rewrite core/cuda/special/integral_coefficients.cuh, or with --check to compare.
"""

from chebyshev_fits import WORKING_BITS, Series, expand, function_lines
from coefficient_headers import CUDA, F64, Real, header_text, literal, table, update
from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

__all__ = ["render"]

BERNOULLI_TERMS = 11  # Each gains a factor of 36 where |u| <= pi / 3.


def ei_root() -> Real:
    return mp.findroot(mp.ei, 0.3725)


def circular(x: Real) -> Real:
    """g + if, where Ci = f sin x - g cos x and Si = pi/2 - f cos x - g sin x (DLMF 6.2.17)."""
    return mp.e1(mp.mpc(0, -x)) * mp.expj(-x)


def fresnel(angle: Real) -> Real:
    """pi x (g + if) at angle = pi x^2 / 2, for the auxiliary functions of DLMF 7.2.10."""
    x = mp.sqrt(2 * angle / mp.pi)
    rest = mp.mpc(1, 1) / 2 * mp.erfc(mp.sqrt(mp.mpc(0, -angle)))
    return mp.pi * x * rest * mp.expj(-angle)


# fmt: off
SERIES = [
    Series("e1_near", "E1(t) = P(t) - log(t)", lambda t: mp.e1(t) + mp.log(t), 1),
    Series("ei_near", "Ei(t) = log(t / root) + (t - root) P(t)",
           lambda t: (mp.ei(t) - mp.log(t / ei_root())) / (t - ei_root()), 4),
    Series("circular_f", "The auxiliary f(x) of Si and Ci is t P(t) with t = 1/x",
           lambda t: circular(1 / t).imag / t, 0.375),
    Series("circular_g", "The auxiliary g(x) of Si and Ci is t^2 P(t) with t = 1/x",
           lambda t: circular(1 / t).real / t**2, 0.375),
    Series("fresnel_f", "Fresnel's f(x) is P(t) / (pi x) with t = 1/a, a = pi x^2 / 2",
           lambda t: fresnel(1 / t).imag, 0.375),
    Series("fresnel_g", "Fresnel's g(x) is P(t) / (pi x a) with t = 1/a, a = pi x^2 / 2",
           lambda t: fresnel(1 / t).real / t, 0.375),
]
# fmt: on


def render() -> str:
    """The text of the header."""
    lines = ["using elementary::horner;\n"]
    with mp.workprec(WORKING_BITS):
        root = ei_root()
        constants = {"euler": mp.euler, "ei_root": root, "ei_root_low": root - float(root)}
        for name, value in constants.items():
            lines.append(f"inline constexpr f64 {name} = {literal(value, F64)};")
        evens = range(2, 2 * BERNOULLI_TERMS + 1, 2)
        ratios = [mp.bernoulli(k) / mp.factorial(k + 1) for k in evens]
        lines += ["", *table("bernoulli_ratios", "B(2k) / (2k + 1)! from k = 1.", ratios)]
        for series in SERIES:
            lines += function_lines(series, expand(series), F64)
    return header_text(__file__, "ga::special::integrals", lines)


if __name__ == "__main__":
    update(CUDA / "special" / "integral_coefficients.cuh", render(), __doc__)
