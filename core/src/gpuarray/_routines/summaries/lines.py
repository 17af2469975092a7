"""Turns the axes of a reduction into the rows of a matrix, and the rows' results back."""

from __future__ import annotations

import math
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_tuple

from gpuarray._core.array import ndarray
from gpuarray._core.folding import deliver
from gpuarray._core.subclassing import plain_view, wrap_like
from gpuarray._core.ufunc import UFUNCS

__all__ = ["Lines", "last_valid_ranks", "spread_nan"]


class Lines:
    """The lines of `a` along `axis`, for a result that does not depend on the order within one.

    With `follow_memory` the result's axes lie in memory as they do in `a`, not in C order.
    """

    def __init__(self, a: ndarray, axis: Any, follow_memory: bool = False) -> None:
        self.source = a
        self.axes = None if axis is None else normalize_axis_tuple(axis, a.ndim)
        reduced = range(a.ndim) if self.axes is None else self.axes
        shape, strides = a.shape, a.strides

        def outermost_first(axis: int) -> int:
            return -abs(strides[axis])

        self._kept = [axis for axis in range(a.ndim) if axis not in reduced]
        if follow_memory and len(reduced) == 1:
            self._kept.sort(key=outermost_first)
        self._order = [*self._kept, *sorted(reduced, key=outermost_first)]
        self._extents = [shape[axis] for axis in self._kept]
        self.count = math.prod(self._extents)
        self.length = math.prod(shape[axis] for axis in reduced)

    def matrix(self, a: ndarray | None = None) -> ndarray:
        """The source, or another array of its shape, with a row for each line; a view if it can."""
        whole = plain_view(self.source if a is None else a)
        return whole.transpose(self._order).reshape(self.count, self.length)

    def unfolded(self, values: ndarray, keepdims: bool) -> ndarray:
        """`values`, whose last axis runs over the lines, with the source's axes in its place."""
        front = values.ndim - 1
        values = values.reshape((*values.shape[:-1], *self._extents))
        if len(self._kept) > 1:
            places = (front + self._kept.index(axis) for axis in sorted(self._kept))
            values = values.transpose([*range(front), *places])
        if keepdims:
            axes = range(self.source.ndim)
            values = values[(..., *(slice(None) if axis in self._kept else None for axis in axes))]
        return values

    def result(self, values: ndarray, keepdims: bool, out: ndarray | None) -> ndarray:
        """The finished result from `values`, whose last axis runs over the lines."""
        values = self.unfolded(values, keepdims)
        if out is not None:
            return deliver(values, out)
        whole: ndarray = wrap_like(values if values.ndim or keepdims else values[()], self.source)
        return whole


def last_valid_ranks(matrix: ndarray) -> ndarray:
    """A column with the rank of each row's last value that is not NaN, or 0 if it has none."""
    missing = UFUNCS["isnan"](matrix).sum(1, keepdims=True)
    last: ndarray = UFUNCS["maximum"](matrix.shape[1] - 1 - missing, numpy.intp(0))
    return last


def spread_nan(values: ndarray, largest: ndarray) -> ndarray:
    """`values`, but NaN for each line whose `largest` value in sorted order is."""
    spread: ndarray = UFUNCS["where"](UFUNCS["isnan"](largest), largest, values)
    return spread
