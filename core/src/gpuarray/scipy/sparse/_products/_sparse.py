"""The product of two CSR structures. core/cuda/sparse_products/pieces.cuh explains its words."""

from __future__ import annotations

import itertools
import struct
from functools import cache
from typing import Any, NamedTuple

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.dedicated import Written
from gpuarray._routines.creation import zeros
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray._routines.ordering.searching import searchsorted
from gpuarray._routines.ordering.sorting import argsort
from gpuarray._routines.ordering.uniqueness import unique
from gpuarray._routines.ranges import arange
from gpuarray._runtime.backend import memory_info
from gpuarray.scipy.sparse._arguments import index_dtype
from gpuarray.scipy.sparse._compressed_rows import Compressed
from gpuarray.scipy.sparse._entries import keep, pointers_for, row_lengths, running_sum
from gpuarray.scipy.sparse._products._operands import (
    converted,
    fields_of,
    is_empty,
    kernel,
    product_dtypes,
)

__all__ = ["times_sparse"]

_THREADS = 256
_LONG_CLASS = 10
_MOST_COLUMN_BITS = 53  # what a key of 64 bits leaves beside the number of a term


class _Terms(NamedTuple):
    """The factors, and for each entry of `a` its first entry of `b` and the terms before it."""

    a: Compressed
    b: Compressed
    starts: ndarray
    reach: ndarray

    @property
    def lane_terms(self) -> int:
        return 4 if self.a.data.itemsize > 8 else 8

    def of_rows(self, first: int, end: int) -> _Terms:
        data, indices, indptr, (_, width) = self.a
        rows = Compressed(data, indices, indptr[first : end + 1], (end - first, width))
        return self._replace(a=rows)


class _Census(NamedTuple):
    classes: ndarray
    rows: list[int]
    """How many are in each class."""
    first_term: int
    end_term: int
    pieces: int
    """Of all long rows."""
    most_pieces: int


def _measure(a: Compressed, b: Compressed) -> _Terms:
    index, count = a.indices.dtype, a.data.size
    starts, lengths = ndarray(count, index), ndarray(count, index)
    kernel("pieces", "MeasureEntries", None, index)(
        -(-count // (4 * _THREADS)), *fields_of(a), *fields_of(b), Written(starts), Written(lengths)
    )
    return _Terms(a, b, starts, running_sum(lengths))


def _take_census(terms: _Terms) -> _Census:
    a = terms.a
    classes, record = ndarray(a.shape[0], "u1"), zeros(6 + _LONG_CLASS, "i8")
    kernel("pieces", "ClassifyRows", None, a.indices.dtype)(
        -(-classes.size // (8 * _THREADS)),
        *(*fields_of(a), terms.reach, Written(classes), Written(record), terms.lane_terms),
    )
    first_term, end_term, pieces, most_pieces, malformed, *rows = record.tolist()
    if malformed:
        raise ValueError(
            f"indptr must never decrease, and must stay between 0 and the {a.data.size} entries"
        )
    return _Census(classes, rows, first_term, end_term, pieces, most_pieces)


def _share_out(terms: _Terms, census: _Census) -> tuple[int, tuple[Any, ...]]:
    """The blocks of a launch over all pieces, and the fields of `Pieces`."""
    indptr, reach = terms.a.indptr, terms.reach
    order = argsort(census.classes, kind="stable")
    places = [0, *itertools.accumulate(census.rows[:-1])]
    needed = (-(-(rows << log) // _THREADS) for log, rows in enumerate(census.rows[1:-1]))
    blocks = [0, *itertools.accumulate(needed, initial=census.pieces)]
    owners = firsts = None
    if census.pieces:
        rows, capacity = order[places[-1] :], _THREADS * terms.lane_terms
        lengths = reach[indptr[1:][rows]] - reach[indptr[rows]]
        firsts = running_sum((lengths + (capacity - 1)) // capacity)
        owners = searchsorted(firsts[1:], arange(census.pieces), "right")
    table = struct.pack(f"{2 * len(places)}q", *places, *blocks)
    return blocks[-1], (indptr, reach, order, owners, firsts, census.first_term, table)


def _multiply(terms: _Terms, census: _Census) -> Compressed:
    """The product's rows, all at once, with an `indptr` of int64."""
    a, b = terms.a, terms.b
    types, shape = (a.data.dtype, a.indices.dtype), (a.shape[0], b.shape[1])
    size, counts = census.end_term - census.first_term, zeros(shape[0], "i8")
    if size == 0:
        return Compressed(ndarray(0, types[0]), ndarray(0, types[1]), running_sum(counts), shape)
    blocks, pieces = _share_out(terms, census)
    scratch = [ndarray(size, dtype) for dtype in types]
    second = [Written(ndarray(size, dtype)) if census.pieces else None for dtype in types]
    highest = min(max(kind for kind, rows in enumerate(census.rows) if rows), _LONG_CLASS - 1)
    key = "u32" if shape[1] * terms.lane_terms << (highest - 1) < 2**32 else "u64"
    kernel("sort_pieces", "SortPieces", *types, key, resident=4)(
        blocks,
        *(*pieces, a.data, terms.starts, *fields_of(b)),
        *(*map(Written, scratch), *second, Written(counts)),
    )
    piece_starts = None
    if census.pieces:
        leading = (*pieces, *map(Written, scratch), *second)
        merge = kernel("join_pieces", "MergePieces", *types)
        for number in range((census.most_pieces - 1).bit_length()):
            merge(census.pieces, *leading, number)
        found = ndarray(census.pieces, "i8")
        kernel("join_pieces", "SumPieces", *types)(
            census.pieces, *leading, Written(counts), Written(found)
        )
        piece_starts = running_sum(found)
        del leading, second
    indptr, entries = pointers_for(counts)
    data, indices = (ndarray(entries, dtype) for dtype in types)
    if entries:
        kernel("join_pieces", "PackPieces", *types)(
            blocks, *pieces, *scratch, Written(data), Written(indices), indptr, piece_starts
        )
    return Compressed(data, indices, indptr, shape)


@cache
def _scratch_bytes(device: int) -> int:
    return min(memory_info(device)[1] // 16, 2**32)


def _in_batches(terms: _Terms, most: int) -> Compressed:
    """The product, from runs of rows with at most `most` terms, and from single rows with more."""
    before, parts = terms.reach[terms.a.indptr], []
    first, height = 0, terms.a.shape[0]
    while first < height:
        end = max(first + 1, int(searchsorted(before, before[first] + most, "right")) - 1)
        rows = terms.of_rows(first, end)
        parts.append(_multiply(rows, _take_census(rows)))
        first = end
    return Compressed(
        concatenate([part.data for part in parts]),
        concatenate([part.indices for part in parts]),
        running_sum(concatenate([row_lengths(part.indptr) for part in parts])),
        (height, terms.b.shape[1]),
    )


def _product(a: Compressed, b: Compressed) -> Compressed:
    width = int(b.shape[1])
    if width.bit_length() > _MOST_COLUMN_BITS:
        used, ranks = unique(b.indices.clip(0, width - 1), return_inverse=True)
        c = _product(a, b._replace(indices=ranks, shape=(b.shape[0], used.size)))
        return c._replace(indices=used[c.indices], shape=(a.shape[0], width))
    terms = _measure(a, b)
    census = _take_census(terms)
    most = _scratch_bytes(a.data.device.id) // (a.data.itemsize + a.indices.itemsize)
    if census.end_term - census.first_term <= most:
        return _multiply(terms, census)
    return _in_batches(terms, most)


def times_sparse(a: Compressed, b: Compressed) -> Compressed:
    """`a @ b`, with sorted rows, no duplicates and no zeros. It waits for the device."""
    if a.shape[1] != b.shape[0]:
        raise ValueError(
            f"dimension mismatch: a matrix of shape {a.shape} cannot multiply one of shape "
            f"{b.shape}"
        )
    dtype, working = product_dtypes(a.data.dtype, b.data.dtype)
    a, b = converted(a, working), converted(b, working)
    index, shape = max(a.indices.dtype, b.indices.dtype), (a.shape[0], b.shape[1])
    if is_empty(a) or is_empty(b):
        return Compressed(ndarray(0, dtype), ndarray(0, index), zeros(shape[0] + 1, index), shape)
    data, indices, indptr, _ = _product(converted(a, working, index), converted(b, working, index))
    data = to_array(data, dtype)
    if dtype.kind in "iu" and dtype != working:
        # A sum may wrap around to zero only now.
        data, indices, indptr, _ = keep(Compressed(data, indices, indptr, shape), data)
    final = index_dtype(data.size, a.indices, b.indices)
    return Compressed(data, to_array(indices, final), to_array(indptr, final), shape)
