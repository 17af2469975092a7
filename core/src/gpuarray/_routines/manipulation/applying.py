"""Calls a function on the parts of an array. These wait only if that function does."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import allocate_like, as_operand
from gpuarray._core.subclassing import inherit, wrap_like
from gpuarray._routines.operands import plain
from gpuarray._routines.shaping import expand_dims, moveaxis

__all__ = ["apply_along_axis", "apply_over_axes"]


def apply_along_axis(
    func1d: Callable[..., Any], axis: int, arr: Any, *args: Any, **kwargs: Any
) -> Any:
    """The results of `func1d` for each line along `axis`, with their axes in place of that one.

    It is a Python loop over the lines. The first result sets the shape and dtype of all.
    """
    a = as_operand(arr)
    axis = normalize_axis_index(axis, a.ndim)
    lines = moveaxis(a, axis, -1)
    others, results = lines.shape[:-1], None
    for index in numpy.ndindex(others):
        value = as_operand(func1d(lines[(*index, ...)], *args, **kwargs))
        if results is None:
            results = inherit(allocate_like(plain(value), None, "K", others + value.shape), value)
        results[(*index, ...)] = value
    if results is None:
        raise ValueError(f"Cannot apply_along_axis: shape {a.shape} has no lines on axis {axis}")
    added = range(results.ndim - len(others))
    results = moveaxis(results, [len(others) + i for i in added], [axis + i for i in added])
    return wrap_like(results, arr)


def apply_over_axes(func: Callable[[Any, int], Any], a: Any, axes: Any) -> ndarray:
    """`func(a, axis)` for each axis in turn. An axis that it removes is put back with extent 1."""
    value = plain(a)
    rank = value.ndim
    for axis in axes if numpy.iterable(axes) else [axes]:
        place = axis + rank if axis < 0 else axis
        value = as_operand(func(value, place))
        if value.ndim == rank - 1:
            value = expand_dims(value, place)
        elif value.ndim != rank:
            raise ValueError(f"func must keep {rank} axes or remove one, but gave {value.shape}")
    return value
