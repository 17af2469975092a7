"""The coordinates of the points of a grid. None of these waits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._routines.creation import empty
from gpuarray._routines.placement import placed
from gpuarray._routines.ranges import arange
from gpuarray._routines.shaping import broadcast_arrays

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from numpy.typing import DTypeLike

__all__ = ["fromfunction", "indices", "meshgrid"]

Result = TypeVar("Result")


def _along(values: ndarray, axis: int, rank: int) -> ndarray:
    return values.reshape([values.size if each == axis else 1 for each in range(rank)])


def meshgrid(
    *xi: Any, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[ndarray, ...]:
    """One array for each vector, which varies along its own axis of the grid.

    `"xy"` indexing exchanges the first two axes. `sparse` leaves the others at extent 1. Without
    `copy` the results are views, which are read-only where they repeat elements.
    """
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', but got {indexing!r}")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    grid = tuple(_along(as_operand(x), axis, len(xi)) for x, axis in zip(xi, axes, strict=True))
    if not sparse:
        grid = broadcast_arrays(*grid, subok=True)
    return tuple(each.copy() for each in grid) if copy else grid


def indices(dimensions: Sequence[int], dtype: DTypeLike | None = int, sparse: bool = False) -> Any:
    """An array whose row `i` holds each point's index along axis `i`.

    With `sparse` it returns a tuple of arrays that broadcast to those rows.
    """
    shape = tuple(dimensions)
    lines = tuple(_along(arange(n, dtype=dtype), axis, len(shape)) for axis, n in enumerate(shape))
    if sparse:
        return lines
    grid = empty((len(shape), *shape), dtype)
    for axis, line in enumerate(lines):
        grid[axis] = line
    return grid


def fromfunction(
    function: Callable[..., Result],
    shape: Sequence[int],
    *,
    dtype: DTypeLike | None = float,
    like: Any = None,
    **kwargs: Any,
) -> Result:
    """What `function` returns when it is called once, with an array of indices for each axis."""
    if like is not None:
        result: Result = placed(fromfunction, None, like, function, shape, dtype=dtype, **kwargs)
        return result
    return function(*indices(shape, dtype), **kwargs)
