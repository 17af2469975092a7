from gpuarray._core.strided cimport Strided


cdef class Operators(Strided):
    pass
