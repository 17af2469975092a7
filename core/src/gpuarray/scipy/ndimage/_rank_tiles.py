"""Plans the kernel of `core/cuda/ndimage/rank_tiles.cuh`, which selects a rank in large windows."""

from __future__ import annotations

import math
import struct
from typing import TYPE_CHECKING

import numpy

from gpuarray._core.dedicated import on_demand
from gpuarray._core.kernel_types import ctype
from gpuarray.scipy.ndimage._steps import NARROW, WIDE, DType, Step, slot

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray.scipy.ndimage._patches import Volume
    from gpuarray.scipy.ndimage._windows import Window

__all__ = ["tile_step"]

_CELLS = 3840
_WORDS = _CELLS // 32
_FEWEST_RESULTS = 16  # of a tile, below which sorting it costs more than counting does


def _results_of_tile(volume: Volume) -> list[int]:
    """Grows a tile from one window, each time along the axis that gains the most for its cells."""
    results, extents = [1, 1, 1], list(volume.sizes)
    while True:
        cells = math.prod(extents)
        free = [
            d
            for d in range(3)
            if results[d] < volume.lengths[d] and cells + cells // extents[d] <= _CELLS
        ]
        if not free:
            return results
        best = max(free, key=lambda d: extents[d] / results[d])
        results[best] += 1
        extents[best] += 1


def _pieces(taps: int) -> list[int]:
    """The start and the bits of each run of 32 cells, so that they cover every tap."""
    found = []
    while taps:
        start = (taps & -taps).bit_length() - 1
        found += [start, taps >> start & 0xFFFFFFFF]
        taps = taps >> start + 32 << start + 32
    return found


def tile_step(
    volume: Volume, window: Window, footprint: NDArray[numpy.bool_], rank: int, dtype: DType
) -> Step | None:
    """None if a tile holds too few of these windows."""
    results = _results_of_tile(volume)
    tiles = [-(-length // n) for length, n in zip(volume.lengths, results, strict=True)]
    blocks = volume.outer * math.prod(tiles) * volume.inner
    if math.prod(results) < _FEWEST_RESULTS or blocks >= 1 << 31:
        return None
    extents = [size + n - 1 for size, n in zip(volume.sizes, results, strict=True)]
    cells = numpy.zeros(extents, bool)
    cells[tuple(map(slice, volume.sizes))] = footprint.reshape(volume.sizes)
    taps = numpy.packbits(cells, bitorder="little").tobytes().ljust(4 * _WORDS, b"\0")
    pieces = _pieces(int.from_bytes(taps, "little"))
    fields = (
        NARROW.divisors([volume.inner, *tiles, *extents, *results])
        + volume.axes(WIDE, window.mode)
        + slot(window.cval, dtype)
        + struct.pack("2I", rank, len(pieces) // 2)
        + taps
        + slot(pieces, numpy.dtype("I"), 2 * _WORDS)
    )
    kernel = on_demand("ndimage/rank_tiles.cuh", f"ndimage::RankTiles<{ctype(dtype)}>")
    return Step(kernel, blocks, dtype, dtype, (fields,))
