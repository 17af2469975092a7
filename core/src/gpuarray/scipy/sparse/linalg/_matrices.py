"""Tells dense and sparse matrices from other operands, and brings them to the device."""

from __future__ import annotations

from typing import Any

from gpuarray._routines.operands import plain
from gpuarray.scipy.sparse._base import issparse
from gpuarray.scipy.sparse._operands import is_foreign, operand

__all__ = ["as_matrix", "is_matrix", "is_sparse"]

_ARRAY_PROTOCOLS = ("__array__", "__cuda_array_interface__", "__dlpack__")


def is_sparse(value: Any) -> bool:
    """Whether it is ours or SciPy's."""
    return issparse(value) or is_foreign(value)


def is_matrix(value: Any) -> bool:
    """Whether it stores its elements, unlike an operator or a function."""
    if hasattr(value, "matvec"):
        return False
    return is_sparse(value) or any(hasattr(type(value), name) for name in _ARRAY_PROTOCOLS)


def as_matrix(value: Any) -> Any:
    return operand(value) if is_sparse(value) else plain(value)
