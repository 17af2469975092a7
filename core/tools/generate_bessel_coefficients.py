"""Derives the polynomials of the Bessel functions.

Run it to rewrite core/cuda/math/bessel_coefficients.cuh, or with --check to fail if that differs.
"""

from coefficient_headers import CUDA, F32, F64, header_text, update
from least_squares_fits import WORKING_BITS, Fit, polynomials
from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

__all__ = ["render"]

SPLIT = 8

# fmt: off
FITS = [
    Fit("i0_near", "I0(x) = 1 + x^2 P(x^2)", lambda x: mp.besseli(0, x),
        lambda x: 1, lambda x: x**2, 2, (0, SPLIT), (9, 15)),
    Fit("i0_far", "I0(1/x) = exp(1/x) sqrt(x) P(x)",
        lambda x: mp.besseli(0, 1 / x) / (mp.exp(1 / x) * mp.sqrt(x)),
        lambda x: 0, lambda x: 1, 1, (0, 1 / SPLIT), (6, 23)),
]
# fmt: on


def render() -> str:
    """The text of the header."""
    lines = ["template <class T> struct BesselCoefficients;\n"]
    with mp.workprec(WORKING_BITS):
        for form in (F32, F64):
            lines += ["template <>", f"struct BesselCoefficients<{form.name}> {{"]
            lines.append(f"  static constexpr {form.name} i0_split = {SPLIT};")
            lines += [*polynomials(form, FITS), "};", ""]
    return header_text(__file__, "ga::elementary", lines)


if __name__ == "__main__":
    update(CUDA / "math" / "bessel_coefficients.cuh", render(), __doc__)
