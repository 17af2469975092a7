"""The three ways to store one triangle of a square matrix: full, banded and packed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from gpuarray.blas._arguments import band_width, check_shape
from gpuarray.blas._call import is_row_major

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray
    from gpuarray.blas._call import Call

__all__ = ["Triangle", "banded", "full", "packed"]


class Triangle(NamedTuple):
    """A stored triangle. If `turned`, it is that of the transpose, which is how the array lies."""

    array: ndarray
    lower: bool
    sizes: tuple[int, ...]
    """The order, and for a band its number of diagonals."""
    turned: bool = False

    def arguments(self, call: Call, write: bool = False) -> tuple[Any, ...]:
        """The array, and its leading dimension if it has one."""
        if self.array.ndim == 1:
            return (call.packed(self.array, write),)
        return call.matrix(self.array, write)


def full(a: ndarray, n: int, lower: bool, may_turn: bool = True) -> Triangle:
    """A triangle of a square array."""
    check_shape(a, "a", n, n)
    if may_turn and is_row_major(a):
        return Triangle(a.T, not lower, (n,), True)
    return Triangle(a, lower, (n,))


def banded(a: ndarray, n: int, lower: bool, k: Any) -> Triangle:
    """The main diagonal and `k` more, each in a row. Further rows are padding."""
    k = band_width(k, "k")
    check_shape(a, "a", max((*a.shape[:1], k + 1)), n)
    return Triangle(a[: k + 1], lower, (n, k))


def packed(ap: ndarray, n: int, lower: bool) -> Triangle:
    """The columns of a triangle, one after another."""
    check_shape(ap, "ap", n * (n + 1) // 2)
    return Triangle(ap, lower, (n,))
