"""Quantiles and percentiles."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.deferred_checks import raise_later_if
from gpuarray._core.fold_types import is_inexact
from gpuarray._core.folding import deliver
from gpuarray._core.subclassing import wrap_like
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.conversion import get_array_module
from gpuarray._routines.ordering import order_statistics
from gpuarray._routines.shaping import broadcast_to
from gpuarray._routines.statistics import nanmean
from gpuarray._routines.summaries.averages import aligned_weights, any_array
from gpuarray._routines.summaries.lines import Lines, last_valid_ranks, spread_nan
from gpuarray._routines.summaries.positions import METHODS, position
from gpuarray._routines.summaries.weighted_quantiles import weighted_quantiles

__all__ = ["nanpercentile", "nanquantile", "percentile", "quantile"]


def _fractions(q: Any, whole: int) -> Any:
    """`q` out of `whole` as an array of int64 or floats in [0, 1], on the side where it was."""
    given = any_array(q)
    if given.dtype.kind not in "biufV":
        raise TypeError(f"q must hold real numbers, but has dtype {given.dtype}")
    if given.ndim > 2:
        raise ValueError(f"q may have at most 2 axes, but has shape {given.shape}")
    xp = get_array_module(given)
    fractions = xp.asarray(given if whole == 1 else given / whole)
    is_outside = ~((fractions >= 0) & (fractions <= 1))
    rule = f"{'Quantiles' if whole == 1 else 'Percentiles'} must be in the range [0, {whole}]"
    if xp is not numpy:
        raise_later_if(is_outside, ValueError, rule)
    elif is_outside.any():
        raise ValueError(f"{rule}, but got {given[is_outside][0]}")
    return fractions if is_inexact(fractions.dtype) else fractions.astype(numpy.intp)


def _interpolate(low: ndarray, high: ndarray, fraction: Any, is_weak: bool) -> ndarray:
    """Step from the nearer end, which keeps the result exact there and monotone between."""
    gap = high - low
    if is_weak and not isinstance(fraction, ndarray):
        part = float(fraction[0])
        return low + gap * part if part < 0.5 else high - gap * (1 - part)
    xp = get_array_module(fraction)
    is_late = fraction >= 0.5
    step = xp.where(is_late, -(1 - fraction), fraction)
    if is_weak:
        step = step.astype(gap.dtype if is_inexact(gap.dtype) else float, copy=False)
    result: ndarray = UFUNCS["where"](is_late, high, low) + gap * step
    return result


def _quantiles(matrix: ndarray, q: Any, method: str, is_weak: bool, skip_nan: bool) -> ndarray:
    """A row with the 1-d quantiles `q` for each row of `matrix`."""
    last: Any = matrix.shape[1] - 1
    if skip_nan:
        last, q = last_valid_ranks(matrix), as_operand(q)
    with numpy.errstate(all="ignore"):
        below, above, fraction = position(method, q, last)
    xp, count = get_array_module(q), q.size
    ranks = [below] if above is None else [below, above]
    looks_for_nan = is_inexact(matrix.dtype) and not skip_nan
    if looks_for_nan:
        ranks.append(xp.full(1, last))
    joined = xp.concatenate(ranks, axis=-1)
    found = order_statistics(matrix, joined.tolist() if xp is numpy else joined)
    result = found[:, :count]
    if above is not None:
        result = _interpolate(result, found[:, count : 2 * count], fraction, is_weak)
    return spread_nan(result, found[:, -1:]) if looks_for_nan else result


def _summarise(
    a: Any,
    q: Any,
    axis: Any,
    out: ndarray | None,
    method: str,
    keepdims: bool,
    weights: Any,
    whole: int,
    skip_nan: bool,
) -> ndarray:
    a = as_operand(a)
    if a.dtype.kind == "c":
        raise TypeError(f"a must be an array of real numbers, but has dtype {a.dtype}")
    is_weak, q = type(q) in (int, float), _fractions(q, whole)
    if method not in METHODS:
        raise ValueError(f"{method!r} is not a valid method: use one of {', '.join(METHODS)}")
    lines = Lines(a, axis)
    if weights is not None:
        if method != "inverted_cdf":
            raise ValueError(f"Only method 'inverted_cdf' supports weights, but got {method!r}")
        weights = aligned_weights(any_array(weights), a.shape, lines.axes)
    if skip_nan and not a.size:
        return nanmean(a, axis, out=out, keepdims=keepdims)
    if not lines.length:
        raise IndexError(f"a quantile needs a value, but axis {axis} of shape {a.shape} is empty")

    flat, has_nan = q.reshape(-1), is_inexact(a.dtype)
    if weights is None:
        rows = _quantiles(lines.matrix(), flat, method, is_weak, skip_nan and has_nan)
    else:
        rows = weighted_quantiles(lines, weights, as_operand(flat), skip_nan and has_nan)
    casting: Any = "unsafe" if skip_nan else "same_kind"
    if isinstance(out, ndarray) and not numpy.can_cast(rows.dtype, out.dtype, casting):
        raise TypeError(f"quantiles of dtype {rows.dtype} cannot go in an out of {out.dtype}")
    # NumPy's nan functions keep each line's quantiles together in memory.
    by_line = skip_nan and weights is None
    values = rows.astype(rows.dtype, "C" if by_line else "F", copy=False).T
    values = lines.unfolded(values.reshape((*q.shape, lines.count)), keepdims)
    if weights is None and isinstance(out, ndarray):
        values = broadcast_to(values, out.shape)
    if out is not None:
        return deliver(values, out)
    is_scalar = not values.ndim and not keepdims and weights is None
    result: ndarray = values[()] if is_scalar else wrap_like(values, a)
    return result


def quantile(
    a: Any,
    q: Any,
    axis: Any = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Any = None,
) -> ndarray:
    """The values below which the fractions `q` of `a` lie over `axis`; NaN if there is one.

    The axes of `q` come first in the result. `overwrite_input` is a permission that is never
    needed: `a` is left as it is. It does not wait, so a bad `q` or bad `weights` on the device
    raise at the next synchronisation or download.
    """
    return _summarise(a, q, axis, out, method, keepdims, weights, 1, False)


def percentile(
    a: Any,
    q: Any,
    axis: Any = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Any = None,
) -> ndarray:
    """`quantile` with `q` from 0 to 100."""
    return _summarise(a, q, axis, out, method, keepdims, weights, 100, False)


def nanquantile(
    a: Any,
    q: Any,
    axis: Any = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Any = None,
) -> ndarray:
    """`quantile` of the values that are not NaN; NaN, with no warning, if there are none."""
    return _summarise(a, q, axis, out, method, keepdims, weights, 1, True)


def nanpercentile(
    a: Any,
    q: Any,
    axis: Any = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Any = None,
) -> ndarray:
    """`nanquantile` with `q` from 0 to 100."""
    return _summarise(a, q, axis, out, method, keepdims, weights, 100, True)
