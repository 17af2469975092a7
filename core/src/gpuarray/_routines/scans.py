"""Running totals. None waits. Long ones are added in blocks, so floats round unlike NumPy's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.element import supported_dtype
from gpuarray._core.fold_types import IDENTITIES, method_for
from gpuarray._core.folding import check_out, result_like
from gpuarray._core.reductions import scan
from gpuarray._core.subclassing import plain_view, wrap_like
from gpuarray._routines.operands import along, with_extent
from gpuarray._routines.overrides import call_override, overrides, sees_ufuncs, with_nan_as

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = ["cumprod", "cumsum", "cumulative_prod", "cumulative_sum", "nancumprod", "nancumsum"]


def cumsum(
    a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: ndarray | None = None
) -> ndarray:
    """Running sums along `axis`, or over all elements in C order."""
    if type(a) is not ndarray and overrides(a, "cumsum"):
        return call_override(a, "cumsum", axis=axis, dtype=dtype, out=out)
    return scan("sum", as_operand(a), axis, dtype, out)


def cumprod(
    a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: ndarray | None = None
) -> ndarray:
    """Running products along `axis`, or over all elements in C order."""
    if type(a) is not ndarray and overrides(a, "cumprod"):
        return call_override(a, "cumprod", axis=axis, dtype=dtype, out=out)
    return scan("prod", as_operand(a), axis, dtype, out)


def nancumsum(
    a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: ndarray | None = None
) -> ndarray:
    """`cumsum` with each NaN taken as zero."""
    if type(a) is not ndarray and overrides(a, "cumsum"):
        return cumsum(with_nan_as(a, 0), axis, dtype, out)
    return scan("nansum", as_operand(a), axis, dtype, out)


def nancumprod(
    a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: ndarray | None = None
) -> ndarray:
    """`cumprod` with each NaN taken as one."""
    if type(a) is not ndarray and overrides(a, "cumprod"):
        return cumprod(with_nan_as(a, 1), axis, dtype, out)
    return scan("nanprod", as_operand(a), axis, dtype, out)


def _running(
    name: str, x: ndarray, axis: int, dtype: DTypeLike | None, out: ndarray | None
) -> ndarray:
    if sees_ufuncs(x):
        return call_override(x, f"cum{name}", axis=axis, dtype=dtype, out=out)
    return scan(name, x, axis, dtype, out)


def _cumulative(
    name: str,
    x: ndarray,
    axis: int | None,
    dtype: DTypeLike | None,
    out: ndarray | None,
    include_initial: bool,
) -> ndarray:
    x = x if x.ndim else x.reshape(1)
    if axis is None and x.ndim > 1:
        raise ValueError(f"cumulative_{name} needs an axis for an array of {x.ndim} dimensions")
    axis = normalize_axis_index(0 if axis is None else axis, x.ndim)
    if not include_initial:
        return _running(name, x, axis, dtype, out)
    wanted = None if dtype is None else supported_dtype(dtype)
    shape = with_extent(x.shape, axis, x.shape[axis] + 1)
    result = result_like(x, shape, method_for(name, x.dtype, wanted).dtype)
    if out is not None:
        check_out(result, out)
        result = plain_view(out)
    _running(name, x, axis, dtype, result[along(axis, slice(1, None))])
    result[along(axis, 0)] = IDENTITIES[name]
    return wrap_like(result, x) if out is None else out


def cumulative_sum(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
) -> ndarray:
    """Running sums along `axis`, optional for a vector. `include_initial` puts 0 first."""
    return _cumulative("sum", as_operand(x), axis, dtype, out, include_initial)


def cumulative_prod(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
) -> ndarray:
    """Running products along `axis`, optional for a vector. `include_initial` puts 1 first."""
    return _cumulative("prod", as_operand(x), axis, dtype, out, include_initial)
