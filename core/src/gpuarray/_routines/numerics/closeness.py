"""Comparisons of whole arrays, and comparisons within a tolerance."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.inspection import result_type
from gpuarray._routines.numerics.operands import number_or_array
from gpuarray._routines.ufuncs import absolute, equal, isfinite, isnan, less_equal, subtract

__all__ = ["allclose", "array_equal", "array_equiv", "isclose"]

_LARGEST = {code: float(numpy.finfo(code).max) for code in "efdFD"}


def _packed_tolerances(a: Any, b: Any, rtol: Any, atol: Any) -> complex | None:
    """The constant for the one-pass kernel, or None if it would not round as NumPy does.

    The kernel works in one precision, whereas NumPy computes the bound in that of `b`.
    """
    if any(isinstance(x, ndarray) and type(x) is not ndarray for x in (a, b)):
        return None  # a subclass's hooks know only NumPy's ufuncs
    common = result_type(a, b)
    common = numpy.dtype(float) if common.kind in "biu" else common
    if common.char not in _LARGEST:
        return None
    for tolerance in (rtol, atol):
        if not isinstance(tolerance, (int, float, numpy.floating)):
            return None
        if type(tolerance) is not float and result_type(common, tolerance) != common:
            return None
    if type(b) in (float, complex):
        is_plain = type(rtol) in (int, float) and type(atol) in (int, float)
        fits = max(abs(b.real), abs(b.imag)) < _LARGEST[common.char] / 2
        return complex(atol + rtol * abs(b), 0) if is_plain and fits else None
    return complex(atol, rtol) if result_type(b, 1.0).char.lower() == common.char.lower() else None


def isclose(
    a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False
) -> ndarray:
    """Where `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself.

    The tolerances may be arrays. It does not wait.
    """
    a, b, rtol, atol = map(number_or_array, (a, b, rtol, atol))
    if isinstance(b, (int, numpy.integer, numpy.bool)):
        b = float(b) if isinstance(b, int) else numpy.float64(b)
    tolerances = _packed_tolerances(a, b, rtol, atol)
    if tolerances is not None:
        fused: ndarray = UFUNCS["isclose_or_nan" if equal_nan else "isclose"](a, b, tolerances)
        return fused
    if isinstance(b, ndarray):
        b = b.astype(result_type(b, 1.0), copy=False)
    with numpy.errstate(all="ignore"):
        bound = atol + rtol * abs(b)
    close: ndarray = equal(a, b) | (isfinite(b) & less_equal(absolute(subtract(a, b)), bound))
    if equal_nan:
        close |= isnan(a) & isnan(b)
    return close if close.ndim else close[()]


def allclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> bool:
    """Whether `isclose` holds everywhere. It waits."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def _is_no_number(value: Any) -> bool:
    return value is None or isinstance(value, (str, bytes))


def _equal_without_numbers(a1: Any, a2: Any) -> bool:
    return _is_no_number(a1) and _is_no_number(a2) and bool(a1 == a2)


def _comparable(*values: Any) -> list[ndarray] | None:
    """Both on the device, or None if one is ragged or is plainly not made of numbers."""
    try:
        arrays = [to_array(value) for value in values if not _is_no_number(value)]
    except ValueError:
        return None
    return arrays if len(arrays) == len(values) else None


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    """Whether the shapes and all the elements are equal. It waits if the shapes are."""
    arrays = _comparable(a1, a2)
    if arrays is None:
        return _equal_without_numbers(a1, a2)
    a, b = arrays
    if a.shape != b.shape:
        return False
    same = equal(a, b)
    if equal_nan and a.dtype.kind not in "biu" and b.dtype.kind not in "biu":
        same |= isnan(a) & isnan(b)
    return bool(same.all())


def array_equiv(a1: Any, a2: Any) -> bool:
    """Whether the arrays broadcast together and are then equal. It waits if they broadcast."""
    arrays = _comparable(a1, a2)
    if arrays is None:
        return _equal_without_numbers(a1, a2)
    extents = zip(*(reversed(a.shape) for a in arrays), strict=False)
    return all(m == n or 1 in (m, n) for m, n in extents) and bool(equal(*arrays).all())
