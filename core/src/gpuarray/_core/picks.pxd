from gpuarray._core.index_arrays cimport Index
from gpuarray._core.strided cimport MAX_RANK, Shape, Strided
from gpuarray._runtime.stream cimport Stream


cdef class Picks:
    cdef Strided array
    cdef Py_ssize_t offset  # from the array's first element
    cdef Shape shape
    cdef Py_ssize_t steps[MAX_RANK]  # through the array, besides what the indices add
    cdef int first, last  # the indices are broadcast to these axes of `shape`
    cdef list indices
    cdef int code  # of the fault that an index raises


# The elements in these axes of the shape.
cdef Py_ssize_t count_between(Picks picks, int first, int last) except -1

# The stride of one of the indices along an axis of the shape.
cdef Py_ssize_t index_stride(Picks picks, Index index, int axis) noexcept

# Copies to `listed`, or scatters from it, or from `scalar` if it is None. Nothing is cast.
cdef int move(Picks picks, Strided listed, object scalar, bint scatter, Stream stream) except -1

cdef int check(Picks picks, Stream stream) except -1

cdef Strided list_places(Picks picks, Py_ssize_t start, Stream stream)

# Replaces the first `count` indices, and the steps along their axes, by one list of places.
cdef int combine(Picks picks, int count, bint keep_last, Stream stream) except -1
