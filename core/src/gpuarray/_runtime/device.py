"""The object that users select a device with."""

from __future__ import annotations

import functools
import operator
import threading
from typing import SupportsIndex

from gpuarray._runtime import backend
from gpuarray._runtime.stream import run_backlogs, synchronize_device, thread_state

__all__ = ["Device"]


class _Entered(threading.local):
    def __init__(self) -> None:
        self.previous: list[int] = []


_entered = _Entered()


@functools.total_ordering
class Device:
    """A device, by number; the current one by default.

    As a context manager it is this thread's current device inside the block.
    """

    __module__ = "gpuarray.cuda"
    __slots__ = ("_id",)

    def __init__(self, device: SupportsIndex | None = None) -> None:
        self._id: int = thread_state().device_id if device is None else operator.index(device)

    @property
    def id(self) -> int:
        return self._id

    @property
    def compute_capability(self) -> str:
        """The major and minor version as one string, such as `"90"`. The CPU's is `"00"`."""
        found = backend.properties(self._id)
        return f"{found.major}{found.minor}"

    @property
    def mem_info(self) -> tuple[int, int]:
        """The free and the total bytes. What a pool has cached counts as used."""
        run_backlogs(self._id, b"the memory was measured")
        return backend.memory_info(self._id)

    def use(self) -> Device:
        """Make it this thread's current device."""
        thread_state().set_device(self._id)
        return self

    def synchronize(self) -> None:
        """Wait for all of its streams, and raise an error that one of them has found."""
        synchronize_device(self._id)

    def __enter__(self) -> Device:
        previous = thread_state().device_id
        self.use()
        _entered.previous.append(previous)
        return self

    def __exit__(self, *exception: object) -> None:
        thread_state().set_device(_entered.previous.pop())

    def __index__(self) -> int:
        return self._id

    def __repr__(self) -> str:
        return f"<Device {self._id}>"

    def __hash__(self) -> int:
        return hash(self._id)

    def __eq__(self, other: object) -> bool:
        return self._id == other._id if isinstance(other, Device) else NotImplemented

    def __lt__(self, other: Device) -> bool:
        return self._id < other._id if isinstance(other, Device) else NotImplemented
