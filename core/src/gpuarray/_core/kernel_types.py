"""The names and numbers that kernels have for dtypes."""

from functools import cache
from typing import Any

import numpy

from gpuarray._core.element import type_code
from gpuarray._kernels.dtypes import BY_CODE, TYPES

__all__ = ["ctype", "type_id"]


@cache
def ctype(dtype: numpy.dtype[Any]) -> str:
    """Its name in C++, such as `f32`."""
    return BY_CODE[type_code(dtype)].ctype


@cache
def type_id(dtype: numpy.dtype[Any]) -> int:
    """Its place in `TYPES`, which C++ has as `type_id<T>`."""
    return TYPES.index(BY_CODE[type_code(dtype)])
