"""Distances that spread a step at a time, for the ties and metrics that need it. They wait."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.creation import full
from gpuarray._routines.operands import along
from gpuarray._routines.ranges import arange
from gpuarray._routines.selection import where
from gpuarray._routines.shaping import flip

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray

__all__ = ["chamfer", "last_within"]

_FAR = 2**31 - 2
_STEPS_UNSEEN = 8


def _flat_indices(shape: tuple[int, ...], size: int) -> ndarray:
    return arange(size, dtype="i4" if size < 2**31 else "i8").reshape(shape)


def _sweep(distances: ndarray, offsets: list[list[int]], located: bool) -> tuple[ndarray, Any]:
    """What a pass in C order leaves, and the flat index where each distance started out.

    The pass lowers each element to one more than the least at `offsets`, which all come earlier.
    Of equals, it keeps the element's own, and then takes the first.
    """
    shape = distances.shape
    padded = full([extent + 2 for extent in shape], _FAR, "i4")
    middle = padded[(slice(1, -1),) * len(shape)]
    middle[...] = distances
    views = [
        padded[tuple(slice(1 + o, 1 + o + n) for o, n in zip(offset, shape, strict=True))]
        for offset in offsets
    ]
    while views:
        for _ in range(_STEPS_UNSEEN):
            least = views[0]
            for view in views[1:]:
                least = UFUNCS["minimum"](least, view)
            UFUNCS["minimum"](middle, least + 1, out=middle)
        if not any((view + 1 < middle).any() for view in views):
            break
    if not located:
        return middle, None
    origins = own = _flat_indices(shape, distances.size)
    strides = numpy.cumprod([1, *shape[:0:-1]])[::-1]
    for offset, view in reversed(list(zip(offsets, views, strict=True))):
        step = int(strides @ offset)
        origins = where((view + 1 == middle) & (middle < distances), own + step, origins)
    for _ in range(int(where(middle < _FAR, middle, 0).max()).bit_length()):
        origins = origins.take(origins)
    return middle, origins


def chamfer(
    foreground: ndarray, structure: NDArray[numpy.bool_], *, located: bool
) -> tuple[ndarray, ndarray | None]:
    """A pass forwards and one backwards, each with the first half of a structure of 3 a side.

    Returns distances, -1 where no background is reached, and if `located` flat indices.
    """
    half = structure.copy()
    half.flat[half.size // 2 :] = False
    offsets = (numpy.argwhere(half) - 1).tolist()
    distances, first = _sweep(foreground.astype("i4") * _FAR, offsets, located)
    distances, second = _sweep(flip(distances), offsets, located)
    distances = flip(distances)
    origins = first.take(foreground.size - 1 - flip(second)) if located else None
    return where(distances < _FAR, distances, -1), origins


def last_within(foreground: ndarray, distances: ndarray) -> ndarray:
    """The flat index of the last background within each element's chessboard distance of it."""
    last = found = where(foreground, -1, _flat_indices(foreground.shape, foreground.size))
    for radius in range(1, int(distances.max()) + 1):
        for axis in range(foreground.ndim):
            early, late = along(axis, slice(-1)), along(axis, slice(1, None))
            wider = last.copy()
            UFUNCS["maximum"](last[early], last[late], out=wider[early])
            UFUNCS["maximum"](wider[late], last[early], out=wider[late])
            last = wider
        found = where(distances == radius, last, found)
    return found
