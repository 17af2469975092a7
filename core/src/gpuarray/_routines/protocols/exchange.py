"""The functions that exchange arrays with other libraries by DLPack."""

from __future__ import annotations

import functools
import sys
import warnings
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core import dlpack, sharing
from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.consumer_streams import torch_stream
from gpuarray._core.devices import DeviceLike, as_device
from gpuarray._routines.conversion import asarray
from gpuarray._routines.protocols.memory import host_array_at
from gpuarray._runtime.stream import PER_THREAD_HANDLE, null_stream, stream_on

if TYPE_CHECKING:
    from collections.abc import Callable

    from gpuarray._runtime.stream import Stream

__all__ = ["converter_for_jax", "fromDlpack", "from_dlpack", "share", "toDlpack"]


def _request(x: Any, stream: int | None, copy: bool | None) -> dlpack.Imported:
    """The tensor of `x`. A copy that is wanted is made here, so the producer is spared it."""
    # PyTorch exports such a tensor's memory, and says nothing of the sign.
    if hasattr(type(x), "is_neg") and x.is_neg():
        raise BufferError("the tensor is negated lazily: pass its resolve_neg()")
    try:
        if copy is None or copy:
            capsule = x.__dlpack__(stream=stream, max_version=(1, 0))
        else:
            capsule = x.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
    except TypeError:  # a producer from before DLPack 1
        capsule = x.__dlpack__(stream=stream)
    return dlpack.Imported(capsule)


def _check_reachable(kind: int) -> None:
    if not dlpack.is_ours(kind):
        raise BufferError(
            f"the data is on a device of DLPack's kind {dlpack.kind_name(kind)}, but gpuarray runs "
            f"on kind {dlpack.kind_name(dlpack.device_kind())}: have its library copy it to the "
            "host first"
        )


def _allocated_bytes(x: Any) -> int:
    """The size of the allocation that `x` keeps alive, of which it may be a small view; or 0."""
    if hasattr(type(x), "untyped_storage"):
        return int(x.untyped_storage().nbytes())
    return int(x.data.mem.size) if type(x).__module__ == "cupy" else 0


def _array_of(tensor: dlpack.Imported, stream: Stream, allocated: int = 0) -> ndarray:
    is_hosts = tensor.place[0] == dlpack.CPU
    return sharing.array_over(
        *(tensor, tensor.address, tensor.shape, tensor.strides, tensor.dtype),
        *(stream, tensor.read_only, is_hosts, allocated),
    )


def share(
    x: Any, place: tuple[int, int], stream: Stream | None = None, copy: bool | None = None
) -> ndarray:
    """An array over the memory of `x`, which is at `place`, ready for `stream`."""
    kind, device = place
    _check_reachable(kind)
    if stream is None or stream.device_id != device:
        stream = stream_on(device)
    if kind == dlpack.CPU:
        tensor = _request(x, None, copy)
    elif not sharing.can_wait(stream):
        try:
            tensor = _request(x, -1, copy)
        except RuntimeError:  # JAX takes -1 for a handle. Without one it waits on the host.
            tensor = _request(x, None, copy)
    elif type(x).__module__ == "torch" and torch_stream(device) == stream.handle:
        tensor = _request(x, -1, copy)  # PyTorch is slow to find that there is nothing to order
    elif stream.handle > PER_THREAD_HANDLE:
        tensor = _request(x, stream.handle, copy)
    else:  # ROCm has no number for a thread's own stream, and PyTorch refuses CUDA's
        tensor = _request(x, 0 if kind == dlpack.ROCM else 1, copy)
        if stream.handle:
            sharing.follow_producer(stream, null_stream(device))
    array = _array_of(tensor, stream, _allocated_bytes(x))
    if not tensor.has_flags:
        array.setflags(write=False)
    return array


def _uploaded(tensor: dlpack.Imported, device: DeviceLike | None, copy: bool | None) -> ndarray:
    if copy is not None and not copy:
        raise ValueError("copy=False cannot be met: host data must be copied to the device")
    with as_device(device):
        return to_array(host_array_at(tensor.address, tensor.shape, tensor.strides, tensor.dtype))


def _is_uploaded(kind: int) -> bool:
    return kind in dlpack.ON_THE_HOST and not dlpack.is_ours(kind)


def from_dlpack(
    x: Any, /, *, device: DeviceLike | None = None, copy: bool | None = None
) -> ndarray:
    """An array that shares the memory of `x`: an array that speaks DLPack, or a capsule.

    It is ready for the current stream, and the host does not wait. It copies if `copy` is true, or
    if `x` is on the host or on another device than `device`.
    """
    if isinstance(x, ndarray) and type(x).__dlpack__ is ndarray.__dlpack__:
        return asarray(x.view(), device=x.device if device is None else device, copy=copy)
    if hasattr(x, "__dlpack__"):
        kind, number = x.__dlpack_device__()
        if _is_uploaded(kind):
            return _uploaded(_request(x, None, None), device, copy)
        array = share(x, (kind, number), None, copy)
    elif dlpack.is_capsule(x):
        tensor = dlpack.Imported(x)
        kind, number = tensor.place
        if _is_uploaded(kind):
            return _uploaded(tensor, device, copy)
        _check_reachable(kind)
        # A capsule names no stream. The null stream is where most libraries work by default.
        sharing.follow_producer(stream_on(number), null_stream(number))
        array = _array_of(tensor, stream_on(number))
    else:
        raise AttributeError(f"a {type(x).__name__} has no __dlpack__: use asarray instead")
    if device is None and copy is None:
        return array
    return asarray(array, device=number if device is None else device, copy=copy)


def fromDlpack(dltensor: object) -> ndarray:
    """CuPy's deprecated name for `from_dlpack` of a capsule."""
    warnings.warn(
        "fromDlpack is deprecated: pass the array itself to from_dlpack",
        numpy.exceptions.VisibleDeprecationWarning,
        stacklevel=2,
    )
    return from_dlpack(dltensor)


def toDlpack(a: ndarray) -> object:
    """`ndarray.toDlpack`."""
    warnings.warn(
        "toDlpack is deprecated: pass the array itself to the other library's from_dlpack",
        numpy.exceptions.VisibleDeprecationWarning,
        stacklevel=2,
    )
    return ndarray.__dlpack__(a)


def converter_for_jax(a: ndarray) -> Callable[[], Any]:
    """`ndarray.__jax_array__`, which keeps `jax.numpy.array` from the CUDA array interface.

    By that, JAX would neither wait for our stream nor keep the memory alive. The rest of JAX does
    not find the attribute, or its operators would alias arrays that the user may go on to write.
    """
    caller = sys._getframe().f_back  # the property has no frame
    if (
        caller is None
        or not str(caller.f_globals.get("__name__")).startswith("jax.")
        or caller.f_code.co_qualname.partition(".")[0] != "array"
    ):
        raise AttributeError("__jax_array__ is only for jax.numpy.array: call that instead")
    return functools.partial(sys.modules["jax.numpy"].from_dlpack, a)
