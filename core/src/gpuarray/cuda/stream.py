"""Streams and events."""

from __future__ import annotations

import operator
import threading
from typing import ClassVar, NoReturn, Self

import gpuarray._providers as providers
from gpuarray._runtime import exiting  # noqa: F401 (for its exit handler)
from gpuarray._runtime import stream as queues
from gpuarray._runtime.device import Device
from gpuarray._runtime.event import Event, get_elapsed_time, wait_event
from gpuarray._runtime.graph import Graph, begin_capture, end_capture
from gpuarray._runtime.stream import LEGACY_HANDLE, NULL_HANDLE, PER_THREAD_HANDLE

__all__ = ["Event", "ExternalStream", "Graph", "Stream", "get_current_stream", "get_elapsed_time"]


class _Entered(threading.local):
    def __init__(self) -> None:
        self.previous: list[tuple[int, _BaseStream]] = []


_entered = _Entered()


class _BaseStream:
    _ptr: int
    _device_id: int
    _queue: queues.Stream | None = None  # None where it depends on the device or the thread

    @property
    def ptr(self) -> int:
        """The handle, for other libraries."""
        return self._ptr

    def __cuda_stream__(self) -> tuple[int, int]:
        """The version of the CUDA stream protocol, and the handle."""
        return 0, self._ptr

    @property
    def device_id(self) -> int:
        """Its device, or -1 if it goes with the current one."""
        return self._device_id

    @property
    def done(self) -> bool:
        """Whether all of its work has finished."""
        return queues.resolve_stream(self).is_idle()

    def synchronize(self) -> None:
        """Wait for all of its work, and raise an error that a kernel has found."""
        queues.resolve_stream(self).synchronize()

    def record(self, event: Event | None = None) -> Event:
        """Record `event`, or a new one without timing, after the work queued so far."""
        if event is None:
            with Device(queues.resolve_stream(self).device_id):
                event = Event(disable_timing=True)
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        """Hold back its later work until `event` is done. The host does not wait."""
        wait_event(queues.resolve_stream(self), event)

    def begin_capture(self) -> None:
        """Collect its later work in a graph instead of running it. Waits for its earlier work.

        Until `end_capture`, anything that would wait for it raises `CUDARuntimeError`.
        """
        begin_capture(queues.resolve_stream(self), not getattr(self, "is_non_blocking", False))

    def end_capture(self) -> Graph:
        """The graph of the work since `begin_capture`. None of that has run yet."""
        return end_capture(self, queues.resolve_stream(self))

    def is_capturing(self) -> bool:
        """Whether it is between `begin_capture` and `end_capture`."""
        return queues.resolve_stream(self).capture is not None

    def use(self) -> Self:
        """Make it this thread's current stream on the current device."""
        self._select(queues.thread_state().device_id)
        return self

    def __enter__(self) -> Self:
        device = queues.thread_state().device_id
        previous = get_current_stream(device)
        self._select(device)
        _entered.previous.append((device, previous))
        return self

    def __exit__(self, *exception: object) -> None:
        device, previous = _entered.previous.pop()
        state = queues.thread_state()
        try:
            state.finish(device)
        finally:
            state.select(device, previous, previous._queue_on(device))

    def __eq__(self, other: object) -> bool:
        return self._ptr == other._ptr if isinstance(other, _BaseStream) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._ptr)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._ptr} (device {self._device_id})>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("A stream cannot be copied or pickled: create a new one")

    def _select(self, device: int) -> None:
        queue = self._queue_on(device)
        if queue.device_id != device:
            raise RuntimeError(
                f"The stream is on device {queue.device_id}, but the current device is {device}. "
                f"Use it inside `with gpuarray.cuda.Device({queue.device_id}):`."
            )
        state = queues.thread_state()
        state.finish(device)
        state.select(device, self, queue)

    def _queue_on(self, device: int) -> queues.Stream:
        if self._queue is not None:
            return self._queue
        if self._device_id >= 0:
            device = self._device_id
        if self._ptr == PER_THREAD_HANDLE:
            return queues.per_thread_stream(device)
        if self._ptr in (NULL_HANDLE, LEGACY_HANDLE):
            return queues.null_stream(device)
        self._queue = queues.external_stream(device, self._ptr)
        return self._queue


def _handle_of(stream: object) -> int:
    name = type(stream).__name__
    answer = getattr(stream, "__cuda_stream__", None)
    if answer is None:
        raise TypeError(f"a {name} has no __cuda_stream__: for a handle, use ExternalStream")
    match answer() if callable(answer) else answer:  # it was an attribute at first
        case (0, int(handle)) if 0 <= handle < 1 << 64:
            return handle
        case other:
            raise TypeError(f"{name}.__cuda_stream__ must give (0, handle), but gave {other!r}")


class Stream(_BaseStream):
    """A queue of work on the current device. As a context manager it is current inside the block.

    A `non_blocking` stream runs independently of the null stream; other streams take turns with
    it. A lower `priority` is more urgent. `null=True` gives the device's default stream, and
    `ptds=True` that of whichever thread uses it: `Stream.null` and `Stream.ptds` are those two.
    """

    null: ClassVar[Stream]
    """The default stream of whichever device is current, which all threads share."""
    ptds: ClassVar[Stream]
    """The default stream of whichever thread uses it."""
    _non_blocking: bool | None  # None where only the driver knows
    _external: object

    def __init__(
        self,
        null: bool = False,
        non_blocking: bool = False,
        ptds: bool = False,
        priority: int | None = None,
    ) -> None:
        self._non_blocking = bool(non_blocking)
        if null or ptds:
            if (null and ptds) or non_blocking or priority:
                raise ValueError(
                    f"{'null' if null else 'ptds'}=True names a stream that already exists, "
                    "so it takes no other option"
                )
            self._ptr = NULL_HANDLE if null else PER_THREAD_HANDLE
            self._device_id = -1
        else:
            urgency = 0 if priority is None else operator.index(priority)
            self._owned = queues.OwnedStream(self._non_blocking, urgency)
            self._queue = self._owned.stream
            self._ptr = self._queue.handle
            self._device_id = self._queue.device_id

    @classmethod
    def from_external(cls, obj: object) -> Self:
        """The stream of another library's object that has `__cuda_stream__`, which it keeps alive.

        It belongs to the device that is current when it is first used.
        """
        self = cls.__new__(cls)
        self._ptr, self._device_id, self._external = _handle_of(obj), -1, obj
        self._non_blocking = None if self._ptr > PER_THREAD_HANDLE else False
        if isinstance(obj, _BaseStream):
            self._queue, self._device_id = obj._queue, obj._device_id
            self._non_blocking = getattr(obj, "_non_blocking", self._non_blocking)
        return self

    @property
    def is_non_blocking(self) -> bool:
        """Whether it runs independently of the null stream."""
        if self._non_blocking is None:
            self._non_blocking = providers.devices.stream_is_non_blocking(self._ptr)
        return self._non_blocking


Stream.null = Stream(null=True)
Stream.ptds = Stream(ptds=True)


class ExternalStream(_BaseStream):
    """Another library's stream, by its handle. It is never destroyed here.

    It must be alive while it is current and during any call that is given it. Arrays may outlive
    it. With a negative `device_id` it belongs to the device that is current when it is first used.
    """

    def __init__(self, ptr: int, device_id: int = -1) -> None:
        self._ptr = operator.index(ptr)
        self._device_id = max(operator.index(device_id), -1)
        if not 0 <= self._ptr < 1 << 64:
            raise ValueError(f"{self._ptr} is not the handle of a stream")


def get_current_stream(device_id: int = -1) -> Stream | ExternalStream:
    """This thread's current stream on a device; by default on the current one."""
    state = queues.thread_state()
    selected: Stream | ExternalStream | None = state.selection(
        state.device_id if device_id < 0 else device_id
    )
    return Stream.null if selected is None else selected
