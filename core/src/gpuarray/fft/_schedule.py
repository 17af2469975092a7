"""Breaks a round into the transforms that a library can do, and chooses the layout for each.

A library transforms up to three axes that are the fastest in dense memory, or a short one that is
the slowest. Our own kernel takes most other complex axes where they lie. What remains is copied so
that it is the fastest.
"""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray.fft._columns import Columns, plan_columns

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gpuarray.fft._request import Round

__all__ = ["ALIGNMENT", "Buffer", "Geometry", "Schedule", "Step", "schedule"]

ALIGNMENT = 16
"""Of every address that a library gets."""

_MOST_AXES = 3
_LONGEST_STRIDED = 1024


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
    """One transform from a buffer into another, or into the same."""

    method: Geometry | Columns
    source: Buffer
    target: Buffer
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


def _method(
    kind: str, dtype: numpy.dtype[Any], extents: Sequence[int], run: slice
) -> tuple[Geometry | Columns | None, slice]:
    """What can transform these neighbouring axes, or the last of them, where they lie."""
    inner = math.prod(extents[run.stop :])
    if inner == 1:
        return Geometry(
            kind, dtype, tuple(extents[run]), math.prod(extents[: run.start]), False
        ), run
    n, last = extents[run.stop - 1], slice(run.stop - 1, run.stop)
    # On strided data cuFFT is several times slower with more axes, with longer ones, or for C2R.
    if last.start == 0 and n <= _LONGEST_STRIDED and kind != "C2R":
        return Geometry(kind, dtype, (n,), inner, True), last
    if kind == "C2C" and providers.fft.is_slow_on_columns():
        return plan_columns(dtype, math.prod(extents[: last.start]), n, inner), last
    return None, last


def _steps(
    job: Round, shape: tuple[int, ...], order: list[int], halved: int | None
) -> Iterator[Step]:
    """The steps from values of this full shape to their spectrum, the real one first."""
    dtype, wanted = numpy.dtype(job.precision), {axis for axis in job.axes if shape[axis] > 1}
    while wanted:
        moving = [axis for axis in order if shape[axis] > 1]
        end = max(map(moving.index, wanted if halved is None else [halved]))
        kind, extents = "C2C" if halved is None else job.kind, [shape[axis] for axis in moving]
        method, run = _method(kind, dtype, extents, _run_ending_at(end, moving, wanted))
        if method is None:
            order = sorted(order, key=lambda axis: (axis in wanted, axis == halved))
            continue
        source = _buffer(shape, job.precision if halved is None else job.precision.lower(), order)
        shape = tuple(n // 2 + 1 if axis == halved else n for axis, n in enumerate(shape))
        yield Step(method, source, _buffer(shape, job.precision, order))
        wanted -= set(moving[run])
        halved = None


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
        outward = _steps(job, target_shape, order, halved)
        steps = [Step(step.method, step.target, step.source) for step in outward][::-1]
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
