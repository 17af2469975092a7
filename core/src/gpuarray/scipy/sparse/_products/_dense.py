"""Products of a CSR structure with vectors and dense matrices."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.dedicated import Divisor, Written, alignment_of
from gpuarray._routines.creation import zeros
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.ranges import arange
from gpuarray._routines.selection import where
from gpuarray.scipy.sparse import _ordering
from gpuarray.scipy.sparse._compressed_rows import Compressed
from gpuarray.scipy.sparse._entries import row_lengths
from gpuarray.scipy.sparse._products._operands import (
    converted,
    fields_of,
    is_empty,
    kernel,
    product_dtypes,
)

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = ["prepare", "times_dense"]

# These two are those of tiles.cuh.
_ROWS_PER_ENTRY = 8
_SLACK = 32
# The entries for each of a block's 256 threads.
_SHARE = 4
# From this many columns on, it costs less to transpose the matrix than to scatter each column.
_WIDTH_TO_TRANSPOSE = 8


class _Tiles(NamedTuple):
    cuts: ndarray
    number: int
    step: int


def _cut(a: Compressed, capacity: int) -> _Tiles:
    step = capacity - _SLACK
    number = (a.data.size + int(a.shape[0]) // _ROWS_PER_ENTRY) // step + 1
    cuts = ndarray((number + 1, 2), "i8")
    find = kernel("tiles", "FindCuts", None, a.indices.dtype, threads=128)
    find(number // 16 + 1, *fields_of(a), Written(cuts), number, step)
    return _Tiles(cuts, number, step)


def _add_carries(a: Compressed, tiles: _Tiles, carries: ndarray, out: ndarray) -> None:
    if tiles.number > 1:
        kernel("tiles", "AddCarries", out.dtype, a.indices.dtype, threads=128)(
            -(-carries.size // 128),
            *(*fields_of(a), tiles.cuts, carries, Written(out), tiles.number, tiles.step),
            Divisor(carries.size // tiles.number),
        )


def _vector_product(a: Compressed, cuts_rows: bool) -> Callable[[ndarray, ndarray], None]:
    dtype, entry_bytes = a.data.dtype, a.data.itemsize + a.indices.itemsize
    # As many entries as leave registers for a full multiprocessor.
    share, resident = {8: (8, 8), 12: (6, 8)}.get(entry_bytes, (_SHARE, 0))
    tiles = _cut(a, 256 * share)
    carries = ndarray(tiles.number, dtype)
    multiply = kernel(
        "times_vector", "TimesVector", dtype, a.indices.dtype, share, resident=resident
    )
    blocks, leading, written = tiles.number, (*fields_of(a), tiles.cuts), Written(carries)

    def product(x: ndarray, out: ndarray) -> None:
        multiply(blocks, *leading, x, Written(out), written)
        if cuts_rows:
            _add_carries(a, tiles, carries, out)

    return product


def _times_columns(a: Compressed, x: ndarray, out: ndarray) -> None:
    together = 1 if x.shape[1] * x.itemsize % 16 else 16 // x.itemsize
    if together * x.itemsize == 16 and alignment_of(x) < 16:
        x = x.copy()
    width, tiles = x.shape[1] // together, _cut(a, 256 * _SHARE)
    log_lanes, carries = (
        min(5, (width - 1).bit_length()),
        ndarray((tiles.number, x.shape[1]), x.dtype),
    )
    strips = -(-width >> log_lanes)
    kernel("times_columns", "TimesColumns", x.dtype, a.indices.dtype, _SHARE, together)(
        tiles.number * strips,
        *(*fields_of(a), tiles.cuts, x, Written(out), Written(carries)),
        *(width, log_lanes, Divisor(strips)),
    )
    _add_carries(a, tiles, carries, out)


def _scattered(a: Compressed, x: ndarray, width: int) -> ndarray:
    tiles, out = _cut(a, 256 * _SHARE), zeros((width, a.shape[1]), x.dtype)
    scatter = kernel("transposed", "ScatterProducts", x.dtype, a.indices.dtype, _SHARE)
    for line, target in zip(contiguous(x.reshape(-1, width).T, x.dtype), out, strict=True):
        scatter(tiles.number, *fields_of(a), tiles.cuts, line, Written(target))
    return contiguous(out.T, x.dtype).reshape(a.shape[1], *x.shape[1:])


def _transpose(a: Compressed) -> Compressed:
    # An entry beyond the last row gets a column beyond the last, and so stays in no row.
    unused = arange(a.data.size, dtype=a.indptr.dtype) >= a.indptr[-1]
    return _ordering.transposed(a._replace(indices=where(unused, int(a.shape[1]), a.indices)))


def times_dense(a: Compressed, x: ndarray, transposed: bool = False) -> ndarray:
    """`a @ x`, or `a.T @ x`, for a vector or a matrix `x`. It does not wait for the device.

    The transposed product with fewer than 8 columns adds atomically, so its last bits may vary.
    """
    height, inner = a.shape[::-1] if transposed else a.shape
    if x.ndim not in (1, 2) or x.shape[0] != inner:
        raise ValueError(
            f"dimension mismatch: a matrix of shape {(height, inner)} cannot multiply an array of "
            f"shape {x.shape}"
        )
    dtype, working = product_dtypes(a.data.dtype, x.dtype)
    shape, width = (height, *x.shape[1:]), math.prod(x.shape[1:])
    a = converted(a, working)
    if is_empty(a) or width == 0:
        return zeros(shape, dtype)
    if transposed and width < _WIDTH_TO_TRANSPOSE:
        return to_array(_scattered(a, to_array(x, working), width), dtype)
    x, out = contiguous(x, working), ndarray(shape, working)
    if width == 1:
        _vector_product(a, True)(x, out)
    else:
        _times_columns(_transpose(a) if transposed else a, x, out)
    return to_array(out, dtype)


def prepare(
    a: Compressed, dtype: Any = None, transposed: bool = False
) -> Callable[[ndarray, ndarray], None]:
    """A function of `(x, out)` that leaves `a @ x`, or `a.T @ x`, in `out`.

    Both are contiguous vectors of the right lengths that do not overlap, and their `dtype`, by
    default the matrix's, has at least 32 bits. The function checks none of this, allocates nothing
    and gives the same bits on every run. It serves one stream at a time, for as long as the matrix
    does not change. `prepare` itself waits for the device.
    """
    a = converted(a, a.data.dtype if dtype is None else numpy.dtype(dtype))
    if is_empty(a):
        return lambda x, out: out.fill(0)
    if transposed:
        a = _transpose(a)
    return _vector_product(a, int(row_lengths(a.indptr).max()) > _SLACK)
