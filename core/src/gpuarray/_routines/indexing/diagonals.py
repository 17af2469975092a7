"""The main diagonal, as indices and as a target."""

from __future__ import annotations

from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.gathering import Selection
from gpuarray._core.subclassing import plain_view
from gpuarray._routines.indexing.arguments import check_target, read_values
from gpuarray._routines.indexing.flat import flatiter
from gpuarray._routines.indexing.taking import cycled
from gpuarray._routines.operands import host_or_device
from gpuarray._routines.ranges import arange
from gpuarray._runtime.faults import index_code

__all__ = ["diag_indices", "diag_indices_from", "fill_diagonal"]


def _check_cube(shape: tuple[int, ...]) -> None:
    if len(shape) < 2 or len(set(shape)) != 1:
        raise ValueError(f"the array needs two or more axes of one length, but has shape {shape}")


def diag_indices(n: int, ndim: int = 2) -> tuple[ndarray, ...]:
    """The index of the main diagonal of an array with `ndim` axes of length `n`."""
    return (arange(n),) * ndim


def diag_indices_from(arr: Any) -> tuple[ndarray, ...]:
    """The index of the main diagonal of `arr`, whose axes must have one length."""
    shape = host_or_device(arr).shape
    _check_cube(shape)
    return diag_indices(shape[0], len(shape))


def fill_diagonal(a: ndarray, val: Any, wrap: bool = False) -> None:
    """Write `val`, repeated as needed, along the main diagonal. It does not wait.

    With `wrap`, the diagonal of a tall matrix starts again after each square and one more row.
    """
    check_target(a, "the array of fill_diagonal")
    a = plain_view(a)
    if a.ndim != 2:
        _check_cube(a.shape)
    elif wrap:
        flatiter(a)[:: a.shape[1] + 1] = val
        return
    count = min(a.shape)
    if not isinstance(val, int | float):
        val = read_values(val, a)
        if val.size == 0:
            return
        val = cycled(val, count)
    Selection(a, (count,), (sum(a.strides),), 0, 0, [], index_code("fill_diagonal")).scatter(val)
