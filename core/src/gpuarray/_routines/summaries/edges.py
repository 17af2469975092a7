"""Chooses and checks the edges of a histogram's bins. They are parameters, so the host has them."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.array_likes import unwrapped
from gpuarray._core.construction import as_operand
from gpuarray._core.fold_types import is_inexact

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = [
    "Limits",
    "bin_count",
    "even_edges",
    "extremes",
    "given_edges",
    "inside",
    "limits_of",
    "on_host",
    "outer_edges",
]

Limits = tuple[Any, Any]


def on_host(value: Any) -> Any:
    """`value` with NumPy's arrays and scalars in place of ours. It waits if there are any."""
    value = unwrapped(value)
    if isinstance(value, ndarray):
        return value.get()[()]
    if isinstance(value, (list, tuple)) and any(isinstance(each, ndarray) for each in value):
        return as_operand(value).get()
    return value


def extremes(values: ndarray) -> Limits:
    """The smallest and the largest value, for one wait."""
    both = ndarray(2, values.dtype)
    values.min(out=both[0, ...])
    values.max(out=both[1, ...])
    low, high = both.get()
    return low, high


def limits_of(values: ndarray, range: Any) -> Limits:
    """The outer edges: `range`, or else the extremes of `values`, for which it waits."""
    if range is None:
        return outer_edges(extremes(values) if values.size else (0, 1))
    low, high = map(on_host, range)
    return outer_edges((low, high), "supplied")


def outer_edges(ends: Limits, origin: str = "autodetected") -> Limits:
    """`ends`, checked, and moved apart if they are equal."""
    low, high = ends
    if low > high:
        raise ValueError(f"max must be larger than min in range, but it is [{low}, {high}]")
    if not (numpy.isfinite(low) and numpy.isfinite(high)):
        raise ValueError(f"{origin} range of [{low}, {high}] is not finite")
    return (low - 0.5, high + 0.5) if low == high else (low, high)


def inside(values: ndarray, limits: Limits) -> ndarray:
    """Which values lie between the limits or on one."""
    mask: ndarray = (values >= limits[0]) & (values <= limits[1])
    return mask


def bin_count(bins: Any) -> int:
    """`bins`, checked to be a positive integer."""
    try:
        count = operator.index(bins)
    except TypeError:
        raise TypeError(f"a number of bins must be an integer, but got {bins!r}") from None
    if count < 1:
        raise ValueError(f"a number of bins must be positive, but got {count}")
    return count


def given_edges(bins: Any) -> NDArray[Any]:
    """`bins`, checked to be a row of edges that never decrease."""
    edges: NDArray[Any] = numpy.asarray(bins)
    if edges.ndim != 1:
        raise ValueError(f"bins must be 1d when they are edges, but have shape {edges.shape}")
    falls = numpy.flatnonzero(edges[1:] < edges[:-1])
    if falls.size:
        before, after = edges[falls[0] : falls[0] + 2]
        raise ValueError(f"bins must increase monotonically, but {after} follows {before}")
    return edges


def even_edges(limits: Limits, count: int, data: numpy.dtype[Any]) -> NDArray[Any]:
    """The edges of `count` equal bins for values of the dtype `data`."""
    dtype = numpy.result_type(*limits, numpy.empty(0, data))  # bfloat16 needs an array
    with numpy.errstate(all="ignore"):
        edges: NDArray[Any] = numpy.linspace(
            *limits, count + 1, dtype=dtype if is_inexact(dtype) else float
        )
    if (edges[1:] <= edges[:-1]).any() or numpy.isnan(edges).any():
        raise ValueError(
            f"Too many bins for data range: {edges.dtype} cannot divide "
            f"[{limits[0]}, {limits[1]}] into {count}"
        )
    return edges
