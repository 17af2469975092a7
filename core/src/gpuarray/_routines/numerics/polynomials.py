"""Functions of polynomials, given as a `poly1d` or as coefficients from the highest power down.

A result is a `poly1d` if an argument is one. Making that waits, to drop its leading zeros.
"""

from __future__ import annotations

from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._routines.numerics import coefficients as arithmetic
from gpuarray._routines.numerics.convolution import convolve
from gpuarray._routines.numerics.polynomial_algebra import roots_of
from gpuarray._routines.numerics.polynomial_class import POLYNOMIALS, poly1d
from gpuarray._routines.ufuncs import add, subtract

__all__ = [
    "poly",
    "polyadd",
    "polyder",
    "polydiv",
    "polyint",
    "polymul",
    "polysub",
    "polyval",
    "roots",
]


def _bare(p: Any) -> Any:
    return p.coeffs if isinstance(p, POLYNOMIALS) else p


def _like(result: ndarray, *arguments: Any) -> Any:
    return poly1d(result) if any(isinstance(p, POLYNOMIALS) for p in arguments) else result


def poly(seq_of_zeros: Any) -> Any:
    """The coefficients of the monic polynomial with these roots, or 1.0 if there are none.

    They are real if complex roots come in conjugate pairs, and it waits to see whether they do.
    A square matrix stands for its eigenvalues, which gives its characteristic polynomial.
    """
    result = arithmetic.from_roots(_bare(seq_of_zeros))
    return result if result.size > 1 else 1.0


def roots(p: Any) -> ndarray:
    """The roots, in no particular order. They are real if `p` and all of them are. It waits."""
    return roots_of(_bare(p))


def polyval(p: Any, x: Any) -> Any:
    """The value of `p` at each of `x`, by Horner's rule. It does not wait.

    If `x` is a `poly1d`, the result is their composition.
    """
    if isinstance(x, POLYNOMIALS):
        return poly1d(p)(x)
    return arithmetic.evaluate(to_array(_bare(p)), x)


def polyadd(a1: Any, a2: Any) -> Any:
    """The sum of two polynomials. It waits only to make a `poly1d`."""
    return _like(arithmetic.combine(add, _bare(a1), _bare(a2)), a1, a2)


def polysub(a1: Any, a2: Any) -> Any:
    """The first polynomial less the second. It waits only to make a `poly1d`."""
    return _like(arithmetic.combine(subtract, _bare(a1), _bare(a2)), a1, a2)


def polymul(a1: Any, a2: Any) -> Any:
    """The product of two polynomials. It waits to drop the leading zeros of a device array."""
    return _like(convolve(poly1d(a1).coeffs, poly1d(a2).coeffs), a1, a2)


def polydiv(u: Any, v: Any) -> tuple[Any, Any]:
    """The quotient and the remainder. It waits, to drop the latter's leading terms up to 1e-8."""
    quotient, remainder = arithmetic.long_division(_bare(u), _bare(v))
    return _like(quotient, u, v), _like(remainder, u, v)


def polyder(p: Any, m: int = 1) -> Any:
    """The derivative of order `m`. It waits only to make a `poly1d`."""
    return _like(arithmetic.derivative(to_array(_bare(p)), m), p)


def polyint(p: Any, m: int = 1, k: Any = None) -> Any:
    """The integral of order `m`. It waits only to make a `poly1d`.

    `k` is the constant of every integration (default 0), or one for each in turn.
    """
    return _like(arithmetic.integral(to_array(_bare(p)), m, k), p)
