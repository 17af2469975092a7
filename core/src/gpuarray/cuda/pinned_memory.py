"""Pinned host memory, which the device copies to and from without the host's help."""

from __future__ import annotations

import contextlib
import gc
import operator
from collections import defaultdict, deque
from collections.abc import Callable
from typing import SupportsIndex, TypeAlias

from gpuarray._runtime.allocation import HostBuffer, PinnedAllocation, frees_are_held
from gpuarray._runtime.backend import check_usable
from gpuarray._runtime.sizes import LARGEST, byte_count
from gpuarray._runtime.stream import await_streams, thread_state

__all__ = [
    "PinnedMemory",
    "PinnedMemoryPointer",
    "PinnedMemoryPool",
    "alloc_pinned_memory",
    "get_default_pinned_memory_pool",
    "set_pinned_memory_allocator",
]

_Allocator: TypeAlias = Callable[[int], "PinnedMemoryPointer"]
_LARGE = 1 << 20


class PinnedMemory:
    """New pinned memory, outside any pool."""

    ptr: int
    """The address, which the host and every device can use."""
    size: int
    """The number of bytes."""
    _allocation: PinnedAllocation | None = None

    def __init__(self, size: SupportsIndex) -> None:
        self.size = byte_count(size)
        if self.size > LARGEST:
            raise MemoryError(f"Cannot pin {self.size:,} bytes of host memory")
        self._allocation = PinnedAllocation(self.size)
        self.ptr = self._allocation.address

    def __int__(self) -> int:
        return self.ptr


class PinnedMemoryPointer(HostBuffer):
    """An address in pinned memory, which it keeps alive.

    It is a writable buffer of the bytes from there on: `numpy.frombuffer(pointer, dtype, count)`.
    """

    def __init__(self, mem: PinnedMemory, offset: SupportsIndex) -> None:
        self._mem = mem
        self._offset = operator.index(offset)
        if not 0 <= self._offset <= mem.size:
            raise ValueError(f"Offset {offset} is outside pinned memory of {mem.size} bytes")

    @property
    def mem(self) -> PinnedMemory:
        """The block that it points into."""
        return self._mem

    @property
    def ptr(self) -> int:
        """The address."""
        return self._mem.ptr + self._offset

    def size(self) -> int:
        """The bytes from here to the end of the memory."""
        return self._mem.size - self._offset

    def __int__(self) -> int:
        return self.ptr

    def __add__(self, offset: SupportsIndex) -> PinnedMemoryPointer:
        return PinnedMemoryPointer(self._mem, self._offset + operator.index(offset))

    __radd__ = __add__

    def __sub__(self, offset: SupportsIndex) -> PinnedMemoryPointer:
        return self + -operator.index(offset)


class _Lent(PinnedMemory):
    """A pool's block. It goes back with one `append`, which is safe at any moment in any thread."""

    def __init__(
        self, block: PinnedMemoryPointer, size: int, cache: deque[PinnedMemoryPointer]
    ) -> None:
        self._block = block
        self._cache = cache
        self._allocation = block.mem._allocation
        self.ptr = block.ptr
        self.size = size

    def __del__(self) -> None:
        if self._allocation is not None:
            self._allocation.is_idle()  # so that work queued from now on does not delay its reuse
        self._cache.append(self._block)


class PinnedMemoryPool:
    """A cache of pinned memory, which it gets from `allocator` or else from the driver.

    A block is not handed out again while a copy that gpuarray queued still uses it.
    """

    def __init__(self, allocator: _Allocator | None = None) -> None:
        self._allocator = _checked(allocator)
        self._caches: defaultdict[int, deque[PinnedMemoryPointer]] = defaultdict(deque)

    def malloc(self, size: SupportsIndex) -> PinnedMemoryPointer:
        """`size` bytes. Empties the cache and tries again before it raises `MemoryError`."""
        size = byte_count(size)
        if size == 0:
            return _without_pool(0)
        check_usable()  # in a forked child, the cached blocks are the parent's
        rounded = _class_of(size)
        block = _take_idle(self._caches[rounded])
        if block is None:
            rounded, block = self._find(rounded)
        return PinnedMemoryPointer(_Lent(block, size, self._caches[rounded]), 0)

    def _find(self, size: int) -> tuple[int, PinnedMemoryPointer]:
        """A class and a block, for a class that has none.

        Under sizes that keep changing, every class would fill. So a large block serves sizes down
        to half its own, and a new one takes the place of one whose sizes it can serve.
        """
        if size >= _LARGE:
            classes = sorted(self._caches.copy())
            for larger in classes:
                if size < larger <= 2 * size and (block := _take_idle(self._caches[larger])):
                    return larger, block
            for smaller in classes:
                if size <= 2 * smaller < 2 * size and _take_idle(self._caches[smaller]):
                    break
        with contextlib.suppress(MemoryError):
            return size, _allocate(self._allocator, size)
        gc.collect()
        self.free_all_blocks()
        return size, _allocate(self._allocator, size)

    def free_all_blocks(self) -> None:
        """Release the cached blocks. Waits for copies that still use them."""
        if self.n_free_blocks() and not frees_are_held():
            await_streams(thread_state().device_id)  # a free blocks behind all of them
        for cache in self._caches.copy().values():
            cache.clear()

    def n_free_blocks(self) -> int:
        """The number of cached blocks."""
        return sum(map(len, self._caches.copy().values()))


def _class_of(size: int) -> int:
    """Eight for each doubling: sizes that are close share blocks, and little is wasted."""
    return size + -size % max(512, 1 << size.bit_length() >> 4)


def _take_idle(cache: deque[PinnedMemoryPointer]) -> PinnedMemoryPointer | None:
    for _ in range(len(cache)):
        try:
            block = cache.popleft()
        except IndexError:  # another thread took the last one
            break
        allocation = block.mem._allocation
        if allocation is None or allocation.is_idle():
            return block
        cache.append(block)
    return None


def _without_pool(size: int) -> PinnedMemoryPointer:
    return PinnedMemoryPointer(PinnedMemory(size), 0)


def _checked(allocator: _Allocator | None) -> _Allocator:
    if allocator is not None and not callable(allocator):
        raise TypeError(
            "An allocator is a function from a size to a PinnedMemoryPointer, such as "
            f"`pool.malloc`, not {type(allocator).__name__}"
        )
    return _without_pool if allocator is None else allocator


def _allocate(allocator: _Allocator, size: int) -> PinnedMemoryPointer:
    pointer = allocator(size)
    if not isinstance(pointer, PinnedMemoryPointer):
        raise TypeError(f"The allocator gave a {type(pointer).__name__}, not a PinnedMemoryPointer")
    if pointer.size() < size:
        raise ValueError(f"The allocator was asked for {size} bytes, but gave {pointer.size()}")
    return pointer


_default_pool = PinnedMemoryPool()
_current_allocator: _Allocator = _default_pool.malloc


def get_default_pinned_memory_pool() -> PinnedMemoryPool:
    """The pool that `alloc_pinned_memory` uses unless another allocator is set."""
    return _default_pool


def set_pinned_memory_allocator(allocator: _Allocator | None = None) -> None:
    """Choose the function behind `alloc_pinned_memory`. None means no pool."""
    global _current_allocator
    _current_allocator = _checked(allocator)


def alloc_pinned_memory(size: SupportsIndex) -> PinnedMemoryPointer:
    """Pinned memory from the current allocator."""
    return _allocate(_current_allocator, byte_count(size))
