"""Arguments on their way to a function of NumPy's that is meant to run on the host."""

from __future__ import annotations

from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.array_likes import host_array
from gpuarray._core.construction import as_operand, stands_for_scalar

__all__ = ["downloaded"]


def downloaded(value: Any) -> Any:
    """`value` with NumPy's arrays and scalars in place of ours, in lists, tuples and dicts too."""
    if hasattr(value, "__array__") and host_array(value) is None:
        value = as_operand(value)
    if isinstance(value, ndarray):
        host = value.get(order="A")
        return host[()] if stands_for_scalar(value) else host
    if isinstance(value, dict):
        return {key: downloaded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [downloaded(item) for item in value]
    if isinstance(value, tuple):
        return tuple(downloaded(item) for item in value)
    return value
