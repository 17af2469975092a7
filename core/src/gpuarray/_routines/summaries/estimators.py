"""The published rules that choose a number of bins. Each waits for the statistics that it needs."""

from __future__ import annotations

import math
import warnings
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from gpuarray._core.array import ndarray
from gpuarray._routines.summaries.binning import totals_between
from gpuarray._routines.summaries.edges import (
    Limits,
    even_edges,
    extremes,
    inside,
    limits_of,
    outer_edges,
)
from gpuarray._routines.summaries.quantiles import quantile

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = ["estimate"]


class _Sample(NamedTuple):
    """Each rule is a method that gives a bin's width, or zero if it has no opinion.

    Widths are NumPy's scalars, since their precision can decide the number of bins.
    """

    values: ndarray
    size: int
    spread: Any
    limits: Limits

    def sqrt(self) -> Any:
        return self.spread / numpy.sqrt(self.size)

    def sturges(self) -> Any:
        return self.spread / (1 + numpy.log2(self.size))

    def rice(self) -> Any:
        return self.spread / (2 * self.size ** (1 / 3))

    def scott(self) -> Any:
        return self.values.std().get()[()] * (24 * math.sqrt(math.pi) / self.size) ** (1 / 3)

    def freedman_diaconis(self) -> Any:
        lower, upper = quantile(self.values, (0.25, 0.75)).get()
        return 2 * (upper - lower) * self.size ** (-1 / 3)

    def auto(self) -> Any:
        return min(self.sturges(), max(self.freedman_diaconis(), self.sqrt() / 2))

    def doane(self) -> Any:
        n, deviation = self.size, self.values.std()
        if n < 3 or not deviation > 0:
            return 0
        skewness = (((self.values - self.values.mean()) / deviation) ** 3).mean().get()[()]
        its_error = numpy.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
        return self.spread / (1 + numpy.log2(n) + numpy.log2(1 + abs(skewness) / its_error))

    def stone(self) -> Any:
        """Tries every count up to a bound, for the least cross-validated squared error."""
        if not self.spread:
            return 0
        counts = range(1, max(100, math.isqrt(self.size)) + 1)
        collisions = ndarray(len(counts), float)
        for place, count in enumerate(counts):
            edges = even_edges(self.limits, count, self.values.dtype)
            shares = totals_between(self.values, edges) / self.size
            (shares * shares).sum(out=collisions[place, ...])
        widths = [self.spread / count for count in counts]
        best = numpy.argmin((2 - (self.size + 1) * collisions.get()) / widths)
        if counts[best] == counts[-1]:
            message = f"{counts[-1]} bins, the most that 'stone' tries, may be suboptimal"
            warnings.warn(message, RuntimeWarning, stacklevel=5)
        return widths[best]


_RULES: dict[str, Callable[[_Sample], Any]] = {
    "auto": _Sample.auto,
    "doane": _Sample.doane,
    "fd": _Sample.freedman_diaconis,
    "rice": _Sample.rice,
    "scott": _Sample.scott,
    "sqrt": _Sample.sqrt,
    "stone": _Sample.stone,
    "sturges": _Sample.sturges,
}


def _distance(low: Any, high: Any) -> Any:
    """`high - low`, which for integers may not fit their dtype."""
    if numpy.result_type(low, high).kind in "iu":
        return numpy.float64(int(high) - int(low))
    return numpy.subtract(high, low)


def estimate(values: ndarray, rule: str, range: Any, weighted: bool) -> tuple[Limits, int]:
    """The outer edges, and the number of bins that `rule` gives for the values between them."""
    if rule not in _RULES:
        raise ValueError(f"{rule!r} is not a valid estimator: use one of {', '.join(_RULES)}")
    if weighted:
        raise TypeError(f"the estimator {rule!r} cannot take weights: give a number of bins")
    ends = extremes(values) if range is None and values.size else None
    limits = outer_edges(ends) if ends else limits_of(values, range)
    if range is not None:
        values = values[inside(values, limits)]
    if not values.size:
        return limits, 1
    if values.dtype.kind == "c":
        raise TypeError(f"the estimator {rule!r} takes real values, but these are {values.dtype}")
    spread = _distance(*(ends or extremes(values)))
    width = _RULES[rule](_Sample(values, values.size, spread, limits))
    if not width:
        return limits, 1
    narrowest = 1 if values.dtype.kind in "iu" else 0
    return limits, math.ceil(_distance(*limits) / max(width, narrowest))
