"""Element types, and scalars on their way into a kernel."""

from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.string cimport memcpy

from gpuarray._core.plans cimport immediate

import warnings

import numpy

from gpuarray._kernels.dtypes import TYPES

# bfloat16 joins both when it is first met, since only the user's program imports ml_dtypes.
cdef list dtypes = [None if row.code == "E" else numpy.dtype(row.name) for row in TYPES]
cdef dict ids = {dtype: index for index, dtype in enumerate(dtypes) if dtype is not None}
cdef object numpy_dtype = numpy.dtype, dtype_class = type(numpy.dtype)


cdef int type_of(object dtype) except -1:
    if not isinstance(dtype, numpy_dtype):
        # numpy.dtype would read a class from numpy.dtypes as "object".
        dtype = numpy_dtype(dtype.type if isinstance(dtype, dtype_class) else dtype)
    found = ids.get(dtype)
    if found is not None:
        return found
    if dtype.name == "bfloat16" and dtype.isnative:
        dtypes[BFLOAT16] = dtype
        ids[dtype] = BFLOAT16
        return BFLOAT16
    names = ", ".join([row.name for row in TYPES])
    raise TypeError(f"gpuarray does not support the dtype {dtype}. Use one of {names}.")


cdef object dtype_of(int type):
    return dtypes[type]


def supported_dtype(dtype):
    """The NumPy dtype that `dtype` names. TypeError unless arrays can hold it."""
    return dtypes[type_of(dtype)]


def type_code(dtype):
    """The letter that the kernel tables use for `dtype`."""
    return TYPES[type_of(dtype)].code


cdef bint fits(long long value, int type) noexcept:
    cdef int bits = 8 * size_of(type)
    if type >= UINT8:
        return value >= 0 and (bits == 64 or value >> bits == 0)
    return value >> (bits - 1) == value >> 63


cdef int set_immediate(Operand* operand, object value, int type) except -1:
    cdef int overflow
    cdef long long whole
    cdef double real
    cdef float single
    cdef bint is_int = value.__class__ is int
    operand.access, operand.size = immediate, size_of(type)
    operand.stored = operand.computed = type
    operand.value[0] = operand.value[1] = 0
    if type == FLOAT64 and (is_int or isinstance(value, float)):
        real = value
        memcpy(operand.value, &real, 8)
        return 0
    if type == FLOAT32 and (is_int or isinstance(value, float)):
        single = <float><double>value
        memcpy(operand.value, &single, 4)
        return 0
    if is_int and is_integer(type):
        whole = PyLong_AsLongLongAndOverflow(value, &overflow)
        if not overflow and fits(whole, type):
            memcpy(operand.value, &whole, operand.size)
            return 0
    dtype = dtypes[type]
    if getattr(value, "dtype", None) is not dtype:
        with numpy.errstate(all="ignore"):
            value = numpy.asarray(value, dtype)
    cdef bytes raw = value.tobytes()
    if len(raw) != operand.size:
        raise ValueError(f"expected one value, but got an array of shape {value.shape}")
    memcpy(operand.value, <const char*>raw, operand.size)
    return 0


cdef int warn_if_imaginary_is_lost(int source, int target) except -1:
    if source >= COMPLEX64 and BOOL < target < COMPLEX64:
        warnings.warn(
            f"Casting {dtypes[source]} to {dtypes[target]} discards the imaginary part",
            numpy.exceptions.ComplexWarning,
        )
    return 0
