"""Direct solvers of square sparse systems. docs/sparse_direct.md has their method and limits."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy
from numpy.linalg import LinAlgError

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.dedicated import Divisor, Written
from gpuarray._routines.creation import full, zeros
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.operands import plain
from gpuarray.scipy._warnings import warn_as_scipy
from gpuarray.scipy.sparse._base import issparse
from gpuarray.scipy.sparse._classes import csc_array
from gpuarray.scipy.sparse._operands import operand
from gpuarray.scipy.sparse._products._operands import (
    converted,
    fields_of,
    is_empty,
    kernel,
)
from gpuarray.scipy.sparse._stacking import hstack
from gpuarray.scipy.sparse._warnings import warn_inefficient
from gpuarray.scipy.sparse.linalg._factorisation import Factorisation

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = ["MatrixRankWarning", "factorized", "spsolve", "spsolve_triangular"]

_ORDERINGS = ("COLAMD", "MMD_ATA", "MMD_AT_PLUS_A", "NATURAL")
_MOST_DENSE_SIDES = 2**24  # the elements of a sparse right-hand side that are made dense at once


class MatrixRankWarning(UserWarning):
    """The matrix is exactly singular."""

    __module__ = "gpuarray.scipy.sparse.linalg"


def _square(matrix: Any, caller: str) -> Any:
    """It in CSR or CSC format."""
    a = operand(matrix)
    if not issparse(a) or a.format not in ("csr", "csc"):
        warn_inefficient(f"CSC or CSR matrix format is what {caller} takes, so it converts A", 3)
        a = csc_array(a)
    if a.ndim != 2 or a.shape[0] != a.shape[1]:
        raise ValueError(f"A must be a square matrix, but its shape is {a.shape}")
    return a


def _sides(value: Any, n: int) -> Any:
    b = operand(value)
    b = b if issparse(b) else plain(b)
    if b.ndim not in (1, 2) or b.shape[0] != n:
        raise ValueError(
            f"dimension mismatch: b must be a vector or a matrix with {n} rows, as A has, but its "
            f"shape is {b.shape}"
        )
    return b


def _inexact(*dtypes: numpy.dtype[Any]) -> numpy.dtype[Any]:
    return numpy.result_type(*(numpy.promote_types(each, "f4") for each in dtypes))


def _factors(a: Any, dtype: numpy.dtype[Any], reorder: bool = True) -> Factorisation:
    try:
        return Factorisation(a, dtype, reorder)
    except LinAlgError as error:
        raise RuntimeError(f"the matrix is exactly singular: {error}") from None


def _solve_sparse(a: Any, b: Any, factors: Factorisation) -> Any:
    b, step = b.tocsc(), max(1, _MOST_DENSE_SIDES // max(1, b.shape[0]))
    parts = [
        csc_array(factors.solve(b[:, first : first + step].toarray()))
        for first in range(0, max(1, b.shape[1]), step)
    ]
    return type(a)(hstack(parts))


def spsolve(A: Any, b: Any, permc_spec: str | None = None, use_umfpack: bool = True) -> Any:
    """The `x` for which `A @ x` is `b`. It is sparse if `b` is sparse and has several columns.

    A singular `A` gives NaN and a `MatrixRankWarning`, or `RuntimeError` if `x` would be sparse.
    `permc_spec="NATURAL"` keeps the order of the unknowns; SciPy's other names all select one
    ordering, which narrows the band. `use_umfpack` is only a permission. It waits for the device,
    and raises `MemoryError` if the band is too wide.
    """
    ordering = "COLAMD" if permc_spec is None else str(permc_spec).upper()
    if ordering not in _ORDERINGS:
        raise ValueError(f"permc_spec must be one of {_ORDERINGS}, but got {permc_spec!r}")
    a = _square(A, "spsolve")
    b = _sides(b, a.shape[0])
    dtype, reorder = _inexact(a.dtype, b.dtype), ordering != "NATURAL"
    if math.prod(b.shape[1:]) == 1:
        b = (b.toarray() if issparse(b) else b).reshape(a.shape[0])
    if issparse(b):
        return _solve_sparse(a, b, _factors(a, dtype, reorder))
    try:
        return Factorisation(a, dtype, reorder).solve(b)
    except LinAlgError as error:
        # Programs filter this warning by its first four words.
        warn_as_scipy(f"Matrix is exactly singular: {error}", MatrixRankWarning, 2)
        return full(b.shape, math.nan, dtype)


def factorized(A: Any) -> Callable[[Any], ndarray]:
    """A function that solves with `A`, which is factored once, for a dense vector or matrix.

    It waits for the device, and raises `RuntimeError` if `A` is singular. The function does not
    wait, and raises `TypeError` if its argument does not cast safely to the factors' dtype.
    """
    a = _square(A, "factorized")
    dtype, n = _inexact(a.dtype), a.shape[0]
    factors = _factors(a, dtype)

    def solve(b: Any) -> ndarray:
        sides = plain(b)
        if not numpy.can_cast(sides.dtype, dtype):
            raise TypeError(f"b is {sides.dtype}, but the factors are {dtype}: cast b or A first")
        return factors.solve(_sides(sides, n))

    return solve


def spsolve_triangular(
    A: Any,
    b: Any,
    lower: bool = True,
    overwrite_A: bool = False,
    overwrite_b: bool = False,
    unit_diagonal: bool = False,
) -> ndarray:
    """Solves with one triangle of `A`, for a dense `b`. Entries of the other do not count.

    Unless `unit_diagonal`, it waits for the device, and raises `LinAlgError` for a zero there.
    The `overwrite_` flags are only permissions.
    """
    matrix = _square(A, "spsolve_triangular")
    b = _sides(b, matrix.shape[0])
    if issparse(b):
        raise ValueError("b must be dense: pass b.toarray()")
    dtype = _inexact(numpy.dtype("d") if matrix.dtype.kind in "biu" else matrix.dtype, b.dtype)
    a, x = converted(matrix._rows(), dtype), ndarray(b.shape, dtype)
    if x.size == 0 or (is_empty(a) and unit_diagonal):
        return to_array(b, dtype, "C", copy=True)
    tickets, singular = zeros(1, "u4"), full(1, is_empty(a), "u4")
    if not is_empty(a):
        width, boxes = math.prod(b.shape[1:]), zeros(x.nbytes // 4, "u8")
        kernel("substitution", "Substitute", dtype, a.indices.dtype)(
            -(-len(x) // 256) * width,
            *(*fields_of(a), contiguous(b, dtype), *map(Written, (x, boxes, tickets, singular))),
            *(Divisor(width), bool(lower), bool(unit_diagonal)),
        )
    if not unit_diagonal and singular.item():
        raise LinAlgError("A is singular: its diagonal holds a zero")
    return x
