"""Launches the kernels that sort, or select from, each line along an array's last axis."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, to_array
from gpuarray._core.dedicated import Written, dedicated
from gpuarray._core.ufunc import UFUNCS
from gpuarray._core.views import broadcast_view
from gpuarray._kernels.dedicated.ordering import (
    MERGE_TILE,
    MOST_RANKS,
    RADIX,
    RADIX_TILES,
    SHORT_MERGE_TILE,
)
from gpuarray._routines.creation import zeros
from gpuarray._routines.indexing import take_along_axis
from gpuarray._routines.ordering.keys import Keys, keys_of

__all__ = ["lexical_order", "order_statistics", "sort_lines", "sorted_lines", "sorting_order"]

LONGEST_LINE = 2**32 - 2**16
"""The sorting kernels count in 32 bits."""

_INT64 = numpy.dtype("i8")
_STATE_WORDS = 5  # a SortState of core/cuda/ordering/radix_count.cuh
_COUNTING_BLOCKS, _SMALLEST_CHUNK, _LARGEST_CHUNK = 2048, 4096, 2**30
# With fewer elements than this, selection saves less than its extra launches cost.
_FEWEST_TO_SELECT = 2**20


def sorted_lines(a: ndarray, descending: bool = False) -> ndarray:
    """The sorted values, in C order."""
    values, _ = sort_lines(a, descending, True, False)
    assert values is not None
    return values


def sorting_order(a: ndarray, descending: bool = False) -> ndarray:
    """The positions that sort each line, in C order."""
    _, positions = sort_lines(a, descending, False, True)
    assert positions is not None
    return positions


def sort_lines(
    a: ndarray, descending: bool, wants_values: bool, wants_positions: bool
) -> tuple[ndarray | None, ndarray | None]:
    """The values after a stable sort and where they were, each only if it is wanted."""
    length = a.shape[-1]
    if length > LONGEST_LINE and a.size:
        raise ValueError(
            f"a sorted axis can have at most {LONGEST_LINE:,} elements, but this one has "
            f"{length:,}: sort it in parts"
        )
    if a.dtype.kind == "c":
        a = as_operand(a)
        order = _complex_order(a, descending)
        return _along(a, order) if wants_values else None, order
    keys = keys_of(a.dtype, descending)
    words = keys.words(a)
    values = ndarray(a.shape, keys.word) if wants_values else None
    positions = ndarray(a.shape, _INT64) if wants_positions else None
    if a.size:
        (_merge_sort if length <= MERGE_TILE.size else _radix_sort)(keys, words, values, positions)
    return None if values is None else keys.elements(values), positions


def lexical_order(keys: Iterable[ndarray], descending: bool = False) -> ndarray:
    """The positions that sort by the last of `keys`, and where it ties, by those before it."""
    remaining = iter(keys)
    order = sorting_order(next(remaining), descending)
    for key in remaining:
        order = _along(order, sorting_order(_along(key, order), descending))
    return order


def _along(a: ndarray, positions: ndarray) -> ndarray:
    taken = a[positions] if a.ndim == 1 else take_along_axis(a, positions, -1)
    return to_array(taken, None, "C")


def _complex_order(a: ndarray, descending: bool) -> ndarray:
    # A NaN in either part puts a number after all those without one.
    group = UFUNCS["isnan"](a.real) * numpy.uint8(2) + UFUNCS["isnan"](a.imag)
    return lexical_order([a.imag, a.real, ~group if descending else group], descending)


def _written(a: ndarray | None) -> Written | None:
    return None if a is None else Written(a)


def _merge_sort(
    keys: Keys, words: ndarray, values: ndarray | None, positions: ndarray | None
) -> None:
    length = words.shape[-1]
    tile = SHORT_MERGE_TILE if length <= 2 * SHORT_MERGE_TILE.items else MERGE_TILE
    lines, lane_bits = words.size // length, ((length - 1) // tile.items).bit_length()
    blocks = -(-lines // (tile.threads >> lane_bits))
    dedicated(f"merge_sort_{tile.items}_{words.itemsize}")(
        blocks, keys.order, words, _written(values), _written(positions), lines, length, lane_bits
    )


def _chunks(lines: int, length: int) -> tuple[int, int]:
    """The elements that one block counts, and the blocks for each line."""
    chunk = min(max(lines * length // _COUNTING_BLOCKS, _SMALLEST_CHUNK), _LARGEST_CHUNK)
    chunk += -chunk % _SMALLEST_CHUNK
    return chunk, -(-length // chunk)


def _radix_sort(
    keys: Keys, words: ndarray, values: ndarray | None, positions: ndarray | None
) -> None:
    length, size, count = words.shape[-1], words.itemsize, words.size
    lines, tiles = count // length, -(-length // RADIX_TILES[size, positions is not None].size)
    first_post = _STATE_WORDS + lines * size * RADIX // 2
    workspace = zeros(first_post + lines * tiles * RADIX, _INT64)
    chunk, chunks = _chunks(lines, length)
    dedicated(f"radix_count_{size}")(
        lines * chunks, keys.order, words, Written(workspace), length, chunk, chunks
    )
    several = keys.places > 1
    fields = (
        keys.order,
        words,
        Written(ndarray(count, keys.word) if values is None else values),
        Written(ndarray(count, keys.word)) if several else None,
        values is not None,
        _written(positions),
        Written(ndarray(count, "u4")) if several and positions is not None else None,
        Written(workspace),
        Written(workspace[first_post:]),
        length,
        tiles,
    )
    kernel = dedicated(
        f"radix_pass_{size}" if positions is None else f"radix_pass_positions_{size}"
    )
    for place in range(keys.places):
        kernel(lines * tiles, *fields, place)


def order_statistics(lines: ndarray, ranks: Sequence[int] | ndarray) -> ndarray:
    """For each row of a matrix, the values that a sort would put at `ranks`. It does not wait.

    `ranks` lie in `[0, n)`. They serve every row, or an array has a row of them for each.
    """
    wanted = to_array(ranks, _INT64)
    wanted = broadcast_view(wanted, (len(lines), wanted.shape[-1]))
    if (
        lines.dtype.kind != "c"
        and 0 < wanted.shape[1] <= MOST_RANKS
        and lines.shape[1] > MERGE_TILE.size
        and lines.size >= _FEWEST_TO_SELECT
    ):
        return _select(lines, wanted)
    return _along(sorted_lines(lines), wanted)


def _select(a: ndarray, ranks: ndarray) -> ndarray:
    keys = keys_of(a.dtype, False, True)
    words = keys.words(a)
    (lines, length), size = a.shape, words.itemsize
    workspace, found = zeros(ranks.size * (2 + RADIX), _INT64), ndarray(ranks.shape, keys.word)
    chunk, chunks = _chunks(lines, length)
    fields = (
        keys.order,
        words,
        ranks,
        ranks.strides[0] // 8,
        ranks.strides[1] // 8,
        Written(workspace),
        Written(workspace[2 * ranks.size :]),
        Written(found),
        ranks.shape[1],
        length,
        chunk,
        chunks,
    )
    count, pick = dedicated(f"select_count_{size}"), dedicated(f"select_pick_{size}")
    for place in reversed(range(keys.places)):
        count(lines * chunks, *fields, place)
        pick(lines, *fields, place)
    return keys.elements(found)
