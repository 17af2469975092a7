"""Waits for the device that Ctrl-C can end.

Note "Interrupts"
-----------------
Python runs signal handlers in the main thread, and not while that is blocked in a driver. So the
main thread polls, and runs them between its questions. Whatever they raise ends the wait, but not
the device's work, which may still read and write memory. That makes three kinds of wait:

- `Stream.wait` and everything named `await_*` may raise before the work is done.
- `Stream.wait_for` and `Stream.block` never do. They are for destructors, and for work on host
  memory that we could not keep alive.
- A call that blocks behind earlier work, such as a copy to pageable memory or a free, has
  `Stream.await_queued` or `await_streams` before it. It then happens whole or not at all.
"""

import os
import threading

from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport PyThread_get_thread_ident
from libc.stdint cimport uintptr_t

from gpuarray._runtime.backend cimport check
from gpuarray._runtime.table cimport GA_NOT_READY, GA_OK


cdef extern from "waiting.h" namespace "ga::waiting" nogil:
    ctypedef int (*Query)(int, uintptr_t) noexcept nogil

    int poll(Query query, int device, uintptr_t handle, double seconds, bint sleeps, double* waited)


cdef double BY_HANDLE = 1e-3
cdef double BETWEEN_SIGNALS = 20e-3

cdef unsigned long main_thread = threading.main_thread().ident
cdef bint polls = True, confirms = False


def set_polling(bint enabled):
    """Turn polling off for a simulated device, which gets on only while a call blocks.

    It returns the previous setting.
    """
    global polls
    previous, polls = polls, enabled
    return previous


def confirm_waits():
    """End each later wait with the driver's own.

    Only that shows what kernels print, and lets a stream-ordered pool release what was freed.
    """
    global confirms
    confirms = True


def note_fork():
    global main_thread
    main_thread = PyThread_get_thread_ident()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=note_fork)


cdef bint hears_signals() noexcept:
    return polls and main_thread == <unsigned long>PyThread_get_thread_ident()


cdef bint must_confirm() noexcept:
    return confirms


cdef bint poll_stream(const ga_backend* api, int device, ga_stream stream) except -1:
    cdef double waited = 0
    cdef int status
    with nogil:
        status = poll(<Query>api.stream_query, device, stream, BY_HANDLE, False, &waited)
    if status != GA_NOT_READY:
        check(status, "finish a stream's work")
    return status == GA_OK


cdef bint poll_event(
    const ga_backend* api, int device, ga_event event, bint sleeps, double* waited
) except -1:
    cdef int status
    with nogil:
        status = poll(<Query>api.event_query, device, event, BETWEEN_SIGNALS, sleeps, waited)
    if status == GA_NOT_READY:
        PyErr_CheckSignals()
    else:
        check(status, "finish a stream's work")
    return status == GA_OK


cdef int await_event(const ga_backend* api, int device, ga_event event, bint sleeps) except -1:
    cdef double waited = 0
    cdef int status
    if hears_signals():
        while not poll_event(api, device, event, sleeps, &waited):
            pass
        if not confirms:
            return 0
    with nogil:
        status = api.event_synchronize(device, event)
    return check(status, "wait for an event")
