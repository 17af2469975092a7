"""Products of floating-point matrices, by NumPy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy
from numpy.lib.stride_tricks import as_strided

from gpuarray._providers.host.access import view

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray._providers.matrices import Matrices

__all__ = ["gemm", "gemv"]


def _as_described(matrices: Matrices, write: bool = False) -> NDArray[Any]:
    """It goes by the description, as BLAS would, so that a wrong one shows on the CPU too."""
    array, by_columns, leading = matrices
    steps = (array.itemsize, leading * array.itemsize)
    strides = array.strides[:-2] + (steps if by_columns else steps[::-1])
    # `as_strided` cannot take bfloat16.
    words = view(array, write).view(f"V{array.itemsize}")
    return as_strided(words, strides=strides).view(array.dtype)


def gemm(a: Matrices, b: Matrices, c: Matrices) -> None:
    """`c = a @ b`, for one dtype and one batch shape. The rows of `c` are contiguous.

    With several batch axes, each matrix is aligned as well as its lines are.
    """
    x, y, z = _as_described(a), _as_described(b), _as_described(c, True)
    with numpy.errstate(all="ignore"):
        if z.itemsize == 2:
            z[...] = x.astype("f4") @ y.astype("f4")
        else:
            numpy.matmul(x, y, out=z)


def gemv(a: Matrices, x: Matrices, y: Matrices) -> None:
    """`y = a @ x`, for one matrix and two single columns that count as stored by rows."""
    gemm(a, x, y)
