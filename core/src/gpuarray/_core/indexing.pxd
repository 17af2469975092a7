from gpuarray._core.strided cimport Strided


cdef Strided get_item(Strided array, object key)

cdef int set_item(Strided array, object key, object value) except -1

# Broadcasts a scalar, host data or a device array into `target`, casting it as assignment does.
cdef int assign(Strided target, object value) except -1
