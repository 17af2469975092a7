"""Medians. Neither function waits."""

from __future__ import annotations

from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.fold_types import is_inexact
from gpuarray._core.subclassing import inherit
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.ordering import order_statistics
from gpuarray._routines.ranges import arange
from gpuarray._routines.summaries.lines import Lines, last_valid_ranks, spread_nan

__all__ = ["median", "nanmedian"]


def _middles(matrix: ndarray) -> tuple[ndarray, ndarray | None]:
    """Each row's middle one or two values, and a column of the largest if that could be NaN."""
    if not matrix.size:
        return matrix, None
    last = matrix.shape[1] - 1
    middle = [last // 2, last // 2 + 1] if last % 2 else [last // 2]
    if not is_inexact(matrix.dtype):
        return order_statistics(matrix, middle), None
    found = order_statistics(matrix, [*middle, last])
    return found[:, :-1], found[:, -1:]


def _medians(matrix: ndarray) -> ndarray:
    middles, largest = _middles(matrix)
    return middles.mean(1) if largest is None else spread_nan(middles.mean(1), largest[:, 0])


def _median_by_own_mean(lines: Lines, keepdims: bool, out: ndarray | None) -> ndarray:
    """A subclass takes the last step itself, which is how one with units keeps them."""
    middles, largest = _middles(lines.matrix())
    if largest is not None:
        middles = spread_nan(middles, largest)
    stacked = inherit(lines.unfolded(middles.T, keepdims), lines.source)
    return stacked.mean(axis=0, dtype=None, out=out)


def _medians_without_nan(matrix: ndarray) -> ndarray:
    if not matrix.size or not is_inexact(matrix.dtype):
        return _medians(matrix)
    last = last_valid_ranks(matrix)
    found = order_statistics(matrix, (last + arange(2)) >> 1)
    # The mean of a lone middle value with itself could overflow.
    medians: ndarray = UFUNCS["where"](last[:, 0] & 1, found.mean(1), found[:, 0])
    return medians


def median(
    a: Any,
    axis: Any = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> ndarray:
    """The middle value over `axis`, or the mean of the middle two; NaN if there is one, or nothing.

    `overwrite_input` is a permission that is never needed: `a` is left as it is.
    """
    lines = Lines(as_operand(a), axis, follow_memory=True)
    if type(lines.source) is not ndarray:
        return _median_by_own_mean(lines, keepdims, out)
    return lines.result(_medians(lines.matrix()), keepdims, out)


def nanmedian(
    a: Any,
    axis: Any = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> ndarray:
    """`median` of the values that are not NaN; NaN, with no warning, if there are none."""
    lines = Lines(as_operand(a), axis)
    return lines.result(_medians_without_nan(lines.matrix()), keepdims, out)
