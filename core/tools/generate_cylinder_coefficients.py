"""Derives the polynomials of the Bessel functions J, Y, I and K of orders 0 and 1.

Run it to rewrite core/cuda/special/cylinder_coefficients.cuh, or with --check to compare.
"""

import functools

from chebyshev_fits import WORKING_BITS, Series, expand, function_lines
from coefficient_headers import CUDA, F32, F64, Real, header_text, update
from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

__all__ = ["render"]


@functools.cache
def wave(n: int, t: Real) -> Real:
    """(J + iY) sqrt(x) exp(-i (x - (2n + 1) pi / 4)), at x = 1 / sqrt(t)."""
    x = 1 / mp.sqrt(t)
    return mp.hankel1(n, x) * mp.sqrt(x) * mp.expj((2 * n + 1) * mp.pi / 4 - x)


def y_rest(n: int, x: Real) -> Real:
    return (mp.bessely(n, x) - 2 / mp.pi * (mp.log(x) * mp.besselj(n, x) - n / x)) / x**n


def k_rest(n: int, x: Real) -> Real:
    return (mp.besselk(n, x) + (-1) ** n * mp.log(x) * mp.besseli(n, x) - n / x) / x**n


def k_far(n: int, t: Real) -> Real:
    return mp.besselk(n, 1 / t) * mp.exp(1 / t) / mp.sqrt(t)


# fmt: off
SERIES = [
    Series("j0_near", "J0(x) = 1 + t P(t) with t = x^2",
           lambda t: (mp.j0(mp.sqrt(t)) - 1) / t, 16),
    Series("j1_near", "J1(x) = x (1/2 + t P(t)) with t = x^2",
           lambda t: (mp.j1(mp.sqrt(t)) / mp.sqrt(t) - 0.5) / t, 16),
    Series("y0_near", "Y0(x) = 2/pi log(x) J0(x) + P(t) with t = x^2",
           lambda t: y_rest(0, mp.sqrt(t)), 16),
    Series("y1_near", "Y1(x) = 2/pi (log(x) J1(x) - 1/x) + x P(t) with t = x^2",
           lambda t: y_rest(1, mp.sqrt(t)), 16),
    Series("modulus0", "|J0(x) + i Y0(x)| = P(t) / sqrt(x) with t = 1/x^2",
           lambda t: abs(wave(0, t)), 1 / 16),
    Series("modulus1", "|J1(x) + i Y1(x)| = P(t) / sqrt(x) with t = 1/x^2",
           lambda t: abs(wave(1, t)), 1 / 16),
    Series("phase0", "arg(J0(x) + i Y0(x)) = x - pi/4 + P(t) / x with t = 1/x^2",
           lambda t: mp.arg(wave(0, t)) / mp.sqrt(t), 1 / 16),
    Series("phase1", "arg(J1(x) + i Y1(x)) = x - 3pi/4 + P(t) / x with t = 1/x^2",
           lambda t: mp.arg(wave(1, t)) / mp.sqrt(t), 1 / 16),
    Series("i1_near", "I1(x) = x (1/2 + t P(t)) with t = x^2",
           lambda t: (mp.besseli(1, mp.sqrt(t)) / mp.sqrt(t) - 0.5) / t, 64, centred=False),
    Series("i1_far", "I1(x) = exp(x) P(t) / sqrt(x) with t = 1/x",
           lambda t: mp.besseli(1, 1 / t) / (mp.exp(1 / t) * mp.sqrt(t)), 1 / 8),
    Series("k0_near", "K0(x) = P(t) - log(x) I0(x) with t = x^2",
           lambda t: k_rest(0, mp.sqrt(t)), 1),
    Series("k1_near", "K1(x) = 1/x + log(x) I1(x) + x P(t) with t = x^2",
           lambda t: k_rest(1, mp.sqrt(t)), 1),
    Series("k0_far", "K0(x) = exp(-x) P(t) / sqrt(x) with t = 1/x", lambda t: k_far(0, t), 1),
    Series("k1_far", "K1(x) = exp(-x) P(t) / sqrt(x) with t = 1/x", lambda t: k_far(1, t), 1),
]
# fmt: on


def render() -> str:
    """The text of the header."""
    lines = ["using elementary::horner;\n"]
    with mp.workprec(WORKING_BITS):
        for series in SERIES:
            chebyshev = expand(series)
            for form in (F32, F64):
                lines += function_lines(series, chebyshev, form)
    return header_text(__file__, "ga::special::cylinder", lines)


if __name__ == "__main__":
    update(CUDA / "special" / "cylinder_coefficients.cuh", render(), __doc__)
