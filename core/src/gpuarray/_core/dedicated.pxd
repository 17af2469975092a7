cimport cython

from gpuarray._core.plans cimport Arguments
from gpuarray._runtime.stream cimport Stream


@cython.final
cdef class Launcher:
    cdef readonly str name
    cdef readonly int threads
    cdef dict functions  # by device
    cdef readonly object recipe  # None if the wheel ships it

    cdef int run(self, Arguments& arguments, Stream stream) except -1


cpdef Launcher dedicated(str name)
