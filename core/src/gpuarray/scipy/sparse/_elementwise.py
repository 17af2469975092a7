"""Functions of one sparse operand that take zero to zero, and the reading of other operands."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.operands import plain
from gpuarray.scipy.sparse._arguments import checked_dtype, host_scalar, is_scalar
from gpuarray.scipy.sparse._base import Sparse
from gpuarray.scipy.sparse._operands import from_foreign, is_foreign

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = ["Elementwise", "read_operand"]

_DENSE = (ndarray, numpy.ndarray, list, tuple, range)


def read_operand(value: Any) -> Any:
    """A scalar as it is, a sparse object or a dense array on the device, or NotImplemented."""
    if isinstance(value, (Sparse, int, float, complex)):
        return value
    if not is_scalar(value):
        if is_foreign(value):
            return from_foreign(value)
        if not isinstance(value, _DENSE) and not hasattr(value, "__array__"):
            return NotImplemented
        value = plain(value)
    # A result in a 16-bit float could not be stored.
    return value.astype("f") if value.dtype.char in "eE" else value


def _method(name: str) -> Callable[[Elementwise], Any]:
    def method(self: Elementwise) -> Any:
        function = UFUNCS[name]
        # Bytes would give float16, which is not stored.
        narrow = function.resolve_dtypes((self.dtype, None))[1] == numpy.float16
        return self._mapped(lambda x: function(x, dtype="f" if narrow else None))

    method.__name__ = method.__qualname__ = name
    method.__doc__ = f"`{name}` of each element. It waits, to look for duplicates."
    return method


class Elementwise(Sparse):
    """The methods that change only the stored values."""

    def _mapped(self, function: Callable[[ndarray], ndarray]) -> Self:
        """For a function that is not linear, so that duplicates must be summed first."""
        distinct = self._canonical()
        return distinct._with_data(function(distinct._data))

    arcsin = _method("arcsin")
    arcsinh = _method("arcsinh")
    arctan = _method("arctan")
    arctanh = _method("arctanh")
    ceil = _method("ceil")
    deg2rad = _method("deg2rad")
    expm1 = _method("expm1")
    floor = _method("floor")
    log1p = _method("log1p")
    rad2deg = _method("rad2deg")
    rint = _method("rint")
    sign = _method("sign")
    sin = _method("sin")
    sinh = _method("sinh")
    sqrt = _method("sqrt")
    tan = _method("tan")
    tanh = _method("tanh")
    trunc = _method("trunc")
    __abs__ = _method("absolute")

    def __round__(self, ndigits: int = 0) -> Self:
        return self._mapped(lambda x: x.round(ndigits).copy())

    def __neg__(self) -> Self:
        if self.dtype == bool:
            raise NotImplementedError("a Boolean sparse array has no negative: use astype first")
        return self._with_data(-self._data)

    def power(self, n: Any, dtype: DTypeLike | None = None) -> Self:
        """Each stored element to a scalar power other than 0, after a cast to `dtype`. It waits."""
        if not is_scalar(n):
            raise NotImplementedError(f"the power must be a scalar, but is a {type(n).__name__}")
        n = host_scalar(read_operand(n))
        if n == 0:
            raise NotImplementedError("the power 0 makes every element 1: use ones(A.shape)")
        dtype = self.dtype if dtype is None else checked_dtype(dtype)
        return self._mapped(lambda x: x.astype(dtype) ** n)

    @property
    def real(self) -> Self:
        """A copy of the real part."""
        return self._with_data(self._data.real.copy())

    @property
    def imag(self) -> Self:
        """A copy of the imaginary part."""
        return self._with_data(self._data.imag.copy())

    def conjugate(self, copy: bool = True) -> Self:
        """The complex conjugate. Without `copy`, a real object is returned as it is."""
        if self.dtype.kind == "c":
            return self._with_data(self._data.conj(), copy)
        return self.copy() if copy else self

    conj = conjugate
