# Copies within and between devices, and fills. A part of transfer.pyx.

from gpuarray._runtime.stream cimport stream_on

from gpuarray._runtime import peers
from gpuarray._runtime.errors import CUDARuntimeError


def prepare_crossing(Storage source not None, Stream reader not None, Stream writer not None):
    """Order `reader` after whatever wrote `source`, which is to be copied to another device."""
    cdef Stream stream
    if reader.frozen or writer.frozen:
        raise CUDARuntimeError(
            f"Cannot copy from device {reader.device_id} to device {writer.device_id} while a "
            "stream of either is being captured, since a graph covers one device: copy before the "
            "capture, or between its launches."
        )
    source.acquire(reader, False)
    source.raise_writers_fault()  # the other device would never report it
    for stream in source.writers():
        if stream is not reader:
            reader.follow(stream, stream.mark())


cdef int copy_across(
    Storage to, Py_ssize_t to_offset, Storage source, Py_ssize_t offset, size_t nbytes,
    Stream stream
) except -1:
    """`stream` takes the copy, and the current stream of the other device stands still meanwhile.

    So each side's memory sees a use by a stream of its own device, which is all that its pool and
    later work there need to know.
    """
    cdef Stream reader = stream, writer = stream, other
    if stream.device_id == source.device_id:
        other = writer = stream_on(to.device_id)
    else:
        other = reader = stream_on(source.device_id)
    prepare_crossing(source, reader, writer)
    cdef const char* source_address = locate(source, offset, nbytes, reader, False)
    cdef char* address = locate(to, to_offset, nbytes, writer, True)
    stream.follow(other, other.mark())
    peers.copy(
        <uintptr_t>address, to.device_id, <uintptr_t>source_address, source.device_id, nbytes,
        stream,
    )
    after_queueing(stream)
    return other.follow(stream, stream.mark())


cdef int copy(
    Storage to, Py_ssize_t to_offset, Storage source, Py_ssize_t offset, size_t nbytes,
    Stream stream
) except -1:
    cdef const char* source_address
    cdef char* address
    cdef int status
    if nbytes == 0:
        return 0
    if to.device_id != source.device_id:
        return copy_across(to, to_offset, source, offset, nbytes, stream)
    source_address = locate(source, offset, nbytes, stream, False)
    address = locate(to, to_offset, nbytes, stream, True)
    if address == source_address:
        return 0
    if address < source_address + nbytes and source_address < address + nbytes:
        raise ValueError(
            f"The source and the destination of a copy of {nbytes} bytes overlap: "
            "copy through other memory"
        )
    with nogil:
        status = stream.api.copy_on_device(
            stream.device_id, address, source_address, nbytes, stream.handle
        )
    after_queueing(stream)
    return check(status, "copy within the device")


cdef int fill(Storage to, Py_ssize_t offset, int byte, size_t nbytes, Stream stream) except -1:
    cdef char* address
    cdef int status
    if nbytes == 0:
        return 0
    address = locate(to, offset, nbytes, stream, True)
    with nogil:
        status = stream.api.fill_bytes(stream.device_id, address, byte, nbytes, stream.handle)
    after_queueing(stream)
    return check(status, "fill device memory")


def copy_bytes(
    Storage to not None, Py_ssize_t to_offset, Storage source not None, Py_ssize_t offset,
    size_t nbytes, Stream stream not None,
):
    copy(to, to_offset, source, offset, nbytes, stream)


def fill_bytes(
    Storage to not None, Py_ssize_t offset, int byte, size_t nbytes, Stream stream not None
):
    fill(to, offset, byte, nbytes, stream)
