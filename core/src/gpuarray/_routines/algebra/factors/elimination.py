"""LU factorisation with partial pivoting, and its order of rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.dedicated import FAULT, Divisor, Written, dedicated
from gpuarray._kernels.dedicated.factors import LARGEST_ORDER
from gpuarray._routines.algebra.factors import small
from gpuarray._routines.algebra.factors.stacks import first_failure
from gpuarray._routines.algebra.operands import by_columns, empty_by_columns
from gpuarray._routines.creation import zeros
from gpuarray._routines.ranges import arange
from gpuarray._routines.selection import where
from gpuarray._runtime.faults import code_for

if TYPE_CHECKING:
    import numpy

__all__ = ["eliminate", "eliminate_all", "row_order"]

# No library factors a batch of matrices that are not square. One call for each is for this many,
_MOST_LOOPED = 64
# and padding them is for those with a longer side up to this, or up to four times the shorter.
_LONGEST_PADDED = 64

_BAD_PIVOT = code_for(ValueError, "a pivot is not a row of the matrix: pass what lu_factor gave")


def _padded(a: ndarray, dtype: numpy.dtype[Any]) -> tuple[ndarray, ndarray, ndarray]:
    """Zeros win no pivot, and change no other element."""
    count, m, n = a.shape
    square = zeros((count, max(m, n), max(m, n)), dtype)
    square[:, :m, :n] = a
    factors, pivots, info = eliminate(square, dtype)
    k = min(m, n)
    return by_columns(factors[:, :m, :n], dtype), pivots[:, :k].copy(), info * (info <= k)


def _in_step(a: ndarray) -> tuple[ndarray, ndarray]:
    """Factors the whole stack in place, a column at a time."""
    count, m, n = a.shape
    pivots, info, each = ndarray((count, min(m, n)), "i4"), zeros(count, "i4"), arange(count)
    for k in range(min(m, n)):
        column = a[:, k:, k]
        chosen = (abs(column.real) + abs(column.imag)).argmax(1) + k
        row = a[each, chosen]
        a[each, chosen] = a[:, k].copy()
        a[:, k], pivots[:, k] = row, chosen + 1
        singular = row[:, k] == 0
        info[singular & (info == 0)] = k + 1
        column[:, 1:] /= where(singular, 1, row[:, k])[:, None]
        a[:, k + 1 :, k + 1 :] -= column[:, 1:, None] * row[:, None, k + 1 :]
    return pivots, info


def eliminate(a: ndarray, dtype: numpy.dtype[Any]) -> tuple[ndarray, ndarray, ndarray]:
    """Of a flat stack: both factors in one column-major matrix, the pivots, and the first zero one.

    The last two count from 1. It does not wait. Past a zero pivot, the factors may be wrong.
    """
    count, m, n = a.shape
    if a.size == 0:
        return ndarray(a.shape, dtype), ndarray((count, min(m, n)), "i4"), zeros(count, "i4")
    if m == n and small.is_small(a):
        factors, pivots = empty_by_columns(a.shape, dtype), ndarray((count, n), "i4")
        return factors, pivots, small.run(small.Task.LU, a, dtype, factors=factors, pivots=pivots)
    if m != n and count > _MOST_LOOPED and max(m, n) <= max(_LONGEST_PADDED, 4 * min(m, n)):
        return _padded(a, dtype)
    factors = by_columns(a, dtype)
    if m != n and count > max(_MOST_LOOPED, min(m, n)):
        return factors, *_in_step(factors)
    return factors, *providers.factors.lu(factors)


def eliminate_all(a: ndarray, dtype: numpy.dtype[Any]) -> tuple[ndarray, ndarray, ndarray]:
    """`eliminate`, with true factors of singular matrices too. A stack of large ones waits."""
    factors, pivots, info = eliminate(a, dtype)
    # cuBLAS's batched routine goes astray after a zero pivot.
    if len(a) > 1 and max(a.shape[1:]) > LARGEST_ORDER and first_failure(info) is not None:
        (singular,) = info.nonzero()
        again = by_columns(a[singular], dtype)
        pivots[singular], info[singular] = _in_step(again)
        factors[singular] = again
    return factors, pivots, info


def row_order(pivots: ndarray, height: int, *, sources: bool) -> ndarray:
    """Where these exchanges, which count from 0, take each row, or with `sources` where it is from.

    A pivot that is out of range raises `ValueError` at the next wait.
    """
    rows, kernel = ndarray((*pivots.shape[:-1], height), "i8"), dedicated("follow_exchanges")
    if rows.size:
        kernel(
            -(-rows.size // kernel.threads),
            *(to_array(pivots, "i8", "C"), Written(rows), rows.size, pivots.shape[-1]),
            *(Divisor(height), sources, FAULT, _BAD_PIVOT),
        )
    return rows
