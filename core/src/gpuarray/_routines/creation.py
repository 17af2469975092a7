"""New arrays of a given shape."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import allocate_like, as_operand
from gpuarray._routines.conversion import copyto

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from gpuarray._core.array import ShapeLike

__all__ = [
    "empty",
    "empty_like",
    "full",
    "full_like",
    "ones",
    "ones_like",
    "zeros",
    "zeros_like",
]


def _filled(a: ndarray, value: Any) -> ndarray:
    if (type(value) is int and 0 <= value < 128) or (type(value) is float and a.dtype.kind in "fc"):
        a.fill(value)  # the same as copyto for these values, and quicker
    else:
        copyto(a, value, "unsafe")
    return a


def empty(shape: ShapeLike, dtype: DTypeLike | None = float, order: str = "C") -> ndarray:
    """An array whose values are whatever its memory held."""
    return ndarray(shape, dtype, order=order)


def zeros(shape: ShapeLike, dtype: DTypeLike | None = float, order: str = "C") -> ndarray:
    """An array of zeros."""
    return _filled(ndarray(shape, dtype, order=order), 0)


def ones(shape: ShapeLike, dtype: DTypeLike | None = float, order: str = "C") -> ndarray:
    """An array of ones."""
    return _filled(ndarray(shape, dtype, order=order), 1)


def full(
    shape: ShapeLike, fill_value: Any, dtype: DTypeLike | None = None, order: str = "C"
) -> ndarray:
    """An array with `fill_value` broadcast over it, by default in that value's dtype."""
    if dtype is None and numpy.isscalar(fill_value):
        dtype = numpy.asarray(fill_value).dtype
    elif dtype is None:
        fill_value = as_operand(fill_value)
        dtype = fill_value.dtype
    return _filled(ndarray(shape, dtype, order=order), fill_value)


def empty_like(
    prototype: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    *,
    shape: ShapeLike | None = None,
) -> ndarray:
    """Like `empty`, with the shape, dtype and memory order of `prototype` unless they are given."""
    return allocate_like(as_operand(prototype), dtype, order, shape)


def zeros_like(
    a: Any, dtype: DTypeLike | None = None, order: str = "K", *, shape: ShapeLike | None = None
) -> ndarray:
    """Zeros with the shape, dtype and memory order of `a` unless they are given."""
    return _filled(empty_like(a, dtype, order, shape=shape), 0)


def ones_like(
    a: Any, dtype: DTypeLike | None = None, order: str = "K", *, shape: ShapeLike | None = None
) -> ndarray:
    """Ones with the shape, dtype and memory order of `a` unless they are given."""
    return _filled(empty_like(a, dtype, order, shape=shape), 1)


def full_like(
    a: Any,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    *,
    shape: ShapeLike | None = None,
) -> ndarray:
    """`fill_value` in the shape, dtype and memory order of `a` unless they are given."""
    return _filled(empty_like(a, dtype, order, shape=shape), fill_value)
