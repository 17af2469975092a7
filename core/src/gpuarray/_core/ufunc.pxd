cimport cython

from gpuarray._core.ufunc_launch cimport Launcher


@cython.final
cdef class ufunc(Launcher):
    cdef dict __dict__
