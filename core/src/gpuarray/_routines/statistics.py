"""Means and variances. None waits: a single value comes back as a 0-d array."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.reductions import NOT_GIVEN, Axes, average, spread

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = ["mean", "nanmean", "nanstd", "nanvar", "std", "var"]


def mean(
    a: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> ndarray:
    """The mean over `axis`; NaN, with no warning, of no elements."""
    return average("mean", as_operand(a), axis, dtype, out, keepdims, where)


def nanmean(
    a: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> ndarray:
    """The mean over `axis` of the elements that are not NaN."""
    return average("nanmean", as_operand(a), axis, dtype, out, keepdims, where)


def var(
    a: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float = NOT_GIVEN,
) -> ndarray:
    """The squared deviations from the mean over `axis`, summed and divided by `n - ddof`."""
    return spread(
        "var", as_operand(a), axis, dtype, out, ddof, keepdims, where, mean, correction, False
    )


def std(
    a: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float = NOT_GIVEN,
) -> ndarray:
    """The square root of `var`."""
    return spread(
        "var", as_operand(a), axis, dtype, out, ddof, keepdims, where, mean, correction, True
    )


def nanvar(
    a: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float = NOT_GIVEN,
) -> ndarray:
    """`var` of the elements that are not NaN."""
    return spread(
        "nanvar", as_operand(a), axis, dtype, out, ddof, keepdims, where, mean, correction, False
    )


def nanstd(
    a: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float = NOT_GIVEN,
) -> ndarray:
    """`std` of the elements that are not NaN."""
    return spread(
        "nanvar", as_operand(a), axis, dtype, out, ddof, keepdims, where, mean, correction, True
    )
