"""The object that users select a device with."""

from __future__ import annotations

import functools
import operator
import threading
from collections.abc import Callable
from typing import Protocol, SupportsIndex

from gpuarray._runtime import backend
from gpuarray._runtime.stream import Stream, run_backlogs, synchronize_device, thread_state

__all__ = ["Device", "Queries", "queries", "set_queries"]


class Queries(Protocol):
    """What this layer asks of the provider `devices`, which lies above it."""

    def attributes(self, device: int) -> dict[str, int]: ...
    def pci_bus_id(self, device: int) -> str: ...
    def by_pci_bus_id(self, bus_id: str) -> int: ...
    def pointer_attributes(self, address: int) -> tuple[str, int]: ...
    def can_access_peer(self, device: int, peer: int) -> bool: ...
    def set_peer_access(self, device: int, peer: int, enabled: bool) -> None: ...
    def copy_between(
        self, to: int, to_device: int, source: int, device: int, nbytes: int, stream: Stream
    ) -> None: ...


_find_queries: Callable[[], Queries]


def set_queries(find: Callable[[], Queries]) -> None:
    """Called once, by `gpuarray.cuda`. Finding the provider would start a back end."""
    global _find_queries
    _find_queries = find


def queries() -> Queries:
    return _find_queries()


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
        """The device's number, from 0 among those that the process can see."""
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

    @property
    def attributes(self) -> dict[str, int]:
        """Those that it has, named as the `runtime.cudaDevAttr*` constants less that prefix."""
        backend.check_device(self._id)
        return dict(queries().attributes(self._id))

    @property
    def pci_bus_id(self) -> str:
        """Its place on the PCI bus, such as `"0000:3B:00.0"`. The CPU has none, and raises."""
        backend.check_device(self._id)
        return queries().pci_bus_id(self._id)

    @classmethod
    def from_pci_bus_id(cls, pci_bus_id: str) -> Device:
        """The device at a place on the PCI bus."""
        if not isinstance(pci_bus_id, str):
            raise TypeError(
                f"A PCI bus ID is a str such as '0000:3B:00.0', not {type(pci_bus_id).__name__}"
            )
        return cls(queries().by_pci_bus_id(pci_bus_id))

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
