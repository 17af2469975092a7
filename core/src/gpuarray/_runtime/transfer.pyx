"""Copies between the host and storage, and within and between devices.

Ctrl-C ends only the wait before a copy that touches the caller's host memory, so that the device
never has that memory once the call is over. See the note "Interrupts" in waiting.pyx.
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pylifecycle cimport Py_IsInitialized
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport uintptr_t
from libc.string cimport memcpy

from gpuarray._runtime.backend cimport check
from gpuarray._runtime.stream cimport after_queueing, stream_on
from gpuarray._runtime.table cimport GA_STAGES_PAGEABLE, ga_backend, ga_event, ga_stream
from gpuarray._runtime.waiting cimport await_event, hears_signals

from gpuarray._runtime import lingering, peers, pinned_slots
from gpuarray._runtime.allocation import PinnedAllocation, note_host_copy
from gpuarray._runtime.device import queries
from gpuarray._runtime.errors import CUDARuntimeError


cdef extern from "staging.h" namespace "ga::staging" nogil:
    const int declined, obstructed
    const size_t smallest_staged

    cdef struct Route:
        const ga_backend* api
        int device
        ga_stream stream
        const void* queue

    int staged_copy(
        Route route, bint upward, void* to, const void* source, size_t nbytes, ga_event* obstacle
    )

cdef enum:
    # CUDA puts pageable sources up to this size into the queue itself, without waiting.
    SMALL_UPLOAD = 64 << 10
    # Beyond this that takes longer than a wait for a direct copy does, if nothing else is queued.
    TINY_UPLOAD = 8 << 10

cdef size_t SMALL_DOWNLOAD = pinned_slots.SLOT_BYTES


cdef char* locate(
    Storage storage, Py_ssize_t offset, size_t nbytes, Stream stream, bint write
) except? NULL:
    if storage.nbytes != <size_t>PY_SSIZE_T_MAX and (
        offset < 0 or <size_t>offset > storage.nbytes or nbytes > storage.nbytes - offset
    ):
        raise ValueError(
            f"{nbytes} bytes from byte {offset} do not fit in memory of {storage.nbytes} bytes"
        )
    return storage.acquire(stream, write) + offset


cdef bint is_pinned(const void* host, Stream stream) except -1:
    cdef int pinned, status
    with nogil:
        status = stream.api.is_pinned(stream.device_id, host, &pinned)
    check(status, "look up a host address")
    return pinned != 0


cdef const void* lasting_source(const void* host, size_t nbytes, Stream stream) except NULL:
    """A graph reads pinned memory afresh at each launch, and gets a snapshot of any other."""
    if not is_pinned(host, stream):
        snapshot = PinnedAllocation(nbytes)
        stream.capture.kept.append(snapshot)
        return memcpy(<void*><uintptr_t>snapshot.address, host, nbytes)
    note_host_copy(<uintptr_t>host, stream)
    return host


cdef bint is_pageable(const void* host, Stream stream, bint raw) except -1:
    """A `raw` address is a user's. The driver takes device and managed memory there, in order."""
    return (
        stream.api.flags & GA_STAGES_PAGEABLE and not stream.frozen and not is_pinned(host, stream)
        and not (raw and queries().pointer_attributes(<uintptr_t>host)[0] != "unknown")
    )


cdef bint is_worth_staging(const void* host, size_t nbytes, Stream stream, bint raw) except -1:
    return nbytes >= smallest_staged and is_pageable(host, stream, raw)


cdef inline Route route_of(Stream stream) noexcept:
    return Route(stream.api, stream.device_id, stream.handle, <void*>stream)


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
        if nbytes > SMALL_UPLOAD and hears_signals() and is_pageable(host, stream, raw):
            stream.await_queued()
        with nogil:
            status = stream.api.copy_to_device(stream.device_id, to, host, nbytes, stream.handle)
    after_queueing(stream)
    return check(status, "copy to the device")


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
        if nbytes > SMALL_UPLOAD:
            stream.await_queued()
        to_device(address, host, nbytes, stream)
        stream.block()
        return 0
    pageable = PyMem_Malloc(nbytes)
    if pageable == NULL:
        raise MemoryError(f"Out of host memory for a copy of {nbytes} bytes")
    try:
        return to_device(address, memcpy(pageable, host, nbytes), nbytes, stream)
    finally:
        PyMem_Free(pageable)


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
    else:
        stream.await_queued()
        to_host(host, address, nbytes, stream, raw)
        stream.block()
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
        if blocking:
            stream.await_queued()
        to_device(address, <void*>host, nbytes, stream, True)
        if blocking:
            stream.block()
        else:
            note_host_copy(host, stream)


def download_bytes(
    uintptr_t host, Storage source not None, Py_ssize_t offset, size_t nbytes,
    Stream stream not None, bint blocking,
):
    download_to(<void*>host, True, source, offset, nbytes, stream, blocking)


def copy_bytes(
    Storage to not None, Py_ssize_t to_offset, Storage source not None, Py_ssize_t offset,
    size_t nbytes, Stream stream not None,
):
    copy(to, to_offset, source, offset, nbytes, stream)


def fill_bytes(
    Storage to not None, Py_ssize_t offset, int byte, size_t nbytes, Stream stream not None
):
    fill(to, offset, byte, nbytes, stream)
