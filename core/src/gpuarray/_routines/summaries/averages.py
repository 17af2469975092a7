"""Weighted means."""

from __future__ import annotations

from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_tuple

from gpuarray._core.array import ndarray
from gpuarray._core.array_likes import host_array
from gpuarray._core.construction import as_operand
from gpuarray._core.fold_types import is_inexact
from gpuarray._core.subclassing import inherit
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.creation import full
from gpuarray._routines.shaping import broadcast_to

__all__ = ["aligned_weights", "any_array", "average"]


def any_array(value: Any) -> Any:
    """Like `host_or_device`, but an array of either side keeps its class."""
    if isinstance(value, (ndarray, numpy.ndarray)):
        return value
    host = host_array(value)
    return as_operand(value) if host is None else host


def aligned_weights(weights: Any, shape: tuple[int, ...], axes: tuple[int, ...] | None) -> Any:
    """An array of weights for all of `shape`, or for `axes` in that order, made to broadcast."""
    if weights.shape == shape:
        return weights
    if axes is None:
        raise TypeError(
            f"Axis must be specified when shapes of a and weights differ: "
            f"they are {shape} and {weights.shape}"
        )
    wanted = tuple(shape[axis] for axis in axes)
    if weights.shape != wanted:
        raise ValueError(
            f"Shape of weights must be consistent with shape of a along specified axis: "
            f"expected {wanted} or {shape}, but got {weights.shape}"
        )
    ascending = weights.transpose([axes.index(axis) for axis in sorted(axes)])
    return ascending[(*(slice(None) if axis in axes else None for axis in range(len(shape))), ...)]


def average(
    a: Any, axis: Any = None, weights: Any = None, returned: bool = False, *, keepdims: bool = False
) -> Any:
    """The weighted mean over `axis`, and with `returned` also the sum of the weights.

    It waits only for weights on the device, to raise `ZeroDivisionError` if they sum to zero.
    """
    a = as_operand(a)
    axes = None if axis is None else normalize_axis_tuple(axis, a.ndim, "axis")
    kept: Any = {"keepdims": keepdims} if keepdims else {}  # a subclass's methods may not take it
    if weights is None:
        mean = a.mean(axes, **kept)
        count = a.size / mean.size
        if not returned:
            return mean
        with numpy.errstate(over="ignore"):
            return mean, full(mean.shape, mean.dtype.type(count))[()]

    weights = aligned_weights(any_array(weights), a.shape, axes)
    uploaded = as_operand(weights)
    dtype = numpy.promote_types(a.dtype if is_inexact(a.dtype) else float, uploaded.dtype)
    total = uploaded.sum(axis=axes, dtype=dtype, **kept)
    mean = UFUNCS["multiply"](a, uploaded, dtype=dtype).sum(axes, **kept) / total
    with numpy.errstate(all="ignore"):
        if not (total if weights is uploaded else weights.sum(axes, dtype)).all():
            raise ZeroDivisionError("Weights sum to zero, so they cannot be normalized")
    if not returned:
        return mean
    if total.shape != mean.shape:
        total = inherit(broadcast_to(total, mean.shape).copy(), total)
    return mean, total
