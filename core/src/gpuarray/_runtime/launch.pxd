cimport cython

from gpuarray._runtime.stream cimport Stream
from gpuarray._runtime.table cimport ga_function


@cython.final
cdef class Function:
    cdef readonly str name
    cdef readonly int device_id
    cdef ga_function handle


# Releases the GIL, so `arguments` must not be a buffer that other threads share.
cdef int launch(
    Function function, unsigned blocks, unsigned threads, const void* arguments, size_t nbytes,
    Stream stream
) except -1
