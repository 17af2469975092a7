"""Takes rows and columns of a matrix. Each step waits for the size of its result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gpuarray._core.construction import to_array
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.ordering.searching import searchsorted
from gpuarray._routines.ranges import arange
from gpuarray.scipy.sparse._arguments import INT64, index_dtype
from gpuarray.scipy.sparse._compressed_rows import Compressed
from gpuarray.scipy.sparse._entries import (
    copied,
    empty_rows,
    expand,
    keep,
    pointers_for,
    with_index_dtype,
)
from gpuarray.scipy.sparse._keys import listed
from gpuarray.scipy.sparse._ordering import Triplets, sort_with_order

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray
    from gpuarray.scipy.sparse._keys import Index

__all__ = ["select", "select_triplets"]


def _adjacent_rows(a: Compressed, rows: range) -> Compressed:
    """Its data and indices are views."""
    indptr = a.indptr[rows.start : rows.stop + 1]
    start, stop = indptr[:: len(rows)].tolist()
    shape = (len(rows), a.shape[1])
    return Compressed(a.data[start:stop], a.indices[start:stop], indptr - start, shape)


def _listed_rows(a: Compressed, rows: ndarray) -> Compressed:
    starts, ends = (a.indptr[each].clip(0, a.data.size) for each in (rows, rows + 1))
    indptr, count = pointers_for(UFUNCS["maximum"](ends - starts, 0))
    index = index_dtype(max(count, rows.size), a.indptr)
    indptr = contiguous(indptr, index)
    entries = expand(indptr, count, starts)
    indices = contiguous(a.indices[entries], index)
    return Compressed(a.data[entries], indices, indptr, (rows.size, a.shape[1]))


def _spaced_columns(a: Compressed, columns: range) -> Compressed:
    places = a.indices - columns.start
    if columns.step == 1:
        wanted = places >= 0
    else:
        places, rest = divmod(places, columns.step)
        wanted = (places >= 0) & (rest == 0)
    moved = a._replace(indices=places, shape=(a.shape[0], len(columns)))
    return keep(moved, wanted & (places < len(columns)))


def _listed_columns(a: Compressed, columns: ndarray) -> Compressed:
    """Each entry goes to every place at which its column is listed."""
    in_order, places = sort_with_order(contiguous(columns, a.indices.dtype))
    firsts = searchsorted(in_order, a.indices)
    copies, count = pointers_for(searchsorted(in_order, a.indices, "right") - firsts)
    index = index_dtype(max(count, columns.size), a.indptr)
    spread = contiguous(copies, index_dtype(max(count, a.data.size, columns.size)))
    result = Compressed(
        a.data[expand(spread, count)],
        places[expand(spread, count, firsts)],
        copies[a.indptr.astype(INT64).clip(0, a.data.size)],
        (a.shape[0], columns.size),
    )
    return with_index_dtype(result, index)


def select(a: Compressed, rows: Index, columns: Index) -> Compressed:
    """The block where those rows and columns cross, in new arrays."""
    if not len(rows) or not len(columns):
        return empty_rows((len(rows), len(columns)), a.data.dtype)
    shares = isinstance(rows, range) and rows.step == 1
    if not isinstance(rows, range) or not shares:
        a = _listed_rows(a, listed(rows))
    elif len(rows) < a.shape[0]:
        a = _adjacent_rows(a, rows)
    if not isinstance(columns, range):
        return _listed_columns(a, columns)
    if columns != range(a.shape[1]):
        return _spaced_columns(a, columns)
    return copied(a) if shares else a


def _columns_of_triplets(a: Triplets, columns: Index) -> Triplets:
    """The entries pass through `select` as one row, with their numbers for values."""
    count, index = a.data.size, index_dtype(max(a.data.size, len(columns)), a.rows)
    indices, indptr = contiguous(a.columns, index), to_array([0, count], index)
    line = select(Compressed(arange(count), indices, indptr, (1, a.shape[1])), range(1), columns)
    index = index_dtype(len(columns), a.rows)
    coordinates = contiguous(a.rows[line.data], index), contiguous(line.indices, index)
    return Triplets(a.data[line.data], *coordinates, (a.shape[0], len(columns)))


def select_triplets(a: Triplets, rows: Index, columns: Index) -> Triplets:
    """As `select`. It sorts no entries, and needs no memory for each row."""
    return _columns_of_triplets(_columns_of_triplets(a.swapped(), rows).swapped(), columns)
