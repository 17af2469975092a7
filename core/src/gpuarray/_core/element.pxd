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


cdef inline void move_as_bytes(Operand* source, Operand* target) noexcept:
    """Lets one kernel for each size serve every copy that keeps the bits."""
    cdef int size = target.size
    cdef bint integers = is_integer(source.stored) and is_integer(target.stored)
    if source.stored == target.stored or (integers and source.size == size):
        source.stored = source.computed = target.stored = target.computed = (
            UINT8 if size == 1 else UINT16 if size == 2 else UINT32 if size == 4
            else UINT64 if size == 8 else COMPLEX128
        )
