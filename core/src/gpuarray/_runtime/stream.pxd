# `Stream` here is always one queue on one device. The objects that users hold (gpuarray.cuda.Stream
# and ExternalStream) are not instances of it, because `Stream.null` and `Stream.ptds` stand for a
# different queue on each device and thread: turn a `stream=` argument into one with resolve_stream.

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from gpuarray._runtime.table cimport ga_backend, ga_event, ga_stream

ctypedef uint64_t Ticket

cdef enum:
    MARKS = 32

cdef struct Mark:
    Ticket ticket
    ga_event event


@cython.final
cdef class Stream:
    cdef readonly int device_id
    cdef readonly ga_stream handle
    cdef const ga_backend* api

    cdef bint external
    cdef unsigned long thread  # the only thread that can name a per-thread stream; otherwise 0
    cdef int selections  # how many threads have it as their current stream
    cdef bint parked  # the handle may be gone, and the last ticket covers all our work on it
    cdef readonly bint retired  # parked for good

    # See the note "Tickets" in stream.pyx.
    cdef Ticket issued, completed
    cdef bint allocated_since_mark
    cdef Mark marks[MARKS]
    cdef int first_mark, mark_count

    cdef uint32_t* fault
    cdef bint may_fault

    cpdef Ticket mark(self) noexcept
    cdef void record_mark(self) noexcept
    cdef Mark* mark_for(self, Ticket ticket) noexcept
    cpdef bint reached(self, Ticket ticket) noexcept
    cpdef int wait_for(self, Ticket ticket) except -1
    cdef int follow(self, Stream other, Ticket ticket) except -1
    cdef bint finished_since(self, Ticket issued) noexcept
    cdef bint is_spent(self) noexcept
    cdef int wait(self) except -1
    cdef int raise_fault(self) except -1


@cython.final
cdef class ThreadState:
    cdef readonly int device_id
    cdef public object allocator  # set by using_allocator; None for the process's
    cdef Stream stream  # the current one of the current device; None until it is needed
    cdef dict selected  # device -> (the user's object, Stream)
    cdef dict per_thread  # device -> Stream
    cdef unsigned long thread


cpdef ThreadState thread_state()

# This thread's current stream on its current device. The first call chooses the back end.
cdef Stream current_stream()

# This thread's current stream on any device.
cpdef Stream stream_on(int device)

# The queue behind a user's stream object; the current one for None; TypeError for anything else.
cpdef Stream resolve_stream(object stream)

# The stream's `Fault` record. Ask just before each launch that may write it.
cdef void* fault_address(Stream stream) except NULL


cdef inline void after_queueing(Stream stream) noexcept:
    """Follows every table call that queues work."""
    if stream.parked:
        stream.record_mark()
