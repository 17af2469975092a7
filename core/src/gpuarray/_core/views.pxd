from gpuarray._core.strided cimport Strided


cdef Strided whole_view(Strided array)

# `copy` is True, False, or None to copy only if it must.
cdef Strided reshape(Strided array, object shape, char order, object copy)

cdef Strided ravel(Strided array, char order, bint always_copy)

# None reverses the axes.
cdef Strided transpose(Strided array, object axes)

cdef Strided squeeze(Strided array, object axis)

cdef Strided reinterpret(Strided array, int type)

# The real (0) or imaginary (1) parts of a complex array.
cdef Strided complex_part(Strided array, int part)

cpdef Strided broadcast_view(Strided array, object shape)
