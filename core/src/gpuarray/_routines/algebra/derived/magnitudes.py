"""Reductions over the magnitudes of elements. Nothing here waits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gpuarray._routines.ufuncs import absolute, sqrt, square

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["euclidean", "largest", "smallest", "total"]


def euclidean(x: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    """The root of the sum of squared magnitudes."""
    if x.itemsize == 2:
        return euclidean(x.astype("f4"), axes, keepdims).astype(x.dtype)
    squares = square(x.real) + square(x.imag) if x.dtype.kind == "c" else square(x)
    root: ndarray = sqrt(squares.sum(axes, keepdims=keepdims))
    return root


def total(x: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    """The sum of magnitudes."""
    return absolute(x).sum(axes, keepdims=keepdims)


def largest(x: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    """The largest magnitude, or 0 if there is none."""
    return absolute(x).max(axes, keepdims=keepdims, initial=0)


def smallest(x: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    """The smallest magnitude. There must be one."""
    return absolute(x).min(axes, keepdims=keepdims)
