# What is done to all the streams of a device. A part of stream.pyx.


cdef list streams_of(int device):
    return [stream for stream in living.copy() if (<Stream>stream).device_id == device]


def living_streams():
    return list(living)


cpdef int run_backlogs(int device, bytes reason) except -1:
    cdef Stream stream
    for stream in streams_of(device):
        catch_up(stream, reason)
    return 0


cdef int relieve_backlogs(int device) except -1:
    cdef Stream stream
    for stream in streams_of(device):
        if stream.backlog is not None:
            stream.backlog.relieve()
    return 0


def release_allocator(tuple allocator):
    """Queue the deferred work that has yet to call it, on every stream."""
    cdef Stream stream
    errors = []
    for stream in living.copy():
        try:
            if stream.backlog is not None:
                stream.backlog.release(allocator)
        except BaseException as error:
            errors.append(error)
    if errors:
        raise errors.pop()


cpdef int await_streams(int device) except -1:
    """`Stream.await_queued` for a call that blocks behind the whole device.

    That call still waits for the streams of other libraries, which cannot be asked.
    """
    cdef Stream stream, current
    if not hears_signals():
        return 0
    current = stream_on(device)
    if not current.frozen:
        poll_queued(current)
    # These handles may be destroyed or captured as soon as the GIL is released.
    for stream in [*living, *draining]:
        if stream is current or stream.device_id != device or stream.frozen:
            continue
        if (
            stream.parked or stream.thread != 0
            or stream.api.stream_query(device, stream.handle) == GA_NOT_READY
        ):
            poll_ticket(stream, stream.mark())
    return 0


def await_loading(int device):
    """Precedes the loading of a module, which blocks behind the whole device."""
    # Another thread's own stream is marked through the null stream, which may be frozen.
    if not null_stream(device).frozen:
        await_streams(device)


def synchronize_device(int device, bint queued_only=False):
    """With `queued_only`, deferred work and faults stay as they are."""
    cdef const ga_backend* api = table()
    cdef Stream stream
    cdef Ticket ticket
    cdef int status
    check_device(device)
    for stream in living:
        if stream.frozen and stream.device_id == device:
            stream.check_not_frozen()
    if not queued_only:
        run_backlogs(device, b"the device was synchronised")
    await_streams(device)
    streams = streams_of(device)
    for stream in streams:
        stream.check_not_frozen()
    # Another thread may be about to launch a kernel that it has announced.
    stream_on(device).may_fault = False
    tickets = [(stream, start_waiting(stream)) for stream in streams]
    with nogil:
        status = api.device_synchronize(device)
    check(status, "finish a device's work")
    for stream, ticket in tickets:
        stream.completed = max(stream.completed, ticket)
    forget_drained()
    lingering.release()
    for stream in () if queued_only else watched[:]:
        if stream.device_id == device:
            stream.raise_fault()
