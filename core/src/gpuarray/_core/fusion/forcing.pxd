cimport cython

from gpuarray._core.fusion.graph cimport Encoding, Node, Nodes, Planner, Span
from gpuarray._core.fusion.window cimport Window
from gpuarray._core.kernel cimport Kernel
from gpuarray._runtime.storage cimport Storage
from gpuarray._runtime.stream cimport Stream


# The caller of a method holds the lock, unless the method is one of `Backlog`.
@cython.final
cdef class Scheduler(Window):
    # Stores these pinned nodes, and unpins them whatever happens.
    cdef int compute(self, Nodes& nodes) except -1
    cdef int compute_in_order(self) except -1
    cdef int work_off(self, Nodes& stack, bint with_companions) except -1
    cdef int advance(self, Node* node, bint with_companions, Nodes& stack) except -1
    cdef int run_plan(self, Planner& planner, Encoding& encoding, const char* reason) except -1
    cdef bint launch_fused(
        self, Kernel kernel, Planner& planner, Encoding& encoding, Node* root, const char* reason
    ) except -1
    cdef int run_unfused(self, Planner& planner, const char* reason) except -1
    cdef int note_fused(self, Planner& planner, Node* root, str last, const char* reason) except -1
    cdef void unpin_all(self, Nodes& nodes) noexcept


cdef inline Scheduler scheduler_of(Stream stream):
    if stream.backlog is None:
        return start_scheduler(stream)
    return <Scheduler>stream.backlog


cdef Scheduler start_scheduler(Stream stream)

# Computes whatever is pending and reads these bytes of `storage`, ahead of a write on `stream`.
cdef int compute_readers(Storage storage, Span span, Stream stream) except -1

# Computes those of these storages that are pending, in shared kernels where it can.
cdef int compute_together(list storages) except -1
