"""Launches the kernel that reads an array as if it went on beyond its ends."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Divisor, Written, dedicated
from gpuarray._kernels.dedicated.manipulation import UNROLL
from gpuarray._routines.manipulation.words import blocks_for, slowest_first, widest_word

__all__ = ["extend"]

_RULES = ("constant", "edge", "wrap", "reflect", "symmetric")  # as `Beyond` in extend.cuh
_MAX_RANK, _AXIS_BYTES = 32, 88


class _Axis(NamedTuple):
    extent: int
    before: int
    length: int
    source_stride: int
    target_stride: int


def _unrolled(axes: list[_Axis]) -> int:
    """The slowest axis that is long enough to keep threads busy, or else the longest."""
    enough = 4 * UNROLL["extend"]
    return max(range(len(axes)), key=lambda d: (min(axes[d].extent, enough), d))


def extend(
    target: ndarray, source: ndarray, before: Sequence[int], rule: str, constant: bytes = b"\0"
) -> None:
    """Fill a new dense array with `source`, which starts at `before` and goes on by `rule`."""
    if target.size == 0:
        return
    sides = list(map(_Axis, target.shape, before, source.shape, source.strides, target.strides))
    axes = [sides[axis] for axis in reversed(slowest_first(target))]
    axes += [side for side in sides if (side.extent, side.length) == (1, 0)]  # all margin
    run = source.itemsize
    while axes and axes[0] == (axes[0].length, 0, axes[0].length, run, run):
        run *= axes.pop(0).length
    word = widest_word(source, run, [axis.source_stride for axis in axes if axis.length > 1])
    if word < source.itemsize:
        return extend(target, source.copy("K"), before, rule, constant)
    if run > word or not axes:
        axes.insert(0, _Axis(run // word, 0, run // word, word, word))

    unrolled = _unrolled(axes)
    threads = [axis.extent for axis in axes]
    threads[unrolled] = -(-threads[unrolled] // UNROLL["extend"])
    fields: list[Divisor | bytes] = []
    for count, (_, start, length, *strides) in zip(threads, axes, strict=True):
        period = max(1, length if rule == "wrap" else 2 * (length - (rule == "reflect")))
        numbers = struct.pack("5q", start, length, -start % period, *strides)
        fields += Divisor(count), Divisor(period), numbers
    count = math.prod(threads)
    dedicated(f"extend_{word}")(
        blocks_for(count),
        source,
        Written(target),
        count,
        _RULES.index(rule),
        constant * (16 // len(constant)),
        len(axes),
        unrolled,
        axes[unrolled].extent,
        *fields,
        bytes(_AXIS_BYTES * (_MAX_RANK - len(axes))),
    )
