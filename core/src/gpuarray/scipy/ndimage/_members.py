"""Functions that hand out the members of each labelled region. They all wait for the device."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._routines.indexing.coordinates import unravel_index
from gpuarray._routines.indexing.searching import flatnonzero
from gpuarray._routines.operands import on_host
from gpuarray._routines.ordering.searching import searchsorted
from gpuarray._routines.ordering.sorting import argsort
from gpuarray._routines.ranges import arange
from gpuarray._routines.selection import where
from gpuarray._routines.shaping import broadcast_arrays
from gpuarray._routines.summaries import histograms
from gpuarray._routines.summaries.counts import bincount
from gpuarray.scipy.ndimage._arguments import as_input
from gpuarray.scipy.ndimage._tallies import Regions, aligned, regions_of

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = ["find_objects", "histogram", "labeled_comprehension", "value_indices"]


def _downloaded(value: Any) -> Any:
    """Python's numbers stay as they are, since NumPy promotes and casts them by other rules."""
    return on_host(value)[()] if isinstance(value, ndarray) else value


def find_objects(input: Any, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """The slices of the box around each label from 1 to `max_label`, or None if it is absent.

    By default that is the greatest label. It waits.
    """
    labels = as_input(input, real=True)
    if max_label < 1:
        if labels.dtype.kind not in "iu":
            raise TypeError(f"labels must be integers, not {labels.dtype}, or give max_label")
        max_label = int(labels.max())
    count = operator.index(max_label)
    if count < 1:
        return []
    if labels.dtype.kind not in "biu":
        labels = labels.astype("i8")
    regions = Regions(aligned(labels if labels.ndim else labels[None]), 1, count)
    bounds = [regions.bounds(axis) for axis in range(regions.labels.ndim)]
    present = numpy.flatnonzero(bounds[0][1])
    slices = (map(slice, start[present].tolist(), stop[present].tolist()) for start, stop in bounds)
    found: list[tuple[slice, ...] | None] = [None] * count
    for number, box in zip(present.tolist(), zip(*slices, strict=True), strict=True):
        found[number] = box if labels.ndim else ()
    return found


def value_indices(arr: Any, *, ignore_value: Any = None) -> dict[Any, tuple[ndarray, ...]]:
    """For each value of an integer array, in order, what `nonzero` gives where it occurs. It waits.

    The keys are NumPy's scalars. The indices are views of one array for each axis.
    """
    values = as_input(arr)
    if values.dtype.kind not in "iu":
        raise ValueError(f"arr must be an integer array, not one of {values.dtype}")
    flat = values.ravel()
    if ignore_value is None:
        order = argsort(flat, kind="stable")
    else:
        ignored = values.dtype.type(_downloaded(ignore_value))
        if ignored.ndim:
            raise ValueError(f"ignore_value must be one number, but has shape {ignored.shape}")
        order = flatnonzero(flat != ignored)
        order = order.take(argsort(flat.take(order), kind="stable"))
    if order.size == 0:
        return {}
    ordered = flat.take(order)
    starts = [0, *(flatnonzero(ordered[1:] != ordered[:-1]) + 1).tolist()]
    coordinates = unravel_index(order, values.shape) if values.ndim else ()
    keys, stops = ordered.take(starts).get(), [*starts[1:], order.size]
    return {
        key: tuple(along[start:stop] for along in coordinates)
        for key, start, stop in zip(keys, starts, stops, strict=True)
    }


def _labelled(values: ndarray, labels: Any, index: Any) -> tuple[ndarray, ndarray | None, Any]:
    """The flattened values and labels, and the index as an array of the labels' dtype."""
    if labels is None:
        if index is not None:
            raise ValueError("an index needs labels: give those too, or no index")
        return values.ravel(), None, None
    labels = as_input(labels)
    try:
        values, labels = broadcast_arrays(values, labels)
    except ValueError:
        raise ValueError(
            f"input and labels must broadcast, but have shapes {values.shape} and {labels.shape}"
        ) from None
    if index is not None:
        given = on_host(index)
        if given.ndim > 1:
            raise TypeError(f"index must be a scalar or have one axis, not shape {given.shape}")
        with numpy.errstate(invalid="ignore"):
            index = given.astype(labels.dtype)
        if (index != given).any():
            raise ValueError(f"index has values that labels of {labels.dtype} cannot hold")
    return values.ravel(), labels.ravel(), index


def labeled_comprehension(
    input: Any,
    labels: Any,
    index: Any,
    func: Callable[..., Any],
    out_dtype: Any,
    default: Any,
    pass_positions: bool = False,
) -> Any:
    """Call `func` with the values of each region, in C order, as a device array. It waits.

    With `pass_positions` it gets their flat indices too. An empty region gives `default`. If
    `out_dtype` is `object`, the results are held by a NumPy array.
    """
    values, labels, index = _labelled(as_input(input), labels, index)
    if labels is None:
        return func(values, arange(values.size)) if pass_positions else func(values)
    if index is None:
        places = flatnonzero(labels > 0)
        return func(values.take(places), places) if pass_positions else func(values.take(places))
    regions, picks = regions_of(labels, index.reshape(-1))
    numbers = regions.numbers()
    order = argsort(numbers, kind="stable")
    values, numbers = values.take(order), numbers.take(order)
    starts, stops = (searchsorted(numbers, picks, side).tolist() for side in ("left", "right"))

    results: Any = numpy.empty(index.size, out_dtype)
    results[:] = default if results.dtype == object else _downloaded(default)
    by_span: dict[tuple[int, int], Any] = {}
    for start, stop in sorted(set(zip(starts, stops, strict=True))):
        if start < stop:
            members = values[start:stop]
            by_span[start, stop] = (
                func(members, order[start:stop]) if pass_positions else func(members)
            )
    if results.dtype.kind not in "OSU":
        results = to_array(results)
    for number, span in enumerate(zip(starts, stops, strict=True)):
        if span in by_span:
            results[number] = by_span[span]
    return results if index.ndim else results[0]


def histogram(
    input: Any, min: float, max: float, bins: int, labels: Any = None, index: Any = None
) -> Any:
    """Count each region's values in `bins` equal bins from `min` to `max`. It waits.

    A label that is absent gives None. For a sequence as `index`, the counts are device arrays in a
    NumPy array of objects.
    """
    edges = numpy.linspace(_downloaded(min), _downloaded(max), operator.index(bins) + 1)
    if (edges[1:] < edges[:-1]).any():
        raise ValueError(f"bins must increase, but min is {min} and max is {max}")
    values, labels, index = _labelled(as_input(input, real=True), labels, index)
    if index is None:
        return histograms.histogram(values if labels is None else values[labels > 0], edges)[0]
    assert labels is not None
    regions, picks = regions_of(labels, index.reshape(-1))
    # One more bin in each region takes the values out of range, so that its row shows it present.
    places = searchsorted(to_array(edges[:-1]), values, "right") - 1
    places = where((places >= 0) & (values <= edges[-1]), places, bins)
    cells = regions.numbers().astype("i8") * (bins + 1) + places
    counts = bincount(cells, minlength=(regions.size + 1) * (bins + 1))
    rows = counts.reshape(-1, bins + 1).take(picks, axis=0)
    results = numpy.full(index.size, None, object)
    for number in flatnonzero(rows.any(axis=1)).tolist():
        results[number] = rows[number, :bins]
    return results if index.ndim else results[0]
