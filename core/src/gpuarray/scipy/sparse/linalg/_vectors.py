"""Lengths, inner products and orthogonalisation, with their results on the host."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.algebra.products import matvec
from gpuarray._routines.algebra.products.tensors import vdot

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray

    Weight = Callable[[ndarray], ndarray] | None
    """The matrix B of the inner product `conj(x) B y`, or None for the identity."""

__all__ = ["epsilon", "floating", "inner", "length", "orthogonalise", "unit_near", "wide"]

_LEAST_SAFE_SQUARE = {"f": 1e-25, "d": 1e-280}


def floating(dtype: Any) -> numpy.dtype[Any]:
    """The dtype if solvers work in it, and otherwise float64, which None also gives."""
    known = numpy.dtype(dtype)
    return numpy.dtype(known.char if known.char in "fdFD" else "D" if known.kind == "c" else "d")


def wide(dtype: numpy.dtype[Any]) -> numpy.dtype[Any]:
    """float64 or complex128."""
    return numpy.promote_types(dtype, "d")


def epsilon(dtype: numpy.dtype[Any]) -> float:
    return float(numpy.finfo(dtype).eps)


def unit_near(size: float, dtype: numpy.dtype[Any]) -> float:
    """A power of two near `size` if products of a few such sizes could leave the range, else 1."""
    exponent, most = math.frexp(size)[1] - 1, int(numpy.finfo(dtype).maxexp)
    return math.ldexp(1, min(exponent, most - 1)) if abs(exponent) > most / 8 else 1.0


def inner(x: ndarray, y: ndarray) -> Any:
    """`conj(x) . y` as a Python number."""
    return vdot(x, y).item()


def length(x: ndarray, weight: Weight = None) -> float:
    """The norm of a vector, even if its dtype cannot hold the squares."""
    square = abs(inner(x, weight(x) if weight else x))
    if _LEAST_SAFE_SQUARE[x.dtype.char.lower()] < square < math.inf or x.size == 0:
        return math.sqrt(square)
    scale = float(abs(x).max())
    if not 0 < scale < math.inf:
        return scale
    x = x / scale
    return scale * math.sqrt(abs(inner(x, weight(x) if weight else x)))


def orthogonalise(
    x: ndarray, basis: ndarray, weight: Weight = None, kept_share: float = 0.7
) -> tuple[NDArray[Any], float]:
    """Take from `x`, in place, its parts along the orthonormal rows of `basis`.

    It gives their coefficients and the length that remains, which is 0 if that is only rounding.
    A pass is repeated if it leaves less than `kept_share` of the length.
    """
    total = numpy.zeros(len(basis), wide(x.dtype))
    for _ in range(3):
        found = matvec(basis, (weight(x) if weight else x).conj()).conj()
        x -= found @ basis
        rest, parts = length(x, weight), found.get()
        if not math.isfinite(rest):
            return total + math.nan, math.nan
        total += parts
        if rest <= 2 * epsilon(x.dtype) * math.hypot(*abs(total)):
            break
        if rest > kept_share * math.hypot(rest, *abs(parts)):
            return total, rest
    return total, 0.0
