"""Destroys a CUDA array, a texture or a surface once no work can use it.

Storage knows the streams and graphs that have used it, and borrowed storage waits for them before
it lets its owner go. So each handle has a token: an array of borrowed storage, which is acquired
wherever the handle is used and is never read. The token's owner destroys the handle.
"""

from __future__ import annotations

import collections
import contextlib
import os
import sys
import weakref
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from gpuarray._core.array import ndarray
from gpuarray._core.foreign import queue
from gpuarray._runtime import loss
from gpuarray._runtime.allocation import frees_are_held
from gpuarray._runtime.device import Device
from gpuarray._runtime.errors import CUDARuntimeError
from gpuarray._runtime.pointer import MemoryPointer, UnownedMemory

if TYPE_CHECKING:
    from collections.abc import Callable

    from gpuarray._runtime.stream import Stream

__all__ = ["Handle", "destroy_dropped"]

_NOWHERE = 256  # storage with no address would keep no record of its streams


class _Dropped(NamedTuple):
    value: int
    destroy: Callable[[int], None]
    needs: ndarray | None
    home: Stream
    process: int


_dropped: collections.deque[_Dropped] = collections.deque()


class _Owner:
    def __init__(self, remains: _Dropped) -> None:
        self._remains = remains

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_finalizing():
            _dropped.append(self._remains)
            del self._remains
            destroy_dropped()


class Handle:
    """A provider's handle on the current device. The array that it `needs` outlives it."""

    def __init__(
        self, value: int, destroy: Callable[[int], None], needs: ndarray | None = None
    ) -> None:
        self.value = value
        owner = _Owner(_Dropped(value, destroy, needs, queue(), os.getpid()))
        memory = UnownedMemory(_NOWHERE, 1, owner, Device().id)
        self.token = ndarray(1, "u1", MemoryPointer(memory, 0))
        # In a garbage cycle, the owner could be finalised before its storage. This keeps both out.
        weakref.finalize(self, id, self.token).atexit = False

    def __reduce__(self) -> NoReturn:
        raise TypeError("A CUDA array, texture or surface cannot be pickled or copied: make anew")


def destroy_dropped() -> None:
    """Destroy the handles that nobody holds, unless a capture forbids waiting for the device."""
    for _ in range(len(_dropped)):
        try:
            dropped = _dropped.popleft()
        except IndexError:  # another thread took it
            return
        if dropped.process != os.getpid():
            continue
        if frees_are_held():
            _dropped.append(dropped)
            continue
        # A broken device fails the program's next call anyway.
        with contextlib.suppress(CUDARuntimeError), loss.ignored(), Device(dropped.home.device_id):
            dropped.home.wait_for(dropped.home.mark())
            dropped.destroy(dropped.value)
