"""Multinomial and multivariate hypergeometric draws: counts that are split among categories.

Categories are paired, the pairs are paired, and so on. The count of each pair is then divided
between its halves by one draw, so that k categories take log2(k) rounds, all in parallel.
"""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._routines.operands import host_or_device
from gpuarray._routines.ufuncs import maximum
from gpuarray.random._arguments import read_floats, read_shape
from gpuarray.random._drawing import enforce, read_parameter
from gpuarray.random._launch import NO_LIMITS, Counters, fill_each
from gpuarray.random._laws import LAWS, Rule

__all__ = ["multinomial", "multivariate_hypergeometric"]

_INT64 = numpy.dtype("i8")

_TRIALS = LAWS["binomial"].parameters[0]
_NEGATIVE_TRIALS = Rule(lambda n: n < 0, "n must be non-negative")
_NO_PROBABILITY = Rule(lambda p: p.clip(0, 1) != p, "pvals must lie in [0, 1]")
_TOO_MUCH = Rule(
    lambda total: total > 1 + 1e-12,
    "the sum of pvals[..., :-1], taken in float64, must be at most 1",
)

_NEGATIVE_ITEMS = Rule(lambda count: count < 0, "colors and nsample must be non-negative")
_TOO_FEW_ITEMS = Rule(lambda colors, n: colors.sum() < n, "nsample must be at most sum(colors)")
_TOO_MANY_ITEMS = {
    method: Rule(
        lambda colors, limit=limit: colors.sum(dtype=numpy.float64) >= limit,
        f"with method={method!r}, sum(colors) must be less than {limit}",
    )
    for method, limit in (("marginals", 10**9), ("count", 2**53))
}


def _split(bits: Counters, law: str, weights: ndarray, counts: ndarray) -> None:
    """Share out `counts[..., 0]` along the last axis.

    `law` takes two weights and a count, and draws the part of the count that goes to the first.
    """
    length = weights.shape[-1]
    if length == 1:
        return
    pairs = length // 2
    first, second = weights[..., :pairs], weights[..., -pairs:]
    if length % 2:  # The middle one has no partner.
        merged = weights[..., : pairs + 1].copy()
        both = merged[..., :pairs]
        both += second
    else:
        merged = first + second
    _split(bits, law, merged, counts[..., : length - pairs])
    shared = counts[..., :pairs]
    values = second, first, shared
    moved = fill_each(law, bits, ndarray(shared.shape, _INT64), values, (NO_LIMITS,) * 3)
    counts[..., -pairs:] = moved
    shared -= moved


def multinomial(bits: Counters, n: Any, pvals: Any, size: Any) -> ndarray:
    """`Generator.multinomial`."""
    trials, p = read_parameter(_TRIALS, n), read_floats(pvals, "pvals")
    if not p.ndim or not p.shape[-1]:
        raise ValueError(f"pvals needs a last axis that is not empty, but has shape {p.shape}")
    enforce(_NEGATIVE_TRIALS, (trials,))
    enforce(_NO_PROBABILITY, (p,))
    total = p[..., :-1].sum(-1)
    enforce(_TOO_MUCH, (total,))
    common = numpy.broadcast_shapes(getattr(trials, "shape", ()), p.shape[:-1])
    shape = common if size is None else read_shape(size)
    if numpy.broadcast_shapes(common, shape) != shape:
        raise ValueError(f"n and the rows of pvals have shape {common}, which exceeds size {shape}")

    weights = to_array(p, copy=True)
    if not isinstance(p, ndarray):  # The host's sum may round in another way.
        total = weights[..., :-1].sum(-1)
    maximum(1 - total, 0, out=weights[..., -1])
    counts = ndarray((*shape, p.shape[-1]), _INT64)
    counts[..., 0] = trials
    _split(bits, "share", weights, counts)
    return counts


def multivariate_hypergeometric(
    bits: Counters, colors: Any, nsample: Any, size: Any, method: str
) -> ndarray:
    """`Generator.multivariate_hypergeometric`."""
    if method not in _TOO_MANY_ITEMS:
        raise ValueError(f"method must be one of {tuple(_TOO_MANY_ITEMS)}, but got {method!r}")
    colors, sample = host_or_device(colors), host_or_device(nsample)
    if sample.ndim or sample.dtype.kind not in "iu":
        raise ValueError(f"nsample must be an integer that fits an int64, but got {nsample!r}")
    if colors.ndim != 1 or (colors.size and colors.dtype.kind not in "iu"):
        raise ValueError(
            f"colors must be a vector of integers, but has shape {colors.shape} and dtype "
            f"{colors.dtype}"
        )
    enforce(_TOO_MANY_ITEMS[method], (colors,))
    colors = colors.astype(_INT64, copy=False)
    enforce(_NEGATIVE_ITEMS, (colors,))
    enforce(_NEGATIVE_ITEMS, (sample,))
    enforce(_TOO_FEW_ITEMS, (colors, sample))
    counts = ndarray((*read_shape(size), colors.size), _INT64)
    if counts.size:
        counts[..., 0] = sample
        weights = to_array(colors, copy=True)
        _split(bits, "hypergeometric", weights, counts)
    return counts
