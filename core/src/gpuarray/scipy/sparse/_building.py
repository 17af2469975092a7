"""Makes sparse arrays from diagonals and Kronecker products, and takes parts of them."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.creation import ones, zeros
from gpuarray._routines.indexing.searching import flatnonzero
from gpuarray._routines.operands import host_or_device, on_host, with_rank
from gpuarray.scipy.sparse._arguments import (
    INT64,
    checked_dtype,
    index_dtype,
    is_scalar,
    read_shape,
)
from gpuarray.scipy.sparse._base import class_for
from gpuarray.scipy.sparse._operands import any_array, as_sparse, operand
from gpuarray.scipy.sparse._ordering import Triplets, canonical_triplets

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from gpuarray._core.array import ndarray

__all__ = [
    "diags",
    "diags_array",
    "eye",
    "eye_array",
    "find",
    "identity",
    "kron",
    "kronsum",
    "spdiags",
    "tril",
    "triu",
]


def _diagonals(is_array: bool, diagonals: Any, offsets: Any, shape: Any, dtype: Any) -> Any:
    if is_scalar(offsets):
        diagonals, offsets = [diagonals], [offsets]
    lines = [with_rank(host_or_device(each), 1) for each in diagonals]
    offsets = [operator.index(k) for k in on_host(offsets).tolist()]
    if len(lines) != len(offsets) or any(line.ndim != 1 for line in lines):
        shapes = [line.shape for line in lines]
        raise ValueError(f"the offsets {offsets} each need a vector, but the shapes are {shapes}")
    if strange := {str(line.dtype) for line in lines if line.dtype.kind in "OSU"}:
        raise TypeError(f"the diagonals must hold numbers, but have the dtypes {sorted(strange)}")
    if dtype is ...:
        inexact = [x.dtype if x.dtype.kind in "fc" else numpy.dtype(float) for x in lines]
        dtype = numpy.result_type(*inexact)
    elif dtype is None:
        dtype = numpy.result_type(*(line.dtype for line in lines))
    height, width = read_shape((lines[0].size + abs(offsets[0]),) * 2 if shape is None else shape)
    reach = max((min(height + k, width) for k in offsets), default=0)
    data = zeros((len(lines), max(reach, 0)), checked_dtype(dtype))
    for d, (line, k) in enumerate(zip(lines, offsets, strict=True)):
        length = min(height + min(k, 0), width - max(k, 0))
        if length < 0:
            raise ValueError(f"the offset {k} is outside the shape {(height, width)}")
        if line.size < length and line.size != 1:
            raise ValueError(f"the diagonal {k} has {length} elements, but got {line.size}")
        data[d, max(k, 0) : max(k, 0) + length] = line[:length]
    return class_for("dia", is_array)((data, numpy.array(offsets, INT64)), (height, width))


def diags_array(
    diagonals: Any,
    /,
    *,
    offsets: Any = 0,
    shape: Any = None,
    format: str | None = None,
    dtype: Any = ...,
) -> Any:
    """A sparse array with these diagonals, by default in DIA. A scalar fills its diagonal.

    Unless `dtype` is given, integers become float64. With None they stay integers.
    """
    return _diagonals(True, diagonals, offsets, shape, dtype).asformat(format)


def diags(
    diagonals: Any, offsets: Any = 0, shape: Any = None, format: str | None = None, dtype: Any = ...
) -> Any:
    """`diags_array`, as a matrix."""
    return _diagonals(False, diagonals, offsets, shape, dtype).asformat(format)


def spdiags(data: Any, diags: Any, m: Any = None, n: Any = None, format: str | None = None) -> Any:
    """The matrix whose DIA form is `(data, diags)`. Its shape is `(m, n)`, `m`, or else square."""
    data = with_rank(host_or_device(data), 2)
    shape = (data.shape[1],) * 2 if m is None and n is None else m if n is None else (m, n)
    return class_for("dia", False)((data, diags), shape).asformat(format)


def _eye(is_array: bool, m: int, n: int | None, k: int, dtype: Any, format: str | None) -> Any:
    shape = (int(m), int(m if n is None else n))
    return _diagonals(is_array, ones(1, dtype), k, shape, dtype).asformat(format)


def eye_array(
    m: int, n: int | None = None, *, k: int = 0, dtype: DTypeLike = float, format: str | None = None
) -> Any:
    """A sparse array with ones on the diagonal `k`, by default in DIA."""
    return _eye(True, m, n, k, dtype, format)


def eye(
    m: int, n: int | None = None, k: int = 0, dtype: DTypeLike = float, format: str | None = None
) -> Any:
    """`eye_array`, as a matrix."""
    return _eye(False, m, n, k, dtype, format)


def identity(n: int, dtype: DTypeLike = "d", format: str | None = None) -> Any:
    """The identity matrix, by default in DIA."""
    return _eye(False, n, n, 0, dtype, format)


def _sparse_pair(A: Any, B: Any) -> tuple[Any, Any, bool]:
    A, B = operand(A), operand(B)
    is_array = any_array([A, B])
    return as_sparse(A, is_array), as_sparse(B, is_array), is_array


def kron(A: Any, B: Any, format: str | None = None) -> Any:
    """The Kronecker product, by default in COO."""
    A, B, is_array = _sparse_pair(A, B)
    a, b = A._triplets(), B._triplets()
    shape = (a.shape[0] * b.shape[0], a.shape[1] * b.shape[1])
    index = index_dtype(max(*read_shape(shape), *b.shape), a.rows, b.rows)
    rows, columns = (
        (outer.astype(index)[:, None] * extent + inner.astype(index)).ravel()
        for outer, inner, extent in zip(a[1:3], b[1:3], b.shape, strict=True)
    )
    entries = Triplets((a.data[:, None] * b.data).ravel(), rows, columns, shape)
    return class_for("coo", is_array)._wrap(entries, max(A.ndim, B.ndim)).asformat(format)


def kronsum(A: Any, B: Any, format: str | None = None) -> Any:
    """`kron(I, A) + kron(B, I)` for square A and B, by default in CSR. It waits."""
    A, B, is_array = _sparse_pair(A, B)
    for each in (A, B):
        if each.ndim != 2 or each.shape[0] != each.shape[1]:
            raise ValueError(f"kronsum needs square operands, but got {A.shape} and {B.shape}")
    dtype = numpy.promote_types(A.dtype, B.dtype)
    left, right = (_eye(is_array, each.shape[0], None, 0, dtype, "coo") for each in (B, A))
    return (kron(left, A) + kron(B, right)).asformat(format)


def _triangle(A: Any, inside: Any, k: int, format: str | None) -> Any:
    A = as_sparse(A, False)
    A._require_plane("a triangle")
    a = A._triplets()
    kept = flatnonzero(inside(a.columns - a.rows, operator.index(k)))
    return A._from_triplets(a.taken(kept)).asformat(format)


def tril(A: Any, k: int = 0, format: str | None = None) -> Any:
    """The entries on and below the diagonal `k`, by default in COO. It waits."""
    return _triangle(A, operator.le, k, format)


def triu(A: Any, k: int = 0, format: str | None = None) -> Any:
    """The entries on and above the diagonal `k`, by default in COO. It waits."""
    return _triangle(A, operator.ge, k, format)


def find(A: Any) -> tuple[ndarray, ndarray, ndarray]:
    """The rows, columns and values of the elements that are not zero, in C order. It waits."""
    a = canonical_triplets(as_sparse(A, False)._triplets())
    a = a.taken(flatnonzero(a.data))
    return a.rows, a.columns, a.data
