"""Finds, selects and folds the entries of a `Compressed`. See core/cuda/sparse/entries.cuh."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Launcher, Written, on_demand
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.creation import zeros
from gpuarray._routines.indexing.searching import flatnonzero
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray._routines.ordering.searching import searchsorted
from gpuarray._routines.scans import cumsum
from gpuarray._routines.selection import where
from gpuarray.scipy.sparse._arguments import INT64, DType, index_dtype
from gpuarray.scipy.sparse._compressed_rows import Compressed

if TYPE_CHECKING:
    from gpuarray._core.ufunc import ufunc

__all__ = [
    "copied",
    "empty_rows",
    "expand",
    "fold_rows",
    "keep",
    "locate",
    "pointers_for",
    "row_lengths",
    "running_sum",
    "scan_diagonal",
    "scatter",
    "values_at",
    "with_index_dtype",
]

_TILE = 2048  # as in core/cuda/sparse/pointers.cuh
_LONGEST_SCAN = 64  # the most entries of a row that one thread reads


def _kernel(name: str, indptr: ndarray) -> Launcher:
    return on_demand("sparse/entries.cuh", f"formats::{name}<i{8 * indptr.itemsize}>")


def empty_rows(shape: tuple[int, int], dtype: DType) -> Compressed:
    """A matrix that stores nothing."""
    index = index_dtype(max(shape))
    return Compressed(ndarray(0, dtype), ndarray(0, index), zeros(shape[0] + 1, index), shape)


def copied(a: Compressed) -> Compressed:
    """The same matrix in new arrays."""
    return Compressed(a.data.copy(), a.indices.copy(), a.indptr.copy(), a.shape)


def with_index_dtype(a: Compressed, index: DType) -> Compressed:
    """The same matrix. Arrays that need no change are shared."""
    if a.indices.dtype == index and a.indptr.dtype == index:
        return a
    return a._replace(indices=contiguous(a.indices, index), indptr=contiguous(a.indptr, index))


def row_lengths(indptr: ndarray) -> ndarray:
    """The number of entries in each row."""
    lengths: ndarray = indptr[1:] - indptr[:-1]
    return lengths


def running_sum(counts: ndarray) -> ndarray:
    """Zero, and then the running sums, in int64."""
    sums = ndarray(counts.size + 1, INT64)
    sums[:1] = 0
    cumsum(counts, dtype=INT64, out=sums[1:])
    return sums


def pointers_for(lengths: ndarray) -> tuple[ndarray, int]:
    """The int64 pointers of rows with these lengths, and the total, for which it waits."""
    indptr = running_sum(lengths)
    return indptr, int(indptr[-1])


def expand(indptr: ndarray, count: int, origins: ndarray | None = None) -> ndarray:
    """The row of each entry. With `origins`, the row's origin plus the entry's place in the row."""
    result = ndarray(count, indptr.dtype)
    if count:
        if origins is not None:
            origins = contiguous(origins, indptr.dtype)
        _kernel("Expand", indptr)(
            -(-count // _TILE), indptr, indptr.size - 1, count, origins, Written(result)
        )
    return result


def scatter(a: Compressed, dense: ndarray) -> None:
    """Copy the entries, of which none is a duplicate, into an aligned matrix of their dtype."""
    count = a.data.size
    if count and dense.size:
        _kernel("Scatter", a.indptr)(
            -(-count // _TILE),
            *(a.indptr, a.shape[0], count, a.indices, contiguous(a.data), Written(dense)),
            *(a.shape[1], *dense.strides, dense.itemsize),
        )


def scan_diagonal(a: Compressed, k: int, length: int) -> ndarray | None:
    """The diagonal `k`, or None if it has duplicates or crosses a long row. It waits."""
    if 2 * a.data.size > _LONGEST_SCAN * a.shape[0]:
        return None
    result, unsettled = ndarray(length, a.data.dtype), zeros(1, "u8")
    kernel = _kernel("ScanDiagonal", a.indptr)
    kernel(
        -(-length // kernel.threads),
        *(a.indptr, a.shape[0], a.data.size, a.indices, contiguous(a.data), Written(result)),
        *(Written(unsettled), max(-k, 0), max(k, 0), length, _LONGEST_SCAN, result.itemsize),
    )
    return None if unsettled.item() else result


def locate(a: Compressed, rows: ndarray, columns: ndarray) -> ndarray:
    """Where a canonical matrix stores each element, or -1. The coordinates have one shape."""
    entries = ndarray(rows.shape, INT64)
    if rows.size:
        kernel = _kernel("Locate", a.indptr)
        kernel(
            -(-rows.size // kernel.threads),
            *(a.indptr, a.shape[0], a.data.size, a.indices),
            *(contiguous(rows, INT64), contiguous(columns, INT64), Written(entries), rows.size),
        )
    return entries


def values_at(a: Compressed, rows: ndarray, columns: ndarray) -> ndarray:
    """Those elements of a canonical matrix."""
    if not a.data.size:
        return zeros(rows.shape, a.data.dtype)
    entries = locate(a, rows, columns)
    return where(entries < 0, a.data.dtype.type(0), a.data[entries])


def keep(a: Compressed, wanted: ndarray) -> Compressed:
    """The entries at which `wanted` is not zero, in new arrays. Waits for their number."""
    kept = flatnonzero(wanted)
    indptr = searchsorted(kept, a.indptr).astype(a.indptr.dtype, copy=False)
    return Compressed(a.data[kept], a.indices[kept], indptr, a.shape)


def fold_rows(function: str, values: ndarray, indptr: ndarray, dtype: Any = None) -> ndarray:
    """Each row's values folded by the ufunc of that name, or 0 for an empty row."""
    fold: ufunc = UFUNCS[function]
    # `reduceat` cannot start a segment at the end, as trailing empty rows do.
    padded = concatenate([values, zeros(1, values.dtype)])
    totals = fold.reduceat(padded, indptr, dtype=dtype)[:-1]
    return where(row_lengths(indptr) > 0, totals, totals.dtype.type(0))
