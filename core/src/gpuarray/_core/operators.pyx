"""Python's operators on arrays. Each one calls a ufunc."""

from cpython.object cimport Py_EQ, Py_NE

from gpuarray._core.element cimport FLOAT16
from gpuarray._core.ufunc cimport ufunc

from collections.abc import Sequence

import numpy

from gpuarray._core.ufunc import UFUNCS

cdef ufunc add = UFUNCS["add"]
cdef ufunc subtract = UFUNCS["subtract"]
cdef ufunc multiply = UFUNCS["multiply"]
cdef ufunc divide = UFUNCS["divide"]
cdef ufunc floor_divide = UFUNCS["floor_divide"]
cdef ufunc remainder = UFUNCS["remainder"]
cdef ufunc left_shift = UFUNCS["left_shift"]
cdef ufunc right_shift = UFUNCS["right_shift"]
cdef ufunc bitwise_and = UFUNCS["bitwise_and"]
cdef ufunc bitwise_or = UFUNCS["bitwise_or"]
cdef ufunc bitwise_xor = UFUNCS["bitwise_xor"]
cdef ufunc power = UFUNCS["power"]
cdef ufunc square = UFUNCS["square"]
cdef ufunc sqrt = UFUNCS["sqrt"]
cdef ufunc reciprocal = UFUNCS["reciprocal"]
cdef ufunc negative = UFUNCS["negative"]
cdef ufunc positive = UFUNCS["positive"]
cdef ufunc absolute = UFUNCS["absolute"]
cdef ufunc invert = UFUNCS["invert"]
cdef ufunc quotient_and_remainder = UFUNCS["divmod"]
# In the order of Py_LT to Py_GE.
cdef list comparisons = [
    UFUNCS[name]
    for name in ("less", "less_equal", "equal", "not_equal", "greater", "greater_equal")
]
cdef tuple operand_types = (int, float, complex, list, tuple, range, numpy.number, numpy.bool)


cdef bint is_operand(object value) except -1:
    """False for an object that should get its own turn at the operator."""
    if isinstance(value, Strided) or isinstance(value, operand_types):
        return True
    if value is None or isinstance(value, (str, bytes)):
        return False
    if not hasattr(value, "__array__") and not isinstance(value, Sequence):
        return False
    return getattr(value, "__array_ufunc__", True) is not None


cdef object binary(ufunc function, object left, object right):
    if not is_operand(left) or not is_operand(right):
        return NotImplemented
    return function.apply((left, right), None, None)


cdef bint repeats(Strided array, object other) noexcept:
    """Whether `*` should repeat a sequence, as in `[0] * mask.sum()`."""
    return array.is_scalar and isinstance(other, (list, tuple))


cdef object in_place(ufunc function, Strided array, object other):
    if array.is_scalar or not is_operand(other):
        return NotImplemented
    return function.apply((array, other), (array,), None)


cdef ufunc shortcut(Strided base, object exponent):
    """The function that NumPy's `**` uses in place of `power`, if any."""
    if base.is_scalar:
        return None
    if type(exponent) is int and exponent == 2:
        return square
    if base.type >= FLOAT16 and type(exponent) is int and exponent == -1:
        return reciprocal
    if base.type >= FLOAT16 and type(exponent) is float and exponent == 0.5:
        return sqrt
    return None


cdef class Operators(Strided):
    def __add__(self, other):
        return binary(add, self, other)

    def __radd__(self, other):
        return binary(add, other, self)

    def __iadd__(self, other):
        return in_place(add, self, other)

    def __sub__(self, other):
        return binary(subtract, self, other)

    def __rsub__(self, other):
        return binary(subtract, other, self)

    def __isub__(self, other):
        return in_place(subtract, self, other)

    def __mul__(self, other):
        return NotImplemented if repeats(self, other) else binary(multiply, self, other)

    def __rmul__(self, other):
        return NotImplemented if repeats(self, other) else binary(multiply, other, self)

    def __imul__(self, other):
        return in_place(multiply, self, other)

    def __truediv__(self, other):
        return binary(divide, self, other)

    def __rtruediv__(self, other):
        return binary(divide, other, self)

    def __itruediv__(self, other):
        return in_place(divide, self, other)

    def __floordiv__(self, other):
        return binary(floor_divide, self, other)

    def __rfloordiv__(self, other):
        return binary(floor_divide, other, self)

    def __ifloordiv__(self, other):
        return in_place(floor_divide, self, other)

    def __mod__(self, other):
        return binary(remainder, self, other)

    def __rmod__(self, other):
        return binary(remainder, other, self)

    def __imod__(self, other):
        return in_place(remainder, self, other)

    def __lshift__(self, other):
        return binary(left_shift, self, other)

    def __rlshift__(self, other):
        return binary(left_shift, other, self)

    def __ilshift__(self, other):
        return in_place(left_shift, self, other)

    def __rshift__(self, other):
        return binary(right_shift, self, other)

    def __rrshift__(self, other):
        return binary(right_shift, other, self)

    def __irshift__(self, other):
        return in_place(right_shift, self, other)

    def __and__(self, other):
        return binary(bitwise_and, self, other)

    def __rand__(self, other):
        return binary(bitwise_and, other, self)

    def __iand__(self, other):
        return in_place(bitwise_and, self, other)

    def __or__(self, other):
        return binary(bitwise_or, self, other)

    def __ror__(self, other):
        return binary(bitwise_or, other, self)

    def __ior__(self, other):
        return in_place(bitwise_or, self, other)

    def __xor__(self, other):
        return binary(bitwise_xor, self, other)

    def __rxor__(self, other):
        return binary(bitwise_xor, other, self)

    def __ixor__(self, other):
        return in_place(bitwise_xor, self, other)

    def __divmod__(self, other):
        return binary(quotient_and_remainder, self, other)

    def __rdivmod__(self, other):
        return binary(quotient_and_remainder, other, self)

    def __pow__(self, other, modulus):
        if modulus is not None:
            return NotImplemented
        function = shortcut(self, other)
        if function is None:
            return binary(power, self, other)
        return function.apply((self,), None, None)

    def __rpow__(self, other, modulus):
        return binary(power, other, self) if modulus is None else NotImplemented

    def __ipow__(self, other):
        function = shortcut(self, other)
        if function is None:
            return in_place(power, self, other)
        return function.apply((self,), (self,), None)

    def __neg__(self):
        return negative.apply((self,), None, None)

    def __pos__(self):
        return positive.apply((self,), None, None)

    def __abs__(self):
        return absolute.apply((self,), None, None)

    def __invert__(self):
        return invert.apply((self,), None, None)

    # Here, because a class that defines only one of these two loses the other.
    def __hash__(self):
        if not self.is_scalar:
            raise TypeError("unhashable type: 'gpuarray.ndarray'")
        return hash(self.item())

    def __richcmp__(self, other, int operator):
        if (other is None or isinstance(other, (str, bytes))) and operator in (Py_EQ, Py_NE):
            other = numpy.nan  # which likewise equals no element
        return binary(comparisons[operator], self, other)
