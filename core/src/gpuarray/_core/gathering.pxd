cimport cython

from gpuarray._core.picks cimport Picks
from gpuarray._core.strided cimport Strided


@cython.final
cdef class Selection(Picks):
    # Follows the setting of the fields.
    cdef int prepare(self) except -1

    cpdef Strided gather(self, Strided out=*)
    cpdef int scatter(self, object value) except -1
    cpdef Strided positions(self, Py_ssize_t start=*)


# A value to assign, as a device array, or as it is if it is a host scalar.
cdef object assigned_value(object value, int type)

# It with no more axes than `rank`, if those in front can go.
cdef Strided without_leading_axes(Strided value, int rank)
