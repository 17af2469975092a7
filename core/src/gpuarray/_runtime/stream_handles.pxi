# Where streams come from, and how they end. A part of stream.pyx.

from collections import deque

from cpython.pylifecycle cimport Py_IsInitialized

from gpuarray._runtime.backend cimport table
from gpuarray._runtime.table cimport GA_STREAM_PER_THREAD

from gpuarray._runtime import loss
from gpuarray._runtime.backend import check_device

# The handles that CUDA gives a fixed meaning. The first two both name the null stream.
NULL_HANDLE, LEGACY_HANDLE, PER_THREAD_HANDLE = GA_STREAM_NULL, 1, GA_STREAM_PER_THREAD

cdef set living = set()  # every stream that is not retired
cdef object draining = deque()  # the retired ones that may still have work, oldest first
cdef dict borrowed = {}  # (device, handle) -> the null stream or an external one
cdef dict spare = {}  # (device, non_blocking, priority) -> handles that must not be destroyed


cdef Stream new_stream(int device, ga_stream handle):
    cdef const ga_backend* api = table()
    cdef Stream stream = Stream.__new__(Stream)
    stream.api = api
    stream.device_id = device
    stream.handle = handle
    living.add(stream)
    return stream


cdef int retire(Stream stream) except -1:
    stream.mark()
    stream.parked = stream.retired = True
    living.discard(stream)
    draining.append(stream)
    return forget_drained()


cdef int forget_drained() except -1:
    cdef Stream oldest
    while draining:
        oldest = draining[0]
        if not oldest.reached(oldest.issued):
            break
        draining.popleft()
        oldest = None  # which can run any code, so not between the look and the removal
    return 0


cdef Stream keep_borrowed(Stream stream):
    """The one stream for its handle, which is another if another thread was quicker."""
    cdef Stream kept = borrowed.setdefault((stream.device_id, stream.handle), stream)
    if kept is not stream:
        living.discard(stream)
    return kept


@cython.final
@cython.no_gc
cdef class OwnedStream:
    """A new stream, whose handle lives as long as this object. Queued work still finishes."""

    cdef readonly Stream stream
    cdef list spares

    def __cinit__(self, bint non_blocking, int priority):
        cdef const ga_backend* api = table()
        cdef int device = thread_state().device_id
        cdef ga_stream handle
        cdef int status
        self.spares = spare.setdefault((device, non_blocking, priority), [])
        if self.spares:
            handle = self.spares.pop(0)  # the likeliest to have finished its earlier work
        else:
            with nogil:
                status = api.stream_create(device, non_blocking, priority, &handle)
            check(status, "create a stream")
        self.stream = new_stream(device, handle)

    def __dealloc__(self):
        if self.stream is None or not Py_IsInitialized():
            return
        if self.stream.capture is not None:  # nobody is left to end it
            capture = self.stream.capture
            with loss.ignored():
                capture.close()
        retire(self.stream)
        if self.stream.api.flags & GA_EVENTS_NEED_STREAM:
            self.spares.append(self.stream.handle)
        else:
            with nogil:
                self.stream.api.stream_destroy(self.stream.device_id, self.stream.handle)


cpdef Stream null_stream(int device):
    key = (device, GA_STREAM_NULL)
    if key not in borrowed:
        check_device(device)
        return keep_borrowed(new_stream(device, GA_STREAM_NULL))
    return borrowed[key]


def per_thread_stream(int device):
    cdef ThreadState state = thread_state()
    cdef Stream stream = state.per_thread.get(device)
    if stream is None:
        check_device(device)
        stream = state.per_thread[device] = new_stream(device, GA_STREAM_PER_THREAD)
        stream.thread = state.thread
    return stream


def external_stream(int device, ga_stream handle):
    """The stream for another library's handle. Asking again gives the same one, with its cache."""
    cdef Stream stream = borrowed.get((device, handle))
    if stream is None:
        check_device(device)
        stream = new_stream(device, handle)
        stream.external = stream.parked = True
        return keep_borrowed(stream)
    # The handle may now name a new stream, while the old one is still finishing.
    if not stream.reached(stream.issued):
        stream.follow(stream, stream.issued)
    return stream


def owned_stream(ga_stream handle):
    """The stream that we created with this handle, on any device, or None."""
    cdef Stream stream
    if handle > GA_STREAM_PER_THREAD:
        for stream in living.copy():
            if stream.handle == handle and not stream.external:
                return stream
    return None
