from gpuarray._core.strided cimport Strided


# Gives a new array its storage: new memory if `memory` is None, else a pointer's or an array's.
cdef int place(Strided array, object memory, object offset, object strides) except -1

# `ndarray.resize`. `is_shared` says that something else refers to the array object.
cdef int resize(Strided array, object shape, bint refcheck, bint is_shared) except -1
