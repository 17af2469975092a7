# Copies from the host. A part of transfer.pyx.

from cpython.mem cimport PyMem_Free, PyMem_Malloc

from gpuarray._runtime.waiting cimport await_event

cdef enum:
    # CUDA puts pageable sources up to this size into the queue itself, without waiting.
    SMALL_UPLOAD = 64 << 10
    # Beyond this that takes longer than a wait for a direct copy does, if nothing else is queued.
    TINY_UPLOAD = 8 << 10
    # A larger pageable source does not fit in the driver's own buffers, so the driver blocks.
    DRIVER_ROOM = 2 << 20


cdef const void* lasting_source(const void* host, size_t nbytes, Stream stream) except NULL:
    """A graph reads pinned memory afresh at each launch, and gets a snapshot of any other."""
    if not is_pinned(host, stream):
        snapshot = PinnedAllocation(nbytes)
        stream.capture.kept.append(snapshot)
        return memcpy(<void*><uintptr_t>snapshot.address, host, nbytes)
    note_host_copy(<uintptr_t>host, stream)
    return host


cdef int stage_upload(char* to, const void* host, size_t nbytes, Stream stream) except? -3:
    """Returns a status, or `declined`."""
    cdef Route route = route_of(stream)
    cdef ga_event obstacle
    cdef ga_event* asked = &obstacle if hears_signals() else NULL
    cdef int status
    with nogil:
        status = staged_copy(route, True, to, host, nbytes, asked)
    if status != obstructed:
        return status
    if obstacle:  # the ring destroys none of its events
        await_event(stream.api, stream.device_id, obstacle, False)
    else:
        stream.await_queued()
    with nogil:
        status = staged_copy(route, True, to, host, nbytes, NULL)
    return status


cdef int to_device(
    char* to, const void* host, size_t nbytes, Stream stream, bint raw=False
) except -1:
    cdef int status = declined
    if stream.capture is not None:
        host = lasting_source(host, nbytes, stream)
    if is_worth_staging(host, nbytes, stream, raw):
        status = stage_upload(to, host, nbytes, stream)
    if status == declined:
        if nbytes > DRIVER_ROOM and hears_signals() and is_pageable(host, stream, raw):
            stream.await_queued()
        with nogil:
            status = stream.api.copy_to_device(stream.device_id, to, host, nbytes, stream.handle)
    after_queueing(stream)
    return check(status, "copy to the device")


cdef int upload(
    Storage to, Py_ssize_t offset, const void* host, size_t nbytes, Stream stream
) except -1:
    cdef char* address
    cdef void* pageable
    if nbytes == 0:
        return 0
    address = locate(to, offset, nbytes, stream, True)
    if stream.capture is not None or not is_pinned(host, stream):
        return to_device(address, host, nbytes, stream)
    # The device reads pinned memory only when the copy's turn comes.
    if nbytes > SMALL_UPLOAD or (nbytes > TINY_UPLOAD and not stream.frozen and stream.idle()):
        is_ours = await_unless_ours(host, stream)
        to_device(address, host, nbytes, stream)
        return finish_host_copy(host, stream, is_ours)
    pageable = PyMem_Malloc(nbytes)
    if pageable == NULL:
        raise MemoryError(f"Out of host memory for a copy of {nbytes} bytes")
    try:
        return to_device(address, memcpy(pageable, host, nbytes), nbytes, stream)
    finally:
        PyMem_Free(pageable)


def upload_bytes(
    Storage to not None, Py_ssize_t offset, uintptr_t host, size_t nbytes, Stream stream not None,
    bint blocking,
):
    """Unlike `upload`, this leaves pinned memory to be read later unless `blocking`."""
    cdef char* address
    if blocking:
        stream.check_not_frozen()
    if nbytes:
        address = locate(to, offset, nbytes, stream, True)
        is_ours = blocking and await_unless_ours(<void*>host, stream)
        to_device(address, <void*>host, nbytes, stream, True)
        if blocking:
            finish_host_copy(<void*>host, stream, is_ours)
        else:
            note_host_copy(host, stream)
