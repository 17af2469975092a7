"""The array API's forms of functions that the top level has too. Nothing here waits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.construction import as_operand
from gpuarray._routines import numerics, reductions
from gpuarray._routines.algebra import products
from gpuarray._routines.shaping import matrix_transpose

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from gpuarray._core.array import ndarray

__all__ = [
    "cross",
    "diagonal",
    "matmul",
    "matrix_transpose",
    "outer",
    "tensordot",
    "trace",
    "vecdot",
]


def cross(x1: Any, x2: Any, /, *, axis: int = -1) -> ndarray:
    """The cross products of the 3-vectors along `axis`. The other axes broadcast."""
    return numerics.cross(x1, x2, axis=axis)


def outer(x1: Any, x2: Any, /) -> ndarray:
    """The table of each element of one vector times each of another."""
    u, v = as_operand(x1), as_operand(x2)
    if u.ndim != 1 or v.ndim != 1:
        raise ValueError(f"outer takes one-dimensional arrays, not shapes {u.shape} and {v.shape}")
    return numerics.outer(u, v)


def diagonal(x: Any, /, *, offset: int = 0) -> ndarray:
    """A read-only view of a diagonal of each matrix in the last two axes."""
    return as_operand(x).diagonal(offset, -2, -1)


def trace(x: Any, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> ndarray:
    """The sum of a diagonal of each matrix in the last two axes."""
    return reductions.trace(x, offset, -2, -1, dtype)


def matmul(x1: Any, x2: Any, /) -> ndarray:
    """`x1 @ x2`."""
    product: ndarray = products.matmul(x1, x2)
    return product


def tensordot(x1: Any, x2: Any, /, *, axes: Any = 2) -> ndarray:
    """The sum of products over pairs of axes, as in `gpuarray.tensordot`."""
    return products.tensordot(x1, x2, axes)


def vecdot(x1: Any, x2: Any, /, *, axis: int = -1) -> ndarray:
    """The sum of `conj(x1) * x2` along `axis`. The other axes broadcast."""
    product: ndarray = products.vecdot(x1, x2, axis=axis)
    return product
