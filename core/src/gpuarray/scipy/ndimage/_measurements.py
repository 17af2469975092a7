"""Statistics of labelled regions.

With no `labels` the region is the whole input. With no `index` it is where the labels are positive,
and with a scalar it is where they equal that. An array as `index` gives a result for each of its
elements, and waits if it is on the device.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.creation import full, zeros
from gpuarray._routines.indexing.searching import flatnonzero
from gpuarray._routines.manipulation.joining import stack
from gpuarray._routines.operands import host_or_device
from gpuarray._routines.ordering.searching import searchsorted
from gpuarray._routines.ordering.sorting import lexsort
from gpuarray._routines.ranges import arange
from gpuarray._routines.selection import where
from gpuarray._routines.shaping import broadcast_arrays
from gpuarray._routines.summaries import medians
from gpuarray.scipy.ndimage._arguments import as_input
from gpuarray.scipy.ndimage._tallies import Regions, aligned, regions_of

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = [
    "center_of_mass",
    "extrema",
    "maximum",
    "maximum_position",
    "mean",
    "median",
    "minimum",
    "minimum_position",
    "standard_deviation",
    "sum",
    "sum_labels",
    "variance",
]

_Position = tuple[int, ...]
_LEAST, _GREATEST = 0, 1


class _One(NamedTuple):
    """A single region, which the array's own reductions serve."""

    values: ndarray
    inside: ndarray | None

    def total(self, terms: ndarray) -> ndarray:
        return terms.sum() if self.inside is None else terms.sum(where=self.inside)

    def average(self, terms: ndarray) -> ndarray:
        count = numpy.float64(terms.size) if self.inside is None else self.inside.sum()
        found: ndarray = self.total(terms) / count
        return found

    def members(self) -> ndarray:
        return self.values.ravel() if self.inside is None else self.values[self.inside]


class _Many(NamedTuple):
    values: ndarray
    regions: Regions
    picks: ndarray
    dtype: numpy.dtype[Any]

    def means(self) -> tuple[ndarray, ndarray]:
        sums, counts = self.regions.sums(self.values, counted=True)
        return sums / counts, counts


def _select(input: Any, labels: Any, index: Any) -> _One | _Many:
    values = as_input(input)
    if labels is None:
        return _One(values, None)
    labels = as_input(labels)
    if labels.shape != values.shape:
        values, labels = broadcast_arrays(values, labels)
    if index is None:
        return _One(values, labels > 0)
    wanted = index if isinstance(index, int | float) else host_or_device(index)
    if getattr(wanted, "ndim", 0) == 0:
        return _One(values, labels == wanted)
    if values.dtype.kind == "c":
        raise TypeError(f"with an array as index, the input must be real, not {values.dtype}")
    return _Many(aligned(values), *regions_of(labels, wanted), values.dtype)


def sum_labels(input: Any, labels: Any = None, index: Any = None) -> ndarray:
    """The sum over each region. With an array as `index` it is in float64."""
    found = _select(input, labels, index)
    if isinstance(found, _One):
        return found.total(found.values)
    return found.regions.sums(found.values)[0].take(found.picks)


def sum(input: Any, labels: Any = None, index: Any = None) -> ndarray:
    """Another name for `sum_labels`."""
    return sum_labels(input, labels, index)


def mean(input: Any, labels: Any = None, index: Any = None) -> ndarray:
    """The mean of each region, which is NaN for an empty one."""
    found = _select(input, labels, index)
    if isinstance(found, _One):
        return found.average(found.values)
    return found.means()[0].take(found.picks)


def variance(input: Any, labels: Any = None, index: Any = None) -> ndarray:
    """The mean squared deviation of each region from its mean."""
    found = _select(input, labels, index)
    if isinstance(found, _One):
        deviations = found.values - found.average(found.values)
        return found.average(deviations * deviations.conj())
    means, counts = found.means()
    return (found.regions.sums(found.values, means=means)[0] / counts).take(found.picks)


def standard_deviation(input: Any, labels: Any = None, index: Any = None) -> ndarray:
    """The square root of `variance`."""
    root: ndarray = UFUNCS["sqrt"](variance(input, labels, index))
    return root


def _extremes(found: _One | _Many, *sides: int, placed: bool) -> tuple[list[ndarray], list[Any]]:
    """For each side, the values and if `placed` their positions."""
    shape, flat = found.values.shape, []
    if isinstance(found, _One):
        members = found.members()
        values = [members.max() if side else members.min() for side in sides]
        if placed:
            flat = [members.argmax() if side else members.argmin() for side in sides]
            if found.inside is not None:
                places = flatnonzero(found.inside)
                flat = [places.take(member) for member in flat]
    else:
        regions = found.regions
        keys = regions.extremes(found.values)
        values = [regions.extreme_values(keys, s, found.dtype).take(found.picks) for s in sides]
        if placed:
            both = regions.extreme_positions(found.values, keys)
            flat = [both[side].take(found.picks) for side in sides]
    positions = [_unravelled(places.get().ravel(), shape) for places in flat]
    return values, [each[0] for each in positions] if isinstance(found, _One) else positions


def _unravelled(flat: Any, shape: tuple[int, ...]) -> list[_Position]:
    if not shape:
        return [()] * flat.size
    coordinates = numpy.unravel_index(flat, [max(extent, 1) for extent in shape])
    return list(zip(*(along.tolist() for along in coordinates), strict=True))


def minimum(input: Any, labels: Any = None, index: Any = None) -> ndarray:
    """The least value of each region. For one region of `labels`, it waits."""
    return _extremes(_select(input, labels, index), _LEAST, placed=False)[0][0]


def maximum(input: Any, labels: Any = None, index: Any = None) -> ndarray:
    """The greatest value of each region. For one region of `labels`, it waits."""
    return _extremes(_select(input, labels, index), _GREATEST, placed=False)[0][0]


def minimum_position(input: Any, labels: Any = None, index: Any = None) -> Any:
    """Where each region's least value is: a tuple of ints, or a list of those. It waits."""
    return _extremes(_select(input, labels, index), _LEAST, placed=True)[1][0]


def maximum_position(input: Any, labels: Any = None, index: Any = None) -> Any:
    """Where each region's greatest value is: a tuple of ints, or a list of those. It waits."""
    return _extremes(_select(input, labels, index), _GREATEST, placed=True)[1][0]


def extrema(input: Any, labels: Any = None, index: Any = None) -> tuple[ndarray, ndarray, Any, Any]:
    """The results of `minimum`, `maximum`, `minimum_position` and `maximum_position`. It waits."""
    values, positions = _extremes(_select(input, labels, index), _LEAST, _GREATEST, placed=True)
    return values[0], values[1], positions[0], positions[1]


def median(input: Any, labels: Any = None, index: Any = None) -> ndarray:
    """The median of each region. For one region of `labels`, it waits."""
    given = as_input(input)
    found = _select(given, labels, index)
    dtype = numpy.dtype("f8") if given.dtype.kind in "biu" else given.dtype
    if isinstance(found, _One):
        members = found.members()
        return medians.median(members) if members.size else full((), numpy.nan, dtype)
    values, numbers = found.values.ravel(), found.regions.numbers()
    if values.size == 0:
        return zeros(found.picks.shape, dtype)
    order = lexsort((values, numbers))
    ordered = numbers.take(order)
    picks = found.picks.astype(numbers.dtype)
    start, stop = (searchsorted(ordered, picks, side) for side in ("left", "right"))
    low, high = (
        values.take(order.take(middle // 2, mode="clip")).astype(dtype, copy=False)
        for middle in (start + stop - 1, start + stop)
    )
    return where(start < stop, (low + high) / 2, 0).astype(dtype, copy=False)


def center_of_mass(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The mean position in each region, weighted by the input. It waits.

    The result is a tuple of Python numbers, or a list of those.
    """
    found = _select(input, labels, index)
    values, shape = found.values, found.values.shape
    if not shape:
        return () if isinstance(found, _One) else []
    if isinstance(found, _One):
        mass = found.total(values)
        ramps = (
            arange(extent, dtype="f8").reshape((-1,) + (1,) * (len(shape) - 1 - axis))
            for axis, extent in enumerate(shape)
        )
        return tuple((stack([found.total(values * ramp) for ramp in ramps]) / mass).tolist())
    mass, *moments = (
        found.regions.sums(values, axis=axis)[0] for axis in (None, *range(len(shape)))
    )
    centres = (stack(moments) / mass).take(found.picks, axis=1).get()
    return list(zip(*centres.tolist(), strict=True) if centres.ndim == 2 else map(tuple, centres.T))
