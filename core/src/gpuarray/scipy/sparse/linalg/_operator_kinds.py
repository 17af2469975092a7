"""The operators that wrap functions, matrices and other operators."""

from __future__ import annotations

import math
import numbers
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._routines.algebra.products import matvec
from gpuarray._routines.shaping import broadcast_to
from gpuarray.scipy.sparse.linalg._matrices import as_matrix, is_matrix, is_sparse
from gpuarray.scipy.sparse.linalg._operator import LinearOperator

__all__ = [
    "AdjointOperator",
    "FunctionOperator",
    "MatrixLinearOperator",
    "PowerOperator",
    "ProductOperator",
    "ScaledOperator",
    "SumOperator",
    "TransposedOperator",
    "aslinearoperator",
]


def _conjugated(x: Any) -> Any:
    """`x.conj()`, without the copy that this makes of a real sparse matrix."""
    return x.conj() if x.dtype.kind == "c" else x


def _flipped(shape: tuple[int, ...]) -> tuple[int, ...]:
    return (*shape[:-2], shape[-1], shape[-2])


def _common_dtype(*parts: Any) -> Any:
    known = [getattr(part, "dtype", part) for part in parts]
    known = [each for each in known if each is not None]
    return numpy.result_type(*known) if known else None


def _joint_shape(A: LinearOperator, B: LinearOperator, fits: bool, verb: str) -> tuple[int, ...]:
    if not fits:
        raise ValueError(f"cannot {verb} {A!r} and {B!r}: shape mismatch")
    return (*numpy.broadcast_shapes(A.shape[:-2], B.shape[:-2]), A.shape[-2], B.shape[-1])


class FunctionOperator(LinearOperator):
    """What calling `LinearOperator` makes."""

    def __init__(
        self,
        shape: Any,
        matvec: Any,
        rmatvec: Any = None,
        matmat: Any = None,
        dtype: Any = None,
        rmatmat: Any = None,
        xp: Any = None,
    ) -> None:
        super().__init__(dtype, shape, xp)
        self.args = ()
        self._of_vector, self._of_matrix = matvec, matmat
        self._adjoint_of_vector, self._adjoint_of_matrix = rmatvec, rmatmat
        self._init_dtype()

    def _product(self, of_vector: Any, of_matrix: Any, x: ndarray) -> Any:
        if of_vector is not None:
            return of_vector(x)
        if of_matrix is None:
            raise NotImplementedError(f"{self!r} lacks this product: give it matvec and rmatvec")
        return of_matrix(x[..., None])[..., 0]

    def _matvec(self, x: ndarray) -> Any:
        return self._product(self._of_vector, self._of_matrix, x)

    def _rmatvec(self, x: ndarray) -> Any:
        return self._product(self._adjoint_of_vector, self._adjoint_of_matrix, x)

    def _matmat(self, X: Any) -> Any:
        return super()._matmat(X) if self._of_matrix is None else self._of_matrix(X)

    def _rmatmat(self, X: Any) -> Any:
        return self.H.matmat(X)

    def _adjoint(self) -> LinearOperator:
        return FunctionOperator(
            _flipped(self.shape),
            *(self._adjoint_of_vector, self._of_vector, self._adjoint_of_matrix),
            *(self.dtype, self._of_matrix),
        )


class MatrixLinearOperator(LinearOperator):
    """A dense or sparse matrix on the device."""

    def __init__(self, A: Any) -> None:
        super().__init__(A.dtype, A.shape)
        self.A, self.args = A, (A,)

    def _matvec(self, x: ndarray) -> Any:
        if not is_sparse(self.A):
            return matvec(self.A, x)
        if x.ndim == 1:
            return self.A @ x
        columns = x.reshape(math.prod(x.shape[:-1]), x.shape[-1]).T
        return (self.A @ columns).T.reshape(*x.shape[:-1], self.shape[0])

    def _matmat(self, X: Any) -> Any:
        if is_sparse(self.A) and X.ndim > 2:
            return self._matvec(X.mT).mT
        return self.A @ X

    def _transpose(self) -> LinearOperator:
        return MatrixLinearOperator(self.A.T if is_sparse(self.A) else self.A.mT)

    # Conjugating the vectors spares a copy of the matrix, which would also miss changes to it.
    def _rmatvec(self, x: ndarray) -> Any:
        return _conjugated(self._transpose()._matvec(_conjugated(x)))

    def _rmatmat(self, X: Any) -> Any:
        return _conjugated(self._transpose()._matmat(_conjugated(X)))


class AdjointOperator(LinearOperator):
    def __init__(self, A: LinearOperator) -> None:
        super().__init__(A.dtype, _flipped(A.shape))
        self.A, self.args = A, (A,)

    def _matvec(self, x: ndarray) -> Any:
        return self.A._rmatvec(x)

    def _rmatvec(self, x: ndarray) -> Any:
        return self.A._matvec(x)

    def _matmat(self, X: Any) -> Any:
        return self.A.rmatmat(X)

    def _rmatmat(self, X: Any) -> Any:
        return self.A.matmat(X)

    def _adjoint(self) -> LinearOperator:
        return self.A


class TransposedOperator(LinearOperator):
    def __init__(self, A: LinearOperator) -> None:
        super().__init__(A.dtype, _flipped(A.shape))
        self.A, self.args = A, (A,)

    def _matvec(self, x: ndarray) -> Any:
        return _conjugated(self.A._rmatvec(_conjugated(x)))

    def _rmatvec(self, x: ndarray) -> Any:
        return _conjugated(self.A._matvec(_conjugated(x)))

    def _matmat(self, X: Any) -> Any:
        return _conjugated(self.A.rmatmat(_conjugated(X)))

    def _rmatmat(self, X: Any) -> Any:
        return _conjugated(self.A.matmat(_conjugated(X)))

    def _transpose(self) -> LinearOperator:
        return self.A


class _Composite(LinearOperator):
    """One formula serves vectors and matrices. `method` names the product to take of the parts."""

    def _combine(self, method: str, x: Any, adjoint: bool) -> Any:
        raise NotImplementedError

    def _matvec(self, x: ndarray) -> Any:
        return self._combine("matvec", x, False)

    def _rmatvec(self, x: ndarray) -> Any:
        return self._combine("rmatvec", x, True)

    def _matmat(self, X: Any) -> Any:
        return self._combine("matmat", X, False)

    def _rmatmat(self, X: Any) -> Any:
        return self._combine("rmatmat", X, True)


class SumOperator(_Composite):
    def __init__(self, A: LinearOperator, B: LinearOperator) -> None:
        shape = _joint_shape(A, B, A.shape[-2:] == B.shape[-2:], "add")
        super().__init__(_common_dtype(A, B), shape)
        self.args = (A, B)

    def _combine(self, method: str, x: Any, adjoint: bool) -> Any:
        first, second = (getattr(part, method)(x) for part in self.args)
        return first + second


class ProductOperator(_Composite):
    def __init__(self, A: LinearOperator, B: LinearOperator) -> None:
        shape = _joint_shape(A, B, A.shape[-1] == B.shape[-2], "multiply")
        super().__init__(_common_dtype(A, B), shape)
        self.args = (A, B)

    def _combine(self, method: str, x: Any, adjoint: bool) -> Any:
        for part in self.args if adjoint else reversed(self.args):
            x = getattr(part, method)(x)
        return x


class ScaledOperator(_Composite):
    def __init__(self, A: LinearOperator, alpha: Any) -> None:
        if not isinstance(alpha, numbers.Number | numpy.generic | ndarray):
            raise ValueError(f"an operator's factor must be a scalar, but got {alpha!r}")
        if isinstance(A, ScaledOperator):
            A, alpha = A.args[0], A.args[1] * alpha
        super().__init__(_common_dtype(A, alpha), A.shape)
        self.args = (A, alpha)

    def _combine(self, method: str, x: Any, adjoint: bool) -> Any:
        A, alpha = self.args
        return getattr(A, method)(x) * (alpha.conjugate() if adjoint else alpha)


class PowerOperator(_Composite):
    def __init__(self, A: LinearOperator, p: Any) -> None:
        if A.shape[-2] != A.shape[-1]:
            raise ValueError(f"only a square operator has powers, but this is {A!r}")
        if not isinstance(p, numbers.Integral) or p < 0:
            raise ValueError(f"the power must be a non-negative integer, but got {p!r}")
        super().__init__(A.dtype, A.shape)
        self.args = (A, int(p))

    def _combine(self, method: str, x: Any, adjoint: bool) -> Any:
        A, p = self.args
        if p == 0:
            core = 2 if method.endswith("mat") else 1
            batch = numpy.broadcast_shapes(self.shape[:-2], x.shape[:-core])
            return x.copy() if is_sparse(x) else broadcast_to(x, batch + x.shape[-core:]).copy()
        for _ in range(p):
            x = getattr(A, method)(x)
        return x


def aslinearoperator(A: Any) -> LinearOperator:
    """A dense or sparse matrix, or an object with `shape` and `matvec`, as a `LinearOperator`.

    NumPy's and SciPy's matrices are uploaded. An object's methods are given device arrays.
    """
    if isinstance(A, LinearOperator):
        return A
    if is_matrix(A):
        matrix = as_matrix(A)
        return MatrixLinearOperator(matrix if matrix.ndim > 1 else matrix.reshape(1, -1))
    if not (hasattr(A, "shape") and hasattr(A, "matvec")):
        raise TypeError(
            f"type not understood: expected an array, a sparse matrix or an object with shape and "
            f"matvec, but got {type(A).__name__}"
        )
    optional = {name: getattr(A, name, None) for name in ("rmatvec", "matmat", "rmatmat", "dtype")}
    return FunctionOperator(A.shape, A.matvec, **optional)
