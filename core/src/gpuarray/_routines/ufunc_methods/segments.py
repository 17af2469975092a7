"""Launches the kernels that fold segments of lines. See core/cuda/ufunc_methods/segments.cuh."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import FAULT, Typed, Walk, Written, dedicated
from gpuarray._core.fold_types import DType, row_for
from gpuarray._core.kernel_types import ctype
from gpuarray._kernels.dedicated.ufunc_methods import CONVERTING
from gpuarray._kernels.generic import SEGMENT_PADDING
from gpuarray._kernels.reductions import REDUCTIONS
from gpuarray._routines.operands import with_extent
from gpuarray._routines.ufunc_methods.loops import ASSOCIATIVE, ROWS, Fold

__all__ = ["Lines", "Starts"]

_RADIX_BITS, _LARGEST_TOTAL = 7, 32
_SEGMENTS, _BUILDS, _HAS_INITIAL, _RUNNING = 1, 2, 4, 8

_RADIX = 1 << _RADIX_BITS
_ELEMENTS_PER_LANE = 8  # of a segment of average length
_LONGEST_PER_LANE = 64  # beyond this, another level of the pyramid pays
_FEWEST_COLUMNS = 8  # with fewer, neighbouring threads share a segment instead of a row


class Starts(NamedTuple):
    """Where the segments of `reduceat` begin."""

    positions: ndarray
    longest: int
    """No segment is longer."""


class _Kernel(NamedTuple):
    name: str
    operation: int
    element: DType
    total: DType
    faults: bool = False
    is_reducer: bool = False


def _kernel_for(fold: Fold) -> _Kernel:
    if fold.name not in ROWS:
        case = fold.case
        return _Kernel(case.kernel, case.operation, fold.element, fold.dtype, case.faults)
    row, accumulator = row_for(ROWS[fold.name], fold.dtype)
    reducer, mode = REDUCTIONS[row]
    name = f"segments_{reducer.lower()}_{ctype(accumulator)}"
    return _Kernel(name, mode, accumulator, accumulator, is_reducer=True)


@dataclass
class Lines:
    """The lines of `source` along `axis`, for one call of a method that writes an `output`.

    The ufuncs of `ROWS` have only `fold_segments`, and no mask.
    """

    fold: Fold
    source: ndarray
    axis: int
    mask: ndarray | None = None

    def __post_init__(self) -> None:
        kernel = self._kernel = _kernel_for(self.fold)
        self._converts = not kernel.is_reducer or kernel.name in CONVERTING
        if not self._converts:
            self.source = self.source.astype(kernel.element, copy=not self.source.flags.aligned)
        shape, strides = self.source.shape, self.source.strides
        self._length = shape[self.axis]
        self._order = sorted(range(len(shape)), key=lambda d: -abs(strides[d]))
        self._columns = math.prod(shape[d] for d in self._order[self._order.index(self.axis) + 1 :])
        self._pyramid: ndarray | None = None
        self._pyramid_strides, self._levels = [0] * len(shape), 0

    def fold_whole(self, output: ndarray, initial: Any) -> None:
        """Each line's total, from `initial` unless that is None. `output` keeps the axis."""
        self._build(self._length, 0)
        self._launch(output, 1, self._length, initial=initial)

    def fold_running(self, output: ndarray) -> None:
        """The total so far at each element."""
        self._build(self._length, 0)
        chunk = _RADIX if self._levels else self._length
        self._launch(output, -(-self._length // chunk), chunk, _RUNNING)

    def fold_segments(self, output: ndarray, starts: Starts) -> None:
        """The total of each segment."""
        count = starts.positions.size
        typical = self._length // count
        self._build(starts.longest, self._lane_bits(typical))
        totals = output
        if not self._converts and output.dtype != self._kernel.total:
            totals = ndarray(output.shape, self._kernel.total)
        self._launch(totals, count, typical, starts=starts)
        if totals is not output:
            output[...] = totals

    def _lane_bits(self, length: int) -> int:
        if not self._kernel.is_reducer or self._columns >= _FEWEST_COLUMNS:
            return 0
        return min(5, (length // (2 * _ELEMENTS_PER_LANE)).bit_length())

    def _build(self, longest: int, lane_bits: int) -> None:
        """Make as many levels of the pyramid as a segment of this length needs."""
        limit = max(2 * _RADIX, _LONGEST_PER_LANE << lane_bits)
        counts: list[int] = []
        while self.fold.name in ASSOCIATIVE and longest >> len(counts) * _RADIX_BITS > limit:
            counts.append(self._length >> (len(counts) + 1) * _RADIX_BITS)
        if not counts:
            return
        shape, entries = with_extent(self.source.shape, self.axis, sum(counts)), 1
        for d in reversed(self._order):
            self._pyramid_strides[d] = entries
            entries *= shape[d]
        self._pyramid = ndarray((entries * _LARGEST_TOTAL,), numpy.uint8)
        for count in counts:
            self._launch(None, count, _RADIX << self._levels * _RADIX_BITS, _BUILDS)
            self._levels += 1

    def _launch(
        self,
        output: ndarray | None,
        count: int,
        chunk: int,
        flags: int = 0,
        initial: Any = None,
        starts: Starts | None = None,
    ) -> None:
        kernel, axis, mask = self._kernel, self.axis, self.mask
        still = [0] * self.source.ndim
        strides = [list(still if a is None else a.strides) for a in (self.source, mask, output)]
        strides.append(list(self._pyramid_strides))
        steps = [each[axis] for each in strides]
        for each in strides:
            each[axis] = 0
        if not flags & _RUNNING:
            strides[2][axis] = steps[2]
        strides.append(list(with_extent(still, axis, 1)))
        shape = with_extent(self.source.shape, axis, count)
        walk = Walk(*([each[d] for d in self._order] for each in (shape, *strides)))
        flags |= _SEGMENTS | _HAS_INITIAL * (initial is not None)
        lane_bits = self._lane_bits(_RADIX if flags & _BUILDS else chunk)
        launch = dedicated(kernel.name)
        launch(
            -(-(walk.size << lane_bits) // launch.threads),
            FAULT if kernel.faults else None,
            kernel.operation | flags << 32,
            Typed(self.source, kernel.element),
            Typed(True if mask is None else mask, bool),
            Typed(0 if initial is None else initial, kernel.total),
            Typed(0 if output is None else output, kernel.total, write=True),
            *steps,
            starts.positions if starts else None,
            count,
            chunk,
            self._length,
            None if self._pyramid is None else Written(self._pyramid),
            self._levels,
            walk.size,
            lane_bits,
            walk,
            bytes(0 if kernel.is_reducer else SEGMENT_PADDING),
        )
