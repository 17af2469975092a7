"""Iterative refinement: factors in single precision, and corrections in double.

Each solver gives None where that does not reach the operands' own accuracy. All of them wait.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy
from numpy.linalg import LinAlgError

from gpuarray._routines.algebra.factors.definite import definite_factor
from gpuarray._routines.algebra.factors.elimination import eliminate, row_order
from gpuarray._routines.algebra.factors.orthogonal import reflections, upper_part
from gpuarray._routines.algebra.factors.triangular import Triangle, substitute
from gpuarray._routines.algebra.products import matmul
from gpuarray._routines.ranges import arange
from gpuarray._routines.selection import where
from gpuarray.lapack._rank import lacks_rank

if TYPE_CHECKING:
    from collections.abc import Callable

    from gpuarray._core.array import ndarray

    _Step = Callable[[ndarray], ndarray]

__all__ = ["by_cholesky", "by_elimination", "by_reflections", "is_accurate"]

_MOST_STEPS = 30
_SLACK = 64  # well scaled, an equation's own terms are up to this much smaller than the norms


def _single(a: ndarray) -> numpy.dtype[Any]:
    return numpy.dtype("F" if a.dtype.kind == "c" else "f")


def _largest(a: ndarray) -> ndarray:
    """Of each column."""
    return abs(a).max(-2, keepdims=True)


def _solver(factors: ndarray, dtype: numpy.dtype[Any], *triangles: Triangle) -> _Step:
    """In double precision, so that no residual has to be scaled into the range of single."""
    widened = factors.astype(dtype)
    return lambda b: substitute(widened, b, dtype, *triangles)


def _residual(a: ndarray, sizes: ndarray, x: ndarray, b: ndarray) -> tuple[ndarray, ndarray]:
    """With the size of the terms in each element. Norms would hide a small row or column."""
    return b - matmul(a, x), abs(b) + matmul(sizes, abs(x))


def _worst_ratio(residual: ndarray, scale: ndarray) -> float:
    # A scale that overflowed would excuse any residual.
    relative = where(scale < math.inf, abs(residual) / scale, math.inf)
    return float(where(residual == 0, 0, relative).max())


def _tolerance(a: ndarray) -> float:
    return float(numpy.finfo(a.dtype).eps) / 2 * math.sqrt(max(a.shape[-2:]))


def is_accurate(a: ndarray, x: ndarray, b: ndarray) -> bool:
    """Whether a library's solution, which it judged by norms, satisfies each equation."""
    return _worst_ratio(*_residual(a, abs(a), x, b)) <= _SLACK * _tolerance(a)


def _refine(
    a: ndarray, b: ndarray, correct: _Step, project: _Step | None = None, condition: Any = 0.0
) -> ndarray | None:
    """Corrects until the residual is what rounding alone would leave.

    Of a least-squares residual only the part that `project` keeps can vanish, and the rounding of
    the rest disturbs that in proportion to the `condition` of `a`.
    """
    sizes, tolerance = abs(a), _tolerance(a)
    x, previous = correct(project(b) if project else b), math.inf
    for _ in range(_MOST_STEPS):
        residual, scale = _residual(a, sizes, x, b)
        if project:
            residual, scale = project(residual), _largest(scale) + condition * _largest(residual)
        error = _worst_ratio(residual, scale)
        if error <= tolerance:
            return x
        if not error < previous / 2:
            break
        x, previous = x + correct(residual), error
    return None


def by_elimination(a: ndarray, b: ndarray) -> ndarray | None:
    """For a square matrix."""
    factors, pivots, info = eliminate(a[None], _single(a))
    if info:
        return None
    rows = row_order(pivots[0] - 1, len(a), sources=True)
    solve = _solver(factors[0], a.dtype, Triangle(lower=True, unit=True), Triangle(lower=False))
    return _refine(a, b, lambda residual: solve(residual[rows]))


def by_cholesky(a: ndarray, b: ndarray) -> ndarray | None:
    """For a stack of positive definite matrices, given by their lower triangles."""
    try:
        factor = definite_factor(a, _single(a), upper=False, by_rows=False)
    except LinAlgError:
        return None
    rows = arange(a.shape[-1])[:, None]
    whole = where(rows > rows.T, a, where(rows == rows.T, a.real, a.conj().mT))
    return _refine(whole, b, _solver(factor, a.dtype, Triangle(True), Triangle(True, "C")))


def by_reflections(a: ndarray, b: ndarray) -> ndarray | None:
    """For a tall or wide matrix, from the seminormal equations.

    They need only R. A Q in single precision would lead to the solution of a nearby problem.
    """
    adjoint, (m, n) = a.conj().T, a.shape
    r = upper_part(reflections(a if m >= n else adjoint, _single(a))[0], min(m, n))
    if lacks_rank(r, max(m, n)):
        return None
    forward, back = (_solver(r, a.dtype, Triangle(False, operation)) for operation in "CN")
    if m < n:
        return _refine(a, b, lambda residual: matmul(adjoint, back(forward(residual))))
    condition = (_largest(r) / abs(r.diagonal())).max()  # whatever the scales of the columns
    return _refine(a, b, back, lambda residual: forward(matmul(adjoint, residual)), condition)
