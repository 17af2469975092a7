from gpuarray._core.plans cimport Operand

# The order of TYPES in gpuarray/_kernels/dtypes.py.
cdef enum:
    BOOL, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64
    FLOAT16, BFLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128


# The id of anything that numpy.dtype takes. TypeError if it is not supported.
cdef int type_of(object dtype) except -1

cdef object dtype_of(int type)

# Converts a Python or NumPy scalar as NumPy would, and makes it an immediate operand.
cdef int set_immediate(Operand* operand, object value, int type) except -1

cdef int warn_if_imaginary_is_lost(int source, int target) except -1


cdef inline int size_of(int type) noexcept:
    return 1 << ((0x433211321032100ULL >> (4 * type)) & 15)


cdef inline bint is_integer(int type) noexcept:
    return INT8 <= type <= UINT64
