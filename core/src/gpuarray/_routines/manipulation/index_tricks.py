"""Objects that build arrays from slice notation. They wait only for device scalars in a slice."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy
from numpy import index_exp, s_

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray._routines.operands import with_rank
from gpuarray._routines.ranges import arange, linspace
from gpuarray._routines.shaping import moveaxis

__all__ = ["c_", "index_exp", "mgrid", "ogrid", "r_", "s_"]


class _Range(NamedTuple):
    """A slice of host numbers. An imaginary step is a count of points that include `stop`."""

    start: Any
    stop: Any
    step: Any

    @classmethod
    def of(cls, item: slice) -> _Range:
        given = (item.start, item.stop, item.step)
        start, stop, step = (x.get()[()] if isinstance(x, ndarray) else x for x in given)
        return cls(0 if start is None else start, stop, 1 if step is None else step)

    @property
    def is_counted(self) -> bool:
        return isinstance(self.step, (complex, numpy.complexfloating))

    @property
    def numbers(self) -> tuple[Any, ...]:
        """Those that decide the dtype."""
        return self.start, self.stop, abs(self.step) if self.is_counted else self.step

    @property
    def length(self) -> int:
        if self.is_counted:
            return int(abs(self.step))
        return int(math.ceil((self.stop - self.start) / self.step))  # noqa: RUF046

    def points(self, dtype: Any) -> ndarray:
        spacing, length = self.step, self.length
        if self.is_counted:
            spacing = 1 if length == 1 else (self.stop - self.start) / float(length - 1)
        points: ndarray = arange(length, dtype=dtype) * spacing + self.start
        return points


class _Grid:
    """Indexed by slices, it gives the coordinates of their grid. `0:1:5j` means 5 points.

    `mgrid` gives one dense array, and `ogrid` a tuple of arrays that broadcast to its rows.
    """

    def __init__(self, sparse: bool) -> None:
        self.sparse = sparse

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            only = _Range.of(key)
            if only.is_counted:
                return only.points(numpy.result_type(*only.numbers))
            return arange(*only)
        ranges = [_Range.of(item) for item in key]
        dtype = numpy.result_type(0, *(number for each in ranges for number in each.numbers))
        lines = tuple(
            each.points(dtype).reshape([-1 if d == axis else 1 for d in range(len(ranges))])
            for axis, each in enumerate(ranges)
        )
        if self.sparse:
            return lines
        grid = ndarray([len(ranges), *(each.length for each in ranges)], dtype)
        for axis, line in enumerate(lines):
            grid[axis] = line
        return grid


class _Joiner:
    """Indexed by arrays, numbers and slices, it joins them: `r_` as rows, and `c_` as columns.

    A first string `"axis"`, `"axis,rank"` or `"axis,rank,place"` sets the axis to join along, the
    least number of axes, and where the axes of an array with fewer go among them.
    """

    def __init__(self, axis: int, rank: int, place: int) -> None:
        self._settings = (axis, rank, place)

    def _read(self, directive: str) -> tuple[int, ...]:
        if directive in ("r", "c"):
            raise NotImplementedError(
                f"the directive {directive!r} makes a numpy.matrix, which gpuarray does not have: "
                "use '0,2' for a row or '0,2,0' for a column"
            )
        try:
            given = tuple(map(int, directive.split(",")))
        except ValueError:
            given = ()
        if not 1 <= len(given) <= 3:
            raise ValueError(f"unknown special directive {directive!r}")
        return given + self._settings[len(given) :]

    def __getitem__(self, key: Any) -> ndarray:
        if isinstance(key, str):
            raise NotImplementedError("a string alone makes a numpy.matrix, which gpuarray lacks")
        items = list(key) if isinstance(key, tuple) else [key]
        has_directive = items and isinstance(items[0], str)
        axis, rank, place = self._read(items.pop(0)) if has_directive else self._settings
        parts = [_part(item, rank, place) for item in items]
        if not parts:
            raise ValueError("need at least one array to join")
        dtype = numpy.result_type(*(getattr(part, "dtype", part) for part in parts))
        arrays = [
            part if isinstance(part, ndarray) else numpy.array(part, dtype, ndmin=rank)
            for part in parts
        ]
        return concatenate(arrays, axis, dtype=dtype)

    def __len__(self) -> int:
        return 0


def _part(item: Any, rank: int, place: int) -> Any:
    """A device array with at least `rank` axes, or a host number."""
    if isinstance(item, str):
        raise ValueError(f"special directives must be the first entry, but got {item!r} later")
    if isinstance(item, (int, float, complex, numpy.generic)):
        return item
    if isinstance(item, slice):
        span = _Range.of(item)
        line = linspace(span.start, span.stop, span.length) if span.is_counted else arange(*span)
        return with_rank(line, rank).swapaxes(-1, place) if rank > 1 else line
    a = as_operand(item)
    added = rank - a.ndim
    if added <= 0:
        return a
    first = place + added + 1 if place < 0 else place
    return moveaxis(with_rank(a, rank), range(added, rank), range(first, first + a.ndim))


mgrid, ogrid = _Grid(sparse=False), _Grid(sparse=True)
r_, c_ = _Joiner(0, 1, -1), _Joiner(-1, 2, 0)
