"""Elementwise operations on two compressed matrices. See core/cuda/sparse/merge.cuh."""

from __future__ import annotations

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Written, on_demand
from gpuarray._core.kernel_types import ctype
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.scans import cumsum
from gpuarray.scipy.sparse._arguments import INT64, index_dtype
from gpuarray.scipy.sparse._compressed_rows import Compressed
from gpuarray.scipy.sparse._entries import empty_rows, with_index_dtype
from gpuarray.scipy.sparse._ordering import canonical

__all__ = ["merge"]

_TILE = 7 * 256
_COMPARISONS = ("not_equal", "less", "greater")
_OPERATIONS = ("add", "subtract", "multiply", "maximum", "minimum", *_COMPARISONS)


def merge(operation: str, a: Compressed, b: Compressed) -> Compressed:
    """The ufunc of that name on matrices of one shape. The result is canonical and has no zeros."""
    dtype = numpy.promote_types(a.data.dtype, b.data.dtype)
    result = numpy.dtype(bool) if operation in _COMPARISONS else dtype
    rows = a.shape[0]
    if not rows:
        return empty_rows(a.shape, result)
    a, b = canonical(a), canonical(b)
    most = a.data.size + b.data.size
    index = index_dtype(most, a.indptr, b.indptr)
    fields: list[ndarray | int] = []
    for side in (with_index_dtype(a, index), with_index_dtype(b, index)):
        fields += side.indptr, rows, side.data.size, side.indices, contiguous(side.data, dtype)
    fields.append(_OPERATIONS.index(operation))

    types = f"{ctype(dtype)}, i{8 * index.itemsize}"
    kernel = on_demand("sparse/merge.cuh", f"formats::Merge<{types}>")
    blocks = -(-(most + rows) // _TILE)
    totals = ndarray(blocks, INT64)
    kernel(blocks, *fields, Written(totals), None, None, None)
    if blocks > 1:
        totals = cumsum(totals)
    count = int(totals[-1])
    data, indices, indptr = ndarray(count, dtype), ndarray(count, index), ndarray(rows + 1, index)
    kernel(blocks, *fields, totals, Written(indptr), Written(indices), Written(data))
    return Compressed(data.astype(result, copy=False), indices, indptr, a.shape)
