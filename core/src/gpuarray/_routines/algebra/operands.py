"""Stacks of matrices: their checks, the dtype to compute in, and LAPACK's layout."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy
from numpy.linalg import LinAlgError

from gpuarray._core.array import ndarray

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import DTypeLike

__all__ = ["by_columns", "check_square", "check_stacked", "empty_by_columns", "numpy_dtype"]


def check_stacked(*arrays: ndarray) -> None:
    """`LinAlgError` unless each is a matrix or a stack of them."""
    for a in arrays:
        if a.ndim < 2:
            raise LinAlgError(f"a matrix needs at least two dimensions, but the shape is {a.shape}")


def check_square(*arrays: ndarray) -> None:
    """`LinAlgError` unless each is a square matrix or a stack of them."""
    check_stacked(*arrays)
    for a in arrays:
        if a.shape[-2] != a.shape[-1]:
            raise LinAlgError(f"the last two dimensions must be square, but the shape is {a.shape}")


def numpy_dtype(*arrays: ndarray) -> numpy.dtype[Any]:
    """The dtype of `numpy.linalg`'s results: single precision only if every operand has it."""
    for a in arrays:
        if a.dtype.kind not in "biu" and a.dtype.char not in "fdFD":
            raise TypeError(f"array type {a.dtype} is unsupported in linalg: convert it to float32")
    code = "f" if all(a.dtype.char in "fF" for a in arrays) else "d"
    return numpy.dtype(code.upper() if any(a.dtype.kind == "c" for a in arrays) else code)


def empty_by_columns(shape: Sequence[int], dtype: DTypeLike) -> ndarray:
    """A new stack of dense matrices, one after another, each of them column-major."""
    return ndarray((*shape[:-2], shape[-1], shape[-2]), dtype).swapaxes(-1, -2)


def by_columns(a: ndarray, dtype: DTypeLike) -> ndarray:
    """A copy in the layout of `empty_by_columns`, which a provider may overwrite."""
    copy = empty_by_columns(a.shape, dtype)
    copy[...] = a
    return copy
