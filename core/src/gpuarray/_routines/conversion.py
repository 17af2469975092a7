"""Moving data to and from the device."""

from __future__ import annotations

import numbers
import operator
import sys
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.array_likes import host_array, unwrapped
from gpuarray._core.construction import as_operand, copy_where, evaluate, to_array
from gpuarray._core.crossing import carry, fetch, is_crossing
from gpuarray._core.devices import DeviceLike, as_device
from gpuarray._core.foreign_arrays import shared
from gpuarray._core.pinned_uploads import queued_array
from gpuarray._core.views import broadcast_view
from gpuarray._routines.placement import placed
from gpuarray._runtime.shortages import with_memory_errors
from gpuarray._runtime.stream import resolve_stream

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

_HOST_SCALARS: Any = (int, float, complex, numpy.bool, str, numbers.Number, type(None))


def _with_rank(a: ndarray, rank: int) -> ndarray:
    return a if a.ndim >= rank else ndarray.reshape(a, (1,) * (rank - a.ndim) + a.shape)


def _brought(a: Any, device: DeviceLike | None, copy: bool | None) -> Any:
    """`a`, moved if it is a device array that lies elsewhere than `device`."""
    a = shared(a)
    if device is None or not isinstance(a, ndarray) or a.device == as_device(device):
        return a
    if copy is not None and not copy:
        raise ValueError(f"copy=False cannot be met: the array is on {a.device}, not on {device}")
    return a.to_device(device)


def _sent_ahead(
    a: Any, dtype: Any, order: Any, device: DeviceLike | None, copy: bool | None, like: Any
) -> ndarray | None:
    """`a` on the device, if it is pinned and its upload can be left in the queue."""
    if copy not in (None, True) or not (like is None or type(like) is ndarray):
        return None
    if device is None and like is None:
        return queued_array(a, dtype, order)
    return placed(queued_array, device, like, a, dtype, order)


def _check_depth(value: Any, rank: int, ndmin: int, ndmax: int) -> None:
    if not max(ndmin, 0) <= operator.index(ndmax) <= 64:
        raise ValueError(f"ndmax must be from ndmin ({ndmin}) to 64, but got {ndmax}")
    if rank > ndmax and not hasattr(value, "__array__"):
        raise ValueError(f"the sequences are nested {rank} deep, but ndmax is {ndmax}")


def array(
    object: Any,
    dtype: DTypeLike | None = None,
    copy: bool | None = True,
    order: str | None = "K",
    *,
    subok: bool = False,
    ndmin: int = 0,
    ndmax: int | None = None,
    like: Any = None,
    blocking: bool = True,
) -> ndarray:
    """A new array from a device array, a NumPy array, a scalar or nested sequences of them.

    Host data may be changed as soon as this returns, unless `blocking` is false and it is pinned.
    `subok` keeps a subclass, and `ndmax` limits how deep the sequences may go.
    """
    if not blocking and (sent := _sent_ahead(object, dtype, order, None, copy, like)) is not None:
        object, copy = sent, None
    if like is not None:
        options: dict[str, Any] = {"copy": copy, "order": order, "subok": subok, "ndmin": ndmin}
        if ndmax is not None:
            options["ndmax"] = ndmax
        return placed(array, None, like, object, dtype, **options)
    result = fetch(object, dtype, order, copy, subok)
    if ndmax is not None:
        _check_depth(object, result.ndim, ndmin, ndmax)
    return _with_rank(result, ndmin)


def asarray(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: DeviceLike | None = None,
    copy: bool | None = None,
    like: Any = None,
    blocking: bool = True,
) -> ndarray:
    """Like `array`, but a device array that already has this dtype and order is not copied.

    It stays on its device, but for `device` or `copy=True`. A subclass comes back as a plain view.
    """
    if not blocking and (sent := _sent_ahead(a, dtype, order, device, copy, like)) is not None:
        return sent
    if device is not None or like is not None:
        return placed(asarray, device, like, _brought(a, device, copy), dtype, order, copy=copy)
    return fetch(a, dtype, order, copy)


def asanyarray(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: DeviceLike | None = None,
    copy: bool | None = None,
    like: Any = None,
    blocking: bool = True,
) -> ndarray:
    """Like `asarray`, but it keeps a subclass of `gpuarray.ndarray`."""
    if not blocking and (sent := _sent_ahead(a, dtype, order, device, copy, like)) is not None:
        return sent
    if device is not None or like is not None:
        return placed(asanyarray, device, like, _brought(a, device, copy), dtype, order, copy=copy)
    return fetch(a, dtype, order, copy, True)


def ascontiguousarray(a: Any, dtype: DTypeLike | None = None, *, like: Any = None) -> ndarray:
    """`a` in C order with at least one axis, copied only if it must be."""
    if like is not None:
        return placed(ascontiguousarray, None, like, a, dtype)
    return _with_rank(fetch(a, dtype, "C"), 1)


def asfortranarray(a: Any, dtype: DTypeLike | None = None, *, like: Any = None) -> ndarray:
    """`a` in Fortran order with at least one axis, copied only if it must be."""
    if like is not None:
        return placed(asfortranarray, None, like, a, dtype)
    return _with_rank(fetch(a, dtype, "F"), 1)


def frombuffer(
    buffer: Any,
    dtype: DTypeLike | None = float,
    count: int = -1,
    offset: int = 0,
    *,
    like: Any = None,
) -> ndarray:
    """`count` elements (default all) from byte `offset` of a host buffer: a copy, not a view."""
    if like is not None:
        return placed(frombuffer, None, like, buffer, dtype, count, offset)
    return to_array(numpy.frombuffer(buffer, dtype, count, offset))


def fromiter(
    iter: Iterable[Any], dtype: DTypeLike | None, count: int = -1, *, like: Any = None
) -> ndarray:
    """The first `count` items (default all) of an iterable. It waits for each device scalar."""
    if like is not None:
        return placed(fromiter, None, like, iter, dtype, count)
    return to_array(with_memory_errors(numpy.fromiter, iter, dtype, count))


def astype(
    x: ndarray, dtype: DTypeLike | None, /, *, copy: bool = True, device: DeviceLike | None = None
) -> ndarray:
    """`x` cast to `dtype`; `x` itself if `copy` is false and it has that dtype and device."""
    x = shared(x)
    if not isinstance(x, (ndarray, numpy.ndarray, numpy.generic)):
        raise TypeError(f"astype takes an array, not {type(x).__name__}: use asarray instead")
    if device is not None:
        return placed(astype, device, None, _brought(x, device, None), dtype, copy=copy)
    return as_operand(x).astype(dtype, copy=copy)


def copy(a: Any, order: str = "K", subok: bool = False) -> ndarray:
    """A new array with the values of `a`, by default in the same memory order."""
    return fetch(a, None, order, True, subok)


def copyto(dst: ndarray, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    """Broadcast `src` into `dst` at the places that `where` selects.

    `src` may be on another device, and neither need be on the current one.
    """
    if not isinstance(dst, ndarray):
        raise TypeError(f"dst must be a gpuarray.ndarray, not {type(dst).__name__}")
    if is_crossing(dst, src):
        with dst.device:
            if isinstance(src, ndarray) and src.device != dst.device:
                src = carry(src, "K", resolve_stream(None))
            return copyto(dst, src, casting, where)
    rule: Any = casting
    if isinstance(src, _HOST_SCALARS):
        cell = numpy.empty((), dst.dtype)
        with numpy.errstate(all="ignore"):
            numpy.copyto(cell, src, rule)
        if where is True:
            ndarray.fill(dst, cell[()])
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
    a = unwrapped(a)
    host = host_array(a, None, order)
    if host is None:
        return as_operand(a).get(stream, order, out, blocking)
    if out is None:
        return host
    if out.shape != host.shape:
        raise ValueError(f"out has shape {out.shape}, but the array has {host.shape}")
    numpy.copyto(out, host, "no")
    return out


def get_array_module(*args: object) -> ModuleType:
    """`gpuarray` if any argument is one of its arrays, dense or sparse, and otherwise `numpy`."""
    # No sparse array exists before its module is imported, which is in a layer above.
    sparse = getattr(sys.modules.get("gpuarray.scipy.sparse._base"), "Sparse", ndarray)
    is_ours = any(isinstance(each, (ndarray, sparse)) for each in args)
    return sys.modules["gpuarray"] if is_ours else numpy
