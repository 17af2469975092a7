"""What code that is not ours needs to work on arrays: their addresses, and the stream."""

from cpython.buffer cimport PyBUF_READ, PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.stdint cimport uintptr_t

from gpuarray._core.strided cimport Strided
from gpuarray._runtime.stream cimport Stream, current_stream


def queue():
    """The current stream of the current device."""
    return current_stream()


def address(Strided array not None, bint write):
    """Of the first element, for work on the current stream. It does not count as an export."""
    array.storage.fixed = True
    return <uintptr_t>array.storage.acquire(current_stream(), write) + array.offset


def bytes_of(
    Strided array not None, bint write, Py_ssize_t before, Py_ssize_t nbytes, bint in_order
):
    """Memory from `before` bytes ahead of the first element, if the host can address it.

    It waits for the current stream. During a capture that is an error, unless the memory is only
    for `call_in_order`. The caller keeps `array` alive.
    """
    cdef Stream stream = current_stream()
    cdef char* start = array.storage.acquire(stream, write) + array.offset - before
    if not (in_order and stream.capture is not None) and not stream.idle():
        stream.wait()
    return PyMemoryView_FromMemory(start, nbytes, PyBUF_WRITE if write else PyBUF_READ)
