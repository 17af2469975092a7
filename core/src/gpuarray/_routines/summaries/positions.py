"""Where each method puts a quantile among sorted values.

The same formulas serve NumPy's arrays and ours, so ranks are worked out wherever their inputs are.
The order of their roundings is NumPy's, since it decides ties.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy

from gpuarray._core.array import ndarray
from gpuarray._routines.conversion import get_array_module

__all__ = ["METHODS", "Position", "position"]

# Hyndman and Fan's continuous definitions put the kth of n values at (k - a) / (n + 1 - a - b).
_PLOTTING = {
    "interpolated_inverted_cdf": (0, 1),
    "hazen": (1 / 2, 1 / 2),
    "weibull": (0, 0),
    "median_unbiased": (1 / 3, 1 / 3),
    "normal_unbiased": (3 / 8, 3 / 8),
}
_ROUNDINGS = {"lower": "floor", "higher": "ceil", "nearest": "rint"}
_STEPS = ("inverted_cdf", "closest_observation")

METHODS = ("linear", "midpoint", "averaged_inverted_cdf", *_STEPS, *_PLOTTING, *_ROUNDINGS)


class Position(NamedTuple):
    """`fraction` of the way from rank `below` to rank `above`, or if those are None at `below`."""

    below: Any
    above: Any = None
    fraction: Any = None


def _fractional_rank(method: str, q: Any, count: Any, last: Any) -> Any:
    if method in _PLOTTING:
        a, b = _PLOTTING[method]
        return count * q + (q * (1 - a - b) + a) - 1
    if method == "closest_observation":
        return count * q - 1 - 0.5
    return count * q - 1 if method.endswith("inverted_cdf") else last * q


def position(method: str, q: Any, last: Any) -> Position:
    """The place of each of the 1-d `q` among ranks 0 to `last`, an int or a device column."""
    xp = get_array_module(q)
    sizes = [last + 1, last]
    if isinstance(last, ndarray):  # rounded to q's precision, as an int would be
        sizes = [size.astype(q.dtype, copy=False) for size in sizes]
    rank = _fractional_rank(method, q, *sizes)

    def clamped(whole: Any) -> Any:
        # Where q's precision rounds the last rank, q = 1 must still find the largest value.
        return xp.where(whole >= sizes[1], last, xp.fmax(whole, 0).astype(numpy.intp))

    if rank.dtype.kind == "i" and method in ("linear", "inverted_cdf", *_ROUNDINGS):
        return Position(clamped(rank))
    if method in _ROUNDINGS:
        return Position(clamped(getattr(xp, _ROUNDINGS[method])(rank)))
    floor = rank if rank.dtype.kind == "i" else xp.floor(rank)
    fraction = rank - floor
    if method in _STEPS:
        stays = fraction == 0 if method == "inverted_cdf" else (fraction == 0) & (floor % 2 == 1)
        return Position(clamped(floor + ~stays))
    if method == "midpoint":
        fraction = (fraction != 0).astype(numpy.result_type(rank.dtype, 0.5)) / 2
    elif method == "averaged_inverted_cdf":
        fraction = xp.where(fraction == 0, 0.5, 1.0).astype(rank.dtype)
    return Position(clamped(floor), clamped(floor + 1), fraction)
