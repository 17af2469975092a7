"""Conversions that guarantee something about their result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.construction import to_array
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.placement import placed

if TYPE_CHECKING:
    from collections.abc import Iterable

    from numpy.typing import DTypeLike

    from gpuarray._core.array import ndarray

__all__ = ["asarray_chkfinite", "require"]

_NAMES = ("C_CONTIGUOUS", "F_CONTIGUOUS", "FORTRAN", "CONTIGUOUS", "ALIGNED", "WRITEABLE")
_LETTERS = {key: name[0] for name in (*_NAMES, "OWNDATA", "ENSUREARRAY") for key in (name, name[0])}


def require(
    a: Any,
    dtype: DTypeLike | None = None,
    requirements: Iterable[str] | None = None,
    *,
    like: Any = None,
) -> ndarray:
    """`a` with this dtype and these flags, copied only if it must be.

    The flags are C, F, A (aligned), W (writeable), O (owns its data) and E (no subclass), by
    letter or by full name.
    """
    if like is not None:
        return placed(require, None, like, a, dtype, requirements)
    wanted = {_LETTERS[name.upper()] for name in requirements or ()}
    orders = wanted & {"C", "F"}
    if len(orders) == 2:
        raise ValueError("an array cannot be required to have both C and F order")
    order = orders.pop() if orders else "A"
    result = to_array(a, dtype, order, None, "E" not in wanted)
    return result if all(result.flags[key] for key in wanted - {"E"}) else result.copy(order)


def asarray_chkfinite(a: Any, dtype: DTypeLike | None = None, order: str | None = None) -> ndarray:
    """`asarray`, with a `ValueError` for a NaN or an infinity. It waits, unless `a` is integral."""
    result = to_array(a, dtype, order)
    if result.dtype.kind not in "biu" and not UFUNCS["isfinite"](result).all():
        raise ValueError("the array must not contain infs or NaNs")
    return result
