"""Sorts values into the bins between given edges."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, to_array
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.summaries.tally import refine_cells, tally

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["EXACT_INTEGERS", "cells_of", "totals_between"]

EXACT_INTEGERS = 2**53
"""Below this size, float64 tells every integer from its neighbours."""


def _comparing_type(values: ndarray, edges: NDArray[Any]) -> type[numpy.floating[Any]] | None:
    """A float type that orders the values among the edges as their common dtype does, if any."""
    common = numpy.promote_types(values.dtype, edges.dtype)
    if common.kind == "c" or numpy.isnan(edges).any():
        return None
    if common.kind in "iu":
        small = max(-int(edges[0]), int(edges[-1])) < EXACT_INTEGERS
        return numpy.float64 if small else None
    return numpy.float64 if common.itemsize == 8 else numpy.float32


def _searched(values: ndarray, edges: NDArray[Any]) -> ndarray:
    """Each value's bin or -1, by the order of `sort`, which covers NaN and complex numbers too."""
    marks = as_operand(edges)
    is_past = marks[-1:].searchsorted(values, "left")
    found: ndarray = UFUNCS["where"](is_past, -1, marks[:-1].searchsorted(values, "right") - 1)
    return found


def cells_of(columns: list[ndarray], grid: list[NDArray[Any]]) -> ndarray:
    """The flat number of each point's cell, or -1. Each axis of `grid` has at least one bin."""
    cells: Any = None
    for values, edges in zip(columns, grid, strict=True):
        if _comparing_type(values, edges):
            cells = refine_cells(cells, values, to_array(edges, numpy.float64, "C"))
        elif cells is None:
            cells = _searched(values, edges)
        else:
            bins = _searched(values, edges)
            cells = UFUNCS["where"]((cells | bins) < 0, -1, cells * (edges.size - 1) + bins)
    result: ndarray = cells
    return result


def totals_between(values: ndarray, edges: NDArray[Any], weights: ndarray | None = None) -> ndarray:
    """The count of the 1-d `values` in each bin, or the sum of their weights in that dtype."""
    bins = edges.size - 1
    if bins < 1:
        return ndarray(0, numpy.intp if weights is None else weights.dtype)
    dtype = _comparing_type(values, edges)
    marks = None if dtype is None else to_array(edges, dtype, "C")
    if marks is None:
        values = _searched(values, edges)
    if weights is None:
        return tally(values, bins, marks)
    if weights.dtype.kind != "c":
        sums = tally(values, bins, marks, weights, whole=weights.dtype.kind in "biu")
        return sums.astype(weights.dtype, copy=False)
    sums = ndarray(bins, weights.dtype)
    sums.real = tally(values, bins, marks, weights.real)
    sums.imag = tally(values, bins, marks, weights.imag)
    return sums
