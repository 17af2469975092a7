"""`from_dlpack`."""

from __future__ import annotations

import math
from typing import Any

from gpuarray._core import dlpack
from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.devices import DeviceLike, as_device
from gpuarray._routines.conversion import asarray
from gpuarray._routines.protocols.memory import host_array_at
from gpuarray._runtime.device import Device
from gpuarray._runtime.pointer import MemoryPointer, UnownedMemory
from gpuarray._runtime.stream import stream_on

__all__ = ["from_dlpack"]

_ON_THE_HOST = (dlpack.CPU, 3, 11)  # pageable, and pinned by CUDA or ROCm
_CUDA_MANAGED = 13


def _request(x: Any, stream: int | None, copy: bool | None) -> dlpack.Imported:
    """The tensor of `x`. A copy that is wanted is made here, so the producer is spared it."""
    forbidden = {} if copy is None or copy else {"copy": False}
    try:
        capsule = x.__dlpack__(stream=stream, max_version=(1, 0), **forbidden)
    except TypeError:  # a producer from before DLPack 1
        capsule = x.__dlpack__(stream=stream)
    return dlpack.Imported(capsule)


def _shared(x: Any, device: int, copy: bool | None) -> ndarray:
    """An array over the memory of `x`, ready for the current stream of its device."""
    stream, kind = stream_on(device), dlpack.device_kind()
    handle = stream.handle or (1 if kind == dlpack.CUDA else 0)
    tensor = _request(x, None if kind == dlpack.CPU else handle, copy)
    tensor.stream = stream
    shape, size = tensor.shape, tensor.dtype.itemsize
    if 0 in shape:
        with Device(device):
            result = ndarray(shape, tensor.dtype)
    else:
        low, high = 0, math.prod(shape) * size
        if tensor.strides is not None:
            reaches = [(n - 1) * step for n, step in zip(shape, tensor.strides, strict=True)]
            low = sum(min(each, 0) for each in reaches)
            high = sum(max(each, 0) for each in reaches) + size
        memory = UnownedMemory(tensor.address + low, high - low, tensor, device)
        result = ndarray(shape, tensor.dtype, MemoryPointer(memory, -low), tensor.strides)
    # Threads would race to write elements that are repeated.
    repeats = any(n > 1 and step == 0 for n, step in zip(shape, result.strides, strict=True))
    result.setflags(write=not tensor.read_only)
    view = result.view()  # which owns nothing, and cannot be made more writeable than its base
    if not tensor.has_flags or (repeats and result.size):
        view.setflags(write=False)
    return view


def from_dlpack(
    x: Any, /, *, device: DeviceLike | None = None, copy: bool | None = None
) -> ndarray:
    """An array that shares the memory of `x`, an array of any library that speaks DLPack.

    It copies if `copy` is true, or if `x` is on the host or on another device than `device`. When
    the last array over shared memory dies, the host waits for the work that used it.
    """
    if isinstance(x, ndarray) and type(x).__dlpack__ is ndarray.__dlpack__:
        return asarray(x.view(), device=device, copy=copy)
    if not hasattr(x, "__dlpack__"):
        raise AttributeError(f"a {type(x).__name__} has no __dlpack__: use asarray instead")
    kind, number = x.__dlpack_device__()
    ours = dlpack.device_kind()
    if kind == ours or (kind, ours) == (_CUDA_MANAGED, dlpack.CUDA):
        shared = _shared(x, number, copy)
        return asarray(shared, device=number if device is None else device, copy=copy)
    if kind not in _ON_THE_HOST:
        raise BufferError(f"the data is on a device of DLPack's kind {kind}, but ours is {ours}")
    if copy is not None and not copy:
        raise ValueError("copy=False cannot be met: host data must be copied to the device")
    tensor = _request(x, None, None)
    with as_device(device):
        return to_array(host_array_at(tensor.address, tensor.shape, tensor.strides, tensor.dtype))
