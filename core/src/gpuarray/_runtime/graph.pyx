"""Capturing a stream's work, and replaying it.

A graph holds addresses, so it owns all that they point to. Storage that the capture touches is
kept, and acquired again at each launch. Memory that is allocated during the capture comes from
arenas of the graph's own: it is reused within the graph, and by nothing else while that lives.
"""

cimport cython
from cpython.object cimport PyObject
from cpython.pylifecycle cimport Py_IsInitialized
from cpython.ref cimport _Py_REFCNT

from gpuarray._runtime.backend cimport check
from gpuarray._runtime.pool cimport Arena
from gpuarray._runtime.storage cimport Storage
from gpuarray._runtime.stream cimport (
    Capture, Stream, after_queueing, catch_up, current_stream, null_stream, resolve_stream,
    run_backlogs,
)
from gpuarray._runtime.table cimport GA_STREAM_PER_THREAD, ga_graph

import contextlib
import functools

from gpuarray import _settings
from gpuarray._runtime.allocation import hold_frees
from gpuarray._runtime.errors import CUDARuntimeError


@cython.final
@cython.no_gc
cdef class Commands:
    """One graph of the back end's."""

    cdef Stream stream
    cdef ga_graph handle

    def __dealloc__(self):
        if self.handle:
            self.stream.api.graph_destroy(self.stream.device_id, self.handle)


@cython.final
@cython.no_gc_clear
cdef class Recording(Capture):
    cdef Stream stream
    cdef list frozen  # the streams that must stay idle meanwhile
    cdef list steps  # Commands, and between them the calls of the host's libraries
    cdef set launched_on
    cdef bint may_fault, synchronous
    cdef Py_ssize_t credit  # how many of `touched` the next search for temporaries may look at

    def __cinit__(self):
        self.touched, self.arenas, self.kept = {}, {}, []
        self.steps, self.launched_on = [], set()

    def __del__(self):
        cdef Stream stream
        cdef Arena arena
        if not Py_IsInitialized():
            return
        for stream in self.launched_on:
            stream.wait_for(stream.mark())
        for arena in self.arenas.values():
            arena.reserved, arena.orphaned = False, True
            arena.trim()

    cdef int forget_dead(self) except -1:
        """Let go of the graph's own temporaries, so that it can use their memory again."""
        cdef Storage storage
        self.credit += 64
        if self.credit < len(self.touched):
            return 0
        self.credit = 0
        for storage in list(self.touched):
            # The references are those of the dict, the list and this loop.
            if _Py_REFCNT(<PyObject*>storage) == 3 and storage.chunk != NULL:
                if storage.arena.reserved and storage.arena in self.arenas.values():
                    del self.touched[storage]
        return 0

    cdef int begin_step(self) except -1:
        cdef int status
        with nogil:
            status = self.stream.api.capture_begin(self.stream.device_id, self.stream.handle)
        return check(status, "begin a capture")

    cdef int end_step(self) except -1:
        cdef Commands commands = Commands()
        cdef Stream stream = self.stream
        cdef int status
        commands.stream = stream
        with nogil:
            status = stream.api.capture_end(stream.device_id, stream.handle, &commands.handle)
        check(status, "make a graph of the captured work")
        self.steps.append(commands)
        return 0

    cdef int close(self) except -1:
        try:
            return self.end_step()
        finally:
            self.stream.capture = None
            self.thaw()

    cdef int thaw(self) except -1:
        cdef Stream each
        for each in self.frozen:
            each.frozen -= 1
        hold_frees(False)
        return 0


@cython.final
cdef class Graph:
    """Work that `Stream.end_capture` has collected, to be launched any number of times.

    It reads and writes the arrays that it did during the capture, and keeps them alive. Sizes and
    Python numbers stay what they were then.
    """

    cdef Recording recording
    cdef object __weakref__

    def __init__(self, *args, **options):
        raise TypeError("A Graph comes from Stream.end_capture")

    def launch(self, stream=None):
        """Queue the work on `stream`, or on the current one. It does not wait."""
        cdef Recording recording = self.recording
        cdef Stream queue = resolve_stream(stream)
        cdef Storage storage
        cdef ga_graph handle
        cdef int status
        if queue.device_id != recording.stream.device_id:
            raise ValueError(
                f"A graph of device {recording.stream.device_id} cannot be launched on a stream "
                f"of device {queue.device_id}"
            )
        if queue.frozen:
            raise CUDARuntimeError("A graph cannot be launched while a stream is being captured")
        for storage, write in recording.touched.items():
            storage.acquire(queue, write)
        if queue not in recording.launched_on:
            for other in tuple(recording.launched_on):
                if (<Stream>other).is_spent():
                    recording.launched_on.discard(other)
            recording.launched_on.add(queue)
        if recording.may_fault:
            queue.may_fault = True
            if queue is not recording.stream:
                queue.replayed = {
                    other for other in queue.replayed or () if not (<Stream>other).is_spent()
                } | {recording.stream}
        for step in recording.steps:
            if not isinstance(step, Commands):
                queue.wait()
                step()
                continue
            handle = (<Commands>step).handle
            with nogil:
                status = queue.api.graph_launch(queue.device_id, handle, queue.handle)
            after_queueing(queue)
            check(status, "launch a graph")
        if recording.synchronous:
            queue.wait()
            queue.raise_fault()


def begin_capture(Stream stream not None, bint blocking):
    """A `blocking` stream takes turns with the null stream."""
    cdef Recording recording = Recording()
    cdef Stream each
    if stream.capture is not None:
        raise CUDARuntimeError("The stream is being captured already: call end_capture first")
    if stream.handle <= GA_STREAM_PER_THREAD:
        raise CUDARuntimeError("A default stream cannot be captured: use gpuarray.cuda.Stream()")
    recording.stream = stream
    recording.frozen = [stream, null_stream(stream.device_id)] if blocking else [stream]
    run_backlogs(stream.device_id, b"a capture began")
    for each in recording.frozen:
        if not each.frozen:
            each.wait()
            each.raise_fault()
    # First, since another thread could otherwise record a mark into the graph.
    hold_frees(True)
    for each in recording.frozen:
        each.frozen += 1
    try:
        recording.begin_step()
    except BaseException:
        recording.thaw()
        raise
    stream.capture = recording


def end_capture(chosen, Stream stream not None):
    """`chosen` is the user's object for the stream, which the graph keeps alive."""
    cdef Recording recording = <Recording>stream.capture
    cdef Graph graph = Graph.__new__(Graph)
    if recording is None:
        raise CUDARuntimeError("The stream is not being captured: call begin_capture first")
    recording.kept.append(chosen)
    try:
        catch_up(stream, "a capture ended")
        recording.credit = len(recording.touched)
        recording.forget_dead()
    finally:
        recording.close()
    recording.may_fault, stream.may_fault = stream.may_fault, False
    recording.synchronous = _settings.sync()
    graph.recording = recording
    return graph


def call_in_order(function, *arguments):
    """Call a host library's function now or, during a capture, at that point of each launch.

    The arguments must not hold storage, but only memory that was acquired on the current stream.
    """
    cdef Recording recording = <Recording>current_stream().capture
    if recording is None:
        function(*arguments)
        return
    with outside_capture():
        recording.steps.append(functools.partial(function, *arguments))


@contextlib.contextmanager
def outside_capture():
    """Suspend the current stream's capture, if any, for a library's set-up that could spoil it."""
    cdef Recording recording = <Recording>current_stream().capture
    if recording is None:
        yield
        return
    recording.end_step()
    try:
        yield
    finally:
        recording.begin_step()


def finish_set_up():
    """Wait for what a library's set-up has left on the null stream. Call it `outside_capture`.

    Non-blocking streams would overtake that work. While a capture other than the current stream's
    freezes the null stream, the library cannot have used it, and neither may we.
    """
    cdef Recording own = <Recording>current_stream().capture
    cdef Stream null = null_stream(current_stream().device_id)
    cdef int status
    if not null.frozen:
        null.wait()
    elif null.frozen == 1 and own is not None and null in own.frozen:
        with nogil:
            status = null.api.stream_synchronize(null.device_id, null.handle)
        check(status, "finish a library's set-up")


def keep_for_graph(thing):
    """If the current stream is being captured, keep `thing` alive as long as the graph."""
    cdef Capture capture = current_stream().capture
    if capture is not None:
        capture.kept.append(thing)
