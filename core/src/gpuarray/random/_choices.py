"""Chooses items of a population, evenly or by weight, with or without replacement."""

from __future__ import annotations

import functools
import math
import operator
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.dedicated import FAULT, Written, dedicated
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.operands import host_or_device, plain
from gpuarray._routines.ufuncs import log
from gpuarray._runtime.faults import code_for
from gpuarray.random._arguments import read_floats, read_shape
from gpuarray.random._drawing import draw_standard, enforce
from gpuarray.random._integers import draw_integers
from gpuarray.random._launch import Counters
from gpuarray.random._laws import Rule
from gpuarray.random._permutations import permutations

__all__ = ["choice"]

_LARGEST_POPULATION = 1 << 63
_BAD_PROBABILITIES = "the probabilities p must be non-negative and sum to 1"
_TOO_FEW = Rule(
    lambda p, count: (p > 0).sum() < count,
    "without replacement, p needs at least `size` entries that are not zero",
)


@functools.cache
def _tolerance(dtype: numpy.dtype[Any]) -> float:
    """The square root of the precision that the probabilities came in."""
    fraction_bits = {"bfloat16": 7, "float16": 10, "float32": 23}
    return math.sqrt(2.0 ** -fraction_bits.get(str(dtype), 52))


def _read_probabilities(given: Any, population: int) -> tuple[Any, float]:
    """`p` on its side, and how far its sum may be from 1 once it is on the device."""
    p = read_floats(given, "p")
    if p.shape != (population,) or not population:
        raise ValueError(
            f"p needs one entry for each of {population} items, but has shape {p.shape}"
        )
    tolerance = _tolerance(getattr(given, "dtype", p.dtype))
    if isinstance(p, ndarray):
        return p, tolerance
    with numpy.errstate(all="ignore"):
        least, total = p.min(), p.sum()
    if not (least >= 0 and abs(total - 1) <= tolerance):
        raise ValueError(f"{_BAD_PROBABILITIES}, but the least is {least} and the sum is {total}")
    return p, 2 * tolerance  # The device rounds the sum in another way, and must not refuse it.


def _weights(p: ndarray, tolerance: float) -> ndarray:
    """Integers in proportion to `p`. Bad probabilities raise at the next wait."""
    weights, kernel = ndarray(p.shape, numpy.int64), dedicated("weigh")
    fault = FAULT, code_for(ValueError, _BAD_PROBABILITIES)
    kernel(-(-p.size // kernel.threads), p, p.sum(), Written(weights), p.size, tolerance, *fault)
    return weights


def _by_weight(bits: Counters, p: Any, population: int, count: int, replace: bool) -> ndarray:
    found, tolerance = _read_probabilities(p, population)
    p = contiguous(found)
    weights = _weights(p, tolerance)
    if not replace:
        enforce(_TOO_FEW, (found, count))
        # Items arrive at exponential times of rate p, and the first are taken (Efraimidis and
        # Spirakis, 2006). As logarithms, only the times for a p of zero are infinite.
        times = log(draw_standard("exponential", bits, population, p.dtype, None))
        times -= log(p)
        order: ndarray = times.argsort()
        return order if count == population else order[:count].copy()
    chosen, kernel = ndarray(count, numpy.int64), dedicated("pick_by_weight")
    if count:
        totals = weights.cumsum(), population
        kernel(-(-count // kernel.threads), *bits._reserve(count), *totals, Written(chosen), count)
    return chosen


def _read_population(a: Any, axis: int) -> tuple[ndarray | None, int]:
    """The items, unless they are a range, and their number."""
    items: Any = a if isinstance(a, (int, numpy.integer)) else host_or_device(a)
    if getattr(items, "ndim", 0):
        return plain(items), items.shape[normalize_axis_index(axis, items.ndim)]
    if not isinstance(items, int) and items.dtype.kind not in "iu":
        raise ValueError(f"a must be an array or an integer, but got {a!r}")
    number = operator.index(items)
    if number > _LARGEST_POPULATION:
        raise ValueError(f"a must be at most 2**63, but got {number}")
    return None, max(number, 0)


def choice(bits: Counters, a: Any, size: Any, replace: bool, p: Any, axis: int) -> ndarray:
    """`Generator.choice`."""
    items, population = _read_population(a, axis)
    shape = read_shape(size)
    count = math.prod(shape)
    if count and not population:
        raise ValueError(f"cannot choose {count} items from none: a must be positive, or not empty")
    if count > population and not replace:
        raise ValueError(f"cannot choose {count} of {population} items without replacement")

    if p is not None:
        chosen = _by_weight(bits, p, population, count, replace)
    elif replace:
        chosen = draw_integers(bits, 0, population, count, numpy.int64, False)
    else:
        chosen = permutations(bits, population, (count,))
    if len(shape) != 1:
        chosen = chosen.reshape(shape)
    if items is not None:
        chosen = items.take(chosen, axis)
    if chosen.ndim:
        return chosen
    return chosen[()] if size is None else to_array(chosen)
