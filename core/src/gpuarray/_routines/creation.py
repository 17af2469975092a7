"""New arrays of a given shape."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import allocate_filled, allocate_like, as_operand
from gpuarray._core.element import supported_dtype
from gpuarray._core.subclassing import inherit
from gpuarray._routines.conversion import copyto
from gpuarray._routines.placement import DeviceLike, placed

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


def _as_element(value: Any, dtype: DTypeLike | None) -> Any:
    """`value` as `copyto` would cast it, or None if it is not a number on the host."""
    if type(value) is int and 0 <= value < 128:
        return value
    if not isinstance(value, (int, float, complex, numpy.number, numpy.bool)):
        return None
    cell = numpy.empty((), supported_dtype(dtype))
    if type(value) is float and cell.dtype.kind in "fc":
        return value
    with numpy.errstate(all="ignore"):
        numpy.copyto(cell, value, "unsafe")
    return cell


def _broadcast_into(a: ndarray, value: Any) -> ndarray:
    copyto(a, value, "unsafe")
    return a


def empty(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: DeviceLike | None = None,
    like: Any = None,
) -> ndarray:
    """An array whose values are whatever its memory held."""
    if device is not None or like is not None:
        return placed(empty, device, like, shape, dtype, order)
    return ndarray(shape, dtype, order=order)


def zeros(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: DeviceLike | None = None,
    like: Any = None,
) -> ndarray:
    """An array of zeros."""
    if device is not None or like is not None:
        return placed(zeros, device, like, shape, dtype, order)
    return allocate_filled(shape, dtype, order, 0)


def ones(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: DeviceLike | None = None,
    like: Any = None,
) -> ndarray:
    """An array of ones."""
    if device is not None or like is not None:
        return placed(ones, device, like, shape, dtype, order)
    return allocate_filled(shape, dtype, order, 1)


def full(
    shape: ShapeLike,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: DeviceLike | None = None,
    like: Any = None,
) -> ndarray:
    """An array with `fill_value` broadcast over it, by default in that value's dtype."""
    if device is not None or like is not None:
        return placed(full, device, like, shape, fill_value, dtype, order)
    if dtype is None and numpy.isscalar(fill_value):
        dtype = numpy.asarray(fill_value).dtype
    elif dtype is None:
        fill_value = as_operand(fill_value)
        dtype = fill_value.dtype
    if (element := _as_element(fill_value, dtype)) is None:
        return _broadcast_into(ndarray(shape, dtype, order=order), fill_value)
    return allocate_filled(shape, dtype, order, element)


def empty_like(
    prototype: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> ndarray:
    """Like `empty`, with the shape, dtype and memory order of `prototype` unless they are given.

    With `subok` it also has the class of `prototype`.
    """
    if device is not None:
        return placed(empty_like, device, None, prototype, dtype, order, subok, shape)
    result = allocate_like(as_operand(prototype), dtype, order, shape)
    return inherit(result, prototype) if subok else result


def zeros_like(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> ndarray:
    """Zeros with the shape, dtype and memory order of `a` unless they are given."""
    return full_like(a, 0, dtype, order, subok, shape, device=device)


def ones_like(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> ndarray:
    """Ones with the shape, dtype and memory order of `a` unless they are given."""
    return full_like(a, 1, dtype, order, subok, shape, device=device)


def full_like(
    a: Any,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> ndarray:
    """`fill_value` in the shape, dtype and memory order of `a` unless they are given."""
    if device is not None:
        return placed(full_like, device, None, a, fill_value, dtype, order, subok, shape)
    model = as_operand(a)
    element = _as_element(fill_value, model.dtype if dtype is None else dtype)
    result = allocate_like(model, dtype, order, shape, element)
    result = inherit(result, a) if subok else result
    return _broadcast_into(result, fill_value) if element is None else result
