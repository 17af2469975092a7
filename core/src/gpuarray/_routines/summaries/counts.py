"""Counts of small integers."""

from __future__ import annotations

import operator
import sys
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._routines.creation import zeros
from gpuarray._routines.summaries.tally import survey_keys, tally

__all__ = ["bincount", "real_weights"]

# The pass that finds the largest key also counts this many bins, which often saves a second pass.
_LIKELY_BINS = 4096


def real_weights(weights: Any, count: int) -> ndarray:
    """`weights` on the device, checked to be `count` real numbers in a row."""
    given: ndarray = as_operand(weights)
    if given.dtype.kind == "c":
        raise TypeError(f"weights must be real, but are {given.dtype}")
    if given.shape != (count,):
        raise ValueError(
            f"the weights and the values don't have the same length: "
            f"their shapes are {given.shape} and {(count,)}"
        )
    return given


def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> ndarray:
    """How often each integer from 0 up occurs in `x`, or the float64 sum of its `weights`.

    It waits, since the largest integer sets the length. Weights are added atomically, so the last
    bits of their sums can change from run to run.
    """
    keys = as_operand(x)
    if keys.ndim != 1:
        raise ValueError(f"bincount takes a 1-d array, but got one of shape {keys.shape}")
    if keys.dtype.kind not in "biu" and (keys.size or isinstance(x, (ndarray, numpy.ndarray))):
        raise TypeError(
            f"Cannot cast array data from {keys.dtype} to int64: bincount takes integers"
        )
    minlength = operator.index(minlength)
    if minlength < 0:
        raise ValueError(f"minlength must not be negative, but is {minlength}")
    if not keys.size:
        return zeros(minlength, numpy.intp)
    if weights is not None:
        weights = real_weights(weights, keys.size)

    counts, largest = survey_keys(keys, max(minlength, _LIKELY_BINS) if weights is None else 0)
    if largest < 0:
        raise ValueError(f"x must have no negative elements, but as int64 it holds {largest}")
    length = max(largest + 1, minlength)
    if length > sys.maxsize:
        raise ValueError(f"an array of {length} counts is too big")
    if length <= counts.size:
        return counts[:length].copy()
    del counts
    return tally(keys, length, weights=weights)
