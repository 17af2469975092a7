"""Determinants, from the diagonal of an LU factorisation. Nothing here waits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Written, dedicated
from gpuarray._routines.algebra.factors import small
from gpuarray._routines.algebra.factors.elimination import eliminate
from gpuarray._routines.algebra.factors.stacks import flat
from gpuarray._routines.algebra.operands import check_square, numpy_dtype
from gpuarray._routines.operands import plain

if TYPE_CHECKING:
    import numpy

__all__ = ["SlogdetResult", "det", "fill_determinants", "slogdet"]


class SlogdetResult(NamedTuple):
    """A determinant is `sign * exp(logabsdet)`."""

    sign: ndarray
    logabsdet: ndarray


def fill_determinants(
    a: ndarray, dtype: numpy.dtype[Any], value: ndarray, logarithm: ndarray | None = None
) -> None:
    """Factors `a` in `dtype`. With a `logarithm` to fill, `value` receives only the sign."""
    a = flat(a)
    count, n, _ = a.shape
    if count == 0:
        return
    pivots, log_team = None, 0
    if small.is_small(a):
        diagonal = ndarray((count, n), dtype)
        if n:
            small.run(small.Task.LU, a, dtype, diagonal=diagonal)
    else:
        factors, pivots, _ = eliminate(a, dtype)
        diagonal, log_team = factors.diagonal(0, 1, 2), 5
    kernel = dedicated("determinant")
    kernel(
        -(-(count << log_team) // kernel.threads),
        *(diagonal, *diagonal.strides, pivots, count, n, log_team),
        *(dtype.char in "fF", dtype.kind == "c", Written(value)),
        *(None if logarithm is None else Written(logarithm), value.dtype.char in "fF"),
    )


def _result(a: ndarray, dtype: Any) -> ndarray:
    return ndarray(a.shape[:-2], dtype)


def det(a: Any) -> ndarray:
    """The determinant of each matrix. It does not wait for the device."""
    matrices = plain(a)
    check_square(matrices)
    value = _result(matrices, numpy_dtype(matrices))
    fill_determinants(matrices, value.dtype, value)
    return value if value.ndim else value[()]


def slogdet(a: Any) -> SlogdetResult:
    """The sign of each determinant and the logarithm of its size. It does not wait."""
    matrices = plain(a)
    check_square(matrices)
    dtype = numpy_dtype(matrices)
    sign, logarithm = _result(matrices, dtype), _result(matrices, dtype.char.lower())
    fill_determinants(matrices, dtype, sign, logarithm)
    return SlogdetResult(sign, logarithm) if sign.ndim else SlogdetResult(sign[()], logarithm[()])
