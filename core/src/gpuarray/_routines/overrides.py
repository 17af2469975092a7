"""Lets a subclass's own `sum`, `mean` and so on answer for the function of that name."""

from __future__ import annotations

from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import copy_where, to_array
from gpuarray._core.reductions import NOT_GIVEN
from gpuarray._core.subclassing import overrides_ufuncs, plain_view
from gpuarray._core.views import broadcast_view

__all__ = ["call_override", "not_nan", "overrides", "sees_ufuncs", "with_nan_as"]

# An override need not take these, so they are passed only if they have another value.
_DEFAULTS = {"keepdims": False, "where": True, "mean": None}


def overrides(a: object, name: str) -> bool:
    """Whether `a` is of a subclass that replaces this method, or the ufuncs that it calls."""
    return isinstance(a, ndarray) and (
        getattr(type(a), name) is not getattr(ndarray, name) or overrides_ufuncs(a)
    )


def sees_ufuncs(a: object) -> bool:
    """Whether `a` is of a subclass with its own `__array_ufunc__`."""
    return overrides_ufuncs(a) and isinstance(a, ndarray)


def not_nan(a: ndarray, where: Any) -> Any:
    """The mask `where`, less the places where `a` is NaN."""
    if a.dtype.kind in "biu":
        return where
    plain = plain_view(a)
    return plain == plain if where is True or where is NOT_GIVEN else (plain == plain) & where


def with_nan_as(a: ndarray, value: int) -> ndarray:
    """`a` in its own class, with `value` for each NaN."""
    if a.dtype.kind in "biu":
        return a
    result = a.copy("K")
    copy_where(result, broadcast_view(to_array(value, a.dtype), a.shape), ~not_nan(a, True))
    return result


def call_override(a: ndarray, name: str, **options: Any) -> ndarray:
    """Call the method with the keywords that NumPy would pass."""
    given = {
        key: value
        for key, value in options.items()
        if value is not NOT_GIVEN and value is not _DEFAULTS.get(key, NOT_GIVEN)
    }
    if name in ("sum", "prod") and given["dtype"] is None:
        del given["dtype"]
    result: ndarray = getattr(a, name)(**given)
    return result
