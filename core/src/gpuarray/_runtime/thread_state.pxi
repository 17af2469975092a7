# The current device and streams of each thread. A part of stream.pyx.

import threading

from cpython.object cimport PyObject

from gpuarray import _settings
from gpuarray._runtime import loss

cdef int journals = 0  # how many threads have one
cdef dict ending = {}  # thread -> its state, which `local` has let go of
cdef object local = threading.local()
# The state that was asked for last, borrowed from `local`. A look-up there costs ten times more.
cdef PyObject* recent_state = NULL
cdef uint64_t recent_thread = 0


@cython.final
cdef class ThreadState:
    """What is current in one thread."""

    def __cinit__(self):
        self.selected = {}
        self.per_thread = {}
        self.thread = PyThread_get_thread_ident()
        self.device_id = _settings.device()

    def __del__(self):
        # The states of other threads are dropped after a fork and at exit.
        if not Py_IsInitialized() or self.thread != <unsigned long>PyThread_get_thread_ident():
            return
        # Asking `local` now would give the thread a new dictionary, which Python never frees.
        ending[this_thread_id()] = self
        try:
            end_thread(self)
        finally:
            del ending[this_thread_id()]

    def __dealloc__(self):
        global recent_state
        if recent_state == <PyObject*>self:
            recent_state = NULL

    def set_device(self, device):
        if device != self.device_id:
            check_device(device)
            self.device_id = device
            self.stream = None

    def selection(self, int device):
        """The user's object for the current stream of a device; None if none was selected."""
        return self.selected.get(device, (None,))[0]

    def finish(self, int device):
        """Queue the deferred work of a device's current stream, before another is selected."""
        finish_backlog(self.selection(device), stream_on(device))

    def select(self, int device, chosen, Stream stream not None):
        """Make `stream`, which the user knows as `chosen`, the current one of a device."""
        previous = self.selected.get(device)
        self.selected[device] = (chosen, stream)
        self.stream = None
        stream.selections += 1
        stream.parked = False
        if previous is not None:
            leave(previous[1])

    def keep_journal(self, list entries):
        """Append each later launch of this thread to `entries`, or to nothing for None."""
        global journals
        journals += (entries is not None) - (self.journal is not None)
        self.journal = entries


cdef int end_thread(ThreadState state) except -1:
    """Nobody could catch an error here. Whoever reads the results will meet it."""
    cdef Stream stream
    state.keep_journal(None)
    for chosen, stream in list(state.selected.values()):
        try:
            finish_backlog(chosen, stream)
        except MemoryError:
            pass
        finally:
            leave(stream)
    for stream in list(state.per_thread.values()):
        with loss.ignored():
            block(stream)
        retire(stream)
        stream.completed = stream.issued  # so that its last mark is never used
    return forget_drained()


cdef int finish_backlog(object chosen, Stream stream) except -1:
    if stream.backlog is not None:
        stream.backlog.keeper = chosen
        try:
            stream.backlog.run("the stream was changed")
        except CUDARuntimeError as error:
            if not loss.put_off(error):  # a block must be able to end on a lost device
                raise
        else:
            stream.backlog.keeper = None  # not after a failure, which leaves work for later
    return 0


cdef list journal():
    return thread_state().journal if journals else None


cdef void leave(Stream stream) noexcept:
    stream.selections -= 1
    if stream.external and stream.selections == 0:
        stream.record_mark()
        stream.parked = True


cpdef ThreadState thread_state():
    global recent_state, recent_thread
    cdef uint64_t thread = this_thread_id()
    if recent_state != NULL and recent_thread == thread:
        return <ThreadState>recent_state
    if ending and thread in ending:
        return ending[thread]
    state = getattr(local, "state", None)
    if state is None:
        state = local.state = ThreadState()
    recent_state = <PyObject*>state
    recent_thread = thread
    return <ThreadState>state


cdef Stream current_stream():
    cdef ThreadState state = thread_state()
    if state.stream is None:
        state.stream = stream_on(state.device_id)
    return state.stream


cpdef Stream stream_on(int device):
    selected = thread_state().selected.get(device)
    return null_stream(device) if selected is None else selected[1]


cpdef Stream resolve_stream(object stream):
    if stream is None:
        return current_stream()
    bind = getattr(stream, "_queue_on", None)
    if bind is None:
        raise TypeError(
            f"stream must be a gpuarray.cuda.Stream or None, not {type(stream).__name__}. "
            "Wrap another library's stream with Stream.from_external, or its handle in "
            "gpuarray.cuda.ExternalStream."
        )
    return bind(thread_state().device_id)
