"""Reductions and scans as NumPy defines them, for the methods and the functions alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.element import supported_dtype
from gpuarray._core.fold_types import IDENTITIES, DType, Method, is_inexact, method_for, widened
from gpuarray._core.folding import deliver, mask_for
from gpuarray._core.strided import Strided
from gpuarray._core.ufunc import UFUNCS

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from gpuarray._core.array import ndarray

__all__ = [
    "NOT_GIVEN",
    "Axes",
    "average",
    "degrees_given_up",
    "fold",
    "initial_value",
    "position",
    "scan",
    "spread",
    "truth",
]

Axes = int | tuple[int, ...] | None


# NumPy's own, which libraries that wrap its reductions pass on.
NOT_GIVEN: Any = vars(numpy)["_NoValue"]

_INTP = numpy.dtype(numpy.intp)


def _dtype_of(out: ndarray | None) -> DType | None:
    """None also for an `out` that is no device array, which the folder then refuses."""
    return out.dtype if isinstance(out, Strided) else None


def _changes_kind(source: DType, target: DType) -> bool:
    """Whether a cast makes values whole, or makes complex ones real."""
    return not is_inexact(target) or (source.kind == "c" and target.kind != "c")


def _prepare(
    name: str, a: ndarray, dtype: DTypeLike | None, out: ndarray | None
) -> tuple[Method, ndarray]:
    """The method for these arguments, and `a` as its kernel must see it."""
    if dtype is None and out is None:
        return method_for(name, a.dtype), a
    wanted = None if dtype is None else supported_dtype(dtype)
    method = method_for(name, a.dtype, wanted, _dtype_of(out))
    if (
        name in ("nansum", "nanprod")
        and is_inexact(a.dtype)
        and _changes_kind(a.dtype, method.dtype)
    ):
        a = UFUNCS["where"](UFUNCS["isnan"](a), IDENTITIES[name], a)  # the cast would hide them
    return method, a.astype(method.dtype) if method.casts_first else a


def initial_value(initial: Any, dtype: DType) -> numpy.ndarray[Any, Any]:
    """The `initial` of a reduction as a 0-d host array. It waits if that is a device array."""
    given: Any = initial
    cell = numpy.empty((), dtype)
    with numpy.errstate(all="ignore"):
        cell[()] = given.get()[()] if isinstance(initial, Strided) else given
    return cell


def fold(
    name: str,
    a: ndarray,
    axis: Axes,
    dtype: DTypeLike | None,
    out: ndarray | None,
    keepdims: bool,
    initial: Any,
    where: Any,
) -> ndarray:
    """A sum, a product, an extreme or a bitwise fold."""
    if dtype is None and out is None and initial is NOT_GIVEN:
        return method_for(name, a.dtype).folder.reduce(a, axis, keepdims, where)
    method, a = _prepare(name, a, dtype, out)
    if initial is NOT_GIVEN:
        initial = ...
    elif initial is not None:
        initial = initial_value(initial, method.dtype)
    return method.folder.reduce(a, axis, keepdims, where, out, initial)


def truth(
    name: str, a: ndarray, axis: Axes, dtype: type, out: ndarray | None, keepdims: bool, where: Any
) -> ndarray:
    """`all`, or `count` stored as `dtype`, int or bool: a count stored as bool is `any`."""
    folder = method_for(name, a.dtype, None if dtype is bool else _INTP).folder
    return folder.reduce(a, axis, keepdims, where, out)


def position(
    name: str, a: ndarray, axis: int | None, out: ndarray | None, keepdims: bool
) -> ndarray:
    """The position of a minimum or maximum."""
    if isinstance(axis, tuple):
        raise TypeError(f"{name} takes one axis or None, but got {axis}")
    if isinstance(out, Strided) and not numpy.can_cast(out.dtype, _INTP):
        raise TypeError(f"the out of {name} must cast safely to int64, but is {out.dtype}")
    return method_for(name, a.dtype).folder.reduce(a, axis, keepdims, True, out)


def _skips_nan(name: str, a: ndarray, dtype: DType | None, out: ndarray | None) -> bool:
    """Whether this mean or variance skips NaN, in which case it must be able to give one."""
    if not name.startswith("nan") or not is_inexact(a.dtype):
        return False
    for each in (dtype, _dtype_of(out)):
        if each is not None and not is_inexact(each):
            raise TypeError(f"{name} of {a.dtype} cannot give {each}: use a float dtype")
    return True


def _selected(a: ndarray, where: Any, skips_nan: bool) -> Any:
    """The elements that take part, as a mask of the shape of `a`."""
    mask = mask_for(a, numpy.True_ if where is True or where is NOT_GIVEN else where)
    return UFUNCS["logical_and"](mask, a == a) if skips_nan else mask


def _as_result(values: ndarray, total: ndarray, dtype: DType, out: ndarray | None) -> ndarray:
    """`values` in `out`, or else as `dtype` in the memory order of the `total` they came from."""
    if out is not None:
        return deliver(values, out)
    return (deliver(values, total) if total.ndim else values).astype(dtype, copy=False)


def average(
    name: str,
    a: ndarray,
    axis: Axes,
    dtype: DTypeLike | None,
    out: ndarray | None,
    keepdims: bool,
    where: Any,
) -> ndarray:
    """A mean."""
    if dtype is None and out is None:
        return method_for(name, a.dtype).folder.reduce(a, axis, keepdims, where)
    wanted = None if dtype is None else supported_dtype(dtype)
    skips = _skips_nan(name, a, wanted, out)
    if wanted is None or is_inexact(wanted):
        method, cast = _prepare(name, a, wanted, out)
        if skips and method.casts_first and a.dtype.kind == "c":
            where = _selected(a, where, True)  # the cast drops a NaN in the imaginary part
        return method.folder.reduce(cast, axis, keepdims, where, out)
    total = fold("sum", a, axis, wanted, None, keepdims, NOT_GIVEN, where)
    count = truth("count", _selected(a, where, False), axis, int, None, keepdims, True)
    return _as_result(total / count, total, wanted, out)


def degrees_given_up(ddof: float, correction: float) -> float:
    """The `ddof` of a variance, for which `correction` is another name."""
    if correction is NOT_GIVEN:
        return ddof
    if ddof != 0:
        raise ValueError(f"give ddof or correction, not both: got {ddof} and {correction}")
    return correction


def spread(
    name: str,
    a: ndarray,
    axis: Axes,
    dtype: DTypeLike | None,
    out: ndarray | None,
    ddof: float,
    keepdims: bool,
    where: Any,
    mean: Any,
    correction: Any,
    root: bool,
) -> ndarray:
    """A variance or, with `root`, a standard deviation."""
    if correction is not NOT_GIVEN:
        ddof = degrees_given_up(ddof, correction)
    if mean is NOT_GIVEN:
        mean = None
    if dtype is None and out is None and mean is None:
        folder = method_for(name, a.dtype).folder
        return folder.reduce(a, axis, keepdims, where, None, None, ddof, root)
    wanted = None if dtype is None else supported_dtype(dtype)
    skips = _skips_nan(name, a, wanted, out)
    if root and isinstance(out, Strided) and not is_inexact(out.dtype):
        raise TypeError(f"a standard deviation needs a float out, but got one of {out.dtype}")
    # The one-pass kernel cannot take a given mean, or one that `dtype` makes whole or real.
    if mean is None and (wanted is None or not _changes_kind(a.dtype, wanted)):
        folder = method_for(name, a.dtype, wanted, _dtype_of(out)).folder
        return folder.reduce(a, axis, keepdims, where, out, None, ddof, root)

    if mean is None:
        mean = average("nanmean" if skips else "mean", a, axis, wanted, None, True, where)
    mask = _selected(a, where, skips)
    squares, natural = _squared_deviations(a, mean, skips)
    if wanted is None:
        wanted = natural if is_inexact(a.dtype) else numpy.dtype("f8")
    if skips or where is not True:
        where = mask
    total = fold("sum", squares, axis, widened(wanted), None, keepdims, NOT_GIVEN, where)
    freedom = truth("count", mask, axis, int, None, keepdims, True) - float(ddof)
    freedom = UFUNCS["where"](freedom <= 0, numpy.nan if skips else 0, freedom)
    if root and out is None and total.ndim and not is_inexact(wanted):
        raise TypeError(f"standard deviations need a float dtype, but got {wanted}")
    variance = total / freedom
    return _as_result(UFUNCS["sqrt"](variance) if root else variance, total, wanted, out)


def _squared_deviations(a: ndarray, mean: Any, keeps_dtype: bool) -> tuple[ndarray, DType]:
    """|a - mean|^2 in at least float32 if it is a float, and the type that NumPy gives it."""
    gaps = a - mean
    if gaps.shape != a.shape:
        raise ValueError(f"mean must broadcast to {a.shape}, but the two make {gaps.shape}")
    natural = (a if keeps_dtype else gaps).real.dtype
    gaps = gaps.astype(widened(gaps.dtype), copy=False)
    squares = gaps.real**2 + gaps.imag**2 if gaps.dtype.kind == "c" else gaps * gaps
    return squares, natural


def scan(
    name: str, a: ndarray, axis: int | None, dtype: DTypeLike | None, out: ndarray | None
) -> ndarray:
    """Running totals; `name` is the reduction's."""
    method, a = _prepare(name, a, dtype, out)
    if a.ndim != 1 and (axis is None or a.ndim == 0):
        a = a.reshape(-1)
    return method.folder.scan(a, 0 if axis is None else axis, out)
