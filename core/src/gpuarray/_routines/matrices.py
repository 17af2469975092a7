"""Matrices with a diagonal or triangular pattern. None of these waits."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.subclassing import wrap_like
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.creation import empty, zeros
from gpuarray._routines.operands import plain
from gpuarray._routines.placement import DeviceLike, placed
from gpuarray._routines.ranges import arange

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = ["diag", "diagflat", "diagonal", "eye", "identity", "tri"]


def _with_diagonal(matrix: ndarray, k: int, values: Any) -> ndarray:
    line = matrix.diagonal(k)
    line.setflags(write=True)
    line[...] = values
    return matrix


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = float,
    order: str = "C",
    *,
    device: DeviceLike | None = None,
    like: Any = None,
) -> ndarray:
    """A matrix of zeros with ones on the diagonal `k` places above the main one."""
    if device is not None or like is not None:
        return placed(eye, device, like, N, M, k, dtype, order)
    matrix = zeros((N, N if M is None else M), dtype, order)
    rows, columns = matrix.shape
    return _with_diagonal(matrix, k, 1) if -rows < operator.index(k) < columns else matrix


def identity(n: int, dtype: DTypeLike | None = None, *, like: Any = None) -> ndarray:
    """The `n` by `n` identity matrix."""
    if like is not None:
        return placed(identity, None, like, n, dtype)
    return eye(n, dtype=dtype)


def tri(
    N: int, M: int | None = None, k: int = 0, dtype: DTypeLike | None = float, *, like: Any = None
) -> ndarray:
    """A matrix with ones on and below diagonal `k`, and zeros above it."""
    if like is not None:
        return placed(tri, None, like, N, M, k, dtype)
    rows, columns = (max(operator.index(extent), 0) for extent in (N, N if M is None else M))
    matrix = empty((rows, columns), dtype)
    k = max(-rows, min(operator.index(k), columns))
    UFUNCS["greater_equal"](arange(k, rows + k)[:, None], arange(columns), out=matrix)
    return matrix


def diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray:
    """A read-only view without these two axes, and with a last one along their diagonal."""
    return as_operand(a).diagonal(offset, axis1, axis2)


def diag(v: Any, k: int = 0) -> ndarray:
    """A read-only view of diagonal `k` of a matrix, or a new matrix with a vector on it."""
    values = as_operand(v)
    if values.ndim == 2:
        return values.diagonal(k)
    if values.ndim != 1:
        raise ValueError(f"diag takes a vector or a matrix, but got shape {values.shape}")
    side = values.size + abs(operator.index(k))
    return _with_diagonal(zeros((side, side), values.dtype), k, values)


def diagflat(v: Any, k: int = 0) -> ndarray:
    """A matrix with the flattened values of `v` on diagonal `k`."""
    matrix: ndarray = wrap_like(diag(plain(v).ravel(), k), v)
    return matrix
