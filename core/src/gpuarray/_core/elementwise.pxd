from cpython.object cimport PyObject

from gpuarray._core.plans cimport MapPlan
from gpuarray._core.strided cimport Shape, Strided
from gpuarray._runtime.stream cimport Stream


# Launches or defers one map over `shape`. `arrays` holds each operand of `plan`, or NULL for an
# immediate that is already there; for the others, only `computed` must be set. Nothing here checks
# operands.
cdef int run_map(
    MapPlan& plan, PyObject** arrays, const Shape* shape, bint faults, Stream stream
) except -1

# The same, without a mask, into one new array whose axes lie in `order`.
cdef Strided map_to_new(
    MapPlan& plan, PyObject** arrays, const Shape* shape, const int* order, bint faults,
    Stream stream,
)

# The last step of `run_map`, for a plan that has made its choice.
cdef int launch_map(MapPlan& plan, bint faults, Stream stream) except -1

# Casts and broadcasts `source` into `target`. They may overlap. `mask` may be None.
cdef int copy_into(Strided target, Strided source, Strided mask, Stream stream) except -1

cdef int fill_with(Strided target, object value, Stream stream) except -1

cdef Strided filled(const Shape* shape, const int* order, int type, object value, Stream stream)

cdef Strided copy_of(Strided source, int type, char order, Stream stream)
