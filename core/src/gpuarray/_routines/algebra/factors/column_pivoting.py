"""The order of columns for a QR factorisation that reveals rank. It does not wait."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.algebra.factors.stacks import flat
from gpuarray._routines.ranges import arange
from gpuarray._routines.selection import where
from gpuarray._routines.shaping import broadcast_to

if TYPE_CHECKING:
    import numpy

    from gpuarray._core.array import ndarray

__all__ = ["column_order"]


def _scaled(a: ndarray) -> ndarray:
    """Each matrix with 1 as its largest element, so that the squares that count stay in range."""
    largest = abs(a).max((1, 2), keepdims=True)
    result: ndarray = a / where(largest == 0, 1, largest)
    return result


def column_order(a: ndarray, dtype: numpy.dtype[Any]) -> ndarray:
    """At each step, the first of the columns that are farthest from the span of those before."""
    *leading, m, n = a.shape
    rest = flat(a).mT.astype(dtype, order="C")
    order, each = broadcast_to(arange(n), (len(rest), n)).copy(), arange(len(rest))
    for k in range(min(m, n - 1) if a.size else 0):
        rest = _scaled(rest)
        squares = (rest * rest.conj()).real.sum(2)
        chosen = squares.argmax(1)
        vector, number, later = rest[each, chosen], order[each, chosen + k], order[:, k:]
        rest[each, chosen], later[each, chosen] = rest[:, 0].copy(), later[:, 0].copy()
        later[:, 0] = number
        # Reflects the chosen column onto the first axis, and drops both.
        length, size = UFUNCS["sqrt"](squares.max(1)), abs(vector[:, 0])
        vector[:, 0] += where(size == 0, 1, vector[:, 0] / size) * length
        weight = where(length == 0, 0, 1 / (length * (length + size)))
        shares = rest[:, 1:] @ (vector.conj() * weight[:, None])[..., None]
        rest = rest[:, 1:, 1:] - shares * vector[:, None, 1:]
    return order.reshape(*leading, n)
