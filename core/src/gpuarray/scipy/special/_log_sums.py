"""Sums of exponentials, shifted by the largest exponent so that they cannot overflow."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy
from numpy.lib.array_utils import normalize_axis_tuple

from gpuarray import nn
from gpuarray._core.fold_types import is_inexact, widened
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.creation import full_like
from gpuarray._routines.operands import plain, with_rank
from gpuarray._routines.selection import where
from gpuarray.scipy.special._rows import table

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["log_softmax", "logsumexp", "softmax"]

_LONG_ROW, _MANY_ROWS = 2**16, 64

_exp, _log, _isfinite = UFUNCS["exp"], UFUNCS["log"], UFUNCS["isfinite"]

_sorted_term = table("log_sums", "fff->F ddd->D", 25)(
    "logsumexp_term", "special::log_sums::sorted_term(a, b, c)", "A term of a real sum."
)
_finish = table("log_sums", "fff->ff ddd->dd FFf->FF DDd->DD", 100)(
    "logsumexp_finish",
    "special::log_sums::finish(special::to_double(a), special::to_double(b), c)",
    "The logarithm of a sum in two parts, and its sign.",
)


def _widened(x: ndarray) -> ndarray:
    return x.astype(widened(x.dtype), copy=False)


def _operands(a: Any, b: Any) -> tuple[ndarray, Any, numpy.dtype[Any]]:
    """The exponents in the shape of both, the weights, and the dtype of the result."""
    given = [x if type(x) in (int, float, complex) else plain(x) for x in (a, b) if x is not None]
    dtype = numpy.result_type(*(getattr(x, "dtype", x) for x in given))
    dtype = dtype if is_inexact(dtype) else numpy.dtype(numpy.float64)
    a, *weights = (_widened(plain(x).astype(dtype, copy=False)) for x in given)
    if not weights:
        return with_rank(a, 1), 1, dtype
    # A weight of zero drops its term, even an infinite one.
    return with_rank(where(weights[0] == 0, -numpy.inf, a), 1), weights[0], dtype


def logsumexp(
    a: Any, axis: Any = None, b: Any = None, keepdims: bool = False, return_sign: bool = False
) -> Any:
    """`log(sum(b * exp(a)))` over `axis`. A negative sum gives NaN.

    With `return_sign`, it gives the logarithm of the sum's magnitude, and the sum's sign.
    """
    a, weights, dtype = _operands(a, b)
    largest = a.real.max(axis, keepdims=True, initial=-numpy.inf)
    if dtype.kind == "c":
        terms = _exp(a - where(_isfinite(largest), largest, 0))
        terms = terms if b is None else weights * terms  # a complex 1 would spoil an infinity
        on_top = a.real == largest
        top = where(on_top, terms, 0).sum(axis, keepdims=keepdims)
        rest = where(on_top, 0, terms).sum(axis, keepdims=keepdims)
    else:
        both = _sorted_term(a, largest, weights).sum(axis, keepdims=keepdims)
        top, rest = both.real, both.imag
    result, sign = _finish(top, rest, largest.reshape(top.shape))
    if not return_sign:
        if b is not None and dtype.kind != "c":
            result = result + _log(sign)  # NaN for a negative sum
        return result.astype(dtype, copy=False)
    if a.size == 0:
        sign = full_like(sign, -1)  # SciPy's, which is the sign of -inf
    if dtype.kind == "c":
        return result.real.copy(), sign
    return result.astype(dtype, copy=False), sign.astype(dtype, copy=False)


def _exponents(x: Any) -> ndarray:
    """`x` in the dtype of its exponential. Integers could wrap around when they are shifted."""
    array = plain(x)
    if is_inexact(array.dtype):
        return array
    return array.astype(numpy.result_type(array.dtype, numpy.float16))


def _is_by_rows(x: ndarray, axis: Any) -> bool:
    """Whether `gpuarray.nn` can do it, and keep the device busy with one block for each row."""
    if axis is None or x.ndim == 0 or x.dtype.kind == "c" or not (x.size and x.flags.c_contiguous):
        return False
    few_and_long = x.shape[-1] > _LONG_ROW and x.size < _MANY_ROWS * x.shape[-1]
    return normalize_axis_tuple(axis, x.ndim) == (x.ndim - 1,) and not few_and_long


def softmax(x: Any, axis: Any = None) -> ndarray:
    """`exp(x)` over its sum along `axis`, which by default is all of them."""
    x = _exponents(x)
    if _is_by_rows(x, axis):
        return nn.softmax(x)
    terms = _exp(_widened(x) - x.max(axis, keepdims=True))
    result: ndarray = (terms / terms.sum(axis, keepdims=True)).astype(x.dtype, copy=False)
    return result


def log_softmax(x: Any, axis: Any = None) -> ndarray:
    """The logarithm of `softmax`, which stays finite where that underflows."""
    x = _exponents(x)
    # Not `nn.log_softmax`, which gives NaN beside a +inf, where SciPy gives -inf.
    largest = x.max(axis, keepdims=True)
    shifted = _widened(x) - where(_isfinite(largest), largest, 0)
    logarithm = _log(_exp(shifted).sum(axis, keepdims=True))
    result: ndarray = (shifted - logarithm).astype(x.dtype, copy=False)
    return result
