cimport cython

from gpuarray._core.strided cimport Strided
from gpuarray._runtime.stream cimport Stream

# IndexMode in core/cuda/indexing/indices.cuh.
cpdef enum Mode:
    RAISE, WRAP, CLIP, STRICT, SKIP


@cython.final
cdef class Index:
    cdef Strided values  # None until host values are uploaded
    cdef object host  # a NumPy array, or None
    cdef Py_ssize_t extent, step  # of the axis that it indexes
    cdef int axis
    cdef int mode
    cdef bint distinct  # known to name no position twice

    cdef int prepare(self, int code, Stream stream) except -1
    cdef bint is_distinct(self) except -1


# `values` is a device array or a NumPy array, of integers.
cdef Index new_index(object values, Py_ssize_t extent, Py_ssize_t step, int axis, int mode)

# Whether each element's address is a multiple of its size.
cdef bint is_aligned(Strided array) noexcept
