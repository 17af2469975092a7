"""Reductions over the magnitudes of elements. Nothing here waits."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from gpuarray._routines.algebra.products import vecdot
from gpuarray._routines.ufuncs import sqrt

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["euclidean", "largest", "smallest", "total", "with_kept_axes"]


def with_kept_axes(result: ndarray, x: ndarray, axes: tuple[int, ...] | None) -> ndarray:
    """The `result` of reducing `x`, with an extent of 1 in the place of each of those axes."""
    return result.reshape([1 if axes is None or d in axes else n for d, n in enumerate(x.shape)])


def _as_lines(x: ndarray, axes: tuple[int, ...] | None) -> ndarray:
    """These axes as one, the last. It is a view if they are neighbours in memory, in any order."""
    if axes is None or len(axes) == x.ndim:
        return x if x.ndim == 1 else x.ravel("K")
    kept = [d for d in range(x.ndim) if d not in axes]
    moved = x.transpose(*kept, *sorted(axes, key=lambda d: -abs(x.strides[d])))
    return moved.reshape(*moved.shape[: len(kept)], math.prod(moved.shape[len(kept) :]))


def euclidean(x: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    """The root of the sum of squared magnitudes."""
    if x.itemsize == 2:
        return euclidean(x.astype("f4"), axes, keepdims).astype(x.dtype)
    lines = _as_lines(x, axes)
    squares = vecdot(lines, lines)
    root: ndarray = sqrt(squares.real if x.dtype.kind == "c" else squares)
    return with_kept_axes(root, x, axes) if keepdims else root


def total(x: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    """The sum of magnitudes."""
    return abs(x).sum(axes, keepdims=keepdims)


def largest(x: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    """The largest magnitude, or 0 if there is none."""
    return abs(x).max(axes, keepdims=keepdims, initial=0)


def smallest(x: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    """The smallest magnitude. There must be one."""
    return abs(x).min(axes, keepdims=keepdims)
