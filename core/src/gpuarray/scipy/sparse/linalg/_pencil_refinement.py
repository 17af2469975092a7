"""Refines the eigenpairs of a pencil against `A` and `M` themselves.

Products with the inverse of `M` are off by its condition number times epsilon. That error is not
self-adjoint, so the Lanczos method cannot see it, but the residuals `A x - value M x` show it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray.scipy.sparse.linalg._blocks import Block, rayleigh_ritz
from gpuarray.scipy.sparse.linalg._vectors import length

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray
    from gpuarray.scipy.sparse.linalg._lanczos import Lanczos
    from gpuarray.scipy.sparse.linalg._maps import Map
    from gpuarray.scipy.sparse.linalg._thick_restart import RitzPairs

__all__ = ["refined"]

_LARGEST_STEP = 0.01  # beyond it, a gap is too narrow for a correction of the first order


def _with_products(X: ndarray, A: Map, M: Map) -> Block:
    return Block(X, M.of_columns(X), A.of_columns(X))


def _lengths(R: ndarray) -> NDArray[Any]:
    return numpy.array([length(r) for r in R.T])


def refined(
    values: NDArray[Any], X: ndarray, others: RitzPairs, lanczos: Lanczos, A: Map, M: Map
) -> tuple[NDArray[Any], ndarray]:
    """The pairs, in the same order, or as they were if a residual would grow.

    Each vector loses its error along the other Ritz vectors. Then a Rayleigh-Ritz step mends the
    errors along each other.
    """
    R, basis = _with_products(X, A, M).residuals(values), lanczos.rows.basis[: len(others.vectors)]
    parts = others.vectors.conj().T @ (basis.conj() @ R).get()
    gaps = others.values[:, None] - values
    is_small = abs(parts) < _LARGEST_STEP * abs(gaps)
    steps = numpy.divide(parts, gaps, out=numpy.zeros_like(parts), where=is_small)
    block = _with_products(X - lanczos.combine(others.vectors @ steps), A, M)
    ascending, turn, _ = rayleigh_ritz(block, largest=False)
    if len(ascending) < len(values):
        return values, X
    ranks = values.argsort().argsort()
    block = block.times(turn[:, ranks])
    if (_lengths(block.residuals(ascending[ranks])) <= 2 * _lengths(R)).all():
        return ascending[ranks], block.X
    return values, X
