"""Reads the sizes and the vectors of parameters that choices and multivariate draws take."""

from __future__ import annotations

import operator
from typing import Any

import numpy

from gpuarray._routines.operands import host_or_device

__all__ = ["read_floats", "read_shape"]


def read_shape(size: Any) -> tuple[int, ...]:
    """`size` as a shape. None has no axes."""
    if size is None:
        return ()
    shape = tuple(map(operator.index, size if numpy.iterable(size) else (size,)))
    if min(shape, default=0) < 0:
        raise ValueError(f"negative dimensions are not allowed, but size is {size}")
    return shape


def read_floats(values: Any, name: str) -> Any:
    """Real values as float64, in a NumPy array if they are on the host."""
    array = host_or_device(values)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} must be real, but has dtype {array.dtype}")
    return array.astype(numpy.float64, copy=False)
