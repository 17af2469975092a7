"""Questions about the types of values."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._core.array_likes import host_array
from gpuarray._core.construction import as_operand

__all__ = ["common_type", "min_scalar_type"]


def common_type(*arrays: Any) -> type[numpy.inexact[Any]]:
    """The float or complex scalar type that holds these arrays. Integers count as float64."""
    return numpy.common_type(*(numpy.empty(0, each.dtype) for each in arrays))


def min_scalar_type(a: Any, /) -> numpy.dtype[Any]:
    """The smallest dtype that holds a scalar's value, for which it waits; an array's own dtype."""
    host = host_array(a)
    if host is not None:
        return numpy.min_scalar_type(host)
    array = as_operand(a)
    return array.dtype if array.ndim else numpy.min_scalar_type(array.get())
