"""How a provider of products is told where a stack of matrices lies."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["Matrices"]


class Matrices(NamedTuple):
    """An array of two axes or more, whose matrices BLAS can address. No stride is negative."""

    array: ndarray
    by_columns: bool
    """Whether the columns are contiguous, rather than the rows."""
    leading: int
    """The elements from the start of one contiguous line to the start of the next."""
