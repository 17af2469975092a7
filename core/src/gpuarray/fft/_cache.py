"""The cache of plans: one for each device, which all threads share."""

from __future__ import annotations

import collections
import operator
import threading
from typing import TYPE_CHECKING

from gpuarray._runtime.locks import fork_safe
from gpuarray._runtime.stream import thread_state
from gpuarray.fft._handles import Handle, destroy_retired

if TYPE_CHECKING:
    from collections.abc import Iterator

    from gpuarray.fft._schedule import Geometry

__all__ = ["CACHES", "PlanCache", "cached_handle", "get_plan_cache"]

_UNLIMITED = -1


def _read_limit(value: int, name: str) -> int:
    limit = operator.index(value)
    if limit < _UNLIMITED:
        raise ValueError(f"{name} must be 0 or more, or -1 for no limit, but is {limit}")
    return limit


class PlanCache:
    """One device's plans. Over a limit, it drops those that were used longest ago.

    A plan's bytes are those of its work area, which it borrows from the pool only while it runs.
    """

    def __init__(self, device: int) -> None:
        self._device = device
        self._size, self._memsize = 16, _UNLIMITED
        self._handles: collections.OrderedDict[Geometry, Handle] = collections.OrderedDict()
        self._hits = self._misses = 0
        self._lock = fork_safe(threading.RLock())
        # Making a plan takes milliseconds, for which hits in other threads should not wait.
        self._making = fork_safe(threading.RLock())

    def _find(self, geometry: Geometry) -> Handle | None:
        with self._lock:
            if (handle := self._handles.get(geometry)) is not None:
                self._handles.move_to_end(geometry)
                self._hits += 1
            return handle

    def _make(self, geometry: Geometry) -> Handle:
        with self._making:
            if (handle := self._find(geometry)) is None:
                handle = Handle(geometry)
                with self._lock:
                    self._misses += 1
                    if self._fits(1, handle.scratch):
                        self._handles[geometry] = handle
                        self._trim()
            return handle

    def _fits(self, size: int, memsize: int) -> bool:
        over = 0 <= self._size < size or 0 <= self._memsize < memsize or self._memsize == 0
        return not over

    def _trim(self) -> None:
        with self._lock:
            while self._handles and not self._fits(len(self._handles), self.get_curr_memsize()):
                self._handles.popitem(last=False)

    def get_size(self) -> int:
        """The most plans that it keeps, or -1 for no limit."""
        return self._size

    def set_size(self, size: int) -> None:
        """Keep at most this many plans. 0 turns the cache off, and -1 sets no limit."""
        self._size = _read_limit(size, "size")
        self._trim()
        destroy_retired()

    def get_memsize(self) -> int:
        """The most bytes that its plans' work areas may add up to, or -1 for no limit."""
        return self._memsize

    def set_memsize(self, memsize: int) -> None:
        """Limit the sum of the plans' work areas. 0 turns the cache off, and -1 sets no limit."""
        self._memsize = _read_limit(memsize, "memsize")
        self._trim()
        destroy_retired()

    def get_curr_size(self) -> int:
        """The plans that it holds."""
        return len(self._handles)

    def get_curr_memsize(self) -> int:
        """The sum of its plans' work areas, in bytes."""
        return sum(handle.scratch for _, handle in self)

    def clear(self) -> None:
        """Frees every plan and resets the counts. It waits for the work queued on those plans."""
        with self._lock:
            self._handles.clear()
            self._hits = self._misses = 0
        destroy_retired(wait=True)

    def show_info(self) -> None:
        """Prints the limits, the counts of hits and misses, and each plan."""
        print(self)

    def __iter__(self) -> Iterator[tuple[Geometry, Handle]]:
        """Each key and plan, the one used last first."""
        with self._lock:
            return iter(list(self._handles.items())[::-1])

    def __repr__(self) -> str:
        size, memsize = (
            "no limit" if n < 0 else f"limit {n:,}" for n in (self._size, self._memsize)
        )
        lines = [
            f"FFT plan cache of device {self._device}",
            f"  plans: {self.get_curr_size()} ({size})",
            f"  work areas: {self.get_curr_memsize():,} bytes ({memsize})",
            f"  hits: {self._hits}, misses: {self._misses}",
        ]
        for (kind, dtype, lengths, batch, interleaved), handle in self:
            layout = "interleaved batch" if interleaved else "batch"
            lines.append(
                f"  {kind} {dtype} {lengths}, {layout} of {batch}: {handle.scratch:,} bytes"
            )
        return "\n".join(lines)


CACHES: dict[int, PlanCache] = {}
"""By device, for those that have one so far."""


def get_plan_cache() -> PlanCache:
    """The current device's cache of plans. All threads share it."""
    device = thread_state().device_id
    return CACHES.get(device) or CACHES.setdefault(device, PlanCache(device))


def cached_handle(geometry: Geometry) -> Handle:
    """The current device's plan for this, made if need be."""
    cache = get_plan_cache()
    return cache._find(geometry) or cache._make(geometry)
