"""What the numerical routines need to know about their inputs."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, to_array
from gpuarray._core.dedicated import Launcher, alignment_of, dedicated
from gpuarray._core.subclassing import plain_view
from gpuarray._core.ufunc import UFUNCS

__all__ = [
    "aligned",
    "in_one_pass",
    "kernel_for",
    "number_or_array",
    "step_of",
]


def number_or_array(value: Any) -> Any:
    """`value` on the device, unless it is a number: a Python one must stay free to adapt."""
    is_number = isinstance(value, (int, float, complex, numpy.number, numpy.bool))
    return value if is_number else as_operand(value)


def in_one_pass(row: str, a: ndarray, *constants: complex, out: Any = None) -> ndarray:
    """Runs a composite row on plain views, since a subclass's hooks know only NumPy's ufuncs."""
    target = plain_view(out) if isinstance(out, ndarray) else out
    result: ndarray = UFUNCS[row](plain_view(a), *constants, out=target)
    return out if isinstance(out, ndarray) else result


def aligned(a: ndarray, dtype: Any) -> ndarray:
    """A plain array of these values in `dtype`, whose elements a kernel can load directly."""
    a = to_array(a, dtype)
    size = a.itemsize
    if alignment_of(a) % size or any(stride % size for stride in a.strides):
        return a.copy("K")
    return a


def step_of(line: ndarray) -> int:
    """The stride of an aligned array of one axis, in elements."""
    return line.strides[0] // line.itemsize


@cache
def kernel_for(name: str, dtype: numpy.dtype[Any]) -> Launcher:
    """The instance of one of this package's kernels for `dtype`."""
    return dedicated(f"{name}_{dtype.name}")
