"""Views with strides of the caller's choice. None of these waits."""

from __future__ import annotations

import operator
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_tuple

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, to_array
from gpuarray._core.restriding import strided_view
from gpuarray._core.subclassing import inherit
from gpuarray._routines.operands import plain

__all__ = ["as_strided", "sliding_window_view"]


def as_strided(
    x: Any,
    shape: Any = None,
    strides: Any = None,
    subok: bool = False,
    writeable: bool = True,
    *,
    check_bounds: bool | None = None,
) -> ndarray:
    """A view from the first element of `x`, with this shape and these strides in bytes.

    A view that leaves the allocation always raises ValueError. With `check_bounds`, so does one
    that leaves the array that owns the memory.
    """
    a = to_array(plain(x))
    if strides is not None:
        strides = tuple(strides)
    elif not a.flags.c_contiguous:
        strides = a.strides
    view = strided_view(a, a.shape if shape is None else tuple(shape), strides, bool(check_bounds))
    if not writeable:
        view.setflags(write=False)
    return inherit(view, x) if subok else view


def sliding_window_view(
    x: Any, window_shape: Any, axis: Any = None, *, subok: bool = False, writeable: bool = False
) -> ndarray:
    """A view of every window of this shape along these axes, with the axes of a window last."""
    a = as_operand(x)
    extents = window_shape if numpy.iterable(window_shape) else [window_shape]
    window = [operator.index(extent) for extent in extents]
    axes = range(a.ndim) if axis is None else normalize_axis_tuple(axis, a.ndim, None, True)
    if len(window) != len(axes):
        raise ValueError(
            f"window_shape {window_shape} must have one extent for each of {len(axes)} axes"
        )
    places = list(a.shape)
    for each, extent in zip(axes, window, strict=True):
        if not 0 <= extent <= places[each]:
            raise ValueError(f"window_shape {window_shape} does not fit in shape {a.shape}")
        places[each] -= extent - 1
    strides = a.strides + tuple(a.strides[each] for each in axes)
    return as_strided(a, places + window, strides, subok, writeable)
