"""Copies between two devices, which without peer access the driver takes through host memory."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING

from gpuarray._runtime import loss
from gpuarray._runtime.device import queries
from gpuarray._runtime.errors import CUDARuntimeError

if TYPE_CHECKING:
    from gpuarray._runtime.stream import Stream

__all__ = ["copy"]

_tried: set[tuple[int, int]] = set()


def copy(to: int, to_device: int, source: int, device: int, nbytes: int, stream: Stream) -> None:
    """Queue a copy on a stream of either device. The first tries to let them reach each other."""
    devices = queries()
    for pair in (device, to_device), (to_device, device):
        if pair not in _tried:
            _tried.add(pair)
            with contextlib.suppress(CUDARuntimeError, MemoryError), loss.ignored():
                if devices.can_access_peer(*pair):
                    devices.set_peer_access(*pair, True)
    devices.copy_between(to, to_device, source, device, nbytes, stream)
