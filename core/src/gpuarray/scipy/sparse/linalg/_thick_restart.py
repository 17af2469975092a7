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


class RitzPairs(NamedTuple):
    """The most wanted comes first."""

    values: NDArray[Any]
    vectors: NDArray[Any]
    """Columns, in the coordinates of the basis."""

    def take(self, key: Any) -> RitzPairs:
        return RitzPairs(self.values[key], self.vectors[:, key])


def _preference(ascending: NDArray[Any], which: str) -> NDArray[Any]:
    if which == "BE":
        places = numpy.arange(len(ascending))
        return numpy.where(places % 2, places // 2, len(ascending) - 1 - places // 2)
    keys = abs(ascending) if which[1] == "M" else ascending
    return numpy.argsort(-keys if which[0] == "L" else keys, kind="stable")


def _kept_count(least: int, size: int, cycle: int) -> int:
    """It differs from one restart to the next.

    A restart damps the spectrum at the Ritz values that it drops. With a fixed count those settle
    on the same few points, and the parts between them are hardly damped at all.
    """
    share = 0.1 + 0.45 * (cycle * _GOLDEN_RATIO % 1)
    return least + int((size - least) * share)


def converge(lanczos: Lanczos, k: int, which: str, tol: float, cycles: int) -> RitzPairs:
    """Those of the `k` wanted pairs that converge in this many cycles.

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
        pairs = RitzPairs(values, vectors).take(_preference(values, which))
        sizes, residuals = abs(pairs.values), abs(coupling * pairs.vectors[-1])
        # The second bound is for eigenvalues near zero, which have no relative accuracy.
        bounds = numpy.maximum(max(tol, eps) * sizes, eps / 1024 * sizes[k:].max(initial=0))
        done = residuals[:k] <= bounds[:k]
        may_repeat |= lanczos.least_coupling() <= math.sqrt(eps) * sizes.max()
        if lanczos.is_complete or cycle == cycles:
            break
        if done.all():
            keys = sizes if which[1] == "M" else pairs.values
            blur = numpy.maximum(2 * bounds[:k], 256 * eps * sizes.max())
            if locked is None:
                ranked = numpy.argsort(pairs.values[:k])
                may_repeat |= bool((numpy.diff(pairs.values[ranked]) <= blur[ranked][1:]).any())
                if not may_repeat or size < k + ends + 2:
                    break
            if locked is None or (abs(keys[:k] - locked) > blur).any():
                locked = keys[:k]
                if lanczos.restart(*pairs.take(slice(k)), afresh=True):
                    continue
                return RitzPairs(pairs.values[:k], numpy.eye(size, k))
            # The search is over once its best pairs are clearly no better than the last wanted.
            rivals = numpy.arange(k, k + ends)
            gaps = abs(keys[rivals] - keys[numpy.maximum(rivals - ends, 0)])
            if (residuals[rivals] <= numpy.maximum(bounds[rivals], gaps / 100)).all():
                break
        kept = _kept_count(k if locked is None else k + ends, size, cycle)
        lanczos.restart(*pairs.take(slice(kept)))
    return pairs.take(numpy.flatnonzero(done))
