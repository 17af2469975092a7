"""`clip`, for the method and the function alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.ufunc import UFUNCS

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["clip"]


def clip(a: ndarray, low: Any, high: Any, out: ndarray | None, options: dict[str, Any]) -> ndarray:
    """Limit `a` to the bounds that are not None."""
    if a.dtype.kind in "iu":
        # A Python integer beyond the type's range limits nothing, and could not be converted.
        limits = numpy.iinfo(a.dtype)
        if type(low) is int and low <= limits.min:
            low = None
        if type(high) is int and high >= limits.max:
            high = None
    bounds = [bound for bound in (low, high) if bound is not None]
    name = ("positive", "minimum" if low is None else "maximum", "clip")[len(bounds)]
    result: ndarray = UFUNCS[name](a, *bounds, out=out, **options)
    return result
