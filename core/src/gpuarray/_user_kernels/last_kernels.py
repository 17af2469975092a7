"""At exit, gives users' last kernels a moment in which to fault, so that it is reported."""

from __future__ import annotations

import time

from gpuarray._backends.interrupts import ended_by_interrupt
from gpuarray._runtime import backend
from gpuarray._runtime.stream import living_streams

__all__ = ["await_last_kernels"]

_LONGEST_WAIT = 1.0  # seconds; a kernel may be meant to run until the process ends


def await_last_kernels() -> None:
    """The back end keeps a fault that these queries meet, and a later exit hook prints it."""
    if backend.is_lost() or ended_by_interrupt():
        return
    deadline = time.monotonic() + _LONGEST_WAIT
    for stream, ticket in [(stream, stream.mark()) for stream in living_streams()]:
        while not (stream.reached(ticket) or backend.is_lost() or time.monotonic() > deadline):
            time.sleep(0.001)
