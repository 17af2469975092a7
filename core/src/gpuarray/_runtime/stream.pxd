# `Stream` here is always one queue on one device. The objects that users hold (gpuarray.cuda.Stream
# and ExternalStream) are not instances of it, because `Stream.null` and `Stream.ptds` stand for a
# different queue on each device and thread: turn a `stream=` argument into one with resolve_stream.

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from gpuarray._runtime.table cimport ga_backend, ga_event, ga_stream

cdef extern from *:
    """
    static inline uint64_t this_thread_id() { return PyThreadState_Get()->id; }
    """
    uint64_t this_thread_id()  # never reused, unlike the system's

ctypedef uint64_t Ticket

cdef enum:
    MARKS = 32

cdef struct Mark:
    Ticket ticket
    ga_event event


# The work that has been recorded for a stream but not yet queued. The array core implements it.
cdef class Backlog:
    cdef object keeper  # the user's stream, if it was left with work that could not be queued

    # Queues all of it. `reason` is for `explain`.
    cdef int run(self, const char* reason) except -1

    # The same for the pool, unless it is under way already.
    cdef int relieve(self) except -1

    # Makes its last calls of this allocator. If they fail, the default pool takes its place.
    cdef int release(self, tuple allocator) except -1


# What a graph needs besides its commands. See graph.pyx.
cdef class Capture:
    cdef dict touched  # storage -> whether it is written
    cdef dict arenas  # pool -> the arena that serves the graph alone
    cdef list kept  # whatever else must live as long as the graph

    cdef int forget_dead(self) except -1
    cdef int close(self) except -1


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
    cdef set replayed  # the streams whose fault records the graphs launched here write to

    cdef Backlog backlog
    cdef readonly Capture capture  # None unless its work is going into a graph
    cdef int frozen  # the captures during which it is idle and must stay so

    cpdef Ticket mark(self) noexcept
    cdef void record_mark(self) noexcept
    cdef Mark* mark_for(self, Ticket ticket) noexcept
    cpdef bint reached(self, Ticket ticket) noexcept
    cpdef int wait_for(self, Ticket ticket) except -1
    cdef int follow(self, Stream other, Ticket ticket) except -1
    cdef bint finished_since(self, Ticket issued) noexcept
    cdef bint is_spent(self) noexcept
    cpdef int check_not_frozen(self) except -1
    cdef bint idle(self) except -1
    cdef int wait(self) except -1
    cdef int raise_fault(self) except -1
    cdef object take_fault(self)


@cython.final
cdef class ThreadState:
    cdef readonly int device_id
    cdef public object allocator  # set by using_allocator; None for the process's
    cdef public object fusing  # the name of the function under `fuse` that it is in, or None
    cdef readonly list journal  # of its launches, inside `explain`
    cdef Stream stream  # the current one of the current device; None until it is needed
    cdef dict selected  # device -> (the user's object, Stream)
    cdef dict per_thread  # device -> Stream
    cdef unsigned long thread


cpdef ThreadState thread_state()

# This thread's current stream on its current device. The first call chooses the back end.
cdef Stream current_stream()

cpdef Stream null_stream(int device)

# This thread's current stream on any device.
cpdef Stream stream_on(int device)

# The queue behind a user's stream object; the current one for None; TypeError for anything else.
cpdef Stream resolve_stream(object stream)

# Queues the backlog of every stream of a device.
cpdef int run_backlogs(int device, bytes reason) except -1
cdef int relieve_backlogs(int device) except -1

# This thread's journal, or None. It costs next to nothing while no thread has one.
cdef list journal()

# The stream's `Fault` record. Ask just before each launch that may write it.
cdef void* fault_address(Stream stream) except NULL


cdef inline int catch_up(Stream stream, const char* reason) except -1:
    return 0 if stream.backlog is None else stream.backlog.run(reason)


cdef inline void after_queueing(Stream stream) noexcept:
    """Follows every table call that queues work."""
    if stream.parked:
        stream.record_mark()
