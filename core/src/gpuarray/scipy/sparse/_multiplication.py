"""The operator `@`. The kernels are in `_products`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.array import ndarray
from gpuarray.scipy.sparse._arguments import is_scalar
from gpuarray.scipy.sparse._arithmetic import Arithmetic
from gpuarray.scipy.sparse._base import Sparse
from gpuarray.scipy.sparse._elementwise import read_operand
from gpuarray.scipy.sparse._products import times_dense, times_sparse

if TYPE_CHECKING:
    from gpuarray.scipy.sparse._compressed_rows import Compressed

__all__ = ["Multiplication"]


def _check_shapes(left: tuple[int, ...], right: tuple[int, ...]) -> None:
    if not left or not right:
        raise ValueError("`@` takes no scalar: use `*`")
    if len(left) > 2 or len(right) > 2 or left[-1] != right[0]:
        raise ValueError(
            f"dimension mismatch: the shapes {left} and {right} have no matrix product"
        )


class Multiplication(Arithmetic):
    """Matrix products."""

    def _factor(self) -> tuple[Compressed, bool]:
        """As `_lines`, but it may leave duplicates, since products add them up."""
        return self._lines()

    def _times_dense(self, x: ndarray, transpose: bool = False) -> ndarray:
        """The product of this object's plane, or of its transpose, with a vector or matrix."""
        lines, flipped = self._factor()
        return times_dense(lines, x, flipped != transpose)

    def _times_sparse(self, other: Sparse) -> Any:
        lines, flipped = self._factor()
        right = other._columns() if flipped != (other.ndim == 1) else other._rows()
        product = times_sparse(right, lines) if flipped else times_sparse(lines, right)
        rank = self.ndim + other.ndim - 2
        if rank == 0:
            return product.data.sum(dtype=product.data.dtype)
        result = self._from_lines(product, flipped)
        if rank == 1:
            return result.reshape(-1) if self._is_array else result
        return self._as_diagonals(result) if self.format == other.format == "dia" else result

    def __matmul__(self, other: Any) -> Any:
        shape = self._shape
        if type(other) is ndarray and len(shape) == 2 and other.shape == shape[1:]:
            return self._times_dense(other)
        other = read_operand(other)
        if other is NotImplemented:
            return NotImplemented
        _check_shapes(shape, getattr(other, "shape", ()))
        if isinstance(other, Sparse):
            return self._times_sparse(other)
        product = self._times_dense(other)
        return product if len(shape) == 2 else product[0]

    def __rmatmul__(self, other: Any) -> Any:
        other = read_operand(other)
        if other is NotImplemented:
            return NotImplemented
        if isinstance(other, Sparse):
            return other @ self
        _check_shapes(getattr(other, "shape", ()), self._shape)
        if self.ndim == 1:
            return self._times_dense(other.T)[0]
        return self._times_dense(other.T, transpose=True).T

    def dot(self, other: Any) -> Any:
        """`self @ other`, or `self * other` for a scalar."""
        return self._multiplied(other) if is_scalar(other) else self @ other
