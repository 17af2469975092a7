from gpuarray._core.strided cimport Strided


# Names `ndarray`, which is built on this module.
cdef int set_plain_class(type cls) except -1

# Whether `value` is exactly an `ndarray`. It is all that the fast paths pay for subclasses.
cdef bint is_plain(object value) noexcept

# A view of class `cls`, which `__array_finalize__` completes from `source`.
cdef Strided cast_view(Strided array, object cls, object source)

cpdef Strided plain_view(Strided array)
cpdef Strided inherit(Strided result, object template)
cpdef object wrap_like(Strided result, object model, object context=*)

cpdef bint overrides_ufuncs(object value) except -1

# Whether a ufunc must treat this operand by the protocols: it is a subclass, or it overrides.
cdef bint is_special(object value) except -1
