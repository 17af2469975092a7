"""Queues of device work.

Note "Tickets"
--------------
Memory may be reused only after the streams that used it have passed a certain point. Each stream
numbers such points. A ticket stands for all the work queued before it was issued, and it is
reached when that work is done. `mark` issues one by recording an event, and a synchronisation
issues one for free. The events form a small ring, and any later event answers for a ticket.

The handle is not always there to record on. A stream may have been destroyed, its thread may have
ended, or it may be another library's, which we rely on only while it is current or is passed to a
call. Such a stream is parked: it was marked after our last work on it, and `mark` repeats that
ticket. So a Stream can outlive its handle, and storage and pools may hold one as long as they like.

HIP's events read their stream's memory, so there no mark may be pending when a handle goes
(GA_EVENTS_NEED_STREAM). Our own handles are kept for reuse, and parking another library's waits.

A stream that is being captured is frozen: it was idle when that began, and since nothing reaches
the device through it, every ticket is reached and no event is recorded.

The GIL is the lock. Methods that are `noexcept` never release it and run no Python code.
Which waits Ctrl-C can end is in the note "Interrupts" in waiting.pyx.
"""

cimport cython
from cpython.pythread cimport PyThread_get_thread_ident

from gpuarray._runtime.backend cimport check
from gpuarray._runtime.table cimport (
    GA_EVENT_NO_TIMING, GA_EVENTS_NEED_STREAM, GA_NOT_READY, GA_OK, GA_STREAM_NULL,
)
from gpuarray._runtime.waiting cimport hears_signals, must_confirm, poll_event, poll_stream

from gpuarray._runtime import faults, lingering
from gpuarray._runtime.backend import check_usable, is_lost
from gpuarray._runtime.errors import CUDARuntimeError

# These and Stream call each other in C, so they are one module, with stream.pxd as its interface.
include "stream_handles.pxi"
include "thread_state.pxi"
include "fault_records.pxi"
include "all_streams.pxi"

cdef Py_ssize_t RECORD_BYTES = faults.RECORD_BYTES
cdef dict owners_waiting = lingering.LINES
cdef bint abandoned = False


cdef class Backlog:
    cdef int run(self, const char* reason) except -1:
        raise NotImplementedError

    cdef int relieve(self) except -1:
        raise NotImplementedError

    cdef int release(self, tuple allocator) except -1:
        raise NotImplementedError


cdef class Capture:
    cdef int forget_dead(self) except -1:
        raise NotImplementedError

    cdef int close(self) except -1:
        raise NotImplementedError


@cython.final
cdef class Stream:
    """One queue on one device."""

    def __dealloc__(self):
        cdef int i
        for i in range(MARKS):
            if self.marks[i].event != 0:
                self.api.event_destroy(self.device_id, self.marks[i].event)

    cpdef Ticket mark(self) noexcept:
        """A ticket for everything queued so far."""
        if not self.parked:
            self.record_mark()
        return self.issued

    cdef void record_mark(self) noexcept:
        cdef ga_stream handle = self.handle
        cdef int status = GA_OK
        cdef Mark* mark
        if self.frozen:
            self.completed = self.issued = self.issued + 1
            return
        # Another thread's own stream has no name here, but the null stream waits for it.
        if self.thread != 0 and self.thread != <unsigned long>PyThread_get_thread_ident():
            handle = GA_STREAM_NULL
        if self.mark_count == MARKS:
            self.reached(self.issued)
        # In a full ring, the newest mark moves forward.
        if self.mark_count < MARKS:
            self.mark_count += 1
        mark = &self.marks[(self.first_mark + self.mark_count - 1) % MARKS]
        self.issued += 1
        self.allocated_since_mark = False
        mark.ticket = self.issued
        if mark.event == 0:
            status = self.api.event_create(self.device_id, GA_EVENT_NO_TIMING, &mark.event)
        if status == GA_OK:
            status = self.api.event_record(self.device_id, mark.event, handle)
        if status != GA_OK:
            # Destructors come here and cannot raise. A broken device fails the next call anyway.
            self.api.device_synchronize(self.device_id)
        elif self.external and self.selections == 0 and self.api.flags & GA_EVENTS_NEED_STREAM:
            self.api.stream_synchronize(self.device_id, handle)
        else:
            return
        self.completed = self.issued
        self.mark_count = 0

    cdef Mark* mark_for(self, Ticket ticket) noexcept:
        """The earliest mark that answers for a ticket, or NULL if it is known to be reached."""
        cdef Mark* mark
        cdef int i
        while self.completed < ticket:
            for i in range(self.mark_count):
                mark = &self.marks[(self.first_mark + i) % MARKS]
                if mark.ticket >= ticket:
                    return mark
            # The ticket is that of a synchronisation still under way in another thread.
            self.record_mark()
        return NULL

    cpdef bint reached(self, Ticket ticket) noexcept:
        """Whether the work behind a ticket is done. Never waits."""
        cdef Mark* oldest
        while self.mark_count:
            oldest = &self.marks[self.first_mark]
            if oldest.ticket > self.completed:
                if self.completed >= ticket:
                    break
                if self.api.event_query(self.device_id, oldest.event) != GA_OK:
                    break
                self.completed = oldest.ticket
            self.first_mark = (self.first_mark + 1) % MARKS
            self.mark_count -= 1
        return self.completed >= ticket

    cpdef int wait_for(self, Ticket ticket) except -1:
        """Wait until a ticket is reached. Safe on any stream, from any thread or destructor."""
        if abandoned and not Py_IsInitialized():
            return 0
        cdef Mark* found = self.mark_for(ticket)
        cdef Mark mark
        cdef int status
        if found != NULL:
            mark = found[0]
            with nogil:
                status = self.api.event_synchronize(self.device_id, mark.event)
            if status != GA_OK and is_lost():  # so the work will never touch memory again
                self.completed, self.mark_count = self.issued, 0
                return 0
            check(status, "finish a stream's work")
            self.completed = max(self.completed, mark.ticket)
        return 0

    def await_ticket(self, Ticket ticket):
        """`wait_for`, but Ctrl-C ends it, and a lost device raises."""
        if hears_signals():
            poll_ticket(self, ticket)
        else:
            self.wait_for(ticket)
        check_usable()

    cdef int follow(self, Stream other, Ticket ticket) except -1:
        """Hold back later work on this stream until `other` reaches a ticket."""
        cdef Mark* mark = other.mark_for(ticket)
        if mark == NULL:
            return 0
        return check(
            self.api.stream_wait_event(self.device_id, self.handle, mark.event), "order two streams"
        )

    cdef bint finished_since(self, Ticket issued) noexcept:
        """Whether all the work is known to be done that was queued while `issued` was the last."""
        if self.issued > issued:
            return self.reached(issued + 1)
        return self.parked and self.reached(issued)

    cdef bint is_spent(self) noexcept:
        """Whether nothing more can come of this stream, not even a fault."""
        return (
            self.retired and self.reached(self.issued)
            and (self.fault == NULL or self.fault[0] == 0)
        )

    cpdef int check_not_frozen(self) except -1:
        if self.frozen:
            raise CUDARuntimeError(
                "Cannot wait for the device while a stream is being captured, since its work has "
                "not run. Downloads, conversions such as float(a), synchronisations, solvers and "
                "results whose size depends on values all wait: move them outside the capture."
            )
        return 0

    cdef bint idle(self) except -1:
        cdef int status
        self.check_not_frozen()
        with nogil:
            status = self.api.stream_query(self.device_id, self.handle)
        if status != GA_NOT_READY:
            check(status, "query a stream")
        return status == GA_OK

    cdef int wait(self) except -1:
        """Wait through the handle, so only on a stream that is current or that the user passed."""
        cdef Ticket ticket
        cdef bint may_fault = self.may_fault
        if not hears_signals():
            return block(self)
        self.check_not_frozen()
        self.may_fault = False
        ticket = start_waiting(self)
        try:
            poll_queued(self)
        except BaseException:
            self.may_fault |= may_fault
            raise
        return block(self) if must_confirm() else finish_waiting(self, ticket)

    def block(self):
        """`wait`, but Ctrl-C does not end it."""
        block(self)

    def await_queued(self):
        """Precedes a call that would block behind the stream's work, so that Ctrl-C can end that.

        It goes through the handle, as `wait` does. Only the main thread waits here.
        """
        if hears_signals() and not self.frozen:
            poll_queued(self)

    def await_faults(self):
        """Wait for any kernel that could still record a fault, and raise that."""
        if self.may_fault and not self.frozen:
            self.may_fault = False
            try:
                self.await_ticket(self.mark())
            except BaseException:
                self.may_fault = True
                raise
        self.raise_fault()

    cdef int raise_fault(self) except -1:
        cdef Stream other
        for other in tuple(self.replayed) if self.replayed else ():
            if other.fault != NULL and other.fault[0]:
                self.await_ticket(self.mark())
                if other.fault != NULL and other.fault[0]:  # unless another thread has raised it
                    raise other.take_fault()
        if self.fault == NULL or self.fault[0] == 0:
            return 0
        # A kernel that is still running could record the same fault again.
        self.await_ticket(self.mark())
        if self.fault == NULL or self.fault[0] == 0:
            return 0
        raise self.take_fault()

    cdef object take_fault(self):
        cdef uint32_t code = self.fault[0]
        record = (<const char*>self.fault)[:RECORD_BYTES]
        self.fault[0] = 0
        inherited.discard(self)
        return faults.exception(code, record)

    def run_backlog(self, bytes reason):
        catch_up(self, reason)

    def synchronize(self):
        catch_up(self, "the stream was synchronised")
        self.wait()
        self.raise_fault()

    def is_idle(self):
        catch_up(self, "the stream was queried")
        return self.idle()


cdef Ticket start_waiting(Stream stream) noexcept:
    """The ticket that a synchronisation starting now will reach."""
    if not stream.parked:
        stream.issued += 1
        stream.allocated_since_mark = False
    return stream.issued


cdef int finish_waiting(Stream stream, Ticket ticket) except -1:
    stream.completed = max(stream.completed, ticket)
    if owners_waiting:
        lingering.release()
    return 0


cdef int block(Stream stream) except -1:
    stream.check_not_frozen()
    stream.may_fault = False
    cdef Ticket ticket = start_waiting(stream)
    cdef int status
    with nogil:
        status = stream.api.stream_synchronize(stream.device_id, stream.handle)
    check(status, "finish a stream's work")
    return finish_waiting(stream, ticket)


cdef int poll_queued(Stream stream) except -1:
    if poll_stream(stream.api, stream.device_id, stream.handle):
        return 0
    stream.record_mark()  # even if it is parked, since its owner's work counts too
    poll_ticket(stream, stream.issued)
    check_usable()  # a mark that met a fault counts as reached
    return 0


cdef int poll_ticket(Stream stream, Ticket ticket) except -1:
    """The mark is looked up afresh after each pause, since its event may have been used again."""
    cdef double waited = 0
    cdef Mark* found
    cdef Mark mark
    while not stream.reached(ticket):
        found = stream.mark_for(ticket)
        if found != NULL:
            mark = found[0]
            if poll_event(stream.api, stream.device_id, mark.event, False, &waited):
                stream.completed = max(stream.completed, mark.ticket)
    return 0


def abandon_work():
    """Let the destructors that run after the exit handlers wait for no stream."""
    global abandoned
    abandoned = True
