"""Quantiles of values with weights, by the inverse of their distribution function."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.deferred_checks import raise_later_if
from gpuarray._core.fold_types import is_inexact
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.ranges import arange
from gpuarray._routines.shaping import broadcast_to
from gpuarray._routines.summaries.lines import Lines, spread_nan
from gpuarray._routines.summaries.tally import first_reaching

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["weighted_quantiles"]


_NEGATIVE = "Weights must be non-negative"
_UNUSABLE = "Weights included NaN, inf or were all zero along a line"


def _check_signs(weights: Any) -> None:
    if weights.dtype.kind == "c":
        raise TypeError(f"weights must be real, but are {weights.dtype}")
    if isinstance(weights, ndarray):
        raise_later_if(weights < 0, ValueError, _NEGATIVE)
    elif (weights < 0).any():
        raise ValueError(f"{_NEGATIVE}, but one is {weights[weights < 0][0]}")


def _check_host_totals(weights: NDArray[Any], axes: tuple[int, ...] | None) -> None:
    with numpy.errstate(all="ignore"):
        totals = weights.sum(axes, float)
        if numpy.isnan(totals / totals).any():
            raise ValueError(_UNUSABLE)


def weighted_quantiles(lines: Lines, weights: Any, q: ndarray, skip_nan: bool) -> ndarray:
    """A row with the 1-d quantiles `q` for each line. `weights` broadcast to the lines' source.

    What the host can see to be wrong with them raises at once, and the rest at the next wait.
    """
    _check_signs(weights)
    if not isinstance(weights, ndarray) and not skip_nan:
        _check_host_totals(weights, lines.axes)
    matrix = lines.matrix()
    weights = lines.matrix(broadcast_to(as_operand(weights), lines.source.shape))
    count, length = matrix.shape
    order = matrix.argsort(1)
    if count > 1:
        order += arange(0, count * length, length)[:, None]
    values, weights = matrix.take(order), weights.take(order)
    del order
    if skip_nan:
        weights = UFUNCS["where"](UFUNCS["isnan"](values), False, weights)

    shares = weights.cumsum(1, numpy.float64)
    shares /= shares[:, -1:].copy()
    is_unusable = UFUNCS["isnan"](shares[:, -1])
    if skip_nan:
        is_unusable &= ~UFUNCS["isnan"](values[:, 0])
    raise_later_if(is_unusable, ValueError, _UNUSABLE)
    if is_inexact(q.dtype):  # so that a share which rounds to q counts as reaching it
        shares = shares.astype(q.dtype, copy=False)
    targets = broadcast_to(q, (count, q.size)).astype(float, "C")
    places = first_reaching(shares.astype(float, "C", copy=False), targets)

    # A value without weight is no answer, though q = 0 finds one, and so may the rounding of a
    # parallel sum. Step back to the last that has weight, or else on to the first.
    weighty = ((weights > 0) & (shares > 0)).cumsum(1, numpy.float64).astype(float, "C", copy=False)
    found = values.take(first_reaching(weighty, UFUNCS["maximum"](weighty.take(places), 1.0)))
    return spread_nan(found, values[:, -1:]) if is_inexact(values.dtype) and not skip_nan else found
