"""Wu and Simon's thick restart: which Ritz pairs to keep, and when to stop."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from gpuarray.scipy.sparse.linalg._failures import ArpackError
from gpuarray.scipy.sparse.linalg._vectors import epsilon

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray.scipy.sparse.linalg._lanczos import Lanczos

__all__ = ["RitzPairs", "converge"]

_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
_NOISE = 256  # the rounding error of a Ritz value after many restarts, in units of epsilon


class RitzPairs(NamedTuple):
    """The most wanted comes first."""

    values: NDArray[Any]
    vectors: NDArray[Any]
    """Columns, in the coordinates of the basis."""

    def take(self, key: Any) -> RitzPairs:
        return RitzPairs(self.values[key], self.vectors[:, key])


def _preference(ascending: NDArray[Any], which: str, handicaps: Any = 0.0) -> NDArray[Any]:
    """The order in which they are wanted. A handicap moves a value away from its wanted end."""
    if which == "BE":
        half, order = len(ascending) // 2, numpy.empty(len(ascending), int)
        order[::2] = half + (handicaps - ascending)[half:].argsort()
        order[1::2] = (handicaps + ascending)[:half].argsort()
        return order
    keys = abs(ascending) if which[1] == "M" else ascending
    return numpy.argsort(handicaps + (-keys if which[0] == "L" else keys))


def _has_repeats(values: NDArray[Any], residuals: NDArray[Any], blur: NDArray[Any]) -> bool:
    """Whether two values that are known to within their blur are equal to within it."""
    known = residuals <= blur
    if known.sum() < 2:
        return False
    values, blur = values[known], blur[known]
    ranked = values.argsort()
    return bool((numpy.diff(values[ranked]) <= blur[ranked[1:]]).any())


def _kept_count(least: int, size: int, cycle: int) -> int:
    """It differs from one restart to the next.

    A restart damps the spectrum at the Ritz values that it drops. With a fixed count those settle
    on the same few points, and the parts between them are hardly damped at all.
    """
    share = 0.1 + 0.45 * (cycle * _GOLDEN_RATIO % 1)
    return least + int((size - least) * share)


def converge(
    lanczos: Lanczos, k: int, which: str, tol: float, cycles: int
) -> tuple[RitzPairs, RitzPairs]:
    """Those of the `k` wanted pairs that converge in this many cycles, and the unwanted pairs.

    A Krylov space holds one vector for each eigenvalue, and only rounding brings in others. So
    after a sign of repeated eigenvalues, the pairs found are locked and the search begins again
    from a random vector, until one search has changed nothing.
    """
    eps, size = epsilon(lanczos.dtype), lanczos.size
    ends = 2 if which == "BE" else 1
    may_repeat, locked = False, None
    for cycle in range(1, cycles + 1):
        projection, coupling = lanczos.extend()
        if len(projection) < k:
            message = f"the operator reaches only {len(projection)} directions, but k is {k}"
            raise ArpackError(-9999, {-9999: message})
        values, vectors = numpy.linalg.eigh(projection, "U")
        sizes, residuals = abs(values), abs(coupling * vectors[-1])
        # Eigenvalues near zero have no relative accuracy, so the unwanted ones give the scale.
        scale = sizes[_preference(values, which)[k:]].max(initial=0)
        # A further copy of an eigenvalue must not displace a converged one by rounding alone.
        noise = _NOISE * eps * numpy.maximum(sizes, scale)
        order = _preference(values, which, numpy.minimum(residuals, noise))
        pairs = RitzPairs(values, vectors).take(order)
        sizes, residuals = sizes[order], residuals[order]
        asked = max(tol, eps) * sizes
        blur = numpy.maximum(2 * asked[:k], noise[order[:k]])
        may_repeat = may_repeat or _has_repeats(pairs.values[:k], residuals[:k], blur)
        may_repeat = may_repeat or lanczos.least_coupling() <= math.sqrt(eps) * sizes.max()
        # Going far below rounding gives a copy the time to appear. Once copies do appear, they
        # keep stirring the residuals at that level.
        bounds = numpy.maximum(asked, eps * scale * (2 if may_repeat else 1 / 1024))
        done = residuals[:k] <= bounds[:k]
        if lanczos.is_complete or cycle == cycles:
            break
        if done.all():
            if not may_repeat or size < k + ends + 2:
                break
            keys = sizes if which[1] == "M" else pairs.values
            if locked is None or (abs(keys[:k] - locked) > blur).any():
                locked = keys[:k]
                if lanczos.restart(*pairs.take(slice(k)), afresh=True):
                    continue
                pairs = RitzPairs(pairs.values[:k], numpy.eye(k))
                break
            # The search is over once its best pairs are clearly no better than the last wanted.
            rivals = numpy.arange(k, k + ends)
            gaps = abs(keys[rivals] - keys[numpy.maximum(rivals - ends, 0)])
            if (residuals[rivals] <= numpy.maximum(blur[-1], gaps / 100)).all():
                break
        kept = _kept_count(k if locked is None else k + ends, size, cycle)
        lanczos.restart(*pairs.take(slice(kept)))
    return pairs.take(numpy.flatnonzero(done)), pairs.take(slice(k, None))
