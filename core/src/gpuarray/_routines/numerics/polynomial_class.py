"""A polynomial as an object."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, NoReturn

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.array_likes import ImplicitDownloadError
from gpuarray._core.function_protocol import run_function
from gpuarray._routines.creation import ones, zeros
from gpuarray._routines.inspection import isscalar
from gpuarray._routines.manipulation import concatenate
from gpuarray._routines.numerics import coefficients as arithmetic
from gpuarray._routines.numerics.closeness import array_equal
from gpuarray._routines.numerics.convolution import convolve
from gpuarray._routines.numerics.polynomial_algebra import roots_of
from gpuarray._routines.ufuncs import add, subtract

if TYPE_CHECKING:
    from collections.abc import Iterator

__all__ = ["POLYNOMIALS", "poly1d"]


class poly1d:
    """A polynomial in one variable, with its coefficients on the device, highest power first.

    With `r`, the first argument holds its roots. Leading zeros are dropped, so making one from
    device values waits, and so does arithmetic. Calling it does not. `p[k]` goes with `x**k`.
    """

    __module__ = "gpuarray"
    __hash__ = None  # type: ignore[assignment]
    _coeffs: ndarray
    _variable: str

    def __init__(self, c_or_r: Any, r: bool = False, variable: str | None = None) -> None:
        inherited = "x"
        if isinstance(c_or_r, poly1d):
            self._coeffs, inherited = c_or_r.coeffs, c_or_r.variable
        elif isinstance(c_or_r, numpy.poly1d):
            self._coeffs, inherited = arithmetic.trimmed(c_or_r.coeffs), c_or_r.variable
        elif r:
            self._coeffs = arithmetic.from_roots(c_or_r)
        else:
            self._coeffs = arithmetic.trimmed(c_or_r)
        self._variable = inherited if variable is None else variable

    @property
    def coeffs(self) -> ndarray:
        """The coefficients, which may be changed in place."""
        return self._coeffs

    @coeffs.setter
    def coeffs(self, value: ndarray) -> None:
        if value is not self._coeffs:  # `p.coeffs *= 2` assigns the same array
            raise AttributeError("the coefficients cannot be replaced: make a new poly1d")

    c = coef = coefficients = coeffs

    @property
    def order(self) -> int:
        """The degree."""
        return self._coeffs.size - 1

    o = order

    @property
    def roots(self) -> ndarray:
        """The points at which it is zero. It waits."""
        return roots_of(self._coeffs)

    r = roots

    @property
    def variable(self) -> str:
        """The name that `str` gives the variable."""
        return self._variable

    def deriv(self, m: int = 1) -> poly1d:
        """The derivative of order `m`."""
        return poly1d(arithmetic.derivative(self._coeffs, m))

    def integ(self, m: int = 1, k: Any = 0) -> poly1d:
        """The integral of order `m`, with the constants `k`."""
        return poly1d(arithmetic.integral(self._coeffs, m, k))

    def __call__(self, val: Any) -> Any:
        if not isinstance(val, POLYNOMIALS):
            return arithmetic.evaluate(self._coeffs, val)
        inner = poly1d(val).coeffs
        total = zeros(1, numpy.result_type(inner.dtype, 0)) + self._coeffs[:1]
        for i in range(1, self._coeffs.size):
            total = arithmetic.combine(add, convolve(total, inner), self._coeffs[i : i + 1])
        return poly1d(total)

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise ImplicitDownloadError("a poly1d is never downloaded implicitly: call p.coeffs.get()")

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **options: Any) -> Any:
        """To a ufunc, and so on the right of a NumPy scalar or an array, it is its coefficients."""
        if any(isinstance(x, poly1d) for x in (*options.get("out", ()), options.get("where"))):
            return NotImplemented
        operands = (x.coeffs if isinstance(x, poly1d) else x for x in inputs)
        return getattr(ufunc, method)(*operands, **options)

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return run_function(func, [t for t in types if not issubclass(t, poly1d)], args, kwargs)

    def __repr__(self) -> str:
        return "poly1d" + repr(self._coeffs.get()).removeprefix("array")

    def __str__(self) -> str:
        return str(numpy.poly1d(self._coeffs.get(), variable=self._variable))

    def __len__(self) -> int:
        return self.order

    def __iter__(self) -> Iterator[ndarray]:
        return iter(self._coeffs)

    def __getitem__(self, power: int) -> ndarray:
        if 0 <= power <= self.order:
            return self._coeffs[self.order - power]
        return zeros((), self._coeffs.dtype)[()]

    def __setitem__(self, power: int, value: Any) -> None:
        if power < 0:
            raise ValueError(f"a polynomial has no negative powers, but got {power}")
        line = self._coeffs
        if power > self.order:
            line = concatenate([zeros(power - self.order, line.dtype), line])
        line[-1 - power] = value
        self._coeffs = line

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, POLYNOMIALS):
            return NotImplemented
        return array_equal(self._coeffs, other.coeffs)

    def __pos__(self) -> poly1d:
        return self

    def __neg__(self) -> poly1d:
        return poly1d(-self._coeffs)

    def __add__(self, other: Any) -> poly1d:
        return poly1d(arithmetic.combine(add, self._coeffs, poly1d(other).coeffs))

    def __sub__(self, other: Any) -> poly1d:
        return poly1d(arithmetic.combine(subtract, self._coeffs, poly1d(other).coeffs))

    def __rsub__(self, other: Any) -> poly1d:
        return poly1d(other) - self

    def __mul__(self, other: Any) -> poly1d:
        if isscalar(other):
            return poly1d(self._coeffs * other)
        return poly1d(convolve(self._coeffs, poly1d(other).coeffs))

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> Any:
        """A polynomial if `other` is a scalar, and otherwise the quotient and the remainder."""
        if isscalar(other):
            return poly1d(self._coeffs / other)
        return tuple(map(poly1d, arithmetic.long_division(self._coeffs, poly1d(other).coeffs)))

    def __rtruediv__(self, other: Any) -> Any:
        """As in NumPy, a scalar is divided by each coefficient."""
        return poly1d(other / self._coeffs) if isscalar(other) else poly1d(other) / self

    def __pow__(self, exponent: int) -> poly1d:
        if not isscalar(exponent) or exponent < 0 or exponent != int(exponent):
            raise ValueError(f"the exponent must be a non-negative integer, but is {exponent!r}")
        product = ones(1, int)
        for _ in range(operator.index(exponent)):
            product = convolve(self._coeffs, product)
        return poly1d(product)


POLYNOMIALS = (poly1d, numpy.poly1d)
