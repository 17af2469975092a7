"""Operands as `scipy.linalg` reads them: their dtype, their shape, and `check_finite`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.deferred_checks import raise_later_if
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.operands import plain
from gpuarray.scipy._warnings import warn_as_scipy

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = [
    "LinAlgWarning",
    "operand",
    "require_finite",
    "require_matrices",
    "require_square",
    "scipy_dtype",
    "warn",
]

_NOT_FINITE = "array must not contain infs or NaNs"


class LinAlgWarning(RuntimeWarning):
    """A matrix is singular, or so nearly singular that the result may be inaccurate."""

    __module__ = "gpuarray.scipy.linalg"


def warn(message: str, stacklevel: int = 2) -> None:
    """A `LinAlgWarning`, which filters for SciPy's class of that name catch too."""
    warn_as_scipy(message, LinAlgWarning, stacklevel + 1)


def scipy_dtype(*arrays: ndarray) -> numpy.dtype[Any]:
    """The narrowest of LAPACK's four dtypes that holds them all: int16 gives float32."""
    dtype = numpy.dtype("f")
    for a in arrays:
        dtype = numpy.promote_types(dtype, a.dtype)
    return dtype


def require_finite(a: ndarray, *, waits: bool) -> None:
    """`ValueError` for an infinity or a NaN: at once if `waits`, and otherwise at the next wait."""
    if a.dtype.kind in "biu" or a.size == 0:
        return
    finite = UFUNCS["isfinite"](a).all()
    if not waits:
        raise_later_if(~finite, ValueError, _NOT_FINITE)
    elif not finite:
        raise ValueError(_NOT_FINITE)


def operand(value: Any, check_finite: bool, *, waits: bool) -> ndarray:
    """`value` as a plain device array. `waits` says whether the caller waits in any case."""
    a = plain(value)
    if check_finite:
        require_finite(a, waits=waits)
    return a


def require_matrices(*arrays: ndarray) -> None:
    """`ValueError` unless each is a matrix or a stack of them."""
    for a in arrays:
        if a.ndim < 2:
            raise ValueError(f"a matrix needs at least two dimensions, but the shape is {a.shape}")


def require_square(*arrays: ndarray) -> None:
    """`ValueError` unless each is a square matrix or a stack of them."""
    require_matrices(*arrays)
    for a in arrays:
        if a.shape[-2] != a.shape[-1]:
            raise ValueError(f"expected square matrices, but the shape is {a.shape}")
