"""Breaks a round into the transforms that a library can do, and chooses the layout for each.

A library transforms up to three axes that are neighbours in dense memory, with the other axes all
slower or all faster. Axes in the middle take a call for each slice if those are large, and
otherwise a copy that makes them the fastest.
"""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from gpuarray._core.array import ndarray

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gpuarray.fft._request import Round

__all__ = ["ALIGNMENT", "Buffer", "Geometry", "Schedule", "Step", "schedule"]

ALIGNMENT = 16
"""Of every address that a library gets."""

_MOST_AXES = 3
_SLICE_BYTES = 8 << 20  # from here on, a call for each slice costs less than two copies


class Geometry(NamedTuple):
    """What a library's plan is made from."""

    kind: str
    dtype: numpy.dtype[Any]
    lengths: tuple[int, ...]
    batch: int
    interleaved: bool


class Buffer(NamedTuple):
    """A dense array that is yet to be made."""

    shape: tuple[int, ...]
    dtype: numpy.dtype[Any]
    strides: tuple[int, ...]
    order: tuple[int, ...]
    """The axes, the slowest first."""
    in_c_order: bool

    def new(self) -> ndarray:
        if self.in_c_order:
            return ndarray(self.shape, self.dtype)
        return ndarray(self.shape, self.dtype, None, self.strides)

    def describes(self, shape: tuple[int, ...], dtype: object, strides: tuple[int, ...]) -> bool:
        """Whether an array with these has its elements in the same places."""
        if shape != self.shape or dtype != self.dtype:
            return False
        pairs = zip(shape, strides, self.strides, strict=True)
        return strides == self.strides or all(n == 1 or ours == its for n, its, ours in pairs)


class Step(NamedTuple):
    """One plan's work."""

    geometry: Geometry
    source: Buffer
    target: Buffer
    slices: int
    """The calls, each on the next part of both buffers."""
    copies: bool = False
    """Whether what comes before is not yet `source`."""


class Schedule(NamedTuple):
    """How one round is done on an input of one shape, dtype and layout."""

    cut: tuple[slice, ...] | None
    steps: tuple[Step, ...]
    result: Buffer
    reorders: bool
    """Whether the last step's target is not yet `result`."""


def _buffer(shape: tuple[int, ...], code: str, order: Sequence[int]) -> Buffer:
    dtype = numpy.dtype(code)
    strides, step = [0] * len(shape), dtype.itemsize
    for axis in reversed(order):
        strides[axis] = step
        step *= shape[axis]
    return Buffer(shape, dtype, tuple(strides), tuple(order), list(order) == sorted(order))


def _order_in_memory(shape: tuple[int, ...], code: str, strides: tuple[int, ...]) -> list[int]:
    """The axes from the slowest, as order "K" has them."""
    axes = list(range(len(shape)))
    for order in (axes, axes[::-1]):
        if _buffer(shape, code, order).describes(shape, code, strides):
            return order
    return sorted(axes, key=lambda axis: -abs(strides[axis]))


def _run_ending_at(end: int, order: Sequence[int], wanted: set[int]) -> slice:
    start = end
    while start >= 0 and end - start < _MOST_AXES and order[start] in wanted:
        start -= 1
    return slice(start + 1, end + 1)


def _steps(
    job: Round, shape: tuple[int, ...], order: list[int], halved: int | None
) -> Iterator[Step]:
    """The steps from values of this full shape to their spectrum, the real one first."""
    dtype, wanted = numpy.dtype(job.precision), {axis for axis in job.axes if shape[axis] > 1}
    while wanted:
        units = [axis for axis in order if shape[axis] == 1]
        moving = [axis for axis in order if shape[axis] > 1]
        end = max(map(moving.index, wanted if halved is None else [halved]))
        run = _run_ending_at(end, moving, wanted)
        outer = math.prod(shape[axis] for axis in moving[: run.start])
        inner = math.prod(shape[axis] for axis in moving[run.stop :])
        slices = outer if inner > 1 else 1
        slice_bytes = math.prod(shape) // slices * dtype.itemsize
        if slices > 1 and (
            halved is not None or slice_bytes < _SLICE_BYTES or slice_bytes % ALIGNMENT
        ):
            order = units + sorted(moving, key=lambda axis: (axis in wanted, axis == halved))
            continue
        lengths = tuple(shape[axis] for axis in moving[run])
        kind = "C2C" if halved is None else "R2C"
        source = _buffer(shape, job.precision if halved is None else job.precision.lower(), order)
        shape = tuple(n // 2 + 1 if axis == halved else n for axis, n in enumerate(shape))
        geometry = Geometry(kind, dtype, lengths, inner if inner > 1 else outer, inner > 1)
        yield Step(geometry, source, _buffer(shape, job.precision, order), slices)
        wanted -= set(moving[run])
        halved = None


def _mirrored(step: Step) -> Step:
    kind = step.geometry.kind[::-1]
    return Step(step.geometry._replace(kind=kind), step.target, step.source, step.slices)


@functools.lru_cache(maxsize=256)
def schedule(
    job: Round, shape: tuple[int, ...], dtype: numpy.dtype[Any], strides: tuple[int, ...]
) -> Schedule:
    """The schedule for an input with these, if the result is not empty."""
    order = _order_in_memory(shape, f"V{dtype.itemsize}", strides)
    source_shape, target_shape = job.source_shape(shape), job.target_shape(shape)
    # Along an axis of one point, every transform is the identity.
    halved = job.axes[-1] if job.kind != "C2C" and job.lengths[-1] > 1 else None
    if job.kind == "C2R":
        steps = [*map(_mirrored, _steps(job, target_shape, order, halved))][::-1]
        result = _buffer(target_shape, job.precision.lower(), order)
    else:
        steps = [*_steps(job, source_shape, order, halved)]
        result = _buffer(target_shape, job.precision, order)
    kept = tuple(map(min, shape, source_shape))
    before = (kept, dtype, strides)
    for place, step in enumerate(steps):
        steps[place] = step._replace(copies=not step.source.describes(*before))
        before = step.target[:3]
    cut = None if kept == shape else tuple(map(slice, kept))
    return Schedule(cut, tuple(steps), result, not steps or not result.describes(*before))
