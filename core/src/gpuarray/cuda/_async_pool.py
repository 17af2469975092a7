"""Device memory from the driver's stream-ordered allocator."""

from __future__ import annotations

import functools
import gc
import operator
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn, SupportsIndex

import gpuarray._providers as providers
from gpuarray._runtime import backend, lingering, ordered, storage
from gpuarray._runtime.allocation import frees_are_held
from gpuarray._runtime.errors import OutOfMemoryError
from gpuarray._runtime.locks import fork_safe
from gpuarray._runtime.pointer import MemoryPointer, StorageMemory
from gpuarray._runtime.pool import ROUNDING, other_caches
from gpuarray._runtime.sizes import byte_count
from gpuarray._runtime.stream import (
    resolve_stream,
    synchronize_device,
    thread_state,
)
from gpuarray.cuda._pools import caught_up, limit_of

if TYPE_CHECKING:
    from gpuarray._providers.host.ordered_pools import OrderedPool
    from gpuarray._runtime.stream import StreamObject

__all__ = ["MemoryAsyncPool", "malloc_async"]

_EVERYTHING = (1 << 64) - 1

# Measuring and allocating are one step under a limit. A finalizer may allocate in between.
_within_limit = fork_safe(threading.RLock())


class MemoryAsyncPool:
    """The driver's own pools, which every library of the process can share.

    `pool_handles` is `"current"` or `"default"` for that pool of each device, the `cudaMemPool_t`
    of one that you keep alive, or a list with one of these for each device. Every method acts on
    the current device, and the measures count what other libraries have taken from the pool too.
    """

    __module__ = "gpuarray.cuda"

    def __init__(self, pool_handles: str | int | Sequence[str | int] = "current") -> None:
        count = backend.device_count()
        listed = pool_handles if isinstance(pool_handles, list | tuple) else [pool_handles] * count
        if len(listed) != count:
            raise ValueError(
                f"pool_handles must have one entry for each of the {count} devices, "
                f"but it has {len(listed)}"
            )
        self._chosen = [_choice(each) for each in listed]
        self._pools: dict[int, OrderedPool] = {}
        self._limits: dict[int, int] = {}
        # The other devices are left until they are used: asking for a pool starts its device.
        self._pool(thread_state().device_id)

    def malloc(self, size: SupportsIndex) -> MemoryPointer:
        """Memory for use on the current stream, rounded up to a multiple of 512 bytes.

        If the device is full, this collects garbage, empties the default pool's cache, waits for
        the device and tries again before it raises `OutOfMemoryError`.
        """
        device = thread_state().device_id
        return _allocate(self._pool(device), device, size, self._limits.get(device, 0))

    def free_all_blocks(self, stream: StreamObject | None = None) -> None:
        """Wait for `stream`, or else for the device, and release what the pool then has cached."""
        if stream is None:
            lingering.release(wait=True)
            device = caught_up()
            synchronize_device(device, queued_only=True)
        else:
            queue = resolve_stream(stream)
            device = queue.device_id
            queue.synchronize()
            ordered.finish_frees(device)
        self._pool(device).trim()

    def n_free_blocks(self) -> NoReturn:
        """Raises `NotImplementedError`, as in CuPy."""
        raise NotImplementedError("The driver does not count a pool's blocks: use free_bytes()")

    def used_bytes(self) -> int:
        """The bytes that are in use."""
        return self._pool(caught_up()).used()

    def free_bytes(self) -> int:
        """The bytes that are cached."""
        pool = self._pool(caught_up())
        return max(pool.total() - pool.used(), 0)

    def total_bytes(self) -> int:
        """The bytes that the pool holds, in use or cached."""
        return self._pool(caught_up()).total()

    def set_limit(self, size: SupportsIndex | None = None, fraction: float | None = None) -> None:
        """Cap the bytes in use, or their fraction of the device's memory, for this `malloc`.

        The driver's pool also releases what it holds beyond that at a synchronisation. Zero, or no
        argument, removes the cap.
        """
        device, limit = thread_state().device_id, limit_of(size, fraction)
        self._pool(device).keep(limit or _EVERYTHING)
        self._limits[device] = limit

    def get_limit(self) -> int:
        """The cap in bytes, or 0 if there is none."""
        return self._limits.get(thread_state().device_id, 0)

    def _pool(self, device: int) -> OrderedPool:
        if device not in self._pools:
            pool = providers.ordered_pools.find(device, self._chosen[device])
            # Left alone, it would release its cache at every synchronisation.
            if not pool.kept():
                pool.keep(_EVERYTHING)
            self._pools[device] = pool
        return self._pools[device]


def malloc_async(size: SupportsIndex) -> MemoryPointer:
    """Memory for use on the current stream, from whichever pool of the driver is now current."""
    device = thread_state().device_id
    return _allocate(providers.ordered_pools.find(device, "current"), device, size, 0)


def _choice(handle: object) -> str | int:
    wanted = "A pool is 'current', 'default' or the integer of a cudaMemPool_t"
    if isinstance(handle, str):
        if handle not in ("current", "default"):
            raise ValueError(f"{wanted}, not {handle!r}")
        return handle
    if isinstance(handle, bool) or not isinstance(handle, SupportsIndex):
        raise TypeError(f"{wanted}, not {type(handle).__name__}")
    if not 0 < (number := operator.index(handle)) <= _EVERYTHING:
        raise ValueError(f"{wanted}, not {number}")
    return number


def _allocate(pool: OrderedPool, device: int, size: SupportsIndex, limit: int) -> MemoryPointer:
    nbytes = byte_count(size)
    nbytes += -nbytes % ROUNDING
    if not nbytes:
        empty = storage.from_pool(storage.default_pool, 0, resolve_stream(None))
        return MemoryPointer(StorageMemory(empty), 0)
    if device not in other_caches:
        other_caches[device] = functools.partial(_release_caches, device)
    capacity = backend.properties(device).total_memory
    if nbytes <= min(limit or capacity, capacity):
        if limit:
            ordered.make_room(device, limit - pool.used() - nbytes)
        block = _attempt(pool, nbytes, limit)
        if block is None:
            _reclaim(pool, device)
            block = _attempt(pool, nbytes, limit)
        if block is not None:
            return MemoryPointer(StorageMemory(block), 0)
        _release_caches(device, pool)  # a request that fails leaves the pool with all it could get
    raise OutOfMemoryError(nbytes, pool.total(), limit, pool.used(), capacity)


def _attempt(pool: OrderedPool, nbytes: int, limit: int) -> storage.Storage | None:
    try:
        if not limit:
            return ordered.allocate(pool, nbytes)
        with _within_limit:
            return ordered.allocate(pool, nbytes) if pool.used() + nbytes <= limit else None
    except MemoryError:
        return None


def _reclaim(pool: OrderedPool, device: int) -> None:
    gc.collect()
    lingering.release(wait=True)
    ordered.make_room(device, 0)
    storage.default_pool.trim(device, None)
    _release_caches(device, pool)


def _release_caches(device: int, *others: OrderedPool) -> None:
    """Those of the device's own pools, which are never destroyed, and of `others`."""
    if frees_are_held():  # a capture is open, and nothing may wait for the device
        return
    synchronize_device(device, queued_only=True)
    own = (providers.ordered_pools.find(device, which) for which in ("default", "current"))
    for pool in (*own, *others):
        pool.trim()
