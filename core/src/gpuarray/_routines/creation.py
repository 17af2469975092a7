"""New arrays of a given shape."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import allocate_like, as_operand
from gpuarray._routines.conversion import copyto

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = [
    "empty",
    "empty_like",
    "eye",
    "full",
    "full_like",
    "identity",
    "ones",
    "ones_like",
    "zeros",
    "zeros_like",
]

Shape = int | Sequence[int]


def _filled(a: ndarray, value: Any) -> ndarray:
    if isinstance(value, (int, float)) and (type(value) is int or a.dtype.kind not in "iu"):
        a.fill(value)
    else:
        copyto(a, value, "unsafe")
    return a


def empty(shape: Shape, dtype: DTypeLike | None = float, order: str = "C") -> ndarray:
    """An array whose values are whatever its memory held."""
    return ndarray(shape, dtype, order=order)


def zeros(shape: Shape, dtype: DTypeLike | None = float, order: str = "C") -> ndarray:
    """An array of zeros."""
    return _filled(ndarray(shape, dtype, order=order), 0)


def ones(shape: Shape, dtype: DTypeLike | None = float, order: str = "C") -> ndarray:
    """An array of ones."""
    return _filled(ndarray(shape, dtype, order=order), 1)


def full(
    shape: Shape, fill_value: Any, dtype: DTypeLike | None = None, order: str = "C"
) -> ndarray:
    """An array with `fill_value` broadcast over it, by default in that value's dtype."""
    if dtype is None and numpy.isscalar(fill_value):
        dtype = numpy.asarray(fill_value).dtype
    elif dtype is None:
        fill_value = as_operand(fill_value)
        dtype = fill_value.dtype
    return _filled(ndarray(shape, dtype, order=order), fill_value)


def empty_like(
    prototype: Any, dtype: DTypeLike | None = None, order: str = "K", *, shape: Shape | None = None
) -> ndarray:
    """Like `empty`, with the shape, dtype and memory order of `prototype` unless they are given."""
    return allocate_like(as_operand(prototype), dtype, order, shape)


def zeros_like(
    a: Any, dtype: DTypeLike | None = None, order: str = "K", *, shape: Shape | None = None
) -> ndarray:
    """Zeros with the shape, dtype and memory order of `a` unless they are given."""
    return _filled(empty_like(a, dtype, order, shape=shape), 0)


def ones_like(
    a: Any, dtype: DTypeLike | None = None, order: str = "K", *, shape: Shape | None = None
) -> ndarray:
    """Ones with the shape, dtype and memory order of `a` unless they are given."""
    return _filled(empty_like(a, dtype, order, shape=shape), 1)


def full_like(
    a: Any,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    *,
    shape: Shape | None = None,
) -> ndarray:
    """`fill_value` in the shape, dtype and memory order of `a` unless they are given."""
    return _filled(empty_like(a, dtype, order, shape=shape), fill_value)


def eye(
    N: int, M: int | None = None, k: int = 0, dtype: DTypeLike | None = float, order: str = "C"
) -> ndarray:
    """A matrix of zeros with ones on the diagonal `k` places above the main one."""
    k = operator.index(k)
    matrix = zeros((N, N if M is None else M), dtype, order)
    rows, columns = matrix.shape
    row, column = max(-k, 0), max(k, 0)
    length = min(rows - row, columns - column)
    if length > 0:
        down, across = (stride // matrix.itemsize for stride in matrix.strides)
        matrix.ravel("K")[row * down + column * across :: down + across][:length] = 1
    return matrix


def identity(n: int, dtype: DTypeLike | None = float) -> ndarray:
    """The `n` by `n` identity matrix."""
    return eye(n, dtype=dtype)
