"""The calls of `runtime` that take bare addresses and the handles of streams."""

from __future__ import annotations

import ctypes
import operator
from typing import SupportsIndex

import gpuarray._providers as providers
from gpuarray._runtime import stream as queues
from gpuarray._runtime.device import Device
from gpuarray._runtime.errors import CUDARuntimeError, Status
from gpuarray._runtime.pointer import Memory, MemoryPointer, UnownedMemory
from gpuarray._runtime.sizes import byte_count
from gpuarray.cuda._queries import checked_address
from gpuarray.cuda.stream import ExternalStream

__all__ = [
    "free",
    "malloc",
    "memcpy",
    "memcpyAsync",
    "memset",
    "memsetAsync",
    "streamSynchronize",
]

# For each `memcpy*` constant, whether the destination and the source are on a device.
_SIDES = {0: (False, False), 1: (True, False), 2: (False, True), 3: (True, True), 4: (None, None)}

_allocated: dict[int, Memory] = {}


def malloc(size: SupportsIndex) -> int:
    """The address of new memory on the current device, outside any pool. It lasts until `free`."""
    memory = Memory(size)
    if memory.ptr:
        _allocated[memory.ptr] = memory
    return memory.ptr


def free(ptr: SupportsIndex) -> None:
    """Release what `malloc` gave, which waits for its device. 0 is ignored."""
    address = checked_address(ptr)
    if address and _allocated.pop(address, None) is None:
        raise CUDARuntimeError(
            f"{address:#x} did not come from gpuarray.cuda.runtime.malloc, or is free already",
            status=Status.INVALID_VALUE,
        )


def memcpy(dst: SupportsIndex, src: SupportsIndex, size: SupportsIndex, kind: int) -> None:
    """Copy bytes on the null stream, and wait for it. `kind` is a `memcpy*` constant."""
    target, source, nbytes = _ends(dst, src, size, kind)
    devices = [end.device_id for end in (target, source) if isinstance(end, MemoryPointer)]
    stream = ExternalStream(0, devices[0] if devices and Device().id not in devices else -1)
    queue = queues.resolve_stream(stream)
    queue.check_not_frozen()
    queue.await_queued()  # Ctrl-C must not leave a copy of the caller's host memory queued
    _copy(target, source, nbytes, stream)
    queue.block()
    stream.synchronize()


def memcpyAsync(
    dst: SupportsIndex, src: SupportsIndex, size: SupportsIndex, kind: int, stream: SupportsIndex
) -> None:
    """Queue a copy on the stream with that handle.

    It waits if the destination is pageable host memory, or if both ends are on the host.
    """
    _copy(*_ends(dst, src, size, kind), _stream_of(stream))


def memset(ptr: SupportsIndex, value: int, size: SupportsIndex) -> None:
    """Set bytes to the low eight bits of `value` on the null stream, and wait for it."""
    nbytes = byte_count(size)
    target = _device_end(checked_address(ptr), nbytes)
    stream = ExternalStream(0, target.device_id)
    queues.resolve_stream(stream).check_not_frozen()
    target.memset_async(value, nbytes, stream)
    stream.synchronize()


def memsetAsync(ptr: SupportsIndex, value: int, size: SupportsIndex, stream: SupportsIndex) -> None:
    """Queue the setting of bytes to the low eight bits of `value`."""
    nbytes = byte_count(size)
    _device_end(checked_address(ptr), nbytes).memset_async(value, nbytes, _stream_of(stream))


def streamSynchronize(stream: SupportsIndex) -> None:
    """Wait for the stream with that handle, and raise an error that a kernel has found."""
    _stream_of(stream).synchronize()


def _stream_of(handle: SupportsIndex) -> ExternalStream:
    stream = ExternalStream(operator.index(handle))
    # One of ours has deferred work, faults and perhaps a capture, which its handle does not show.
    stream._queue = queues.owned_stream(stream.ptr)
    return stream


def _copy(
    target: MemoryPointer | int, source: MemoryPointer | int, nbytes: int, stream: ExternalStream
) -> None:
    if isinstance(target, MemoryPointer):
        target.copy_from_async(source, nbytes, stream)
    elif isinstance(source, MemoryPointer):
        source.copy_to_host_async(target, nbytes, stream)
    else:
        stream.synchronize()
        ctypes.memmove(target, source, nbytes)


def _ends(
    dst: SupportsIndex, src: SupportsIndex, size: SupportsIndex, kind: int
) -> tuple[MemoryPointer | int, MemoryPointer | int, int]:
    if (sides := _SIDES.get(operator.index(kind))) is None:
        raise ValueError(f"kind is {kind}, which is none of the constants runtime.memcpy*")
    nbytes = byte_count(size)
    return _end(dst, nbytes, sides[0]), _end(src, nbytes, sides[1]), nbytes


def _end(ptr: SupportsIndex, nbytes: int, on_device: bool | None) -> MemoryPointer | int:
    """A pointer for a device's memory, and the bare address for the host's."""
    address = checked_address(ptr)
    if on_device:
        return _device_end(address, nbytes)
    kind = _kind(address, nbytes)
    if on_device is None and kind in ("device", "managed"):
        return _device_end(address, nbytes)
    if kind == "device" and nbytes:
        raise ValueError(
            f"{address:#x} is in device memory, but the kind of the copy puts it on the host. "
            "runtime.memcpyDefault finds out for itself."
        )
    return address


def _device_end(address: int, nbytes: int) -> MemoryPointer:
    unknown = _kind(address, nbytes) == "unknown"
    if nbytes and unknown and not providers.devices.reaches_host_memory():
        raise ValueError(f"{address:#x} is not in memory that a device can use")
    return MemoryPointer(UnownedMemory(address, nbytes, None), 0)


def _kind(address: int, nbytes: int) -> str:
    if nbytes and not (address and address + nbytes <= 1 << 64):
        raise ValueError(f"{address} is not the address of {nbytes} bytes")
    place = providers.devices.pointer_attributes(address)
    last = address + max(nbytes - 1, 0)
    if place.kind != "unknown" and providers.devices.pointer_attributes(last) != place:
        raise ValueError(f"{nbytes} bytes from {address:#x} pass the end of its allocation")
    return place.kind
