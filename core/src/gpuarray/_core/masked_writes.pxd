from gpuarray._core.strided cimport Strided


# The mask on the device, to be broadcast against the view whose axes it indexes.
cdef Strided spread_mask(object mask, int axis_in_view, Strided view)

# The same for values, if they do not vary along axis `first` of the selection, which replaces the
# mask's `axes`. Otherwise None.
cdef Strided spread_values(Strided values, int axis_in_view, int axes, int first, Strided view)

# Writes one value for each true element. `view` is as `Census.expand` needs it. Waits.
cdef int expand(object mask, Strided view, Py_ssize_t step, Strided values) except -1

# Writes a host scalar where a spread mask is true.
cdef int fill_where(Strided mask, Strided view, object value) except -1
