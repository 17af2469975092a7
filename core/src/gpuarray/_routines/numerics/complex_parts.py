"""Questions about the imaginary part and the direction of numbers."""

from __future__ import annotations

import math
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.subclassing import wrap_like
from gpuarray._routines.conversion import asanyarray
from gpuarray._routines.operands import order_of
from gpuarray._routines.ufuncs import absolute, arctan2

__all__ = ["angle", "iscomplex", "isreal", "real_if_close"]


def isreal(x: Any) -> ndarray:
    """Where the imaginary part is zero. It does not wait."""
    x = as_operand(x)
    if x.dtype.kind == "c":
        found: ndarray = x.imag == 0
        return found
    everywhere = ndarray(x.shape, bool, order=order_of(x))
    everywhere.fill(True)
    wrapped: ndarray = wrap_like(everywhere if x.ndim else everywhere[()], x)
    return wrapped


def iscomplex(x: Any) -> ndarray:
    """Where the imaginary part is not zero. It does not wait."""
    x = as_operand(x)
    if x.dtype.kind == "c":
        found: ndarray = x.imag != 0
        return found
    nowhere = ndarray(x.shape, bool)
    nowhere.fill(False)
    return nowhere[()]


def real_if_close(a: Any, tol: float = 100) -> ndarray:
    """The real part of `a` if every imaginary part is smaller than `tol`, and otherwise `a`.

    A `tol` above 1 counts units of the dtype's epsilon. It waits if `a` is complex.
    """
    array = asanyarray(a)
    if array.dtype.kind != "c":
        return array
    bound = numpy.finfo(array.dtype).eps * tol if tol > 1 else tol
    return array.real if (absolute(array.imag) < bound).all() else array


def angle(z: Any, deg: bool = False) -> ndarray:
    """The direction of each number from the positive real axis, in radians or degrees.

    It does not wait.
    """
    z = as_operand(z)
    radians: ndarray = arctan2(z.imag, z.real) if z.dtype.kind == "c" else arctan2(0, z)
    if deg:
        radians *= 180 / math.pi
    return radians
