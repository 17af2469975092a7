"""Brings the operands of a product to the types that its kernels take, and the result back."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy

from gpuarray._core.dedicated import Launcher, on_demand
from gpuarray._core.kernel_types import ctype
from gpuarray._routines.kernel_operands import contiguous
from gpuarray.scipy.sparse._arguments import index_dtype
from gpuarray.scipy.sparse._compressed_rows import Compressed

__all__ = ["converted", "fields_of", "is_empty", "kernel", "product_dtypes"]


@cache
def product_dtypes(*dtypes: numpy.dtype[Any]) -> tuple[numpy.dtype[Any], numpy.dtype[Any]]:
    """The dtype of a product, and the one in which its sums are taken."""
    result = numpy.result_type(*dtypes)
    if result.kind in "biu":
        return result, result if result.itemsize >= 4 else numpy.dtype("i4")
    result = numpy.promote_types(result, "f4")
    return result, result


@cache
def kernel(
    header: str,
    struct: str,
    value: numpy.dtype[Any] | None,
    index: numpy.dtype[Any],
    *more: int | str,
    threads: int = 256,
    resident: int = 0,
) -> Launcher:
    """A kernel of `core/cuda/sparse_products/`, for these dtypes of values and of indices."""
    arguments = [f"i{8 * index.itemsize}", *map(str, more)]
    if value is not None:
        # Integers go to the kernels as unsigned ones, which wrap around to the same bits.
        arguments.insert(0, ctype(value) if value.kind in "fc" else f"u{8 * value.itemsize}")
    name = f"sparse_products::{struct}<{', '.join(arguments)}>"
    return on_demand(f"sparse_products/{header}.cuh", name, threads, resident)


def converted(a: Compressed, dtype: numpy.dtype[Any], index: Any = None) -> Compressed:
    """The structure with contiguous arrays, and with indices wide enough for its shape."""
    data, indices, indptr, shape = a
    if data.ndim != 1 or data.shape != indices.shape or indptr.shape != (shape[0] + 1,):
        raise ValueError(
            f"a matrix of shape {shape} needs an indptr of length {shape[0] + 1}, and data and "
            f"indices of one length, but their shapes are {indptr.shape}, {data.shape} and "
            f"{indices.shape}"
        )
    if index is None:
        index = index_dtype(max(*shape, data.size), indices, indptr)
    return Compressed(
        contiguous(data, dtype), contiguous(indices, index), contiguous(indptr, index), shape
    )


def is_empty(a: Compressed) -> bool:
    """Whether it is too empty for a kernel, which may assume one row, column and entry."""
    return a.data.size == 0 or 0 in a.shape


def fields_of(a: Compressed) -> tuple[Any, ...]:
    """A `Matrix` of `tiles.cuh`."""
    return a.data, a.indices, a.indptr, int(a.shape[0]), int(a.shape[1]), a.data.size
