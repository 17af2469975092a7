# Copies to the host. A part of transfer.pyx.

cimport cython
from cpython.pylifecycle cimport Py_IsInitialized

from gpuarray._runtime import lingering, pinned_slots

cdef size_t SMALL_DOWNLOAD = pinned_slots.SLOT_BYTES

# For `download_through_buffer`, and so only for the main thread.
cdef list buffers = []
cdef bint has_buffer = False


cdef int to_host(void* host, const char* source, size_t nbytes, Stream stream, bint raw) except -1:
    cdef int status = declined
    cdef Route route = route_of(stream)
    cdef bint staged = is_worth_staging(host, nbytes, stream, raw)
    with nogil:
        if staged:
            status = staged_copy(route, False, host, source, nbytes, NULL)
        if status == declined:
            status = stream.api.copy_to_host(stream.device_id, host, source, nbytes, stream.handle)
    after_queueing(stream)
    return check(status, "copy to the host")


cdef int wait_for_other_writers(Storage source, Stream stream) except -1:
    cdef Stream writer
    if source.visitors is not None:
        for writer in source.writers():
            if writer is not stream:
                writer.await_ticket(writer.mark())
                writer.raise_fault()
    return 0


cdef int download(
    void* host, Storage source, Py_ssize_t offset, size_t nbytes, Stream stream, bint blocking
) except -1:
    return download_to(host, False, source, offset, nbytes, stream, blocking)


cdef int download_to(
    void* host, bint raw, Storage source, Py_ssize_t offset, size_t nbytes, Stream stream,
    bint blocking,
) except -1:
    cdef const char* address
    if nbytes == 0:
        return 0
    if stream.frozen and (blocking or not is_pinned(host, stream)):
        stream.check_not_frozen()
    address = locate(source, offset, nbytes, stream, False)
    if blocking:
        wait_for_other_writers(source, stream)
    elif is_pinned(host, stream):  # nothing would keep pageable memory alive
        to_host(host, address, nbytes, stream, raw)
        note_host_copy(<uintptr_t>host, stream)
        return 0
    if blocking and nbytes <= SMALL_DOWNLOAD:
        download_through_slot(host, address, nbytes, stream)
    elif not (
        nbytes < smallest_staged and hears_signals() and is_pageable(host, stream, raw)
        and download_through_buffer(host, address, nbytes, stream)
    ):
        is_ours = await_unless_ours(host, stream)
        to_host(host, address, nbytes, stream, raw)
        finish_host_copy(host, stream, is_ours)
    return stream.raise_fault() if blocking else 0


@cython.final
cdef class AbandonedSlot:
    """A slot that a queued copy has yet to fill, although nobody waits for that any more."""

    cdef int device
    cdef uintptr_t address

    def __cinit__(self, int device, uintptr_t address):
        self.device, self.address = device, address

    def __del__(self):
        if Py_IsInitialized():
            pinned_slots.give_back(self.device, self.address)


cdef int download_through_slot(
    void* host, const char* source, size_t nbytes, Stream stream
) except -1:
    """A copy to pageable memory makes the driver stage it and wait, and then we would wait too."""
    cdef uintptr_t slot = pinned_slots.take(stream.device_id)
    try:
        to_host(<void*>slot, source, nbytes, stream, False)
        stream.wait()
    except BaseException:
        lingering.hold(stream, AbandonedSlot(stream.device_id, slot), nbytes)
        raise
    memcpy(host, <void*>slot, nbytes)
    pinned_slots.give_back(stream.device_id, slot)
    return 0


cdef bint download_through_buffer(
    void* host, const char* source, size_t nbytes, Stream stream
) except -1:
    """Likewise, so that the copy can be queued before the wait. False if the buffer is in use."""
    global has_buffer
    cdef void* address
    if not has_buffer:
        try:
            buffers.append(PinnedAllocation(smallest_staged))
        except MemoryError:
            return False
        has_buffer = True
    if not (buffers and buffers[-1].is_idle()):
        return False
    buffer = buffers.pop()  # a signal handler may download too
    try:
        address = <void*><uintptr_t>buffer.address
        to_host(address, source, nbytes, stream, False)
        finish_host_copy(address, stream, True)
        with nogil:
            memcpy(host, address, nbytes)
    finally:
        buffers.append(buffer)
    return True


def download_bytes(
    uintptr_t host, Storage source not None, Py_ssize_t offset, size_t nbytes,
    Stream stream not None, bint blocking,
):
    download_to(<void*>host, True, source, offset, nbytes, stream, blocking)
