"""Where the elements that are not zero lie."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.masks import Census, unravel
from gpuarray._routines.overrides import overrides

__all__ = ["argwhere", "flatnonzero", "nonzero"]


def flatnonzero(a: Any) -> ndarray:
    """The positions in `a.ravel()` of the elements that are not zero. Waits for their number."""
    return Census(as_operand(a)).positions()


def nonzero(a: Any) -> tuple[ndarray, ...]:
    """For each axis, the coordinates of the elements that are not zero. Waits for their number."""
    a = as_operand(a)
    if type(a) is not ndarray and overrides(a, "nonzero"):
        own: tuple[ndarray, ...] = a.nonzero()
        return own
    if a.ndim == 0:
        raise ValueError("nonzero needs an array with an axis: pass atleast_1d(a)")
    positions = flatnonzero(a)
    if a.ndim == 1:
        return (positions,)
    return tuple(unravel(positions, a.shape, False, 0).T)


def argwhere(a: Any) -> ndarray:
    """A row of coordinates for each element that is not zero. Waits for their number."""
    a = as_operand(a)
    positions = flatnonzero(a)
    return positions[:, numpy.newaxis] if a.ndim == 1 else unravel(positions, a.shape, True, 0).T
