"""Device memory as bytes, and the means to provoke races on it, with no arrays involved."""

import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from gpuarray import cuda
from gpuarray._runtime.stream import fault_record, resolve_stream


def read(pointer, size):
    host = np.empty(size, np.uint8)
    pointer.copy_to_host(host.ctypes.data, size)
    return host


def filled(pool, value, size):
    """A block whose bytes are all `value` by the time this returns."""
    pointer = pool.malloc(size)
    pointer.memset(value, size)
    return pointer


@functools.cache
def _scratch():
    return cuda.Memory(256 << 20)


def delay(stream):
    """Keep a GPU's stream busy for much longer than the next few calls take."""
    if cuda.is_available():
        memory = _scratch()
        pointer = cuda.MemoryPointer(cuda.UnownedMemory(memory.ptr, memory.size, memory), 0)
        for _ in range(200):
            pointer.memset_async(0, memory.size, stream)


def queue_fault(stream, code=1):
    """Have the device record a fault when the stream gets there, as a kernel would."""
    record = cuda.UnownedMemory(fault_record(resolve_stream(stream)), 4, None)
    cuda.MemoryPointer(record, 0).memset_async(code, 1, stream)


def in_thread(function):
    """The result of `function` in a thread that has ended by the time this returns."""
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(function).result()
