"""The bare structure of a CSR matrix, which is what the products and the direct solvers take."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["Compressed"]


class Compressed(NamedTuple):
    """Three contiguous vectors and a shape. A row may be unsorted, and may hold duplicates."""

    data: ndarray
    indices: ndarray
    indptr: ndarray
    """Of the dtype of `indices`, which is int32 or int64."""
    shape: tuple[int, int]
