"""Points in a stream that the host and other streams can wait for."""

from gpuarray._runtime.backend cimport check, table
from gpuarray._runtime.stream cimport Stream, catch_up, resolve_stream, thread_state
from gpuarray._runtime.table cimport (
    GA_EVENT_BLOCKING, GA_EVENT_NO_TIMING, GA_NOT_READY, GA_OK, ga_backend, ga_event
)
from gpuarray._runtime.waiting cimport await_event

from gpuarray._runtime import lingering
from gpuarray._runtime.errors import CUDARuntimeError


cdef int check_not_captured(Stream stream) except -1:
    if stream.frozen:
        raise CUDARuntimeError(
            "An event cannot be recorded or waited for while a stream is being captured: "
            "keep the graph to one stream, and put events around Graph.launch."
        )
    return 0


cdef class Event:
    """A point in a stream of the current device.

    With `block`, a thread that waits for it sleeps instead of spinning. With `disable_timing` it is
    cheaper, but `get_elapsed_time` refuses it. `interprocess` must be false.
    """

    cdef readonly ga_event ptr
    cdef readonly int device_id
    cdef const ga_backend* api
    cdef bint timed, sleeps
    cdef Stream stream  # where it was last recorded
    cdef object __weakref__

    def __init__(self, block=False, disable_timing=False, interprocess=False):
        cdef unsigned flags = GA_EVENT_BLOCKING if block else 0
        cdef int status
        if interprocess:
            raise NotImplementedError("Events cannot be shared between processes")
        self.timed, self.sleeps = not disable_timing, bool(block)
        if not self.timed:
            flags |= GA_EVENT_NO_TIMING
        self.api = table()
        self.device_id = thread_state().device_id
        with nogil:
            status = self.api.event_create(self.device_id, flags, &self.ptr)
        check(status, "create an event")

    def __dealloc__(self):
        if self.ptr != 0:
            self.api.event_destroy(self.device_id, self.ptr)

    @property
    def done(self):
        """Whether the work before the event has finished. True if it was never recorded."""
        cdef int status
        if self.stream is None:
            return True
        with nogil:
            status = self.api.event_query(self.device_id, self.ptr)
        if status != GA_NOT_READY:
            check(status, "query an event")
        return status == GA_OK

    def record(self, stream=None):
        """Place the event after the work queued so far on `stream`, or on the current one."""
        cdef Stream queue = resolve_stream(stream)
        cdef int status
        if queue.device_id != self.device_id:
            raise ValueError(
                f"An event of device {self.device_id} cannot be recorded on a stream of device "
                f"{queue.device_id}. Create the event while that device is current."
            )
        check_not_captured(queue)
        catch_up(queue, "an event was recorded")
        # A stream that waits for this event may go on to use new arrays. With a mark here, the
        # ordering in Storage.visit holds it back no further than the event does.
        if queue.allocated_since_mark:
            queue.mark()
        with nogil:
            status = queue.api.event_record(self.device_id, self.ptr, queue.handle)
        check(status, "record an event")
        self.stream = queue

    def synchronize(self):
        """Wait for the work before the event, and raise an error that its stream has found."""
        cdef Stream queue = self.stream
        if queue is None:
            return
        queue.check_not_frozen()
        await_event(self.api, self.device_id, self.ptr, self.sleeps)
        lingering.release()
        queue.raise_fault()


def wait_event(Stream stream not None, Event event not None):
    """Hold back later work on `stream` until the event is done."""
    cdef int status
    check_not_captured(stream)
    if event.stream is not None:
        with nogil:
            status = stream.api.stream_wait_event(stream.device_id, stream.handle, event.ptr)
        check(status, "make a stream wait for an event")


def get_elapsed_time(Event start_event not None, Event end_event not None):
    """The milliseconds between two recorded events. Waits for both."""
    cdef Event event
    cdef float milliseconds
    cdef int status
    for name, event in ("start_event", start_event), ("end_event", end_event):
        if not event.timed:
            raise ValueError(f"{name} was created with disable_timing=True, so it has no time")
        if event.stream is None:
            raise ValueError(f"{name} was never recorded: call its record() first")
    if start_event.device_id != end_event.device_id:
        raise ValueError(
            f"The events are on devices {start_event.device_id} and {end_event.device_id}, "
            "whose clocks cannot be compared"
        )
    start_event.synchronize()
    end_event.synchronize()
    with nogil:
        status = end_event.api.event_elapsed(
            end_event.device_id, start_event.ptr, end_event.ptr, &milliseconds
        )
    check(status, "measure the time between two events")
    return milliseconds
