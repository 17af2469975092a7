"""Stretches sparse operands along their axes of extent 1."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gpuarray._routines.creation import zeros
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.manipulation.repeating import repeat, tile
from gpuarray._routines.ranges import arange
from gpuarray.scipy.sparse._arguments import index_dtype
from gpuarray.scipy.sparse._entries import empty_rows, keep, locate
from gpuarray.scipy.sparse._ordering import Triplets, canonical, triplets_of
from gpuarray.scipy.sparse._products import times_sparse

if TYPE_CHECKING:
    from gpuarray.scipy.sparse._compressed_rows import Compressed

__all__ = ["broadcast_triplets", "times_broadcast"]


def _stacked(a: Triplets, height: int) -> Triplets:
    if a.shape[0] == height:
        return a
    index = index_dtype(height, a.rows)
    rows = repeat(arange(height, dtype=index), a.data.size)
    columns = tile(contiguous(a.columns, index), height)
    return Triplets(tile(a.data, height), rows, columns, (height, a.shape[1]))


def broadcast_triplets(a: Triplets, shape: tuple[int, int]) -> Triplets:
    """The entries repeated to fill a shape to which theirs broadcasts."""
    return _stacked(_stacked(a, shape[0]).swapped(), shape[1]).swapped()


def times_broadcast(a: Compressed, b: Compressed) -> Compressed:
    """The elementwise product of shapes that broadcast, where both store an entry. It waits."""
    height, width = (n if m == 1 else m for m, n in zip(a.shape, b.shape, strict=True))
    if b.shape == (height, width):
        a, b = b, a
    a, b = canonical(a), canonical(b)
    if a.shape != (height, width):  # a column and a row
        product = times_sparse(a, b) if a.shape == (height, 1) else times_sparse(b, a)
        return keep(product, product.data)
    if not b.data.size:
        return empty_rows(a.shape, (a.data[:0] * b.data).dtype)
    entries = triplets_of(a)
    rows, columns = (
        zeros(each.size, each.dtype) if extent == 1 else each
        for each, extent in zip((entries.rows, entries.columns), b.shape, strict=True)
    )
    twins = locate(b, rows, columns)
    data = a.data * b.data[twins]
    return keep(a._replace(data=data), (twins >= 0) & (data != 0))
