"""Moving data to and from the device."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, copy_where, evaluate, to_array
from gpuarray._core.views import broadcast_view

if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import ModuleType

    from numpy.typing import DTypeLike, NDArray

__all__ = [
    "array",
    "asanyarray",
    "asarray",
    "ascontiguousarray",
    "asfortranarray",
    "asnumpy",
    "astype",
    "copy",
    "copyto",
    "evaluate",
    "frombuffer",
    "fromiter",
    "get_array_module",
]


def _with_rank(a: ndarray, rank: int) -> ndarray:
    return a if a.ndim >= rank else a.reshape((1,) * (rank - a.ndim) + a.shape)


def array(
    object: Any,
    dtype: DTypeLike | None = None,
    copy: bool | None = True,
    order: str | None = "K",
    *,
    ndmin: int = 0,
) -> ndarray:
    """A new array from a device array, a NumPy array, a scalar or nested sequences of them.

    Host data is copied before this returns, so it may be changed at once.
    """
    return _with_rank(to_array(object, dtype, order, copy), ndmin)


def asarray(
    a: Any, dtype: DTypeLike | None = None, order: str | None = None, *, copy: bool | None = None
) -> ndarray:
    """Like `array`, but a device array that already has this dtype and order is returned as is."""
    return to_array(a, dtype, order, copy)


def asanyarray(
    a: Any, dtype: DTypeLike | None = None, order: str | None = None, *, copy: bool | None = None
) -> ndarray:
    """The same as `asarray`."""
    return to_array(a, dtype, order, copy)


def ascontiguousarray(a: Any, dtype: DTypeLike | None = None) -> ndarray:
    """`a` in C order with at least one axis, copied only if it must be."""
    return _with_rank(to_array(a, dtype, "C"), 1)


def asfortranarray(a: Any, dtype: DTypeLike | None = None) -> ndarray:
    """`a` in Fortran order with at least one axis, copied only if it must be."""
    return _with_rank(to_array(a, dtype, "F"), 1)


def frombuffer(
    buffer: Any, dtype: DTypeLike | None = float, count: int = -1, offset: int = 0
) -> ndarray:
    """`count` elements (default all) from byte `offset` of a host buffer: a copy, not a view."""
    return to_array(numpy.frombuffer(buffer, dtype, count, offset))


def fromiter(iter: Iterable[Any], dtype: DTypeLike | None, count: int = -1) -> ndarray:
    """The first `count` items (default all) of an iterable. It waits for each device scalar."""
    return to_array(numpy.fromiter(iter, dtype, count))


def astype(x: ndarray, dtype: DTypeLike | None, /, *, copy: bool = True) -> ndarray:
    """`x` cast to `dtype`; `x` itself if `copy` is false and it has that dtype."""
    if not isinstance(x, (ndarray, numpy.ndarray, numpy.generic)):
        raise TypeError(f"astype takes an array, not {type(x).__name__}: use asarray instead")
    return as_operand(x).astype(dtype, copy=copy)


def copy(a: Any, order: str = "K") -> ndarray:
    """A new array with the values of `a`, by default in the same memory order."""
    return to_array(a, None, order, True)


def copyto(dst: ndarray, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    """Broadcast `src` into `dst` at the places that `where` selects."""
    if not isinstance(dst, ndarray):
        raise TypeError(f"dst must be a gpuarray.ndarray, not {type(dst).__name__}")
    rule: Any = casting
    if isinstance(src, (int, float, complex, numpy.number, numpy.bool)):
        cell = numpy.empty((), dst.dtype)
        with numpy.errstate(all="ignore"):
            numpy.copyto(cell, src, rule)
        if where is True:
            dst.fill(cell[()])
            return
        src = cell
    source = as_operand(src)
    if not numpy.can_cast(source.dtype, dst.dtype, rule):
        raise TypeError(
            f"Cannot cast array data from {source.dtype} to {dst.dtype} "
            f"according to the rule {casting!r}"
        )
    while source.ndim > dst.ndim and source.shape[0] == 1:
        source = source.squeeze(0)
    copy_where(dst, broadcast_view(source, dst.shape), where)


def asnumpy(
    a: Any,
    stream: Any = None,
    order: str = "C",
    out: NDArray[Any] | None = None,
    *,
    blocking: bool = True,
) -> NDArray[Any]:
    """`a` as a NumPy array. It waits for a device array as `ndarray.get` does."""
    if isinstance(a, ndarray):
        return a.get(stream, order, out, blocking)
    layout: Any = order
    host: NDArray[Any] = numpy.asarray(a, order=layout)
    if out is None:
        return host
    if out.shape != host.shape:
        raise ValueError(f"out has shape {out.shape}, but the array has {host.shape}")
    numpy.copyto(out, host, "no")
    return out


def get_array_module(*args: object) -> ModuleType:
    """`gpuarray` if any argument is a device array, and otherwise `numpy`."""
    return sys.modules["gpuarray"] if any(isinstance(each, ndarray) for each in args) else numpy
