"""Allocators from outside: how they are called, and those made of a pair of functions."""

from __future__ import annotations

import ctypes
import functools
import operator
import os
import sys
from collections.abc import Callable
from typing import SupportsIndex

from gpuarray._runtime import backend, loss
from gpuarray._runtime.pointer import BaseMemory, MemoryPointer
from gpuarray._runtime.sizes import LARGEST, byte_count
from gpuarray._runtime.stream import resolve_stream, stream_on, thread_state
from gpuarray.cuda._queries import checked_address
from gpuarray.cuda.stream import ExternalStream, get_current_stream

__all__ = ["CFunctionAllocator", "OutsideAllocator", "PythonFunctionAllocator"]


class OutsideAllocator:
    """A user's function. It is called with the stream current that the memory is for."""

    def __init__(self, function: Callable[[int], MemoryPointer]) -> None:
        if not callable(function):
            raise TypeError(
                "An allocator is a function from a size to a MemoryPointer, such as "
                f"`pool.malloc`, not {type(function).__name__}"
            )
        self.function = function

    def __call__(self, size: int) -> MemoryPointer:
        wanted = resolve_stream(None)
        device = wanted.device_id
        selected = stream_on(device)
        if wanted is selected:
            return _ours(self.function(size))
        # This is deferred work of another stream, which the function may ask for by name.
        state, previous = thread_state(), get_current_stream(device)
        stand_in = ExternalStream(wanted.handle, device)
        stand_in._queue = wanted
        state.select(device, stand_in, wanted)
        try:
            return _ours(self.function(size))
        finally:
            state.select(device, previous, selected)


def _ours(pointer: object) -> MemoryPointer:
    if isinstance(pointer, MemoryPointer):
        return pointer
    kind = type(pointer)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    if isinstance(pointer, BaseMemory):
        advice = "Return `gpuarray.cuda.MemoryPointer(memory, 0)` instead."
    elif hasattr(pointer, "ptr"):
        # It cannot be wrapped here: it was allocated for that library's device and stream.
        advice = (
            "Write a function that asks the other library for memory `p` on gpuarray's current "
            "device and stream (in CuPy, inside `with cupy.cuda.Device(xp.cuda.get_device_id()), "
            "cupy.cuda.ExternalStream(xp.cuda.get_current_stream().ptr):`) and returns "
            "`xp.cuda.MemoryPointer(xp.cuda.UnownedMemory(p.ptr, size, p), 0)`."
        )
    else:
        advice = "For functions that deal in addresses, use gpuarray.cuda.PythonFunctionAllocator."
    raise TypeError(f"The allocator gave {name}, not a gpuarray.cuda.MemoryPointer. {advice}")


class _FunctionMemory(BaseMemory):
    def __init__(
        self, ptr: int, size: int, device_id: int, allocator: PythonFunctionAllocator
    ) -> None:
        self.ptr, self.size, self.device_id = ptr, size, device_id
        self._allocator, self._process = allocator, os.getpid()

    # The defaults outlast this module's names at exit, when the other library may be gone too.
    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if self.ptr and not is_finalizing() and self._process == os.getpid():
            free = functools.partial(self._allocator._free, self.ptr, self.device_id)
            with loss.ignored():
                backend.call_on_device(self.device_id, free)


class PythonFunctionAllocator:
    """Memory from `malloc_func(size, device_id)`, which gives an address, for `set_allocator`.

    `free_func(ptr, device_id)` is called once nothing refers to the memory. Work on the stream that
    was current when it was allocated may still be queued then.
    """

    __module__ = "gpuarray.cuda"

    def __init__(
        self, malloc_func: Callable[[int, int], int], free_func: Callable[[int, int], object]
    ) -> None:
        for name, function in (("malloc_func", malloc_func), ("free_func", free_func)):
            if not callable(function):
                raise TypeError(f"{name} must be a function, not {type(function).__name__}")
        self._malloc, self._free = malloc_func, free_func

    def malloc(self, size: SupportsIndex) -> MemoryPointer:
        """Memory on the current device. A null address raises `MemoryError`."""
        nbytes, device, address = byte_count(size), thread_state().device_id, 0
        if 0 < nbytes <= LARGEST:
            given = backend.call_on_device(device, functools.partial(self._malloc, nbytes, device))
            if not isinstance(given, SupportsIndex):
                raise TypeError(f"malloc_func must give an address, not {type(given).__name__}")
            address = checked_address(given)
        if nbytes and not address:
            raise MemoryError(f"The allocator has no {nbytes:,} bytes to give on device {device}")
        return MemoryPointer(_FunctionMemory(address, nbytes, device, self), 0)


class CFunctionAllocator(PythonFunctionAllocator):
    """The same for the addresses of two C functions, which `owner` keeps alive.

    They are `void* malloc(void* param, size_t size, int device_id)` and
    `void free(void* param, void* ptr, int device_id)`, and are called with the GIL held.
    """

    __module__ = "gpuarray.cuda"

    def __init__(
        self,
        param: SupportsIndex,
        malloc_func: SupportsIndex,
        free_func: SupportsIndex,
        owner: object,
    ) -> None:
        if not (operator.index(malloc_func) and operator.index(free_func)):
            raise ValueError(
                f"malloc_func and free_func are addresses of C functions, "
                f"not {malloc_func} and {free_func}"
            )
        word, first = ctypes.c_size_t, checked_address(param)
        malloc = ctypes.PYFUNCTYPE(word, word, word, ctypes.c_int)(checked_address(malloc_func))
        free = ctypes.PYFUNCTYPE(None, word, word, ctypes.c_int)(checked_address(free_func))
        super().__init__(functools.partial(malloc, first), functools.partial(free, first))
        self._owner = owner
