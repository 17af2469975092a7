"""Cholesky's factorisation of positive definite matrices, which waits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from numpy.linalg import LinAlgError

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.subclassing import wrap_like
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.algebra.factors import small
from gpuarray._routines.algebra.factors.stacks import flat, raise_on_failure
from gpuarray._routines.algebra.operands import by_columns, check_square, numpy_dtype
from gpuarray._routines.creation import zeros
from gpuarray._routines.manipulation.triangles import tril, triu
from gpuarray._routines.operands import plain

if TYPE_CHECKING:
    import numpy

__all__ = ["cholesky", "definite_factor"]

_INDEFINITE = "Matrix is not positive definite"


def _in_step(a: ndarray) -> ndarray:
    """Factors in place, a column at a time, and gives `info`. A NaN spreads, and is no failure."""
    failed = zeros(len(a), bool)
    for k in range(a.shape[1]):
        column = a[:, k:, k]
        column -= (a[:, k:, :k] * a[:, k, None, :k].conj()).sum(2)
        failed |= column[:, 0].real <= 0
        root = UFUNCS["sqrt"](column[:, :1].real)
        column /= root
        column[:, :1] = root
    return failed


def _triangle(factors: ndarray, upper: bool, by_rows: bool) -> ndarray:
    """From the lower factors that a library left."""
    factors = factors.mT if upper else factors
    ordered = factors if by_rows else factors.mT
    result = (triu if upper == by_rows else tril)(to_array(ordered, order="C"))
    return result if by_rows else result.mT


def definite_factor(a: ndarray, dtype: numpy.dtype[Any], upper: bool, by_rows: bool) -> ndarray:
    """`cholesky` in `dtype`, for a plain and square `a`. Each result is row-major if `by_rows`."""
    if a.size == 0:
        return ndarray(a.shape, dtype)
    # The lower factor of the transpose is the transpose of the upper factor.
    matrices = flat(a.mT if upper else a)
    if small.is_small(a):
        result = ndarray(a.shape, dtype) if by_rows else ndarray(a.shape, dtype).mT
        factors = flat(result.mT if upper else result)
        raise_on_failure(
            small.run(small.Task.CHOLESKY, matrices, dtype, factors=factors), a, _INDEFINITE
        )
        return result
    factors = by_columns(matrices, dtype)
    info = providers.factors.cholesky(factors)
    result = _triangle(factors, upper, by_rows)
    try:
        raise_on_failure(info, a, _INDEFINITE)
    except LinAlgError:
        # Libraries differ on whether a NaN is a failure.
        if UFUNCS["isfinite"](tril(matrices)).all():
            raise
    else:
        return result.reshape(a.shape)
    factors[...] = matrices
    raise_on_failure(_in_step(factors), a, _INDEFINITE)
    return _triangle(factors, upper, by_rows).reshape(a.shape)


def cholesky(a: Any, /, *, upper: bool = False) -> ndarray:
    """The lower triangle `l` with `l @ l.conj().mT` equal to `a`, or with `upper` its adjoint.

    It reads only that triangle of `a`. It waits for the device, and raises `LinAlgError` if a
    matrix is not positive definite.
    """
    matrices = plain(a)
    check_square(matrices)
    factor = definite_factor(matrices, numpy_dtype(matrices), bool(upper), by_rows=True)
    result: ndarray = wrap_like(factor, a)
    return result
