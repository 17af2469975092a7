"""Filters that pick an element of each window by its rank. NaN is greater than every number."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray.scipy.ndimage._arguments import as_axes, as_input, as_output, for_each_axis, spread
from gpuarray.scipy.ndimage._extremes import extreme
from gpuarray.scipy.ndimage._line_plans import run_passes
from gpuarray.scipy.ndimage._passes import plain_pass
from gpuarray.scipy.ndimage._selection import select
from gpuarray.scipy.ndimage._windows import as_footprint, place_window, warn_of_size

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = [
    "maximum_filter",
    "maximum_filter1d",
    "median_filter",
    "minimum_filter",
    "minimum_filter1d",
    "percentile_filter",
    "rank_filter",
]


def _along_axis(
    kind: str, input: Any, size: int, axis: int, output: Any, mode: str, cval: float, origin: int
) -> ndarray:
    input = as_input(input, real=True)
    one = plain_pass(kind, normalize_axis_index(axis, input.ndim), size, origin, mode, cval)
    return run_passes((one,), input, as_output(output, input))


def _by_rank(
    rank_among: Callable[[int], int],
    input: Any,
    size: Any,
    footprint: Any,
    output: Any,
    mode: Any,
    cval: float,
    origin: Any,
    axes: Any,
) -> ndarray:
    warn_of_size(size, footprint, 4)
    input = as_input(input, real=True)
    axes = as_axes(axes, input.ndim)
    footprint = as_footprint(size, footprint, len(axes))
    count = numpy.count_nonzero(footprint)
    rank = rank_among(int(count))
    if not -count <= rank < count:
        raise RuntimeError(f"rank {rank} is out of range for a footprint of {count} elements")
    rank %= int(count)
    if 0 < rank < count - 1:
        window = place_window(footprint.shape, axes, input.ndim, origin, mode, cval)
        return select(input, window, footprint, rank, as_output(output, input))
    window = place_window(footprint.shape, axes, input.ndim, origin, "nearest", 0)
    origin = [before - n // 2 for n, before in zip(window.shape, window.before, strict=True)]
    if isinstance(mode, list | tuple):
        mode = spread(for_each_axis(mode, len(axes), "mode"), axes, input.ndim, "nearest")
    footprint = footprint.reshape(window.shape)
    return extreme(rank > 0, input, None, footprint, None, output, mode, cval, origin, None)


def minimum_filter1d(
    input: Any,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> ndarray:
    """The least of `size` neighbours along one axis."""
    return _along_axis("least", input, size, axis, output, mode, cval, origin)


def maximum_filter1d(
    input: Any,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> ndarray:
    """The greatest of `size` neighbours along one axis."""
    return _along_axis("greatest", input, size, axis, output, mode, cval, origin)


def minimum_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> ndarray:
    """The least element of each window. It waits for a footprint on the device."""
    warn_of_size(size, footprint)
    return extreme(False, input, size, footprint, None, output, mode, cval, origin, axes)


def maximum_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> ndarray:
    """The greatest element of each window. It waits for a footprint on the device."""
    warn_of_size(size, footprint)
    return extreme(True, input, size, footprint, None, output, mode, cval, origin, axes)


def rank_filter(
    input: Any,
    rank: int,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> ndarray:
    """Element `rank` of each window once it is sorted. It waits for a footprint on the device."""
    rank = operator.index(rank)
    return _by_rank(lambda _: rank, input, size, footprint, output, mode, cval, origin, axes)


def median_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> ndarray:
    """The middle element of each window, or the greater of two.

    It waits for a footprint on the device.
    """
    return _by_rank(lambda n: n // 2, input, size, footprint, output, mode, cval, origin, axes)


def percentile_filter(
    input: Any,
    percentile: float,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> ndarray:
    """The element of each window that this share comes before, counted from the top if negative.

    It waits for a footprint on the device.
    """
    if not -100 <= percentile <= 100:
        raise RuntimeError(f"the percentile must lie from -100 to 100, not {percentile}")
    share = percentile + 100.0 if percentile < 0 else percentile

    def rank_among(count: int) -> int:
        return count - 1 if share == 100 else int(float(count) * share / 100)

    return _by_rank(rank_among, input, size, footprint, output, mode, cval, origin, axes)
