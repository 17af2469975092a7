"""Reductions and scans as NumPy defines them, for the methods and the functions alike."""

from __future__ import annotations

import operator
import warnings
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.element import supported_dtype
from gpuarray._core.fold_types import Method, is_inexact, method_for
from gpuarray._core.folding import deliver, read_axes
from gpuarray._core.strided import Strided
from gpuarray._core.ufunc import UFUNCS

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from gpuarray._core.array import ndarray

__all__ = ["NOT_GIVEN", "Axes", "average", "fold", "position", "scan", "spread", "truth"]

Axes = int | tuple[int, ...] | None


class _NotGiven:
    def __repr__(self) -> str:
        return "<no value>"


NOT_GIVEN: Any = _NotGiven()

_IDENTITIES = {"sum": 0, "nansum": 0, "prod": 1, "nanprod": 1}


def _prepare(
    name: str, a: ndarray, dtype: DTypeLike | None, out: ndarray | None
) -> tuple[Method, ndarray]:
    if out is not None and not isinstance(out, Strided):
        raise TypeError(f"out must be a gpuarray.ndarray, not {type(out).__name__}")
    wanted = None if dtype is None else supported_dtype(dtype)
    method = method_for(name, a.dtype, wanted, None if out is None else out.dtype)
    if wanted is not None:
        if name.startswith("nan") and is_inexact(a.dtype) and not is_inexact(wanted):
            a = UFUNCS["where"](UFUNCS["isnan"](a), _IDENTITIES[name], a)
        if a.dtype.kind == "c" and wanted.kind not in "bc":
            message = f"Casting {a.dtype} to {wanted} discards the imaginary part"
            warnings.warn(message, numpy.exceptions.ComplexWarning, stacklevel=4)
            a = a.real
    return method, a.astype(method.dtype) if method.casts_first else a


def _axes(a: ndarray, axis: Axes) -> tuple[int, bool]:
    """As `read_axes`, but NumPy's ufuncs let a 0-d array be reduced over axis 0 or -1."""
    if axis is not None and a.ndim == 0 and not isinstance(axis, tuple) and axis in (0, -1):
        axis = None
    return read_axes(a, axis)


def _finish(result: ndarray, out: ndarray | None) -> ndarray:
    return result if out is None else deliver(result, out)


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
    """A sum, product, minimum or maximum."""
    axes, empty = _axes(a, axis)
    method, a = _prepare(name, a, dtype, out)
    if initial is NOT_GIVEN:
        initial = _IDENTITIES.get(name)
    elif initial is not None:
        cell = numpy.empty((), method.dtype)
        with numpy.errstate(all="ignore"):
            cell[()] = initial.item() if isinstance(initial, Strided) else initial  # type: ignore[attr-defined]
        initial = cell
        if name in ("nansum", "nanprod", "sum", "prod") and cell.dtype == "u8":
            initial = cell.view("i8")
    if initial is None and (empty or where is not True):
        reason = "over a zero-size axis" if empty else "with a where mask"
        raise ValueError(f"{name} has no identity, so a reduction {reason} needs `initial`")
    return _finish(method.folder.reduce(a, axes, keepdims, where, initial), out)


def truth(
    name: str, a: ndarray, axis: Axes, dtype: type, out: ndarray | None, keepdims: bool, where: Any
) -> ndarray:
    """`all`, or `count` stored as `dtype`: a count stored as bool is `any`."""
    if out is not None and not isinstance(out, Strided):
        raise TypeError(f"out must be a gpuarray.ndarray, not {type(out).__name__}")
    folder = method_for(name, a.dtype, numpy.dtype(dtype), None).folder
    return _finish(folder.reduce(a, _axes(a, axis)[0], keepdims, where), out)


def position(
    name: str, a: ndarray, axis: int | None, out: ndarray | None, keepdims: bool
) -> ndarray:
    """The position of a minimum or maximum."""
    if isinstance(axis, tuple):
        raise TypeError(f"{name} takes one axis or None, but got {axis}")
    axes, empty = _axes(a, axis)
    method, a = _prepare(name, a, None, out)
    if empty:
        raise ValueError(f"attempt to get {name} of an empty sequence")
    if out is not None and not numpy.can_cast(out.dtype, numpy.intp):
        raise TypeError(f"out must have an integer dtype for {name}, but has {out.dtype}")
    return _finish(method.folder.reduce(a, axes, keepdims), out)


def _wants_integers(name: str, a: ndarray, dtype: DTypeLike | None, out: ndarray | None) -> bool:
    wanted = [] if dtype is None else [supported_dtype(dtype)]
    if name.startswith("nan") and is_inexact(a.dtype):
        for each in [*wanted, getattr(out, "dtype", a.dtype)]:
            if not is_inexact(each):
                raise TypeError(f"{name} of {a.dtype} cannot give {each}: use a float dtype")
    return bool(wanted) and not is_inexact(wanted[0])


def _count(a: ndarray, axis: Axes, keepdims: bool, where: Any) -> ndarray:
    return truth("count", UFUNCS["logical_or"](a, True), axis, int, None, keepdims, where)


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
    axes, _ = read_axes(a, axis)
    if _wants_integers(name, a, dtype, out):
        total = fold("sum", a, axis, dtype, None, keepdims, NOT_GIVEN, where)
        UFUNCS["divide"](total, _count(a, axis, keepdims, where), out=total, casting="unsafe")
        return _finish(total, out)
    method, a = _prepare(name, a, dtype, out)
    return _finish(method.folder.reduce(a, axes, keepdims, where), out)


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
    axes, _ = read_axes(a, axis)
    if correction is not NOT_GIVEN:
        if ddof != 0:
            raise ValueError("give either ddof or correction, not both")
        ddof = correction
    integers = _wants_integers(name, a, dtype, out)
    changes_kind = dtype is not None and "c" in (a.dtype.kind, supported_dtype(dtype).kind)
    if mean is None and not integers and not changes_kind:
        method, a = _prepare(name, a, dtype, out)
        return _finish(method.folder.reduce(a, axes, keepdims, where, None, ddof, root), out)

    # The one-pass kernel cannot take a given mean, or round it to the integers as NumPy does.
    skips = name == "nanvar" and is_inexact(a.dtype)
    if mean is None:
        mean = average("nanmean" if skips else "mean", a, axis, dtype, None, True, where)
    if skips:
        where = UFUNCS["logical_and"](where, a == a)
    if dtype is None and not is_inexact(a.dtype):
        dtype = float
    gaps = a - mean
    squares = gaps.real**2 + gaps.imag**2 if gaps.dtype.kind == "c" else gaps * gaps
    result = fold("sum", squares, axis, dtype, None, keepdims, NOT_GIVEN, where)
    freedom = _count(a, axis, keepdims, where) - ddof
    freedom = UFUNCS["where"](freedom > 0, freedom, numpy.nan if skips else 0)
    UFUNCS["divide"](result, freedom, out=result, casting="unsafe")
    if root:
        UFUNCS["sqrt"](result, out=result, casting="same_kind" if result.ndim else "unsafe")
    return _finish(result, out)


def scan(
    name: str, a: ndarray, axis: int | None, dtype: DTypeLike | None, out: ndarray | None
) -> ndarray:
    """Running sums or products; `name` is the reduction's."""
    if axis is None or a.ndim == 0:
        a = a.reshape(-1)
    axes, _ = read_axes(a, 0 if axis is None else operator.index(axis))
    method, a = _prepare(name, a, dtype, out)
    return _finish(method.folder.scan(a, axes.bit_length() - 1), out)
