"""Device memory as users see it: its owners, and pointers into it."""

from __future__ import annotations

import operator
import weakref
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

from gpuarray._runtime import transfer
from gpuarray._runtime.allocation import DeviceAllocation
from gpuarray._runtime.device import Device, queries
from gpuarray._runtime.sizes import LARGEST, byte_count
from gpuarray._runtime.storage import Storage, borrow, default_pool
from gpuarray._runtime.stream import Stream, resolve_stream, stream_on, thread_state

if TYPE_CHECKING:
    import ctypes

    from gpuarray._runtime.stream import StreamObject

HostAddress: TypeAlias = "int | ctypes.c_void_p"

__all__ = ["BaseMemory", "Memory", "MemoryPointer", "StorageMemory", "UnownedMemory"]


class BaseMemory:
    """The owner of a range of device memory. A subclass sets `ptr`, `size` and `device_id`."""

    __module__ = "gpuarray.cuda"

    ptr: int
    """The address of the first byte."""
    size: int
    """The number of bytes."""
    device_id: int
    """The number of the device that holds the memory."""
    _borrowed: weakref.ref[Storage] | None = None

    @property
    def device(self) -> Device:
        """The device that holds the memory."""
        return Device(self.device_id)

    def __int__(self) -> int:
        return self.ptr

    def _address(self) -> int:
        return self.ptr

    def _storage(self) -> Storage:
        """The same storage for as long as any array uses it, so that they share its history."""
        storage = self._borrowed() if self._borrowed else None
        if storage is None:
            size = -1 if self.ptr and not self.size else self.size
            storage = borrow(self, self.ptr, size, self.device_id)
            self._borrowed = weakref.ref(storage)
        return storage


class Memory(BaseMemory):
    """New memory on the current device, outside any pool. Freeing it waits for the device."""

    __module__ = "gpuarray.cuda"

    def __init__(self, size: SupportsIndex) -> None:
        self.size = byte_count(size)
        self.device_id = thread_state().device_id
        try:
            self._allocation = DeviceAllocation(self.device_id, min(self.size, LARGEST))
        except MemoryError:
            raise default_pool.out_of_memory(self.size, self.device_id) from None
        self.ptr = self._allocation.address


class UnownedMemory(BaseMemory):
    """Device memory that `owner` keeps alive.

    A `size` of 0 means that it is unknown, so nothing is checked against it. A negative
    `device_id` means the device that the memory is on, or the current one for host memory.
    """

    __module__ = "gpuarray.cuda"

    def __init__(
        self, ptr: SupportsIndex, size: SupportsIndex, owner: object, device_id: int = -1
    ) -> None:
        self.ptr = operator.index(ptr)
        self.size = byte_count(size)
        if not 0 <= self.ptr < 1 << 64 or (self.size and not self.ptr):
            raise ValueError(f"{self.ptr} is not the address of {self.size} bytes")
        self.device_id = operator.index(device_id)
        if self.device_id < 0:
            kind, found = queries().pointer_attributes(self.ptr)
            self.device_id = found if kind in ("device", "managed") else thread_state().device_id
        self._owner = owner


class StorageMemory(BaseMemory):
    """The memory of an array, or of one `malloc` from a pool."""

    def __init__(self, storage: Storage) -> None:
        self._held = storage
        self.size = 0 if storage.nbytes > LARGEST else storage.nbytes
        self.device_id = storage.device_id

    @property
    def ptr(self) -> int:  # type: ignore[override]
        return self._held.expose()

    def _address(self) -> int:
        return self._held.peek()

    def _storage(self) -> Storage:
        return self._held


class MemoryPointer:
    """An address in device memory, which it keeps alive.

    Sizes are in bytes, and the device's side of every copy is checked against the end of its
    memory. A method that ends in `_async` queues its work on `stream` or the current stream. The
    others use the current stream and wait for it. Host memory is given by its address.
    """

    __module__ = "gpuarray.cuda"
    __slots__ = ("__weakref__", "_mem", "_offset")

    def __init__(self, mem: BaseMemory, offset: SupportsIndex) -> None:
        if not isinstance(mem, BaseMemory):
            raise TypeError(f"mem must be a gpuarray.cuda.BaseMemory, not {type(mem).__name__}")
        self._mem = mem
        self._offset = operator.index(offset)

    @property
    def mem(self) -> BaseMemory:
        """The block that it points into."""
        return self._mem

    @property
    def ptr(self) -> int:
        """The address. Reading it counts as a write on the current stream."""
        return self._mem.ptr + self._offset

    @property
    def device_id(self) -> int:
        """The number of the device that holds the memory."""
        return self._mem.device_id

    @property
    def device(self) -> Device:
        """The device that holds the memory."""
        return Device(self.device_id)

    def __int__(self) -> int:
        return self.ptr

    def __repr__(self) -> str:
        address = self._mem._address() + self._offset
        return f"<MemoryPointer {address:#x} on device {self.device_id}>"

    def __add__(self, offset: SupportsIndex) -> MemoryPointer:
        return MemoryPointer(self._mem, self._offset + operator.index(offset))

    __radd__ = __add__

    def __sub__(self, offset: SupportsIndex) -> MemoryPointer:
        return self + -operator.index(offset)

    def copy_from_device(self, src: MemoryPointer, size: int) -> None:
        """Copy from device memory that does not overlap the destination."""
        self.copy_from_device_async(src, size)
        self._queue(None).synchronize()

    def copy_from_device_async(
        self, src: MemoryPointer, size: int, stream: StreamObject | None = None
    ) -> None:
        """Queue a copy from device memory that does not overlap the destination."""
        if not isinstance(src, MemoryPointer):
            raise TypeError(f"src must be a MemoryPointer, not {type(src).__name__}")
        size = _length(size)
        transfer.copy_bytes(*self._place(), *src._place(), size, self._queue(stream))

    def copy_from_host(self, mem: HostAddress, size: int) -> None:
        """Copy from host memory."""
        size = _length(size)
        transfer.upload_bytes(*self._place(), _host(mem, size), size, self._queue(None), True)

    def copy_from_host_async(
        self, mem: HostAddress, size: int, stream: StreamObject | None = None
    ) -> None:
        """Queue a copy from host memory. If that is pinned, leave it alone until the copy ends."""
        size = _length(size)
        transfer.upload_bytes(*self._place(), _host(mem, size), size, self._queue(stream), False)

    def copy_from(self, mem: MemoryPointer | HostAddress, size: int) -> None:
        """Copy from device or host memory."""
        if isinstance(mem, MemoryPointer):
            self.copy_from_device(mem, size)
        else:
            self.copy_from_host(mem, size)

    def copy_from_async(
        self, mem: MemoryPointer | HostAddress, size: int, stream: StreamObject | None = None
    ) -> None:
        """Queue a copy from device or host memory."""
        if isinstance(mem, MemoryPointer):
            self.copy_from_device_async(mem, size, stream)
        else:
            self.copy_from_host_async(mem, size, stream)

    def copy_to_host(self, mem: HostAddress, size: int) -> None:
        """Copy to host memory. An array's or a pool's memory is first finished by its writers."""
        size = _length(size)
        transfer.download_bytes(_host(mem, size), *self._place(), size, self._queue(None), True)

    def copy_to_host_async(
        self, mem: HostAddress, size: int, stream: StreamObject | None = None
    ) -> None:
        """Queue a copy to host memory. Waits for it unless that memory is pinned."""
        size = _length(size)
        transfer.download_bytes(_host(mem, size), *self._place(), size, self._queue(stream), False)

    def memset(self, value: int, size: int) -> None:
        """Set each byte to the low eight bits of `value`."""
        self.memset_async(value, size)
        self._queue(None).synchronize()

    def memset_async(self, value: int, size: int, stream: StreamObject | None = None) -> None:
        """Queue the setting of each byte to the low eight bits of `value`."""
        byte = operator.index(value) & 0xFF
        transfer.fill_bytes(*self._place(), byte, _length(size), self._queue(stream))

    def _place(self) -> tuple[Storage, int]:
        return self._mem._storage(), self._offset

    def _queue(self, stream: StreamObject | None) -> Stream:
        return stream_on(self.device_id) if stream is None else resolve_stream(stream)


def _length(size: int) -> int:
    if byte_count(size) > LARGEST:
        raise ValueError(f"{size} bytes do not fit in any memory")
    return operator.index(size)


def _host(mem: HostAddress, size: int) -> int:
    import ctypes

    address = (mem.value or 0) if isinstance(mem, ctypes.c_void_p) else mem
    if not isinstance(address, int):
        raise TypeError(
            f"Host memory is given by an int or a ctypes.c_void_p, not {type(mem).__name__}. "
            "For a NumPy array, pass `array.ctypes.data`."
        )
    if address < 0 or (size and not address):
        raise ValueError(f"{address} is not the address of {size} bytes of host memory")
    return address
