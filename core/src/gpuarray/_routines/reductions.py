"""Sums, products, extremes and counts. A single value comes back as a 0-d array.

None waits, except to read an `initial` that is a device array.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core import overridden_reductions
from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.folding import check_out
from gpuarray._core.reductions import NOT_GIVEN, Axes, fold, position, truth
from gpuarray._core.subclassing import plain_view
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.overrides import call_override, overrides, sees_ufuncs, with_nan_as

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "max",
    "min",
    "nanargmax",
    "nanargmin",
    "nanmax",
    "nanmin",
    "nanprod",
    "nansum",
    "prod",
    "ptp",
    "sum",
    "trace",
]


def sum(
    a: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> ndarray:
    """The sum over `axis`. Floats are added in a tree, in another order than NumPy's."""
    if type(a) is not ndarray and overrides(a, "sum"):
        return call_override(
            a,
            "sum",
            axis=axis,
            dtype=dtype,
            out=out,
            keepdims=keepdims,
            initial=initial,
            where=where,
        )
    return fold("sum", as_operand(a), axis, dtype, out, keepdims, initial, where)


def prod(
    a: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> ndarray:
    """The product over `axis`. Unlike NumPy's, it cannot overflow or vanish on the way."""
    if type(a) is not ndarray and overrides(a, "prod"):
        return call_override(
            a,
            "prod",
            axis=axis,
            dtype=dtype,
            out=out,
            keepdims=keepdims,
            initial=initial,
            where=where,
        )
    return fold("prod", as_operand(a), axis, dtype, out, keepdims, initial, where)


def nansum(
    a: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> ndarray:
    """The sum over `axis`, with each NaN taken as zero."""
    if type(a) is not ndarray and overrides(a, "sum"):
        return sum(with_nan_as(a, 0), axis, dtype, out, keepdims, initial, where)
    return fold("nansum", as_operand(a), axis, dtype, out, keepdims, initial, where)


def nanprod(
    a: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> ndarray:
    """The product over `axis`, with each NaN taken as one."""
    if type(a) is not ndarray and overrides(a, "prod"):
        return prod(with_nan_as(a, 1), axis, dtype, out, keepdims, initial, where)
    return fold("nanprod", as_operand(a), axis, dtype, out, keepdims, initial, where)


def min(
    a: Any,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> ndarray:
    """The smallest value over `axis`, or NaN if there is one."""
    if type(a) is not ndarray and overrides(a, "min"):
        return call_override(
            a, "min", axis=axis, out=out, keepdims=keepdims, initial=initial, where=where
        )
    return fold("min", as_operand(a), axis, None, out, keepdims, initial, where)


def max(
    a: Any,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> ndarray:
    """The largest value over `axis`, or NaN if there is one."""
    if type(a) is not ndarray and overrides(a, "max"):
        return call_override(
            a, "max", axis=axis, out=out, keepdims=keepdims, initial=initial, where=where
        )
    return fold("max", as_operand(a), axis, None, out, keepdims, initial, where)


def nanmin(
    a: Any,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> ndarray:
    """The smallest value over `axis` that is not NaN; NaN, with no warning, if all are."""
    if sees_ufuncs(a):
        return overridden_reductions.fold("fmin", a, axis, None, out, keepdims, initial, where)
    return fold("nanmin", as_operand(a), axis, None, out, keepdims, initial, where)


def nanmax(
    a: Any,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> ndarray:
    """The largest value over `axis` that is not NaN; NaN, with no warning, if all are."""
    if sees_ufuncs(a):
        return overridden_reductions.fold("fmax", a, axis, None, out, keepdims, initial, where)
    return fold("nanmax", as_operand(a), axis, None, out, keepdims, initial, where)


def argmin(
    a: Any, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The first position of the smallest value, or of a NaN, along `axis` or in C order."""
    if type(a) is not ndarray and overrides(a, "argmin"):
        return call_override(a, "argmin", axis=axis, out=out, keepdims=keepdims)
    return position("argmin", as_operand(a), axis, out, keepdims)


def argmax(
    a: Any, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The first position of the largest value, or of a NaN, along `axis` or in C order."""
    if type(a) is not ndarray and overrides(a, "argmax"):
        return call_override(a, "argmax", axis=axis, out=out, keepdims=keepdims)
    return position("argmax", as_operand(a), axis, out, keepdims)


def nanargmin(
    a: Any, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The first position of the smallest value that is not NaN.

    A slice of only NaN raises ValueError at the next download or synchronisation.
    """
    return position("nanargmin", as_operand(a), axis, out, keepdims)


def nanargmax(
    a: Any, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The first position of the largest value that is not NaN.

    A slice of only NaN raises ValueError at the next download or synchronisation.
    """
    return position("nanargmax", as_operand(a), axis, out, keepdims)


def any(
    a: Any,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> ndarray:
    """Whether some element over `axis` is nonzero."""
    if type(a) is not ndarray and overrides(a, "any"):
        return call_override(a, "any", axis=axis, out=out, keepdims=keepdims, where=where)
    return truth("count", as_operand(a), axis, bool, out, keepdims, where)


def all(
    a: Any,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> ndarray:
    """Whether every element over `axis` is nonzero."""
    if type(a) is not ndarray and overrides(a, "all"):
        return call_override(a, "all", axis=axis, out=out, keepdims=keepdims, where=where)
    return truth("all", as_operand(a), axis, bool, out, keepdims, where)


def count_nonzero(a: Any, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    """How many elements over `axis` are nonzero."""
    array = as_operand(a)
    if axis is None and not keepdims:
        array = plain_view(array)
    elif type(array) is not ndarray and overrides(array, "sum"):
        return sum(array.astype(bool), axis, int, keepdims=keepdims)
    return truth("count", array, axis, int, None, keepdims, True)


def ptp(a: Any, axis: Axes = None, out: ndarray | None = None, keepdims: bool = False) -> ndarray:
    """The largest value over `axis` less the smallest. Integers wrap around, as in NumPy."""
    array = as_operand(a)
    high, low = array.max(axis, keepdims=keepdims), array.min(axis, keepdims=keepdims)
    if out is not None:
        check_out(high, out)
        high = high.astype(out.dtype, copy=False)
    result: ndarray = UFUNCS["subtract"](high, low, out=out)
    return result


def trace(
    a: Any,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """The sum of a diagonal of each matrix that `axis1` and `axis2` span."""
    if type(a) is not ndarray and overrides(a, "trace"):
        axes = {"axis1": axis1, "axis2": axis2}
        return call_override(a, "trace", offset=offset, **axes, dtype=dtype, out=out)
    diagonals = as_operand(a).diagonal(offset, axis1, axis2)
    return fold("sum", diagonals, -1, dtype, out, False, NOT_GIVEN, True)


amin = min
amax = max
