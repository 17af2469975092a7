cimport cython

from gpuarray._core.gathering cimport Selection
from gpuarray._core.strided cimport Strided


@cython.final
cdef class Key:
    cdef tuple basic  # the key with whole slices in place of its arrays
    cdef list entries
    cdef int first  # the axis of the result where those of the arrays start
    cdef bint gives_scalar

    # Each takes the view that `basic` picks.
    cdef Selection selection(self, Strided view, int code)
    cdef Strided read(self, Strided view)
    cdef int write(self, Strided view, object value) except -1


cdef bint is_host_integer(object index) except -1

# What `array[index]` selects, for one array of integers.
cdef Selection select_rows(Strided array, Strided index)
