from gpuarray._core.strided cimport Strided
from gpuarray._runtime.stream cimport Stream


# Whether `target` is aligned, dense in `order` and apart from the parts.
cdef bint can_fill_directly(Strided target, list parts, const int* order) except -1

# Casts the parts into such a target, one after another along `axis`.
cdef int fill(list parts, Strided target, int axis, const int* order, Stream stream) except -1
