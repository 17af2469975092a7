"""Adds slices to an array, or leaves some out."""

from __future__ import annotations

from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_tuple

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, to_array
from gpuarray._core.subclassing import wrap_like
from gpuarray._routines.creation import ones
from gpuarray._routines.manipulation.joining import concatenate, stack
from gpuarray._routines.operands import (
    along,
    host_or_device,
    order_of,
    plain,
    with_axis,
    with_extent,
    with_rank,
)
from gpuarray._routines.ranges import arange
from gpuarray._routines.shaping import broadcast_to, moveaxis

__all__ = ["delete", "insert", "trim_zeros"]


def _longer_by(a: ndarray, axis: int, change: int, order: str) -> ndarray:
    return ndarray(with_extent(a.shape, axis, a.shape[axis] + change), a.dtype, order=order)


def _indices(obj: Any) -> Any:
    """A host or device array. An empty list counts as integers."""
    indices = host_or_device(obj)
    is_array = isinstance(obj, (ndarray, numpy.ndarray))
    return indices if is_array or indices.size else indices.astype(numpy.intp)


def _check_bounds(indices: Any, axis: int, length: int, highest: int) -> None:
    for index in (int(indices.min()), int(indices.max())) if indices.size else ():
        if not -length <= index <= highest:
            raise IndexError(f"index {index} is out of bounds for axis {axis} with size {length}")


def _splice(a: ndarray, axis: int, start: int, stop: int, middle: Any, order: str) -> ndarray:
    """`a` with the arrays of `middle` in place of the slices from `start` to `stop`."""
    parts = [a[along(axis, slice(start))], *middle, a[along(axis, slice(stop, None))]]
    change = sum(part.shape[axis] for part in parts) - a.shape[axis]
    return concatenate(parts, axis, _longer_by(a, axis, change, order))


def _insert_once(a: ndarray, axis: int, index: Any, values: Any, order: str) -> ndarray:
    if index.dtype.kind not in "iu":
        raise TypeError(f"the place to insert at must be an integer, not of {index.dtype}")
    place, length = index.item(), a.shape[axis]
    _check_bounds(numpy.asarray(place), axis, length, length)
    new = with_rank(plain(to_array(values, a.dtype)), a.ndim)
    if index.ndim == 0:
        new = moveaxis(new, 0, axis)
    shape = with_extent(a.shape, axis, new.shape[axis])
    while new.ndim > a.ndim and new.shape[0] == 1:
        new = new[0]
    return _splice(a, axis, place, place, [broadcast_to(new, shape)], order)


def _insert_at_each(a: ndarray, axis: int, indices: Any, values: Any, order: str) -> ndarray:
    length, count = a.shape[axis], indices.size
    if indices.dtype.kind not in "iu":
        raise IndexError(f"the places to insert at must be integers, not of {indices.dtype}")
    on_device = isinstance(indices, ndarray)
    if not on_device:
        _check_bounds(indices, axis, length, length)
    indices = indices.astype(numpy.intp)
    # One that is still negative was out of range, and must stay so in the longer result.
    indices += (indices < 0) * length - (indices < -length) * (length + 2 * count)
    ranking = indices.argsort(kind="stable")
    ordered = indices[ranking]
    indices[ranking] = ordered + (arange(count) if on_device else numpy.arange(count))
    result = _longer_by(a, axis, count, order)
    result[along(axis, indices)] = values
    old = arange(length)
    result[along(axis, old + as_operand(ordered).searchsorted(old, "right"))] = a
    return result


def insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> Any:
    """A new array with `values` before the slices that `obj` names: indices, a slice or a mask.

    It waits only if `obj` is a mask or a single index on the device.
    """
    source = plain(arr)
    a, axis = with_axis(source, axis)
    if isinstance(obj, slice):
        obj = numpy.arange(*obj.indices(a.shape[axis]))
    indices = _indices(obj)
    if indices.ndim > 1 or (indices.dtype == bool and indices.ndim != 1):
        raise ValueError(f"obj must be an integer or a vector, but has shape {indices.shape}")
    if indices.dtype == bool:
        (indices,) = indices.nonzero()
    method = _insert_once if indices.size == 1 else _insert_at_each
    return wrap_like(method(a, axis, indices, values, order_of(source)), arr)


def _without(a: ndarray, axis: int, dropped: ndarray) -> ndarray:
    """`dropped` is in order and has no repeats, so the result's shape is known."""
    places = arange(a.shape[axis] - dropped.size)
    kept = places + (dropped - arange(dropped.size)).searchsorted(places, "right")
    return a[along(axis, kept)]


def _delete_range(a: ndarray, axis: int, dropped: range, order: str) -> ndarray:
    if not dropped:
        return a.copy(order)
    first, last = sorted((dropped[0], dropped[-1]))
    step, middle = abs(dropped.step), []
    if step > 1 and last > first:
        gaps = a[along(axis, slice(first, last))]
        outer, inner = a.shape[:axis], a.shape[axis + 1 :]
        gaps = gaps.reshape(*outer, len(dropped) - 1, step, *inner)
        gaps = gaps[along(axis + 1, slice(1, None))]
        middle = [gaps.reshape(*outer, (len(dropped) - 1) * (step - 1), *inner)]
    return _splice(a, axis, first, last + 1, middle, order)


def _delete_indices(a: ndarray, axis: int, indices: Any, order: str) -> ndarray:
    length = a.shape[axis]
    if indices.dtype == bool:
        if indices.shape != (length,):
            raise ValueError(f"a mask must have shape {(length,)}, but has {indices.shape}")
        return a[along(axis, ~indices if isinstance(indices, ndarray) else (~indices).nonzero()[0])]
    if indices.dtype.kind not in "iu":
        raise IndexError(f"the indices to delete must be integers, not of {indices.dtype}")
    if isinstance(indices, ndarray):
        if indices.size != 1:
            kept = ones(length, bool)
            kept[indices] = False
            return a[along(axis, kept)]
        indices = indices.get()
    _check_bounds(indices, axis, length, length - 1)
    dropped = numpy.unique(indices.astype(numpy.intp) % max(length, 1))
    if indices.size == 1:
        return _delete_range(a, axis, range(dropped[0], dropped[0] + 1), order)
    return _without(a, axis, as_operand(dropped))


def delete(arr: Any, obj: Any, axis: int | None = None) -> Any:
    """A new array without the slices that `obj` names: indices, a slice or a mask.

    It waits only if `obj` is on the device, since the length depends on it.
    """
    source = plain(arr)
    a, axis = with_axis(source, axis)
    if isinstance(obj, slice):
        result = _delete_range(a, axis, range(a.shape[axis])[obj], order_of(source))
    else:
        result = _delete_indices(a, axis, _indices(obj), order_of(source))
    return wrap_like(result, arr)


def trim_zeros(filt: Any, trim: str = "fb", axis: Any = None) -> Any:
    """A view without the all-zero slices at the front (`"f"`) and back (`"b"`) of these axes.

    It waits, once. A flat list or tuple gives a slice of itself.
    """
    a, ends = as_operand(filt), trim.lower()
    if ends not in ("f", "b", "fb", "bf"):
        raise ValueError(f"unexpected character(s) in `trim`: {trim!r}. Use 'f', 'b' or 'fb'.")
    axes = range(a.ndim) if axis is None else normalize_axis_tuple(axis, a.ndim, "axis")
    if not axes:
        return a
    key = [slice(0) if each in axes else slice(None) for each in range(a.ndim)]
    if a.size:
        facts = []
        for each in axes:
            used = plain(a).any(tuple(other for other in range(a.ndim) if other != each))
            facts += [used.argmax(), used[::-1].argmax()]
        *zeros, any_used = stack([*facts, used.any()]).tolist()
        for each, front, back in zip(axes, zeros[::2], zeros[1::2], strict=True):
            if any_used:
                key[each] = slice(front * ("f" in ends), a.shape[each] - back * ("b" in ends))
    return filt[key[0]] if a.ndim == 1 and isinstance(filt, (list, tuple)) else a[tuple(key)]
