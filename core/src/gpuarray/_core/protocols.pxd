from gpuarray._core.methods cimport Methods


cdef class Protocols(Methods):
    pass
