"""Device memory: pools, and the choice of allocator."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

from gpuarray._runtime import lingering, storage
from gpuarray._runtime.errors import OutOfMemoryError
from gpuarray._runtime.pointer import (
    BaseMemory,
    Memory,
    MemoryPointer,
    StorageMemory,
    UnownedMemory,
)
from gpuarray._runtime.pool import ROUNDING, Ledger, Pool
from gpuarray._runtime.sizes import LARGEST, byte_count
from gpuarray._runtime.stream import (
    Stream,
    release_allocator,
    resolve_stream,
    thread_state,
)
from gpuarray.cuda._allocators import CFunctionAllocator, OutsideAllocator, PythonFunctionAllocator
from gpuarray.cuda._async_pool import MemoryAsyncPool, malloc_async
from gpuarray.cuda._pools import caught_up, limit_of

if TYPE_CHECKING:
    from gpuarray._runtime.stream import StreamObject

__all__ = [
    "BaseMemory",
    "CFunctionAllocator",
    "Memory",
    "MemoryAsyncPool",
    "MemoryPointer",
    "MemoryPool",
    "OutOfMemoryError",
    "PythonFunctionAllocator",
    "UnownedMemory",
    "alloc",
    "get_allocator",
    "get_default_memory_pool",
    "malloc_async",
    "set_allocator",
    "using_allocator",
]

_Allocator: TypeAlias = Callable[[int], MemoryPointer]


class MemoryPool:
    """A cache of device memory, so that allocating and freeing rarely wait for the device.

    It gets its memory from `allocator`, or else from the driver. Every method acts on the current
    device.
    """

    def __init__(self, allocator: _Allocator | None = None) -> None:
        self._pool = Pool(
            None if allocator is None else functools.partial(_segment, OutsideAllocator(allocator))
        )

    def malloc(self, size: SupportsIndex) -> MemoryPointer:
        """Memory for use on the current stream, rounded up to a multiple of 512 bytes.

        If the device is full, this empties the cache, collects garbage and tries again before it
        raises `OutOfMemoryError`.
        """
        size = byte_count(size)
        stream = resolve_stream(None)
        if size > LARGEST:
            raise self._pool.out_of_memory(size, stream.device_id)
        chunk = storage.from_pool(self._pool, size + -size % ROUNDING, stream)
        return MemoryPointer(StorageMemory(chunk), 0)

    def free_all_blocks(self, stream: StreamObject | None = None) -> None:
        """Release what is cached for one stream, or for all. Waits for work that still uses it.

        A block that was split stays until all of its parts are free.
        """
        queue = None if stream is None else resolve_stream(stream)
        lingering.release(wait=stream is None)  # which may be tensors over this pool's memory
        device = caught_up(None if queue is None else queue.device_id)
        self._pool.trim(device, queue)
        if queue is None:
            self._pool.forget_peak(device)

    def n_free_blocks(self) -> int:
        """The number of cached blocks."""
        return self._pool.free_chunks(caught_up())

    def used_bytes(self) -> int:
        """The bytes that are in use."""
        return self._ledger().used

    def free_bytes(self) -> int:
        """The bytes that are cached."""
        ledger = self._ledger()
        return ledger.total - ledger.used

    def total_bytes(self) -> int:
        """The bytes that the pool holds, in use or cached."""
        return self._ledger().total

    def set_limit(self, size: SupportsIndex | None = None, fraction: float | None = None) -> None:
        """Cap what the pool may hold, in bytes or as a fraction of the device's memory.

        Zero, or no argument, removes the cap. What the pool already holds is not released.
        """
        limit = limit_of(size, fraction)
        self._ledger().limit = limit

    def get_limit(self) -> int:
        """The cap in bytes, or 0 if there is none."""
        return self._pool.ledger(thread_state().device_id).limit

    def _ledger(self) -> Ledger:
        return self._pool.ledger(caught_up())


def _segment(allocator: _Allocator, size: int, stream: Stream) -> tuple[int, object]:
    segment = storage.from_function(allocator, size, stream)
    return segment.peek(), segment


def _without_pool(size: int) -> MemoryPointer:
    return MemoryPointer(Memory(size), 0)


def _with_its_pool(allocator: _Allocator | None) -> tuple[_Allocator, Pool | None]:
    """Arrays reach a pool's `malloc` without any Python call."""
    if getattr(allocator, "__func__", None) is MemoryPool.malloc:
        return allocator, allocator.__self__._pool  # type: ignore[return-value, union-attr]
    return _without_pool if allocator is None else OutsideAllocator(allocator), None


def _finish_with(allocator: tuple[_Allocator, Pool | None]) -> None:
    """A user's function may be good only while it is selected, so no call is left for later."""
    if allocator[1] is None:
        release_allocator(allocator)


def _current() -> _Allocator:
    return (thread_state().allocator or storage.get_process_allocator())[0]


def get_default_memory_pool() -> MemoryPool:
    """The pool that arrays come from unless another allocator is set."""
    return _default_pool


def get_allocator() -> _Allocator:
    """The function that this thread's new arrays get their memory from."""
    allocator = _current()
    return allocator.function if isinstance(allocator, OutsideAllocator) else allocator


def set_allocator(allocator: _Allocator | None = None) -> None:
    """Choose the allocator of every thread. None allocates from the driver, with no pool."""
    if thread_state().allocator is not None:
        raise ValueError("set_allocator cannot be called inside using_allocator: call it outside")
    previous = storage.get_process_allocator()
    storage.set_process_allocator(*_with_its_pool(allocator))
    _finish_with(previous)


@contextlib.contextmanager
def using_allocator(allocator: _Allocator | None = None) -> Iterator[None]:
    """Choose this thread's allocator inside a `with` block. None means no pool."""
    state = thread_state()
    previous, chosen = state.allocator, _with_its_pool(allocator)
    state.allocator = chosen
    try:
        yield
    finally:
        state.allocator = previous
        _finish_with(chosen)


def alloc(size: SupportsIndex) -> MemoryPointer:
    """Memory from the current allocator."""
    return _current()(byte_count(size))


_default_pool = MemoryPool()
_default_pool._pool = storage.default_pool
# Not `set_allocator`, which would read this thread's settings during the import.
storage.set_process_allocator(*_with_its_pool(_default_pool.malloc))
