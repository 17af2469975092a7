"""The reduction methods of a subclass with its own `__array_ufunc__`, which must see them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.reductions import NOT_GIVEN
from gpuarray._core.subclassing import plain_view
from gpuarray._core.ufunc import UFUNCS
from gpuarray._core.views import broadcast_view

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["average", "fold", "scan", "spread"]


def fold(
    name: str, a: Any, axis: Any, dtype: Any, out: Any, keepdims: bool, initial: Any, where: Any
) -> ndarray:
    """The `reduce` of the ufunc `name`."""
    options = {"keepdims": keepdims, "initial": initial, "where": where}
    given = {key: value for key, value in options.items() if value is not NOT_GIVEN}
    result: ndarray = UFUNCS[name].reduce(a, axis, dtype, out=out, **given)
    return result


def scan(name: str, a: ndarray, axis: Any, dtype: Any, out: Any) -> Any:
    """The `accumulate` of the ufunc `name`."""
    if axis is None or a.ndim == 0:
        a, axis = a.ravel(), 0 if axis is None else axis
    return UFUNCS[name].accumulate(a, axis, dtype, out)


def _share(
    total: Any, a: ndarray, axis: Any, out: Any, keepdims: bool, where: Any, ddof: float
) -> Any:
    """`total` over the number of elements that went into it, less `ddof`."""
    if where is True:
        axes = range(a.ndim) if axis is None else numpy.atleast_1d(axis).tolist()
        count: Any = max(int(numpy.prod([a.shape[each] for each in axes])) - ddof, 0)
    else:
        mask = broadcast_view(plain_view(UFUNCS["logical_or"](where, False)), a.shape)
        count = (mask.sum(axis, keepdims=keepdims) - ddof).clip(0)
        count = count if total.dtype.kind in "biu" else count.astype(total.dtype)
    share = UFUNCS["divide"](total, count, out=out, casting="unsafe")
    return share.astype(total.dtype) if out is None and total.dtype.kind in "iu" else share


def average(a: ndarray, axis: Any, dtype: Any, out: Any, keepdims: bool, where: Any) -> Any:
    """A mean, as a sum and a division."""
    wide = dtype
    if dtype is None and (a.dtype.kind in "biu" or a.itemsize == 2):
        wide = numpy.dtype("f8" if a.dtype.kind in "biu" else "f4")
    total = fold("add", a, axis, wide, None, keepdims, NOT_GIVEN, where)
    mean = _share(total, a, axis, out, keepdims, where, 0)
    is_half = dtype is None and out is None and wide == "f4"
    return mean.astype(a.dtype) if is_half else mean


def spread(
    a: ndarray,
    axis: Any,
    dtype: Any,
    out: Any,
    ddof: float,
    keepdims: bool,
    where: Any,
    mean: Any,
    root: bool,
) -> Any:
    """A variance or, with `root`, a standard deviation."""
    if dtype is None and a.dtype.kind in "biu":
        dtype = numpy.float64  # even if a given mean is whole
    gaps = abs(a - (average(a, axis, dtype, None, True, where) if mean is None else mean))
    total = fold("add", gaps * gaps, axis, dtype, None, keepdims, NOT_GIVEN, where)
    variance = _share(total, a, axis, None if root else out, keepdims, where, float(ddof))
    return UFUNCS["sqrt"](variance, out=out) if root else variance
