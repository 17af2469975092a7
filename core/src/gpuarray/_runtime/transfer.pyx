"""Copies between the host and storage, and within and between devices.

A copy may outlast a call that Ctrl-C ends only if its host memory is our own pinned memory, which
can be kept from reuse. Any other is queued after the wait. See "Interrupts" in waiting.pyx.
"""

from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport uintptr_t
from libc.string cimport memcpy

from gpuarray._runtime.backend cimport check
from gpuarray._runtime.stream cimport after_queueing
from gpuarray._runtime.table cimport GA_STAGES_PAGEABLE, ga_backend, ga_event, ga_stream
from gpuarray._runtime.waiting cimport hears_signals

from gpuarray._runtime.allocation import PinnedAllocation, is_our_pinned, note_host_copy
from gpuarray._runtime.device import queries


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


cdef int finish_host_copy(const void* host, Stream stream, bint is_ours) except -1:
    """Unless the host memory `is_ours`, the earlier work must have been awaited."""
    if not is_ours:
        stream.block()
        return 0
    try:
        return stream.wait()
    except BaseException:
        note_host_copy(<uintptr_t>host, stream)
        raise


cdef bint await_unless_ours(const void* host, Stream stream) except -1:
    """Precedes a copy that will be waited for. Returns whether `host` is our pinned memory."""
    if is_our_pinned(<uintptr_t>host):
        return True
    stream.await_queued()
    return False


include "uploads.pxi"
include "downloads.pxi"
include "device_copies.pxi"
