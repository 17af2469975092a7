"""A library's plan, which threads and streams share, and which outlives the work queued on it."""

from __future__ import annotations

import collections
import threading
from typing import TYPE_CHECKING, Any

import gpuarray._providers as providers
from gpuarray._core.foreign import queue
from gpuarray._runtime.device import Device
from gpuarray._runtime.graph import keep_for_graph, outside_capture
from gpuarray._runtime.locks import fork_safe

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray
    from gpuarray._runtime.stream import Stream
    from gpuarray.fft._schedule import Geometry

__all__ = ["Handle", "destroy_retired"]

# The device and the plan of each dropped handle, with the ticket that ends its use on each stream.
# A finalizer can run anywhere, so it only adds to this.
_retired: collections.deque[tuple[int, Any, list[tuple[Stream, int]]]] = collections.deque()


class Handle:
    """One plan of the current device. `scratch` is the bytes that each run borrows."""

    def __init__(self, geometry: Geometry) -> None:
        destroy_retired()
        self._lock = fork_safe(threading.Lock())
        self._device = queue().device_id
        self._stream: Stream | None = None
        self._earlier: list[tuple[Stream, int]] = []
        self._retire = _retired.append
        with outside_capture():
            self._plan, self.scratch = providers.fft.create(*geometry)

    def run(self, source: ndarray, target: ndarray, forward: bool) -> None:
        """Queues the transform on the current stream."""
        stream = queue()
        keep_for_graph(self)
        with self._lock:
            if stream is not self._stream:
                self._earlier, self._stream = self._uses(), None  # true even after Ctrl-C
                providers.fft.set_stream(self._plan, stream.handle)
                self._stream = stream
            providers.fft.execute(self._plan, source, target, forward)

    def _uses(self) -> list[tuple[Stream, int]]:
        uses = {each: ticket for each, ticket in self._earlier if not each.reached(ticket)}
        if self._stream is not None:
            uses[self._stream] = self._stream.mark()
        return list(uses.items())

    def __del__(self) -> None:
        if hasattr(self, "_plan"):
            self._retire((self._device, self._plan, self._uses()))


def destroy_retired(wait: bool = False) -> None:
    """Frees the plans of dropped handles whose work has finished or, with `wait`, all of them."""
    if _retired and queue().capture is not None:  # freeing a plan waits for the device
        return
    for _ in range(len(_retired)):
        try:
            device, plan, uses = retired = _retired.popleft()
        except IndexError:  # another thread took it
            return
        if wait or all(stream.reached(ticket) for stream, ticket in uses):
            try:
                for stream, ticket in uses:
                    stream.await_ticket(ticket)
            except BaseException:
                _retired.append(retired)
                raise
            with Device(device):
                providers.fft.destroy(plan)
        else:
            _retired.append(retired)
