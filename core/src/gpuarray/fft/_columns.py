"""Our own complex transform along an axis that is not the fastest, where the libraries are slow."""

from __future__ import annotations

import math
import struct
from typing import TYPE_CHECKING, Any, NamedTuple

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Divisor, Written
from gpuarray._kernels.dedicated.fourier import COLUMN_BYTES, COLUMN_STAGES
from gpuarray._routines.kernel_operands import kernel_for

if TYPE_CHECKING:
    import numpy

__all__ = ["Columns", "plan_columns"]

_SECTOR, _LINE = 32, 128
"""The bytes that a GPU reads at least, and those that it reads best."""
_LEAST_TILE = 8 << 10
"""Smaller tiles leave most of a block idle. That matters for an array above `_SMALL` bytes."""
_SMALL = 1 << 20
_MOST_PASSES = 3


class _Pass(NamedTuple):
    blocks: int
    extents: tuple[Divisor, Divisor, int]
    stages: bytes


class Columns(NamedTuple):
    """The launches of `core/cuda/fourier/columns.cuh` for one axis."""

    passes: tuple[_Pass, ...]

    def run(self, source: ndarray, target: ndarray, forward: bool, scale: float) -> None:
        """The two arrays are dense and laid out alike. They may be the same."""
        kernel = kernel_for("transform_columns", source.dtype)
        for left, (blocks, extents, stages) in zip(
            reversed(range(len(self.passes))), self.passes, strict=True
        ):
            reaches_target = left == 0 or (left == 1 and source is not target)
            result = target if reaches_target else ndarray(target.size, target.dtype)
            factor = 1.0 if left else float(scale)
            kernel(blocks, source, Written(result), *extents, factor, not forward, stages)
            source = result


def _radices(n: int) -> list[int]:
    """Factors that have butterflies, in descending order. They may leave a part of `n` over."""
    found = []
    for radix in (8, 7, 5, 4, 3, 2):
        while n % radix == 0:
            found.append(radix)
            n //= radix
    return found


def _balanced(n: int, count: int) -> list[int]:
    """`count` factors of similar size, in descending order."""
    factors = [1] * count
    for prime in (7, 5, 3, 2):
        while n % prime == 0:
            factors[factors.index(min(factors))] *= prime
            n //= prime
    return sorted(factors, reverse=True)


def _small(value: int) -> bytes:
    return struct.pack("2I", value, -(-(1 << 32) // value))


def _stages(points: int, rest: int, width: int, real: str) -> bytes:
    # The first and the last stage reach global memory, so they get the most points for a thread.
    first, *others = _radices(points)
    radices, span = [first, *reversed(others)], points
    packed = _small(width) + struct.pack(
        f"2I2{real}", points, len(radices), 4 / points, 4 / (points * rest)
    )
    for radix in radices:
        counts = struct.pack("2I", points // span, points // radix * width)
        span //= radix
        packed += _small(radix) + _small(span * width) + counts
    return packed + bytes(24 * (COLUMN_STAGES - len(radices)))


def _width(room: int, inner: int, itemsize: int) -> int:
    """The columns for each block, of which `room` fit: all, or an even share of whole lines."""
    if inner <= room or room < 2:
        return min(inner, room)
    unit = min(_LINE // itemsize, 1 << room.bit_length() - 1)
    units = -(-inner // unit)
    return unit * -(-units // -(-units // (room // unit)))


def _passes(dtype: numpy.dtype[Any], outer: int, factors: list[int], inner: int) -> Columns | None:
    size, rest, passes = dtype.itemsize, math.prod(factors), []
    least = _LEAST_TILE if outer * rest * inner * size > _SMALL else 0
    for points in factors:
        rest //= points
        width = _width(COLUMN_BYTES // size // points - (2 if rest > 1 else 1), inner, size)
        is_dense = width == inner and rest == 1
        if width * size < (0 if is_dense else _SECTOR) or width * points * size < least:
            return None
        tiles, stages = -(-inner // width), _stages(points, rest, width, dtype.char.lower())
        passes.append(_Pass(outer * rest * tiles, (Divisor(tiles), Divisor(rest), inner), stages))
        inner *= points
    return Columns(tuple(passes))


def plan_columns(dtype: numpy.dtype[Any], outer: int, n: int, inner: int) -> Columns | None:
    """The fewest passes for the middle one of these extents, or None if transposes do better."""
    if math.prod(_radices(n)) != n:
        return None
    for count in range(1, _MOST_PASSES + 1):
        factors = _balanced(n, count)
        if factors[-1] > 1 and (plan := _passes(dtype, outer, factors, inner)):
            return plan
    return None
