"""Where the elements of arrays lie. None of these reads them, or waits."""

from __future__ import annotations

import types
import warnings
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.array_likes import unwrapped
from gpuarray._core.construction import address_of
from gpuarray._core.numpy_release import NUMPY_RELEASE

__all__ = ["host_array_at", "isfortran", "may_share_memory", "shares_memory"]

_ISFORTRAN_IS_DEPRECATED = NUMPY_RELEASE >= (2, 6)


def host_array_at(
    address: int, shape: tuple[int, ...], strides: tuple[int, ...] | None, dtype: numpy.dtype[Any]
) -> numpy.ndarray[Any, Any]:
    """A read-only NumPy array over memory that it neither owns nor checks."""
    if 0 in shape:
        return numpy.empty(shape, dtype)
    interface = {"version": 3, "data": (address, True), "shape": shape, "strides": strides}
    interface["typestr"] = f"|V{dtype.itemsize}"
    return numpy.asarray(types.SimpleNamespace(__array_interface__=interface)).view(dtype)


def _footprint(a: Any) -> Any:
    """A host array with the addresses of `a`.

    Reading it would crash, so it must never be bound to a name that a debugger could print.
    """
    a = unwrapped(a)
    if isinstance(a, ndarray):
        return host_array_at(address_of(a), a.shape, a.strides, a.dtype)
    return () if isinstance(a, (list, tuple)) else a  # a sequence would be copied


def shares_memory(a: Any, b: Any, /, max_work: int = -1) -> bool:
    """Whether some byte belongs to an element of both arrays.

    The answer is exact, and can take exponential time. A positive `max_work` limits the candidates
    that are tried, after which it raises `TooHardError`; 0 compares only the bounds.
    """
    return numpy.shares_memory(_footprint(a), _footprint(b), max_work)  # type: ignore[arg-type, unused-ignore]


def may_share_memory(a: Any, b: Any, /, max_work: int = 0) -> bool:
    """Whether the bounds of the arrays overlap. With `max_work`, it tries harder to rule it out."""
    return numpy.may_share_memory(_footprint(a), _footprint(b), max_work)  # type: ignore[arg-type, unused-ignore]


def isfortran(a: ndarray) -> bool:
    """Whether `a` is contiguous in Fortran order, and not also in C order.

    It is deprecated if the installed NumPy's is, which is from 2.6.
    """
    if _ISFORTRAN_IS_DEPRECATED:
        # It starts as NumPy's does, so that a program's warning filters still match.
        warnings.warn(
            "numpy.isfortran is deprecated, and so is this: read a.flags.fnc",
            DeprecationWarning,
            stacklevel=2,
        )
    return a.flags.fnc
