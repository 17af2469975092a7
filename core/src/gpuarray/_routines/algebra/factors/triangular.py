"""Solves with triangular matrices. Nothing here waits, or looks for a zero on the diagonal."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._routines.algebra.factors import small
from gpuarray._routines.algebra.factors.stacks import solve_broadcast
from gpuarray._routines.algebra.operands import by_columns
from gpuarray._routines.kernel_operands import aligned

if TYPE_CHECKING:
    import numpy

__all__ = ["Triangle", "substitute"]


class Triangle(NamedTuple):
    """The part of a matrix to solve with."""

    lower: bool
    operation: str = "N"
    """T solves with its transpose, and C with its conjugate transpose."""
    unit: bool = False
    """Whether the diagonal counts as ones."""


def _in_kernel(a: ndarray, b: ndarray, dtype: numpy.dtype[Any], triangle: Triangle) -> ndarray:
    lower, operation, unit = triangle
    if operation != "N":
        a, lower = (a.conj() if operation == "C" and a.dtype.kind == "c" else a).mT, not lower
    task = small.Task((small.Task.LOWER if lower else small.Task.UPPER) + unit)
    x = ndarray(b.shape, dtype)
    small.run(task, a, dtype, b=b, x=x)
    return x


def _in_library(a: ndarray, x: ndarray, triangles: tuple[Triangle, ...]) -> None:
    a = aligned(a, x.dtype)
    by_rows = a.flags.c_contiguous
    if not by_rows and not a.mT.flags.c_contiguous:
        a = by_columns(a, x.dtype)
    for lower, operation, unit in triangles:
        if not by_rows:
            providers.factors.substitute(a, x, lower, operation, unit)
            continue
        # The library sees the transpose, and has no operation that only conjugates.
        conjugates = operation == "C" and x.dtype.kind == "c"
        if conjugates:
            x.imag *= -1
        providers.factors.substitute(a.mT, x, not lower, "T" if operation == "N" else "N", unit)
        if conjugates:
            x.imag *= -1


def substitute(a: ndarray, b: ndarray, dtype: numpy.dtype[Any], *triangles: Triangle) -> ndarray:
    """Solves with each of these triangles of `a` in turn. The operands broadcast as in `solve`."""

    def solver(matrices: ndarray, x: ndarray) -> ndarray:
        if x.size == 0:
            return ndarray(x.shape, dtype)
        if small.is_small(a):
            for triangle in triangles:
                x = _in_kernel(matrices, x, dtype, triangle)
        else:
            x = by_columns(x, dtype)
            _in_library(matrices, x, triangles)
        return x

    return solve_broadcast(solver, a, b, dtype)
