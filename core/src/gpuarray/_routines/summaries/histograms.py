"""Histograms in one dimension and in several."""

from __future__ import annotations

import math
import warnings
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.creation import zeros
from gpuarray._routines.operands import plain
from gpuarray._routines.summaries.binning import EXACT_INTEGERS, cells_of, totals_between
from gpuarray._routines.summaries.counts import real_weights
from gpuarray._routines.summaries.edges import (
    Limits,
    bin_count,
    even_edges,
    given_edges,
    inside,
    limits_of,
    on_host,
)
from gpuarray._routines.summaries.estimators import estimate
from gpuarray._routines.summaries.tally import tally

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["digitize", "histogram", "histogram2d", "histogram_bin_edges", "histogramdd"]


def _flattened(a: Any, weights: Any) -> tuple[ndarray, ndarray | None]:
    values = plain(a)
    if values.dtype.kind == "b":
        warnings.warn("Converting input from bool to uint8 to bin it", RuntimeWarning, stacklevel=3)
        values = values.astype(numpy.uint8)
    if weights is None:
        return (values if values.ndim == 1 else values.ravel("K")), None
    weights = plain(weights)
    if weights.shape != values.shape:
        raise ValueError(
            f"weights should have the same shape as a, {values.shape}, but have {weights.shape}"
        )
    return values.reshape(-1), weights.reshape(-1)


def _edges_for(
    values: ndarray, bins: Any, range: Any, weighted: bool
) -> tuple[NDArray[Any], Limits | None]:
    """The edges and, if they were computed, the outer ones before they were rounded."""
    bins = on_host(bins)
    if isinstance(bins, str):
        limits, count = estimate(values, bins, range, weighted)
    elif numpy.ndim(bins) == 0:
        count, limits = bin_count(bins), limits_of(values, range)
    else:
        return given_edges(bins), None
    return even_edges(limits, count, values.dtype), limits


def _widths(edges: NDArray[Any]) -> NDArray[Any]:
    with numpy.errstate(all="ignore"):
        return numpy.diff(edges)


def histogram_bin_edges(a: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> ndarray:
    """The edges that `histogram` would use. It waits when that does."""
    values, weights = _flattened(a, weights)
    return to_array(_edges_for(values, bins, range, weights is not None)[0])


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[ndarray, ndarray]:
    """The count or total weight of the values in each bin, and the bins' edges.

    `bins` is a number of equal bins, the name of a rule for that number, or the edges. It does not
    wait if the host gives the edges, or a number and `range`. Float weights are added atomically,
    so the last bits of their sums can change from run to run.
    """
    values, weights = _flattened(a, weights)
    edges, limits = _edges_for(values, bins, range, weights is not None)
    is_integer = values.dtype.kind in "iu"
    if limits and is_integer and float(max(abs(edges[0]), abs(edges[-1]))) >= EXACT_INTEGERS:
        # As floats, integers just outside the range would round into it.
        values = UFUNCS["where"](inside(values, limits), values, numpy.nan)
    totals = totals_between(values, edges, weights)
    if density:
        totals = totals / _widths(edges).astype(float) / totals.sum()
    return totals, to_array(edges)


def _columns(sample: Any) -> list[ndarray]:
    """An array for each coordinate. A 2-d array has a point in each row; a list, in each column."""
    points = plain(sample)
    if points.ndim > 2:
        raise ValueError(f"sample must have at most 2 axes, but has shape {points.shape}")
    if points.ndim < 2:
        return [points.reshape(-1)]
    return list(points.T if hasattr(sample, "shape") else points)


def _length(value: Any) -> int | None:
    try:
        return len(value)
    except TypeError:
        return None


def _axis_edges(values: ndarray, bins: Any, range: Any) -> NDArray[Any]:
    bins = on_host(bins)
    if numpy.ndim(bins):
        edges = given_edges(bins)
        if not edges.size:
            raise IndexError("each axis needs at least one edge, but one has none")
        return edges
    if bins < 1:  # a fraction too, which would otherwise be a TypeError
        raise ValueError(f"a number of bins must be positive, but got {bins}")
    count = bin_count(bins)
    with numpy.errstate(all="ignore"):
        spaced: NDArray[Any] = numpy.linspace(*limits_of(values, range), count + 1)
    return spaced


def _grid_histogram(
    columns: list[ndarray], bins: Any, range: Any, density: bool | None, weights: Any
) -> tuple[ndarray, list[ndarray]]:
    rank = len(columns)
    if not rank:
        raise ValueError("the sample's points must have at least one coordinate")
    if _length(bins) is None:
        bins = [bins] * rank
    ranges = [None] * rank if range is None else range
    for name, given in (("bins", bins), ("range", ranges)):
        if len(given) != rank:
            raise ValueError(
                f"{name} must have one entry per dimension, {rank}, but has {len(given)}"
            )
    if weights is not None:
        weights = real_weights(weights, columns[0].size)
    grid = [_axis_edges(*each) for each in zip(columns, bins, ranges, strict=True)]
    shape = [edges.size - 1 for edges in grid]
    size = math.prod(shape)
    if size > numpy.iinfo(numpy.intp).max:
        raise ValueError(f"a grid of shape {tuple(shape)} has too many cells")
    totals = tally(cells_of(columns, grid), size, weights=weights) if size else zeros(0)
    totals = totals.astype(float, copy=False).reshape(shape)
    if density:
        everything = totals.sum()
        for axis, edges in enumerate(grid, 1):
            totals = totals / _widths(edges).reshape(-1, *(1,) * (rank - axis))
        totals /= everything
    return totals, [to_array(edges) for edges in grid]


def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[ndarray, list[ndarray]]:
    """The float64 histogram of points on a grid, and the edges along each axis.

    `sample` is an array with a row for each point, or a sequence with an array for each coordinate.
    It waits, and adds weights, as `histogram` does.
    """
    return _grid_histogram(_columns(sample), bins, range, density, weights)


def histogram2d(
    x: Any,
    y: Any,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: Any = None,
) -> tuple[ndarray, ndarray, ndarray]:
    """`histogramdd` of the points `(x[i], y[i])`, then the edges along x and along y.

    It waits, and adds weights, as `histogram` does.
    """
    if len(x) != len(y):
        raise ValueError(f"x and y must have the same length, but have {len(x)} and {len(y)}")
    columns = [plain(each) for each in (x, y)]
    if any(each.ndim != 1 for each in columns):
        raise ValueError(f"x and y must be 1-d, but have shapes {[c.shape for c in columns]}")
    common = numpy.promote_types(columns[0].dtype, columns[1].dtype)
    columns = [each.astype(common, copy=False) for each in columns]
    if _length(bins) not in (None, 1, 2):
        bins = [on_host(bins)] * 2
    totals, (x_edges, y_edges) = _grid_histogram(columns, bins, range, density, weights)
    return totals, x_edges, y_edges


def _decreases(edges: NDArray[Any]) -> bool:
    """Whether monotonic edges run downwards. The first change decides, and a NaN is a fall."""
    before, after = edges[:-1], edges[1:]
    changes = numpy.flatnonzero(before != after)
    if not changes.size:
        return False
    rises = bool(before[changes[0]] < after[changes[0]])
    if (before > after if rises else before < after).any():
        raise ValueError(f"bins must be monotonically increasing or decreasing, but are {edges}")
    return not rises


def digitize(x: Any, bins: Any, right: bool = False) -> ndarray:
    """The number of the bin that each value is in, counting the one before `bins[0]` as 0.

    A bin includes its lower edge, or with `right` its upper one. It waits only if `bins` is on the
    device, to learn which way the edges run.
    """
    values, edges = plain(x), numpy.asarray(on_host(bins))
    if "c" in (values.dtype.kind, edges.dtype.kind):
        raise TypeError(f"x and bins may not be complex, but are {values.dtype} and {edges.dtype}")
    if edges.ndim != 1:
        raise ValueError(f"bins must be 1-d, but have shape {edges.shape}")
    marks, side = to_array(edges), "left" if right else "right"
    if _decreases(edges):
        return edges.size - marks[::-1].searchsorted(values, side)
    return marks.searchsorted(values, side)
