"""Reads the sizes and the vectors of parameters that choices and multivariate draws take."""

from __future__ import annotations

import operator
import sys
import warnings
from typing import Any

import numpy

from gpuarray._routines.operands import host_or_device

__all__ = ["read_floats", "read_shape", "warn"]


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


def warn(message: str, category: type[Warning]) -> None:
    """Warn of an argument at the user's line, which is further from a function than a method."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("gpuarray.random."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
