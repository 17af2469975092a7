"""Launches the kernels of core/cuda/counting."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Divisor, Typed, Written, dedicated
from gpuarray._kernels.dedicated.counting import RESIDENT, TILE
from gpuarray._routines.creation import zeros
from gpuarray._runtime import backend
from gpuarray._runtime.stream import thread_state

__all__ = ["first_reaching", "refine_cells", "survey_keys", "tally"]

_INT64, _FLOAT64 = numpy.dtype("i8"), numpy.dtype("f8")

# A block's share of the tiles. The fewest repay the setting up and delivery of its table, and the
# most keep its 32-bit counts from overflowing.
_FEWEST_TILES, _MOST_TILES = 2, 128


@cache
def _wave(device: int) -> int:
    return backend.properties(device).processors * RESIDENT


def _launch(name: str, values: ndarray, dtype: numpy.dtype[Any], *fields: Any) -> None:
    """Share `values` among blocks that fill the device a whole number of times."""
    tiles, wave = -(-values.size // TILE), _wave(thread_state().device_id)
    if tiles:
        waves = -(-tiles // (wave * _MOST_TILES))
        share = max(-(-tiles // (wave * waves)), _FEWEST_TILES)
        stream = Typed(values, dtype), values.strides[0]
        dedicated(name)(-(-tiles // share), *stream, values.size, share * TILE, *fields)


def survey_keys(keys: ndarray, bins: int) -> tuple[ndarray, int]:
    """The counts of the keys in [0, bins), and the largest key. It waits.

    If any key is negative, the second result is one of those instead.
    """
    found = zeros(bins + 1, _INT64)
    largest = found[bins:]
    _launch("count_keys", keys, _INT64, Written(largest), Written(found), bins, bytes(8))
    return found[:bins], largest.item()


def tally(
    values: ndarray,
    bins: int,
    edges: ndarray | None = None,
    weights: ndarray | None = None,
    whole: bool = False,
) -> ndarray:
    """For each bin, the count of the 1-d `values` in it, or the sum of their real `weights`.

    Values are compared with `edges`, a dense float32 or float64 array without NaN, or else are bin
    numbers. Those in no bin are left out. Weights are added as float64, or if `whole` as int64.
    """
    totals = zeros(bins, _INT64 if weights is None or whole else _FLOAT64)
    if bins:
        dtype = _INT64 if edges is None else edges.dtype
        noun = "keys" if edges is None else f"float{8 * dtype.itemsize}"
        fields = values, dtype, edges, Written(totals), bins
        if weights is None:
            _launch(f"count_{noun}", *fields, bytes(8))
        else:
            _launch(f"weigh_{noun}", *fields, Typed(weights, totals.dtype), weights.strides[0])
    return totals


def refine_cells(cells: ndarray | None, values: ndarray, edges: ndarray) -> ndarray:
    """`cells * bins + bin` in place, for dense float64 `edges`; -1 marks a point outside."""
    refined = ndarray(values.size, _INT64) if cells is None else cells
    _launch("refine_cells", values, _FLOAT64, edges, edges.size - 1, cells, Written(refined))
    return refined


def first_reaching(lines: ndarray, targets: ndarray) -> ndarray:
    """The flat index at which each rising line first reaches each target in its row, or ends.

    Both are 2-d float64 arrays in C order.
    """
    places = ndarray(targets.shape, _INT64)
    if places.size:
        kernel = dedicated("first_reaching")
        blocks, per_line = -(-places.size // kernel.threads), Divisor(targets.shape[1])
        kernel(blocks, lines, lines.shape[1], targets, per_line, places.size, Written(places))
    return places
