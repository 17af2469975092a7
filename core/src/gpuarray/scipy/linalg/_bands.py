"""The diagonals of matrices: views of them, and which ones hold anything."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.restriding import strided_view
from gpuarray._routines.operands import plain
from gpuarray._routines.ranges import arange

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["bandwidth", "bandwidths", "diagonal_from"]


def diagonal_from(matrices: ndarray, row: int, column: int) -> ndarray:
    """A writeable view of the diagonal that starts at this place in each matrix."""
    corner = matrices[..., row:, column:]
    shape = (*corner.shape[:-2], min(corner.shape[-2:]))
    return strided_view(corner, shape, (*corner.strides[:-2], sum(corner.strides[-2:])), False)


def bandwidths(matrices: ndarray) -> tuple[ndarray, ndarray]:
    """How far below and above the diagonal each matrix has a non-zero. It does not wait."""
    *batch, rows, columns = matrices.shape
    line = arange(1 - rows, columns)
    strides = (*(0 for _ in batch), -line.itemsize, line.itemsize)
    offsets = strided_view(line[max(rows - 1, 0) :], matrices.shape, strides, False)
    present = matrices != 0
    return (
        -offsets.min((-2, -1), initial=0, where=present),
        offsets.max((-2, -1), initial=0, where=present),
    )


def bandwidth(a: Any) -> tuple[int, int] | tuple[ndarray, ndarray]:
    """How far below and above the diagonal a matrix has non-zero elements.

    For one matrix it waits, and gives two integers. For a batch it gives two arrays at once.
    """
    matrices = plain(a)
    if matrices.ndim < 2:
        raise ValueError(f"bandwidth takes a matrix or a batch of them, not shape {matrices.shape}")
    lower, upper = bandwidths(matrices)
    return (int(lower), int(upper)) if matrices.ndim == 2 else (lower, upper)
