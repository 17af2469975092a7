"""Lets `gpuarray.optimizing` time a reduction under other divisions of its work, and choose one."""

from libc.stdint cimport uint64_t

from gpuarray._core.kernel cimport find_kernel
from gpuarray._core.plans cimport Layout, Request, reduce_combine
from gpuarray._runtime.backend cimport check
from gpuarray._runtime.storage cimport allocate
from gpuarray._runtime.table cimport ga_event
from gpuarray._runtime.waiting cimport await_event

import threading

from gpuarray._kernels.late_rows import NAMES
from gpuarray._kernels.dtypes import TYPES

cdef enum:
    SPARE_BYTES = 64  # ahead of the partial results: where a trial records its faults

cdef object local = threading.local()
cdef int tuners = 0  # how many threads have one


cdef bint is_tuning() except -1:
    return tuners != 0 and getattr(local, "tuner", None) is not None


def swap_tuner(tuner):
    """Make a function from a Tunable to a division this thread's tuner. Returns the last one."""
    global tuners
    previous, local.tuner = getattr(local, "tuner", None), tuner
    tuners += (tuner is not None) - (previous is not None)
    return previous


cdef str spelled(Layout& layout):
    cdef int d
    return ",".join([
        f"{layout.axes[d].extent}:{layout.axes[d].strides[0]}" for d in reversed(range(layout.rank))
    ])


cdef class Tunable:
    """A division is a pair: log2 of a block's lanes, and log2 of the elements of a thread."""

    cdef int hold(
        self, str label, const ReducePlan& plan, const Arguments& arguments, Kernel kernel,
        Stream stream,
    ) except -1:
        self.plan, self.arguments = plan, arguments
        self.label, self.kernel, self.stream = label, kernel, stream
        return 0

    @property
    def signature(self):
        """The kernel, and the extent and stride of each kept and each reduced axis."""
        kept, reduced = spelled(self.plan.kept), spelled(self.plan.reduced)
        return f"{self.label} {self.kernel.function.name} keep {kept} reduce {reduced}"

    @property
    def device_id(self):
        return self.stream.device_id

    @property
    def default(self):
        return self.plan.lanes_log2(), self.plan.each_log2()

    @property
    def can_time(self):
        """False during a capture, when nothing runs."""
        return not self.stream.frozen

    def allows(self, int lanes, int each):
        return self.plan.allows(lanes, each) or (lanes, each) == self.default

    def time(self, int lanes, int each, int repeats):
        """The seconds that the device takes for this many runs, which the program never sees."""
        cdef ReducePlan plan = self.plan
        cdef Context context = self.context()[0]
        if not self.allows(lanes, each):
            raise ValueError(f"{self.signature} cannot be divided as {(lanes, each)}")
        try:
            self.divide(lanes, each, True)
            return time_runs(self, repeats)
        finally:
            self.plan, self.scratch = plan, None
            self.context()[0] = context

    cdef int tune(self) except -1:
        lanes, each = local.tuner(self)
        if not self.allows(lanes, each):
            lanes, each = self.default
        self.divide(lanes, each, False)
        return 0

    cdef int run(self) except -1:
        self.kernel.run(self.arguments, self.stream)
        if self.plan.splits > 1:
            self.combine(<char*>self.scratch.address() + SPARE_BYTES)
        return 0

    cdef Context* context(self) noexcept:
        return <Context*>(self.arguments.bytes + self.context_place)

    cdef int divide(self, int lanes, int each, bint trial) except -1:
        cdef char* start = NULL
        self.plan.redivide(lanes, each)
        cdef bint partial = self.plan.splits > 1 or (trial and self.hides_trials())
        cdef uint64_t states = self.plan.splits * self.plan.outputs * partial
        if partial or trial:
            self.scratch = allocate(SPARE_BYTES + states * self.state_size, self.stream)
            start = self.scratch.acquire(self.stream, True)
        if trial:
            self.context().fault = start
        self.plan.repack(
            self.arguments, self.kernel.geometry, start + SPARE_BYTES if partial else NULL
        )
        return 0

    cdef bint hides_trials(self) noexcept:
        """Whether a trial must stop short of the output. A built-in reduction's is a new array."""
        return False

    cdef int combine(self, void* partials) except -1:
        cdef Arguments second
        cdef Request request = self.plan.request
        request.skeleton, request.generic_only = reduce_combine, True
        self.plan.pack_combine(second, self.context()[0], partials)
        return find_kernel(request, self.stream).run(second, self.stream)


cdef object time_runs(Tunable work, int repeats):
    """With the table's own events: recording an Event would run the stream's deferred work."""
    cdef Stream stream = work.stream
    cdef int device = stream.device_id
    cdef ga_event start = 0, end = 0
    cdef float milliseconds
    try:
        check(stream.api.event_create(device, 0, &start), "create an event")
        check(stream.api.event_create(device, 0, &end), "create an event")
        work.run()  # keeps the device busy while the first timed launch is queued
        check(stream.api.event_record(device, start, stream.handle), "record an event")
        for _ in range(repeats):
            work.run()
        check(stream.api.event_record(device, end, stream.handle), "record an event")
        await_event(stream.api, device, end, False)
        check(stream.api.event_elapsed(device, start, end, &milliseconds), "time a trial")
    finally:
        if start != 0:
            stream.api.event_destroy(device, start)
        if end != 0:
            stream.api.event_destroy(device, end)
    return milliseconds * 1e-3


cdef Tunable tuned(
    const ReducePlan& plan, const Arguments& arguments, Kernel kernel, Stream stream
):
    cdef Tunable work = Tunable()
    label = f"{NAMES[plan.request.operation]}({TYPES[plan.request.stored[0]].name})"
    work.hold(label, plan, arguments, kernel, stream)
    work.state_size = LARGEST_STATE
    work.tune()
    return work
