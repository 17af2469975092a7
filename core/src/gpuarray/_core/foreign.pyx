"""What code that is not ours needs to work on arrays: their addresses, and a current device."""

from cpython.buffer cimport PyBUF_READ, PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.stdint cimport uintptr_t

from gpuarray._core.strided cimport Strided
from gpuarray._runtime.backend cimport check
from gpuarray._runtime.stream cimport Stream, after_queueing, current_stream


def queue():
    """The current stream of the current device."""
    return current_stream()


def address(Strided array not None, bint write):
    """Of the first element, for work on the current stream. It does not count as an export."""
    return <uintptr_t>array.storage.acquire(current_stream(), write) + array.offset


def bytes_of(Strided array not None, bint write, Py_ssize_t before, Py_ssize_t nbytes):
    """Memory from `before` bytes ahead of the first element, if the host can address it.

    It waits for the current stream. The caller keeps `array` alive.
    """
    cdef Stream stream = current_stream()
    cdef char* start = array.storage.acquire(stream, write) + array.offset - before
    if not stream.is_idle():
        stream.wait()
    return PyMemoryView_FromMemory(start, nbytes, PyBUF_WRITE if write else PyBUF_READ)


cdef void perform(void* data) noexcept:
    cdef list call = <list>data
    try:
        call[2] = call[0](*call[1])
    except BaseException as error:
        call[3] = error


def run_on(Stream stream not None, function, *arguments):
    """`function(*arguments)`, which may queue work on `stream`, with its device current."""
    cdef list call = [function, arguments, None, None]
    check(stream.api.run_on_device(stream.device_id, perform, <void*>call), "select a device")
    after_queueing(stream)
    if call[3] is not None:
        raise call.pop()
    return call[2]
