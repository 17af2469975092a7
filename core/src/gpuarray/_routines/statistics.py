"""Means and variances. None waits: a single value comes back as a 0-d array."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.reductions import NOT_GIVEN, Axes, average, degrees_given_up, spread
from gpuarray._routines.overrides import call_override, not_nan, overrides, sees_ufuncs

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
    if type(a) is not ndarray and overrides(a, "mean"):
        return call_override(
            a, "mean", axis=axis, dtype=dtype, out=out, keepdims=keepdims, where=where
        )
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
    if sees_ufuncs(a):
        return mean(a, axis, dtype, out, keepdims, where=not_nan(a, where))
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
    if type(a) is not ndarray and overrides(a, "var"):
        options = {"keepdims": keepdims, "where": where, "mean": mean}
        ddof = degrees_given_up(ddof, correction)
        return call_override(a, "var", axis=axis, dtype=dtype, out=out, ddof=ddof, **options)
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
    if type(a) is not ndarray and overrides(a, "std"):
        options = {"keepdims": keepdims, "where": where, "mean": mean}
        ddof = degrees_given_up(ddof, correction)
        return call_override(a, "std", axis=axis, dtype=dtype, out=out, ddof=ddof, **options)
    return spread(
        "var", as_operand(a), axis, dtype, out, ddof, keepdims, where, mean, correction, True
    )


def _counted(a: ndarray, axis: Axes, ddof: float, where: Any) -> Any:
    """The mask with which `var` is `nanvar`. A slice with too few values gets none, and so NaN."""
    if a.dtype.kind in "biu":
        return where
    mask = not_nan(a, where)
    return mask & (mask.sum(axis, keepdims=True) > ddof)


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
    if sees_ufuncs(a):
        ddof = degrees_given_up(ddof, correction)
        where = _counted(a, axis, ddof, where)
        return var(a, axis, dtype, out, ddof, keepdims, where=where, mean=mean)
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
    if sees_ufuncs(a):
        ddof = degrees_given_up(ddof, correction)
        where = _counted(a, axis, ddof, where)
        return std(a, axis, dtype, out, ddof, keepdims, where=where, mean=mean)
    return spread(
        "nanvar", as_operand(a), axis, dtype, out, ddof, keepdims, where, mean, correction, True
    )
