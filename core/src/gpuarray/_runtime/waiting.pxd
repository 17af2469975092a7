from gpuarray._runtime.table cimport ga_backend, ga_event, ga_stream

# Whether this thread runs the signal handlers. Any other may as well block in the driver.
cdef bint hears_signals() noexcept

# Whether a wait that has polled must still end with the driver's own.
cdef bint must_confirm() noexcept

# Whether the stream runs dry within a millisecond. A longer wait needs an event, since other
# threads may go on feeding the stream.
cdef bint poll_stream(const ga_backend* api, int device, ga_stream stream) except -1

# Whether the event is done within a moment. If not, the signal handlers have run, and may have
# raised. `waited` starts at 0, and adds up the seconds. With `sleeps` it never spins.
cdef bint poll_event(
    const ga_backend* api, int device, ga_event event, bint sleeps, double* waited
) except -1

# The whole wait for an event that nobody records again meanwhile.
cdef int await_event(const ga_backend* api, int device, ga_event event, bint sleeps) except -1
