"""Structuring elements. They are small, so they are made and read on the host."""

from __future__ import annotations

import functools
import operator
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.construction import to_array
from gpuarray._routines.operands import on_host
from gpuarray.scipy.ndimage._arguments import for_each_axis

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray

__all__ = ["as_structure", "generate_binary_structure", "iterate_structure", "neighbourhood"]


@functools.lru_cache(maxsize=32)
def neighbourhood(rank: int, connectivity: int) -> NDArray[numpy.bool_]:
    """The elements of a cube of 3 that are off its centre along at most `connectivity` axes."""
    away = numpy.zeros((), "u1")
    for _ in range(rank):
        away = numpy.add.outer(away, numpy.array([1, 0, 1], "u1"))
    found = numpy.asarray(away <= connectivity)
    found.flags.writeable = False
    return found


def as_structure(structure: Any, rank: int) -> NDArray[numpy.bool_]:
    """Booleans on the host, or for None the cross of `rank` axes. It waits for a device array."""
    return neighbourhood(rank, 1) if structure is None else on_host(structure).astype(bool)


def generate_binary_structure(rank: int, connectivity: int) -> ndarray:
    """The neighbours that differ from the centre along at most `connectivity` of `rank` axes."""
    return to_array(neighbourhood(rank, max(connectivity, 1)))


def iterate_structure(
    structure: Any, iterations: int, origin: Any = None
) -> ndarray | tuple[ndarray, list[int]]:
    """The structure that does in one step what `structure` does in `iterations`.

    With `origin`, the new origin is returned too, unless `iterations` is below 2. It waits for a
    device array.
    """
    given = on_host(structure)
    if iterations < 2:
        return to_array(given)
    grown = given.astype(bool)
    for _ in range(operator.index(iterations) - 1):
        last = grown
        grown = numpy.zeros([a + b - 1 for a, b in zip(last.shape, given.shape, strict=True)], bool)
        for corner in numpy.argwhere(given):
            grown[tuple(map(slice, corner, corner + last.shape))] |= last
    if origin is None:
        return to_array(grown)
    return to_array(grown), [iterations * o for o in for_each_axis(origin, given.ndim, "origin")]
