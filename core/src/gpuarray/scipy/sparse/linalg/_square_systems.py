"""Reads the arguments that the solvers of `A x = b` have in common."""

from __future__ import annotations

import math
import numbers
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.creation import zeros
from gpuarray._routines.operands import plain
from gpuarray.scipy.sparse.linalg._maps import Map
from gpuarray.scipy.sparse.linalg._operator_kinds import aslinearoperator
from gpuarray.scipy.sparse.linalg._vectors import floating, length

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray
    from gpuarray.scipy.sparse.linalg._operator import LinearOperator

__all__ = ["System", "one_operator", "read_vector", "square_operator"]


def one_operator(A: Any, name: str = "A") -> LinearOperator:
    """An operator that is not a stack."""
    operator = aslinearoperator(A)
    if len(operator.shape) != 2:
        raise ValueError(f"{name} must be 2-D, but its shape is {operator.shape}")
    return operator


def square_operator(A: Any, name: str = "A", order: int | None = None) -> LinearOperator:
    operator = one_operator(A, name)
    if operator.shape[0] != operator.shape[1]:
        raise ValueError(f"{name} must be a square matrix, but its shape is {operator.shape}")
    if order not in (None, operator.shape[0]):
        raise ValueError(f"A and {name} have different shapes: {(order,) * 2} and {operator.shape}")
    return operator


def read_vector(value: Any, count: int, name: str) -> ndarray:
    """A vector, or a column as a vector."""
    vector = plain(value)
    if vector.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"{name} is incompatible with A: its shape must be ({count},), but is {vector.shape}"
        )
    return vector.reshape(count)


class System:
    """A system, a preconditioner and an iterate `x` that the solver may overwrite."""

    def __init__(self, A: Any, b: Any, x0: Any, M: Any) -> None:
        operator = square_operator(A)
        self.order = operator.shape[0]
        b = read_vector(b, self.order, "b")
        self.dtype = numpy.promote_types(floating(operator.dtype), floating(b.dtype))
        self.b = b.astype(self.dtype, order="C")
        self.b_length = length(self.b)
        self.A = Map(operator, self.dtype)
        self.M = None if M is None else Map(square_operator(M, "M", self.order), self.dtype)
        if isinstance(x0, str):
            if x0 != "Mb":
                raise ValueError(f"x0 must be a vector or 'Mb', but got {x0!r}")
            x0 = self.precondition(self.b)
        elif x0 is not None:
            x0 = read_vector(x0, self.order, "x0")
        self.starts_at_zero = x0 is None or self.b_length == 0
        self.x = zeros(self.order, self.dtype) if self.starts_at_zero else x0.astype(self.dtype)

    def precondition(self, r: ndarray) -> ndarray:
        """`M r`, which may be `r` itself."""
        return self.M(r) if self.M else r

    def first_residual(self) -> ndarray:
        r: ndarray = self.b.copy() if self.starts_at_zero else self.b - self.A(self.x)
        return r

    def goal(self, rtol: float, atol: Any, tol: float | None) -> float:
        """The length of residual that ends the iteration. `tol` is CuPy's older name for `rtol`."""
        if tol is not None:
            rtol, atol = tol, atol or 0.0
        if atol is None or isinstance(atol, str) or atol < 0:
            raise ValueError(f"atol must be a real, non-negative number, but got {atol!r}")
        return max(float(atol), float(rtol) * self.b_length)

    def limit(self, maxiter: Any, per_unknown: int = 10) -> int:
        if maxiter is not None and not isinstance(maxiter, numbers.Integral):
            raise TypeError(f"maxiter must be an integer, but got {maxiter!r}")
        return per_unknown * self.order if maxiter is None else int(maxiter)

    def result(self, has_converged: bool, limit: int) -> tuple[ndarray, int]:
        """`x` and `info`. A residual that is only updated does not show that `x` has overflowed."""
        return self.x, 0 if has_converged and math.isfinite(length(self.x)) else limit or 1
