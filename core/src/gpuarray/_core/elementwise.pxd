from cpython.object cimport PyObject

from gpuarray._core.plans cimport MapPlan
from gpuarray._core.strided cimport Shape, Strided
from gpuarray._runtime.stream cimport Stream


# Launches one map over `shape`. `arrays` holds each operand of `plan`, or NULL for an immediate
# that is already there; for the others, only `computed` must be set. Nothing here checks operands.
cdef int run_map(
    MapPlan& plan, PyObject** arrays, const Shape* shape, bint faults, Stream stream
) except -1

# The last step of `run_map`, for a plan that has made its choice.
cdef int launch_map(MapPlan& plan, bint faults, Stream stream) except -1

# Casts and broadcasts `source` into `target`. They may overlap. `mask` may be None.
cdef int copy_into(Strided target, Strided source, Strided mask, Stream stream) except -1

cdef int fill_with(Strided target, object value, Stream stream) except -1

cdef Strided copy_of(Strided source, int type, char order, Stream stream)
