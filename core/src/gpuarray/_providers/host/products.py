"""Products of floating-point matrices, by NumPy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy
from numpy.lib.stride_tricks import as_strided

from gpuarray._providers.host.access import view
from gpuarray._runtime.graph import call_in_order

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray
    from gpuarray._providers.matrices import Matrices, Multiplier

__all__ = ["gemm", "gemv"]


def _as_described(array: ndarray, layout: Matrices, write: bool = False) -> NDArray[Any]:
    """It goes by the description, as BLAS would, so that a wrong one shows on the CPU too."""
    steps = (1, layout.leading) if layout.by_columns else (layout.leading, 1)
    strides = [step * array.itemsize for step in layout.batch_strides + steps]
    words = view(array, write, True).view(f"V{array.itemsize}")  # `as_strided` cannot take bfloat16
    return as_strided(words, layout.shape, strides).view(array.dtype)


def _multiply(x: NDArray[Any], y: NDArray[Any], z: NDArray[Any]) -> None:
    with numpy.errstate(all="ignore"):
        if z.itemsize == 2:
            z[...] = x.astype("f4") @ y.astype("f4")
        else:
            numpy.matmul(x, y, out=z)


def gemm(dtype: numpy.dtype[Any], a: Matrices, b: Matrices, c: Matrices) -> Multiplier:
    """For stacks of one batch shape, where the rows of `c` are contiguous.

    With several batch axes, each matrix must be aligned as well as its lines are.
    """

    def multiply(left: ndarray, right: ndarray, out: ndarray) -> None:
        x, y, z = _as_described(left, a), _as_described(right, b), _as_described(out, c, True)
        call_in_order(_multiply, x, y, z)

    return multiply


def gemv(dtype: numpy.dtype[Any], a: Matrices, b: Matrices, c: Matrices) -> Multiplier:
    """For one matrix, where `b` and `c` are single columns that count as stored by rows."""
    return gemm(dtype, a, b, c)
