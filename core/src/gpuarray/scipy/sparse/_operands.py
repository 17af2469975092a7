"""Reads operands that may be another library's sparse objects, or dense."""

from __future__ import annotations

import sys
from typing import Any

from gpuarray._routines.operands import host_or_device, with_rank
from gpuarray.scipy.sparse._base import Sparse, class_for

__all__ = ["any_array", "as_sparse", "from_foreign", "is_foreign", "operand"]


def is_foreign(x: Any) -> bool:
    """Whether it is another library's sparse object, such as SciPy's."""
    return hasattr(x, "tocoo") and hasattr(x, "format") and not isinstance(x, Sparse)


def from_foreign(x: Any) -> Any:
    """Another library's sparse object on the device, as COO if we lack its format."""
    matrix = getattr(sys.modules.get("scipy.sparse"), "spmatrix", ())
    is_array = not (isinstance(x, matrix) or type(x).__name__.endswith("_matrix"))
    if x.format in ("csr", "csc"):
        parts = x.data, x.indices, x.indptr
    elif x.format == "dia":
        parts = x.data, x.offsets  # type: ignore[assignment]
    else:
        x = x.tocoo()
        parts = x.data, getattr(x, "coords", None) or (x.row, x.col)  # type: ignore[assignment]
    return class_for(x.format, is_array)(parts, shape=x.shape)


def operand(x: Any) -> Any:
    """`x`, uploaded if it is another library's sparse object."""
    return from_foreign(x) if is_foreign(x) else x


def as_sparse(value: Any, is_array: bool) -> Any:
    """A sparse object as it is, and a dense one as COO of that family."""
    value = operand(value)
    if isinstance(value, Sparse):
        return value
    return class_for("coo", is_array)(with_rank(host_or_device(value), 1))


def any_array(values: Any) -> bool:
    """Whether a result made of these is a sparse array. As in SciPy, dense ones give a matrix."""
    return any(isinstance(each, Sparse) and each._is_array for each in values)
