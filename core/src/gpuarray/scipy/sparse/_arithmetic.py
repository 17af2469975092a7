"""Elementwise operations on a sparse operand and a scalar, dense or sparse one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy

from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.operands import with_rank
from gpuarray._routines.shaping import broadcast_to
from gpuarray.scipy.sparse._arguments import host_scalar, is_scalar, plane_of
from gpuarray.scipy.sparse._base import Sparse
from gpuarray.scipy.sparse._broadcasting import broadcast_triplets, times_broadcast
from gpuarray.scipy.sparse._elementwise import Elementwise, read_operand
from gpuarray.scipy.sparse._entries import keep
from gpuarray.scipy.sparse._merging import merge
from gpuarray.scipy.sparse._ordering import canonical
from gpuarray.scipy.sparse._warnings import warn_inefficient

if TYPE_CHECKING:
    from collections.abc import Callable

    from gpuarray._core.array import ndarray

__all__ = ["Arithmetic"]

_TRUE_OF_ZEROS = ("equal", "less_equal", "greater_equal")


def _comparison(name: str) -> Callable[[Arithmetic, Any], Any]:
    def compare(self: Arithmetic, other: Any) -> Any:
        other = read_operand(other)
        if (
            isinstance(other, Sparse)
            and other.shape != self.shape
            and name in ("equal", "not_equal")
        ):
            return name == "not_equal"
        return self._combined(name, other)

    return compare


def _required(result: Any, other: Any) -> Any:
    """For a method, which has no reflected twin to try."""
    if result is NotImplemented:
        raise TypeError(f"a sparse array cannot be combined with a {type(other).__name__}")
    return result


class Arithmetic(Elementwise):
    """What works element by element. With two sparse operands, it waits."""

    def _require_same_shape(self, other: Sparse) -> None:
        if other.shape != self._shape:
            raise ValueError(f"the sparse operands have the shapes {self._shape} and {other.shape}")

    def _merged(self, name: str, other: Sparse) -> Any:
        self._require_same_shape(other)
        lines, flipped = self._lines()
        merged = merge(name, lines, other._columns() if flipped else other._rows())
        result = self._from_lines(merged, flipped, self.ndim)
        if self.format == other.format == "dia" and name in ("add", "subtract", "multiply"):
            return self._as_diagonals(result)
        return result

    def _combined(self, name: str, other: Any) -> Any:
        """A comparison, `maximum` or `minimum`, with what `read_operand` gave."""
        function = UFUNCS[name]
        if other is NotImplemented:
            return NotImplemented
        if isinstance(other, Sparse):
            if name not in _TRUE_OF_ZEROS:
                return self._merged(name, other)
            self._require_same_shape(other)
            other = other.toarray()
        elif not is_scalar(other):
            return function(self.toarray(), other)
        elif not _of_zero(name, self.dtype, other := host_scalar(other)):
            lines, flipped = self._lines()
            lines = canonical(lines)
            values = function(lines.data, other)
            return self._from_lines(keep(lines._replace(data=values), values), flipped, self.ndim)
        warn_inefficient(f"`{name}` fills in the zeros here, so a dense array would be faster", 3)
        return self._from_dense(function(self.toarray(), other))

    __eq__ = _comparison("equal")
    __ne__ = _comparison("not_equal")
    __lt__ = _comparison("less")
    __le__ = _comparison("less_equal")
    __gt__ = _comparison("greater")
    __ge__ = _comparison("greater_equal")

    def maximum(self, other: Any) -> Any:
        """The larger of each pair of elements. The result is dense if `other` is."""
        return _required(self._combined("maximum", read_operand(other)), other)

    def minimum(self, other: Any) -> Any:
        """The smaller of each pair of elements. The result is dense if `other` is."""
        return _required(self._combined("minimum", read_operand(other)), other)

    def _summed(self, name: str, other: Any, reflected: bool = False) -> Any:
        other = read_operand(other)
        if other is NotImplemented:
            return NotImplemented
        if isinstance(other, Arithmetic):
            # As in SciPy, a sum with diagonals takes the class of the other operand.
            yields = name == "add" and self.format == "dia" and other.format != "dia"
            return other._merged(name, self) if reflected or yields else self._merged(name, other)
        if is_scalar(other):
            if host_scalar(other) != 0:
                raise NotImplementedError(
                    f"adding or subtracting {other} would fill in every zero: use toarray() first"
                )
            return -self if reflected and name == "subtract" else self.copy()
        pair = self.toarray(), broadcast_to(other, self._shape)
        return UFUNCS[name](*(pair[::-1] if reflected else pair))

    def __add__(self, other: Any) -> Any:
        return self._summed("add", other)

    def __radd__(self, other: Any) -> Any:
        return self._summed("add", other, reflected=True)

    def __sub__(self, other: Any) -> Any:
        return self._summed("subtract", other)

    def __rsub__(self, other: Any) -> Any:
        return self._summed("subtract", other, reflected=True)

    def _times_elements(self, dense: ndarray) -> Any:
        shape = numpy.broadcast_shapes(self._shape, dense.shape)
        if len(shape) > 2:
            return self.toarray() * dense
        if dense.size == 1 and shape == self._shape:
            scaled = self._with_data(self._data * dense.ravel())
            return scaled.tocsr() if self.format == "coo" else scaled
        plane = plane_of(shape)
        a = broadcast_triplets(self._triplets(), plane)
        data = a.data * broadcast_to(with_rank(dense, 2), plane)[a.rows, a.columns]
        a = a._replace(data=data, rows=a.rows.copy(), columns=a.columns.copy())
        result = self._from_triplets(a, len(shape))
        return self._as_diagonals(result) if self.format == "dia" else result

    def _multiplied(self, other: Any) -> Any:
        other = read_operand(other)
        if other is NotImplemented:
            return NotImplemented
        if is_scalar(other):
            return self._with_data(self._data * other)
        if not isinstance(other, Sparse):
            return self._times_elements(other)
        if other.shape == self._shape:
            return self._merged("multiply", other)
        rank = len(numpy.broadcast_shapes(self._shape, other.shape))
        lines, flipped = self._lines()
        product = times_broadcast(lines, other._columns() if flipped else other._rows())
        return self._from_lines(product, flipped, rank)

    def multiply(self, other: Any) -> Any:
        """The product of each pair of elements, with broadcasting. The result is sparse."""
        return _required(self._multiplied(other), other)

    def __truediv__(self, other: Any) -> Any:
        other = read_operand(other)
        if other is NotImplemented:
            return NotImplemented
        dtype = self.dtype if self.dtype.kind == "c" else numpy.dtype(float)
        if isinstance(other, Sparse):
            self._require_same_shape(other)
            return self.toarray().astype(dtype) / other.toarray()
        if is_scalar(other):
            return self._with_data(self._data.astype(dtype) * (1.0 / other))
        return self._times_elements(1.0 / other)

    def __imul__(self, other: Any) -> Self:
        if not is_scalar(other):
            return NotImplemented
        self._data *= other
        return self

    def __itruediv__(self, other: Any) -> Self:
        if not is_scalar(other):
            return NotImplemented
        self._data *= 1.0 / other
        return self


def _of_zero(name: str, dtype: numpy.dtype[Any], scalar: Any) -> Any:
    """What an element that is not stored gives."""
    with numpy.errstate(invalid="ignore"):
        return getattr(numpy, name)(dtype.type(0), scalar)
