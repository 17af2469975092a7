"""An operator made ready for the many products of one solve."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

from gpuarray._core.array import ndarray
from gpuarray._routines.algebra.products import matmul
from gpuarray._routines.manipulation.joining import stack
from gpuarray.scipy.sparse._products import prepare
from gpuarray.scipy.sparse.linalg import _operator_kinds as kinds
from gpuarray.scipy.sparse.linalg._matrices import is_sparse
from gpuarray.scipy.sparse.linalg._operator import LinearOperator

if TYPE_CHECKING:
    from collections.abc import Callable

    import numpy

    Product = Callable[[ndarray, ndarray], object]

__all__ = ["Map"]


def _is_opaque(operator: LinearOperator) -> bool:
    kind = type(operator)
    if kind is kinds.FunctionOperator or kind.__module__ != kinds.__name__:
        return True
    parts = [part for part in operator.args if isinstance(part, LinearOperator)]
    return any(map(_is_opaque, parts))


def _of_matrix(matrix: Any, dtype: numpy.dtype[Any], adjoint: bool) -> Product:
    if not is_sparse(matrix):
        dense = matrix.astype(dtype, casting="same_kind", copy=False)
        if adjoint:
            dense = dense.conj().T
        return functools.partial(matmul, dense)
    rows, by_columns = matrix._lines()
    data = rows.data.astype(dtype, casting="same_kind", copy=False)
    data = data.conj() if adjoint else data
    return prepare(rows._replace(data=data), dtype, by_columns ^ adjoint)


def _product(operator: LinearOperator, dtype: numpy.dtype[Any], adjoint: bool) -> Product:
    if type(operator) is kinds.MatrixLinearOperator:
        return _of_matrix(operator.A, dtype, adjoint)
    if type(operator) is kinds.AdjointOperator and not _is_opaque(operator):
        return _product(operator.A, dtype, not adjoint)
    if type(operator) is kinds.ProductOperator:
        last, first = (_product(part, dtype, adjoint) for part in operator.args)
        if adjoint:
            last, first = first, last
        between = ndarray(operator.args[0].shape[1], dtype)
        return lambda x, out: (first(x, between), last(between, out))
    multiply = operator.rmatvec if adjoint else operator.matvec
    return lambda x, out: out.__setitem__(
        ..., multiply(x).astype(dtype, casting="same_kind", copy=False)
    )


class Map:
    """The product of an operator, or of its adjoint, with vectors of one dtype."""

    def __init__(
        self, operator: LinearOperator, dtype: numpy.dtype[Any], is_adjoint: bool = False
    ) -> None:
        self._operator, self._is_adjoint, self.dtype = operator, is_adjoint, dtype
        self.shape = operator.shape[::-1] if is_adjoint else operator.shape
        self.is_opaque = _is_opaque(operator)
        """Whether it runs the user's code, which should see no more calls than SciPy makes."""
        self.into = _product(operator, dtype, is_adjoint)
        """`into(x, out)`, of contiguous vectors of the dtype that do not overlap."""

    @functools.cached_property
    def adjoint(self) -> Map:
        return Map(self._operator, self.dtype, not self._is_adjoint)

    def __call__(self, x: ndarray) -> ndarray:
        out = ndarray(self.shape[0], self.dtype)
        self.into(x.astype(self.dtype, order="C", copy=False), out)
        return out

    def of_columns(self, X: ndarray) -> ndarray:
        return stack([self(x) for x in X.T], axis=1)
