from gpuarray._core.operators cimport Operators


cdef class Methods(Operators):
    pass
