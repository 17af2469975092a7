"""LU, Cholesky and QR factorisations, by NumPy and SciPy.

Each operand is a stack with three axes, laid out as `empty_by_columns` does, and none is empty.
Each is overwritten unless the function says otherwise. `info` has an int32 for each matrix, which
is zero unless that matrix is singular or indefinite.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy
from numpy.linalg import LinAlgError

from gpuarray._backends.interface import LibraryUnavailable
from gpuarray._core.construction import to_array
from gpuarray._providers.host.access import scipy_module, view

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray

__all__ = ["cholesky", "invert", "lu", "qr", "reflect", "solve", "substitute"]


def _eliminate(a: NDArray[Any], pivots: NDArray[Any]) -> int:
    """LAPACK's `getrf` in Crout's order, so that `det` needs no SciPy."""
    for k in range(len(pivots)):
        column = a[k:, k]
        column -= a[k:, :k] @ a[:k, k]
        pivots[k] = chosen = k + int((abs(column.real) + abs(column.imag)).argmax())
        a[[k, chosen]] = a[[chosen, k]]
        column[1:] /= column[0] or 1
        a[k, k + 1 :] -= a[k, :k] @ a[:k, k + 1 :]
    return int(next(iter(numpy.flatnonzero(a.diagonal() == 0) + 1), 0))


@numpy.errstate(all="ignore")
def lu(a: ndarray) -> tuple[ndarray, ndarray]:
    """Leaves both factors in `a`. Gives the pivots and `info`, which both count rows from 1.

    In a stack of square matrices, a singular one's factors hold only up to its first zero pivot.
    """
    matrices = view(a, write=True)
    pivots, info = numpy.empty((len(a), min(a.shape[1:])), "i4"), numpy.empty(len(a), "i4")
    try:
        getrf = scipy_module("linalg").get_lapack_funcs("getrf", dtype=a.dtype)
    except LibraryUnavailable:
        info[:] = list(map(_eliminate, matrices, pivots))
    else:
        for i, matrix in enumerate(matrices):
            matrix[...], pivots[i], info[i] = getrf(matrix, overwrite_a=True)
    return to_array(pivots + 1), to_array(info)


@numpy.errstate(all="ignore")
def _each(function: Any, result: ndarray, *operands: ndarray) -> ndarray:
    """Fills `result` by a function of NumPy's, which does not say which matrix failed."""
    views, info = [view(each) for each in operands], numpy.zeros(len(result), "i4")
    try:
        view(result, write=True)[...] = function(*views)
    except LinAlgError:
        for i in range(len(result)):
            try:
                view(result, write=True)[i] = function(*(each[i] for each in views))
            except LinAlgError:
                info[i] = 1
    return to_array(info)


def solve(a: ndarray, b: ndarray) -> ndarray:
    """Leaves the solution in `b`, and gives `info`."""
    return _each(numpy.linalg.solve, b, a, b)


def invert(a: ndarray, result: ndarray) -> ndarray:
    """Fills `result`, and gives `info`."""
    return _each(numpy.linalg.inv, result, a)


def cholesky(a: ndarray) -> ndarray:
    """Turns the lower triangle into its factor, and gives `info`. The rest of `a` may change."""
    return _each(numpy.linalg.cholesky, a, a)


def _substitute(a: NDArray[Any], b: NDArray[Any], lower: bool, unit: bool) -> None:
    """A row at a time, so that `qr` needs no SciPy."""
    for k in range(a.shape[1])[:: 1 if lower else -1]:
        known = slice(k) if lower else slice(k + 1, None)
        b[:, k, None] -= a[:, k, None, known] @ b[:, known]
        if not unit:
            b[:, k] /= a[:, k, k, None]


@numpy.errstate(all="ignore")
def substitute(a: ndarray, b: ndarray, lower: bool, operation: str, unit: bool) -> None:
    """Solves with a triangle of `a`, which is kept. `operation` is N, T or C."""
    matrices, x = view(a), view(b, write=True)
    try:
        trsm = scipy_module("linalg").get_blas_funcs("trsm", dtype=a.dtype)
    except LibraryUnavailable:
        if operation != "N":
            matrices, lower = (matrices.conj() if operation == "C" else matrices).mT, not lower
        _substitute(matrices, x, lower, unit)
    else:
        for matrix, sides in zip(matrices, x, strict=True):
            sides[...] = trsm(1, matrix, sides, 0, lower, "NTC".index(operation), unit)


@numpy.errstate(all="ignore")
def reflect(a: ndarray) -> ndarray:
    """Leaves R and Householder's vectors in `a`, and gives their scales."""
    matrices = view(a, write=True)
    packed, scales = numpy.linalg.qr(matrices, "raw")
    matrices[...] = packed.mT
    return to_array(scales, order="C")


@numpy.errstate(all="ignore")
def qr(a: ndarray, q: ndarray) -> None:
    """Leaves R in the upper triangle of `a`, and fills `q`, which is square or has R's height."""
    matrices = view(a, write=True)
    view(q, write=True)[...], r = numpy.linalg.qr(
        matrices, "complete" if q.shape[1] == q.shape[2] else "reduced"
    )
    matrices[:, : r.shape[1]] = r
