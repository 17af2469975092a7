cimport cython

from gpuarray._core.strided cimport Strided
from gpuarray._runtime.storage cimport Storage
from gpuarray._runtime.stream cimport Stream


@cython.final
cdef class Census:
    cdef readonly Py_ssize_t total
    cdef Py_ssize_t size, tiles
    cdef Storage storage  # the runs of bits, and then the running totals
    cdef Stream stream

    cpdef Strided positions(self)

    # `array` must be aligned, with its elements `step` bytes apart in C order.
    cdef Strided select(self, Strided array, Py_ssize_t step)
    cdef int expand(self, Strided array, Py_ssize_t step, Strided values) except -1


# Whether the axes from `first` up to `last` can be walked with one step, which it then stores.
cdef bint has_one_step(Strided array, int first, int last, Py_ssize_t* step) noexcept

cpdef Strided unravel(Strided positions, object shape, bint axes_first, Py_ssize_t missing)
