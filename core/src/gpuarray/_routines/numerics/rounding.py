"""Rounding to decimal places. Nothing here waits."""

from __future__ import annotations

import operator
import warnings
from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.numpy_release import NUMPY_RELEASE
from gpuarray._core.subclassing import inherit
from gpuarray._routines.conversion import copyto
from gpuarray._routines.numerics.operands import in_one_pass
from gpuarray._routines.ufuncs import divide, multiply, rint, trunc

__all__ = ["around", "fix", "round"]

_FIX_IS_DEPRECATED = NUMPY_RELEASE >= (2, 5)


def _power_of_ten(exponent: int) -> float:
    """Past the last exact power, NumPy's is a product that was rounded at every step."""
    power = 10.0 ** min(exponent, 22)
    for _ in range(22, min(exponent, 309)):
        power *= 10
    return power


def _check_out(a: ndarray, out: object) -> None:
    if not isinstance(out, ndarray):
        raise TypeError(f"out must be a gpuarray.ndarray, not {type(out).__name__}")
    if out.size != a.size:
        raise ValueError(f"out has shape {out.shape}, but the array has {a.shape}")
    if a.dtype.kind == "c" and out.dtype.kind != "c":
        raise TypeError(f"out must be complex like the array, but has dtype {out.dtype}")


def _to_places(a: ndarray, decimals: int, out: ndarray | None) -> Any:
    factor = _power_of_ten(abs(decimals))
    row = "round_to_multiple" if decimals < 0 else "round_to_fraction"
    if a.dtype.kind == "c":
        result = in_one_pass(row, a, factor, out=out)
        return inherit(result, a) if out is None else out
    if out is None:
        if a.dtype.kind == "b":
            raise TypeError(f"booleans cannot be rounded to {decimals} decimals: cast them first")
        result = ndarray(a.shape, a.dtype, order="F" if a.flags.f_contiguous else "C")
        return in_one_pass(row, a, factor, out=result)
    if out.dtype == a.dtype and a.dtype.kind not in "biu":
        return in_one_pass(row, a, factor, out=out)
    # All but the first step are in the dtype of `out`.
    there, back = (divide, multiply) if decimals < 0 else (multiply, divide)
    return back(rint(there(a, factor, out=out), out=out), factor, out=out)


def round(a: Any, decimals: int = 0, out: ndarray | None = None) -> ndarray:
    """`a` rounded to `decimals` places, with ties going to even. -1 rounds to tens.

    Like NumPy's, it scales by a power of ten in the dtype of `a`: that rounds, and can overflow.
    """
    a, decimals = as_operand(a), operator.index(decimals)
    if not -(2**31) <= decimals < 2**31:
        raise OverflowError(f"decimals must fit 32 bits, but is {decimals}")
    if out is not None:
        _check_out(a, out)
    result: ndarray
    if a.dtype.kind not in "iu" or decimals < 0:
        result = _to_places(a, decimals, out) if decimals else rint(a, out=out)
    elif out is None:
        result = a.copy("K")
    else:
        copyto(result := out, a)
    return result if a.ndim or out is not None else result[()]


def around(a: Any, decimals: int = 0, out: ndarray | None = None) -> ndarray:
    """The same as `round`."""
    return round(a, decimals, out)


def fix(x: Any, out: ndarray | None = None) -> ndarray:
    """The same as `trunc`. It is deprecated if the installed NumPy's is, which is from 2.5."""
    if _FIX_IS_DEPRECATED:
        # It starts as NumPy's does, so that a program's warning filters still match.
        warnings.warn(
            "numpy.fix is deprecated, and so is this: call trunc", DeprecationWarning, stacklevel=2
        )
    result: ndarray = trunc(x, out=out)
    return result
