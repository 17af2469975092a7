"""The names that kernels have for dtypes."""

from functools import cache
from typing import Any

import numpy

from gpuarray._core.element import type_code
from gpuarray._kernels.dtypes import BY_CODE

__all__ = ["ctype"]


@cache
def ctype(dtype: numpy.dtype[Any]) -> str:
    """Its name in C++, such as `f32`."""
    return BY_CODE[type_code(dtype)].ctype
