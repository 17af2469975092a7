"""Makes a point in the program a point in the device's work too."""

from __future__ import annotations

from gpuarray._runtime import backend
from gpuarray._runtime.stream import stream_on

__all__ = ["queue_deferred"]


def queue_deferred(reason: bytes) -> None:
    """Launch what this thread has deferred, without waiting, and without starting a back end."""
    if backend.started() is not None and not backend.is_lost():
        # Leaving a stream launches its work, but leaving a device does not.
        for device in range(backend.device_count()):
            stream_on(device).run_backlog(reason)
