"""Arrays in the layouts that dedicated kernels read, and the kernel for their dtype."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from gpuarray._core.construction import to_array
from gpuarray._core.dedicated import Launcher, alignment_of, dedicated

if TYPE_CHECKING:
    import numpy

    from gpuarray._core.array import ndarray

__all__ = ["aligned", "contiguous", "kernel_for", "step_of"]


def aligned(a: ndarray, dtype: Any) -> ndarray:
    """A plain array of these values in `dtype`, whose elements a kernel can load directly."""
    a = to_array(a, dtype)
    size = a.itemsize
    if alignment_of(a) % size or any(stride % size for stride in a.strides):
        return a.copy("K")
    return a


def contiguous(values: Any, dtype: Any = None, alignment: int | None = None) -> ndarray:
    """Like `aligned`, and in C order. It copies only if it must.

    `alignment` is the bytes that a kernel loads at once, up to 16, if that is not one element.
    """
    a = to_array(values, dtype, "C")
    return a if alignment_of(a) >= (alignment or a.itemsize) else a.copy()


def step_of(line: ndarray) -> int:
    """The stride of an aligned array of one axis, in elements."""
    return line.strides[0] // line.itemsize


@cache
def kernel_for(name: str, dtype: numpy.dtype[Any]) -> Launcher:
    """The instance for `dtype` of a dedicated kernel that has one for each."""
    return dedicated(f"{name}_{dtype.name}")
