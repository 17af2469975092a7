"""Puts entries in order, and converts between coordinates, compressed rows and dense arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.creation import ones
from gpuarray._routines.indexing.searching import flatnonzero
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.ordering.lines import lexical_order, sort_lines
from gpuarray._routines.ordering.searching import searchsorted
from gpuarray._routines.ranges import arange
from gpuarray.scipy.sparse._arguments import DType, index_dtype, plane_of
from gpuarray.scipy.sparse._compressed_rows import Compressed
from gpuarray.scipy.sparse._entries import expand
from gpuarray.scipy.sparse._inspection import inspect_coordinates, inspect_rows

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = [
    "Triplets",
    "canonical",
    "canonical_triplets",
    "compress",
    "dense_triplets",
    "first_of_each",
    "group_by_row",
    "in_order",
    "pointers_into",
    "sort_with_order",
    "transposed",
    "triplets_of",
    "unravel",
]


class Triplets(NamedTuple):
    """A matrix as contiguous vectors of values and coordinates. The latter have one dtype."""

    data: ndarray
    rows: ndarray
    columns: ndarray
    shape: tuple[int, int]

    def coords(self, rank: int) -> tuple[ndarray, ...]:
        """The coordinates on each axis. A vector has only columns."""
        return (self.rows, self.columns)[2 - rank :]

    def swapped(self) -> Triplets:
        """The transpose, in the same arrays."""
        return Triplets(self.data, self.columns, self.rows, (self.shape[1], self.shape[0]))

    def taken(self, entries: ndarray) -> Triplets:
        """The entries at these positions."""
        return Triplets(self.data[entries], self.rows[entries], self.columns[entries], self.shape)


def sort_with_order(keys: ndarray) -> tuple[ndarray, ndarray]:
    """A vector after a stable sort, and where its elements were."""
    values, order = sort_lines(keys, False, True, True)
    assert values is not None
    assert order is not None
    return values, order


def triplets_of(a: Compressed) -> Triplets:
    """The same entries in the same order. They share `data` and `indices`."""
    return Triplets(a.data, expand(a.indptr, a.data.size), a.indices, a.shape)


def unravel(keys: ndarray, width: int, index: DType) -> tuple[ndarray, ndarray]:
    """The rows and columns of these positions in C order."""
    rows = keys // max(width, 1)
    return rows.astype(index, copy=False), (keys - rows * width).astype(index, copy=False)


def dense_triplets(a: ndarray) -> Triplets:
    """The elements of a vector or matrix that are not zero, in order. Waits for their number."""
    shape, flat = plane_of(a.shape), a.ravel()
    kept = flatnonzero(flat)
    return Triplets(flat[kept], *unravel(kept, shape[1], index_dtype(max(shape))), shape)


def in_order(a: Triplets) -> Triplets:
    """Sorted by row and then by column, in new arrays. Duplicates keep their order."""
    height, width = a.shape
    if not 0 < height * width < 2**63:
        return a.taken(lexical_order([a.columns, a.rows]))
    key = index_dtype(height * width)
    keys, order = sort_with_order(a.rows.astype(key) * width + a.columns.astype(key))
    return Triplets(a.data[order], *unravel(keys, width, a.rows.dtype), a.shape)


def first_of_each(a: Triplets) -> ndarray:
    """Where each run of entries with the same coordinates starts. Waits for their number."""
    starts = ones(a.data.size, bool)
    changes = a.rows[1:] != a.rows[:-1], a.columns[1:] != a.columns[:-1]
    UFUNCS["logical_or"](*changes, out=starts[1:])
    return flatnonzero(starts)


def _summed(a: Triplets) -> Triplets:
    starts = first_of_each(a)
    if starts.size == a.data.size:
        return a
    data = UFUNCS["add"].reduceat(a.data, starts, dtype=a.data.dtype)
    return Triplets(data, a.rows[starts], a.columns[starts], a.shape)


def canonical_triplets(a: Triplets) -> Triplets:
    """In order, with duplicates summed: `a` itself if it is so already. It waits."""
    found = inspect_coordinates(a.rows, a.columns, a.shape)
    return a if found.canonical else _summed(in_order(a) if found.falls else a)


def pointers_into(rows: ndarray, height: int) -> ndarray:
    """Where each row starts in a sorted vector of rows, and then the end of the last."""
    indptr: ndarray = searchsorted(rows, arange(height + 1, dtype=rows.dtype))
    return indptr


def compress(a: Triplets) -> Compressed:
    """Entries whose rows are in order, as a compressed matrix that shares what it can."""
    index = index_dtype(a.data.size, a.rows)
    indptr = pointers_into(a.rows, a.shape[0])
    return Compressed(a.data, contiguous(a.columns, index), contiguous(indptr, index), a.shape)


def group_by_row(a: Triplets) -> Compressed:
    """The entries in new arrays, each row's in their old order. It does not wait."""
    rows, order = sort_with_order(a.rows)
    return compress(Triplets(a.data[order], rows, a.columns[order], a.shape))


def transposed(a: Compressed) -> Compressed:
    """The transpose in new arrays. Its rows are sorted, and duplicates remain. It does not wait."""
    return group_by_row(triplets_of(a).swapped())


def canonical(a: Compressed) -> Compressed:
    """With sorted rows and duplicates summed: `a` itself if it is so already. It waits."""
    found = inspect_rows(a.indices, a.indptr, a.shape)
    if found.used < a.data.size:
        a = a._replace(data=a.data[: found.used], indices=a.indices[: found.used])
    if found.canonical:
        return a
    entries = triplets_of(a)
    return compress(_summed(in_order(entries) if found.falls else entries))
