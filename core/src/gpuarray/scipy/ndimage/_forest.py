"""Connected components, by the kernels of `core/cuda/regions/forest.cuh` and `components.cuh`."""

from __future__ import annotations

import functools
import itertools
import math
import operator
import struct
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Divisor, Written, on_demand
from gpuarray._core.kernel_types import ctype
from gpuarray._routines.creation import zeros
from gpuarray.scipy.ndimage._bits import WORD, Layout, layout_of

if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = ["Forest"]

_FOREST, _COMPONENTS = "regions/forest.cuh", "regions/components.cuh"
_LONG = numpy.dtype("u8")
_NARROW_NODES = 2**32
# Which of the last three axes a tile doubles along, in order, skipping those that it covers.
_FLAT_GROWTH = (1, 1, 1, 1, 1, 0, 1, 0)
_SOLID_GROWTH = (0, 1, 2, 1, 2, 1, 2, 1)


class _Plan(NamedTuple):
    layout: Layout
    node: numpy.dtype[Any]
    kind: str
    """The template arguments `Node` and `Runs`."""
    slot_bits: int
    tiles: int
    scratch_words: int
    within: tuple[Any, ...]
    between: list[tuple[Any, ...]]


def _tile_bits(extents: Sequence[int]) -> list[int]:
    bits = [0, 0, 0]
    for axis in (_SOLID_GROWTH if extents[2] > 1 else _FLAT_GROWTH) + (1, 2, 0) * 8:
        if sum(bits) < 8 and 1 << bits[axis] < extents[axis]:
            bits[axis] += 1
    bits[0] += 8 - sum(bits)
    return bits


def _neighbours(
    rows: list[tuple[tuple[int, ...], int]], strides: Sequence[int], room: int
) -> bytes:
    """A count, and an array of `Neighbour`."""
    packed = struct.pack("Q", len(rows))
    for row, pattern in rows:
        sides = sum(1 << 2 * d + (step > 0) for d, step in enumerate(row) if step)
        packed += struct.pack("QqQ", sides, sum(map(operator.mul, row, strides)), pattern)
    return packed.ljust(8 + 24 * room, b"\0")


@functools.lru_cache(maxsize=256)
def _plan(shape: tuple[int, ...], structure: bytes) -> _Plan:
    layout = layout_of(shape)
    offsets = numpy.argwhere(numpy.frombuffer(structure, bool).reshape((3,) * len(shape))) - 1
    offsets = offsets[(abs(offsets) < shape).all(axis=1)]
    patterns: dict[tuple[int, ...], int] = {}
    for along, *row in layout.steps(offsets).tolist():
        patterns[tuple(row)] = patterns.get(tuple(row), 0) | 1 << along + 1
    own = (0,) * len(layout.extents)
    runs = patterns.get(own, 0) & 1
    earlier = [(row, pattern) for row, pattern in patterns.items() if row[::-1] < own]
    slot_bits = ((min(layout.width, 32) + runs >> runs) - 1).bit_length()
    node = WORD if layout.words << slot_bits < _NARROW_NODES else _LONG

    extents = (layout.across, *layout.extents)
    bits = _tile_bits(extents)
    counts = [-(-extent >> shift) for extent, shift in zip(extents, bits, strict=False)]
    tile = struct.pack("4I", *bits, slot_bits)
    near = [(row, pattern) for row, pattern in earlier if not any(row[2:])]
    within = tile + _neighbours(near, (1 << bits[0], 1 << bits[0] + bits[1]), 4)
    strides = list(itertools.accumulate(extents, operator.mul))
    room = 4 if len(own) == 2 else 64
    tiles, blocks = math.prod(counts) * math.prod(extents[3:]), -(-layout.words // 256)
    return _Plan(
        *(layout, node, f"{ctype(node)}, {'true' if runs else 'false'}", slot_bits, tiles),
        scratch_words=1 + (blocks + blocks // 256) * node.itemsize // 4,
        within=(*extents[:3], *map(Divisor, counts), within),
        between=[
            (*layout.stack, tile + _neighbours(earlier[first : first + room], strides, room))
            for first in range(0, max(len(earlier), 1) if tiles > 1 else 0, room)
        ],
    )


class Forest:
    """The components of an image of bits. `structure` is a symmetric cube of 3 booleans a side."""

    def __init__(self, bits: ndarray, shape: tuple[int, ...], structure: bytes) -> None:
        self._bits, self._plan = bits, (plan := _plan(shape, structure))
        words, rank = plan.layout.words, len(plan.layout.extents)
        self._parents = ndarray(words << plan.slot_bits, plan.node)
        parents = Written(self._parents)
        roots, scratch = ndarray(words, WORD), ndarray(plan.scratch_words, _LONG)
        on_demand(_FOREST, f"regions::JoinWithinTiles<{plan.kind}>")(
            *(plan.tiles, bits, parents, Written(roots), Written(scratch), plan.scratch_words),
            *plan.within,
        )
        for fields in plan.between:
            join = on_demand(_FOREST, f"regions::JoinTiles<{plan.kind}, {rank}>", 128)
            join(-(-words // 128), bits, parents, *fields)
        self._ranks, self.count = ndarray(2 * words, plan.node), ndarray((), _LONG)
        on_demand(_COMPONENTS, f"regions::RankRoots<{ctype(plan.node)}>")(
            -(-words // 256),
            *(parents, roots, Written(self._ranks), Written(scratch), Written(self.count)),
            *(words, plan.slot_bits),
        )

    def paint(self, target: ndarray) -> None:
        """Write each pixel's label to a packed array: from 1, in the order of first pixels."""
        plan = self._plan
        on_demand(_COMPONENTS, f"regions::PaintLabels<{plan.kind}, {ctype(target.dtype)}>", 128)(
            -(-plan.layout.words // 128),
            *(self._bits, self._parents, self._ranks, Written(target), plan.slot_bits),
            *plan.layout.rows,
        )

    def flood(self, seeds: ndarray, value: bool) -> ndarray:
        """The bits `seeds`, with `value` throughout each component where it occurs."""
        plan, words = self._plan, self._plan.layout.words
        marks, result = Written(zeros(self._parents.size, "u1")), ndarray(words, WORD)
        for target in (None, Written(result)):
            on_demand(_COMPONENTS, f"regions::Flood<{plan.kind}>")(
                -(-words // 256),
                *(self._bits, self._parents, seeds, marks, target, value - 1),
                *(words, plan.slot_bits),
            )
        return result
