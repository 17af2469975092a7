"""How a provider of products is told where a stack of matrices lies."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from gpuarray._core.array import ndarray

__all__ = ["Matrices", "Multiplier"]

Multiplier = Callable[[ndarray, ndarray, ndarray], None]
"""Queues `c = a @ b`, given `a`, `b` and `c` with the layouts that it was made for."""


class Matrices(NamedTuple):
    """A layout that BLAS can address. Strides count elements, and none is negative."""

    shape: tuple[int, ...]
    batch_strides: tuple[int, ...]
    by_columns: bool
    """Whether the columns are contiguous, rather than the rows."""
    leading: int
    """From the start of one contiguous line to the start of the next."""
