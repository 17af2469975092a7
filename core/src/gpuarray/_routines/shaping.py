"""The same elements under other axes. None of these waits."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.subclassing import inherit
from gpuarray._core.views import broadcast_view
from gpuarray._routines.operands import plain

if TYPE_CHECKING:
    from gpuarray._core.array import ShapeLike

__all__ = [
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "broadcast_arrays",
    "broadcast_to",
    "expand_dims",
    "flip",
    "fliplr",
    "flipud",
    "imag",
    "matrix_transpose",
    "moveaxis",
    "permute_dims",
    "ravel",
    "real",
    "reshape",
    "rollaxis",
    "rot90",
    "squeeze",
    "swapaxes",
    "transpose",
]


def _axes(axes: Any, rank: int, name: str) -> tuple[int, ...]:
    return tuple(normalize_axis_tuple(axes, rank, name))


def reshape(a: Any, /, shape: ShapeLike, order: str = "C", *, copy: bool | None = None) -> ndarray:
    """`a` under another shape, of which one extent may be -1: a view if the strides allow it."""
    if copy is None:  # a subclass's method may lack the parameter
        return as_operand(a).reshape(shape, order=order)
    return as_operand(a).reshape(shape, order=order, copy=copy)


def ravel(a: Any, order: str = "C") -> ndarray:
    """The elements of `a` along one contiguous axis: a view if they already lie that way."""
    return as_operand(a).ravel(order)


def transpose(a: Any, axes: Sequence[int] | None = None) -> ndarray:
    """A view with the axes in this order, or reversed."""
    return as_operand(a).transpose(axes)


permute_dims = transpose


def matrix_transpose(x: Any, /) -> ndarray:
    """A view with the last two axes exchanged."""
    return as_operand(x).mT


def moveaxis(a: Any, source: int | Sequence[int], destination: int | Sequence[int]) -> ndarray:
    """A view with the `source` axes at the `destination` places, and the others still in order."""
    array = as_operand(a)
    moved = _axes(source, array.ndim, "source")
    places = _axes(destination, array.ndim, "destination")
    if len(moved) != len(places):
        raise ValueError(f"source {source} and destination {destination} differ in length")
    arriving = dict(zip(places, moved, strict=True))
    others = (axis for axis in range(array.ndim) if axis not in moved)
    return array.transpose(
        [arriving[place] if place in arriving else next(others) for place in range(array.ndim)]
    )


def rollaxis(a: Any, axis: int, start: int = 0) -> ndarray:
    """A view with `axis` moved to just before the axis that is now at `start`."""
    array = as_operand(a)
    rank = array.ndim
    axis = normalize_axis_index(axis, rank)
    if not -rank <= start <= rank:
        raise numpy.exceptions.AxisError(f"start must lie in [{-rank}, {rank}], but is {start}")
    place = start + rank if start < 0 else start
    return moveaxis(array, axis, place - 1 if place > axis else place)


def flip(m: Any, axis: int | Sequence[int] | None = None) -> ndarray:
    """A view that runs backwards along the given axes, or along all of them."""
    array = as_operand(m)
    axes = range(array.ndim) if axis is None else _axes(axis, array.ndim, "axis")
    return array[tuple(slice(None, None, -1 if i in axes else 1) for i in range(array.ndim))]


def _flipped(m: Any, axis: int) -> ndarray:
    array = as_operand(m)
    if array.ndim <= axis:
        raise ValueError(f"the input must be at least {axis + 1}-d, but has shape {array.shape}")
    return flip(array, axis)


def flipud(m: Any) -> ndarray:
    """A view that runs backwards along the first axis."""
    return _flipped(m, 0)


def fliplr(m: Any) -> ndarray:
    """A view that runs backwards along the second axis."""
    return _flipped(m, 1)


def rot90(m: Any, k: int = 1, axes: Sequence[int] = (0, 1)) -> ndarray:
    """A view turned by `k` right angles, from the first of two axes towards the second."""
    array, plane = as_operand(m), tuple(axes)
    if len(plane) != 2:
        raise ValueError(f"axes must name two axes, but got {axes}")
    first, second = _axes(plane, array.ndim, "axes")
    turns = operator.index(k) % 4
    flipped = flip(array, ((), second, (first, second), first)[turns])
    return flipped.swapaxes(first, second) if turns % 2 else flipped


def expand_dims(a: Any, axis: int | Sequence[int]) -> ndarray:
    """A view with new axes of extent 1, at these places in the result."""
    array = as_operand(a)
    rank = array.ndim + (len(axis) if isinstance(axis, (tuple, list)) else 1)
    added, extents = _axes(axis, rank, "axis"), iter(array.shape)
    return array.reshape([1 if i in added else next(extents) for i in range(rank)])


def _padded(arrays: tuple[Any, ...], keys: list[Any]) -> Any:
    """Each array indexed by the key for its number of axes, if there is one."""
    results = tuple(a[keys[a.ndim]] if a.ndim < len(keys) else a for a in map(as_operand, arrays))
    return results[0] if len(results) == 1 else results


def atleast_1d(*arys: Any) -> Any:
    """The array, or a tuple of the arrays, with at least one axis."""
    return _padded(arys, [None])


def atleast_2d(*arys: Any) -> Any:
    """The array, or a tuple of the arrays, with at least two axes. A vector becomes a row."""
    return _padded(arys, [(None, None), None])


def atleast_3d(*arys: Any) -> Any:
    """Like `atleast_2d`, and then a matrix gains a last axis."""
    return _padded(arys, [(None, None, None), (None, ..., None), (..., None)])


def swapaxes(a: Any, axis1: int, axis2: int) -> ndarray:
    """A view with two axes exchanged."""
    return as_operand(a).swapaxes(axis1, axis2)


def squeeze(a: Any, axis: int | tuple[int, ...] | None = None) -> ndarray:
    """A view without the given axes of extent 1, or without all of them."""
    return as_operand(a).squeeze() if axis is None else as_operand(a).squeeze(axis=axis)


def broadcast_to(array: Any, shape: ShapeLike, subok: bool = False) -> ndarray:
    """A read-only view that repeats `array` to fill `shape`. `subok` keeps a subclass."""
    view = broadcast_view(plain(array), shape)
    return inherit(view, array) if subok else view


def broadcast_arrays(*args: Any, subok: bool = False) -> tuple[ndarray, ...]:
    """The arrays under their common shape. Those that had another become read-only views."""
    arrays = [as_operand(each) if subok else plain(each) for each in args]
    common = numpy.broadcast_shapes(*(a.shape for a in arrays))
    return tuple(a if a.shape == common else broadcast_to(a, common, subok) for a in arrays)


def real(val: Any) -> ndarray:
    """A view of the real parts."""
    return as_operand(val).real


def imag(val: Any) -> ndarray:
    """A view of the imaginary parts: read-only zeros if `val` is real."""
    return as_operand(val).imag
