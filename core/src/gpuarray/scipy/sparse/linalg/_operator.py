"""`LinearOperator`: the checks on its operands, its default methods and its algebra."""

from __future__ import annotations

import functools
import numbers
import types
import warnings
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.creation import zeros
from gpuarray._routines.manipulation.joining import stack
from gpuarray._routines.operands import plain
from gpuarray._runtime import loss
from gpuarray.scipy.sparse.linalg._matrices import as_matrix, is_sparse

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["LinearOperator"]


def _kinds() -> types.ModuleType:
    # They derive from the class below, so they cannot be imported before it exists.
    from gpuarray.scipy.sparse.linalg import _operator_kinds

    return _operator_kinds


def _is_scalar(value: Any) -> bool:
    """A device array of no axes counts, since it stands where NumPy would give a scalar."""
    return numpy.isscalar(value) or getattr(value, "shape", None) == ()


def _read_shape(shape: Any) -> tuple[int, ...]:
    extents = tuple(shape)
    if len(extents) < 2 or not all(
        isinstance(n, numbers.Integral) and int(n) >= 0 for n in extents
    ):
        raise ValueError(f"invalid shape {extents}: give two or more integers, none negative")
    return tuple(int(n) for n in extents)


class LinearOperator:
    """A matrix, or a stack of them, that is known only by its products with device arrays.

    Call `LinearOperator(shape, matvec, rmatvec=None, matmat=None, dtype=None, rmatmat=None)`, or
    derive a class with `_matvec` or `_matmat`, and for the adjoint `_rmatvec`, `_rmatmat` or
    `_adjoint`. Sums, products, multiples and powers of operators are operators.
    """

    __module__ = "gpuarray.scipy.sparse.linalg"
    __array_ufunc__ = None  # so that `array @ operator` comes here
    __class_getitem__: Any = classmethod(types.GenericAlias)

    shape: tuple[int, ...]
    """The shape of the matrix that it stands for."""
    dtype: Any
    """The dtype of that matrix."""
    args: tuple[Any, ...]
    """What it is made from, if it wraps a matrix or combines other operators."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        if cls is LinearOperator:
            return super().__new__(_kinds().FunctionOperator)
        self = super().__new__(cls)
        if not (self._overrides("_matvec") or self._overrides("_matmat")):
            message = f"{cls.__name__} has no product: define _matvec or _matmat"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return self

    def __init__(self, dtype: Any, shape: Any, xp: Any = None) -> None:
        # NumPy's functions take our arrays, so its namespace serves too.
        if xp is not None and xp.__name__.rpartition(".")[2] not in ("gpuarray", "numpy"):
            raise NotImplementedError(f"operators work on gpuarray's arrays, but xp is {xp!r}")
        self.dtype = None if dtype is None else numpy.dtype(dtype)
        self.shape = _read_shape(shape)

    @functools.cached_property  # which a subclass may assign to, unlike a property
    def ndim(self) -> int:
        """The length of `shape`."""
        return len(self.shape)

    def __repr__(self) -> str:
        dtype = "unspecified dtype" if self.dtype is None else f"dtype={self.dtype}"
        return f"<{'x'.join(map(str, self.shape))} {type(self).__name__} with {dtype}>"

    def _overrides(self, name: str) -> bool:
        return getattr(type(self), name) is not getattr(LinearOperator, name)

    def _init_dtype(self) -> None:
        """Find a missing dtype from the product with the narrowest numbers."""
        if self.dtype is None:
            try:
                self.dtype = self.matvec(zeros(self.shape[-1], "int8")).dtype
            except OverflowError:  # it met a Python integer that int8 cannot hold
                self.dtype = numpy.dtype(int)

    def _matvec(self, x: Any) -> Any:
        return self._matmat(x[..., None])[..., 0]

    def _matmat(self, X: Any) -> Any:
        return self._by_columns(self.matvec, X, self.shape[-2])

    def _rmatvec(self, x: Any) -> Any:
        if self._overrides("_adjoint"):
            return self.H._matvec(x)
        if self._overrides("_rmatmat"):
            return self._rmatmat(x[..., None])[..., 0]
        raise NotImplementedError(f"{self!r} has no adjoint: define _rmatvec or _adjoint")

    def _rmatmat(self, X: Any) -> Any:
        if self._overrides("_adjoint"):
            return self.H.matmat(X)
        return self._by_columns(self.rmatvec, X, self.shape[-1])

    def _adjoint(self) -> Any:
        return _kinds().AdjointOperator(self)

    def _transpose(self) -> Any:
        return _kinds().TransposedOperator(self)

    def _by_columns(self, product: Any, X: Any, rows: int) -> ndarray:
        if is_sparse(X):
            raise TypeError(f"{self!r} multiplies only dense arrays")
        if X.shape[-1] == 0:
            batch = numpy.broadcast_shapes(self.shape[:-2], X.shape[:-2])
            return zeros((*batch, rows, 0), numpy.result_type(X.dtype, self.dtype or X.dtype))
        return stack([product(X[..., i]) for i in range(X.shape[-1])], axis=-1)

    def _times_vector(self, product: Any, x: Any, rows: int, columns: int) -> ndarray:
        has_only_columns, x = isinstance(x, numpy.matrix), plain(x)
        if x.shape[-1:] == (columns,):
            batch = x.shape[:-1]
            if len(self.shape) > 2:
                batch = numpy.broadcast_shapes(self.shape[:-2], batch)
            return plain(product(x)).reshape((*batch, rows))
        if x.shape != (columns, 1):
            raise ValueError(
                f"Dimension mismatch: the last axis of x must have {columns} elements, but its "
                f"shape is {x.shape}"
            )
        if not has_only_columns:
            message = f"column vectors, as of shape {x.shape}, are deprecated: use matmat or @"
            warnings.warn(message, FutureWarning, stacklevel=3)
        return plain(product(x[:, 0])).reshape((*self.shape[:-2], rows, 1))

    def _times_matrix(self, product: Any, X: Any, columns: int) -> Any:
        X = as_matrix(X)
        if X.ndim < 2 or X.shape[-2] != columns:
            raise ValueError(
                f"Dimension mismatch: X must be at least 2-d with {columns} rows, but its shape is "
                f"{X.shape}"
            )
        try:
            return as_matrix(product(X))
        except Exception as error:
            if not is_sparse(X) or loss.is_loss(error) or isinstance(error, MemoryError):
                raise
            raise TypeError(
                f"{self!r} failed on a sparse matrix: wrap that with aslinearoperator"
            ) from error

    def matvec(self, x: Any) -> ndarray:
        """The product with the vectors along the last axis of `x`."""
        return self._times_vector(self._matvec, x, self.shape[-2], self.shape[-1])

    def rmatvec(self, x: Any) -> ndarray:
        """The adjoint's product with the vectors along the last axis of `x`."""
        return self._times_vector(self._rmatvec, x, self.shape[-1], self.shape[-2])

    def matmat(self, X: Any) -> Any:
        """The product with a matrix, or with a stack of them."""
        return self._times_matrix(self._matmat, X, self.shape[-1])

    def rmatmat(self, X: Any) -> Any:
        """The adjoint's product with a matrix, or with a stack of them."""
        return self._times_matrix(self._rmatmat, X, self.shape[-2])

    def dot(self, x: Any) -> Any:
        """`self` times an operator, a scalar, a vector or a matrix."""
        if isinstance(x, LinearOperator):
            return _kinds().ProductOperator(self, x)
        if _is_scalar(x):
            return _kinds().ScaledOperator(self, x)
        x = as_matrix(x)
        if x.ndim == 1:
            return self.matvec(x.toarray() if is_sparse(x) else x)
        return self.matmat(x)

    def rdot(self, x: Any) -> Any:
        """An operator, a scalar, a vector or a matrix times `self`."""
        if isinstance(x, LinearOperator):
            return _kinds().ProductOperator(x, self)
        if _is_scalar(x):
            return _kinds().ScaledOperator(self, x)
        x = as_matrix(x)
        if x.ndim == 1:
            return self.T.dot(x)
        product = self.T.matmat(x.T if is_sparse(x) else x.mT)
        return product.T if is_sparse(product) else product.mT

    def adjoint(self) -> Any:
        """The conjugate transpose, as an operator."""
        return self._adjoint()

    def transpose(self) -> Any:
        """The transpose, as an operator."""
        return self._transpose()

    @property
    def H(self) -> Any:
        """The operator that `adjoint` gives."""
        return self.adjoint()

    @property
    def T(self) -> Any:
        """The operator that `transpose` gives."""
        return self.transpose()

    def __call__(self, x: Any) -> Any:
        return self @ x

    def __mul__(self, x: Any) -> Any:
        return self.dot(x)

    def __rmul__(self, x: Any) -> Any:
        return self.rdot(x)

    def __matmul__(self, x: Any) -> Any:
        return self.__mul__(_not_scalar(x))

    def __rmatmul__(self, x: Any) -> Any:
        return self.__rmul__(_not_scalar(x))

    def __truediv__(self, x: Any) -> Any:
        if not _is_scalar(x):
            raise ValueError(f"an operator's divisor must be a scalar, not {type(x).__name__}")
        return _kinds().ScaledOperator(self, 1 / x)

    def __pow__(self, p: Any) -> Any:
        return _kinds().PowerOperator(self, p) if _is_scalar(p) else NotImplemented

    def __add__(self, x: Any) -> Any:
        return _kinds().SumOperator(self, x) if isinstance(x, LinearOperator) else NotImplemented

    def __sub__(self, x: Any) -> Any:
        return self.__add__(-x)

    def __neg__(self) -> Any:
        return _kinds().ScaledOperator(self, -1)


def _not_scalar(x: Any) -> Any:
    if _is_scalar(x):
        raise ValueError("@ takes no scalar operand: use * to scale an operator")
    return x
