"""Keeps a `multiprocessing` pool from hanging when a worker has lost its devices.

A worker passes an error on to its parent, except while it unpickles a task or describes a result
that it could not pickle. There an error kills it, and the parent waits for that task for ever.
Only the frames of the stack tell that it is at one of those points.
"""

from __future__ import annotations

import sys
import traceback
from typing import TYPE_CHECKING, Any, Literal

from gpuarray._runtime import backend
from gpuarray._runtime.pointer import MemoryPointer, UnownedMemory

if TYPE_CHECKING:
    import numpy

    from gpuarray._core.array import ndarray

__all__ = ["is_describing_result", "is_receiving_task", "without_values"]

_NOWHERE = 256


def is_receiving_task() -> bool:
    """Whether an array is coming off a queue, in a process that cannot upload it."""
    return backend.is_lost() and _is_inside("multiprocessing.queues", "get")


def is_describing_result() -> bool:
    """Whether a pool wants the `repr` of an array that cannot be downloaded."""
    return backend.is_lost() and _is_inside("multiprocessing.pool", "__init__")


def without_values(
    shape: tuple[int, ...], dtype: numpy.dtype[Any], order: Literal["C", "F"]
) -> ndarray:
    """An array for a process without devices. Any use of its values raises that error."""
    from gpuarray._core.array import ndarray
    from gpuarray._runtime.stream import thread_state

    memory = UnownedMemory(_NOWHERE, 0, None, thread_state().device_id)
    return ndarray(shape, dtype, MemoryPointer(memory, 0), order=order)


def _is_inside(module: str, function: str) -> bool:
    return any(
        frame.f_code.co_name == function and frame.f_globals.get("__name__") == module
        for frame, _ in traceback.walk_stack(sys._getframe())
    )
