from gpuarray._core.strided cimport Strided
from gpuarray._runtime.stream cimport Stream


# A new array from host data, or from nested sequences that hold device arrays.
cdef Strided from_host(object value, object dtype, char order, Stream stream)

cdef object to_host(Strided array, char order, object out, Stream stream, bint blocking)

cdef int overwrite_from_host(Strided array, object host, Stream stream) except -1

# A `where=` argument as a boolean array; None if it is just True.
cdef Strided read_mask(object where, Stream stream)
