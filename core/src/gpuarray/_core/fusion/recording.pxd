from cpython.object cimport PyObject

from gpuarray._core.plans cimport MapPlan
from gpuarray._core.strided cimport Shape, Strided
from gpuarray._runtime.stream cimport Stream

# Notes for `explain` why the next launch was not deferred. It is always False.
cdef bint declined(str reason) except -1

# Both take a map without a mask or faults, described as for `run_map`.

# The pending result, or None if the map must run at once.
cdef Strided record_new(
    MapPlan& plan, PyObject** arrays, const Shape* shape, const int* order, Stream stream
)

# Defers a write to the map's one output, or does it with the pending inputs fused in. False if it
# is left to the caller. No input may overlap the output, other than element for element.
cdef bint record_write(MapPlan& plan, PyObject** arrays, Stream stream) except -1
