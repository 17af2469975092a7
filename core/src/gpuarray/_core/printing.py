"""`repr` and `str`, which download only the elements that they show."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.construction import allocate_like

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["array_repr", "array_str"]


def _is_summarised(a: ndarray) -> bool:
    return a.ndim > 0 and a.size > numpy.get_printoptions()["threshold"]


def _edges(a: ndarray) -> numpy.ndarray[Any, Any]:
    """The ends of each axis, with one element between them for NumPy to leave out."""
    edge = numpy.get_printoptions()["edgeitems"]
    shape = tuple(min(extent, 2 * edge + 1) for extent in a.shape)
    with a.device:
        small = allocate_like(a, None, "C", shape)
    pairs = [(a, small)]
    for axis, extent in enumerate(a.shape):
        if extent > shape[axis]:
            before = (slice(None),) * axis
            ends = [(*before, slice(edge)), (*before, slice(-edge - 1, None))]
            pairs = [(source[end], target[end]) for source, target in pairs for end in ends]
    with a.device:
        for source, target in pairs:
            target[...] = source
    return small.get()


def array_str(a: ndarray) -> str:
    """What NumPy's `str` gives for the same values."""
    if not _is_summarised(a):
        return str(a.get())
    with numpy.printoptions(threshold=0):
        return str(_edges(a))


def array_repr(a: ndarray) -> str:
    """What NumPy's `repr` gives for the same values."""
    if not _is_summarised(a):
        return repr(a.get())
    edges = _edges(a)
    with numpy.printoptions(threshold=0):
        text = repr(edges)
    values, found, rest = text.rpartition(f"shape={edges.shape}")
    if not found:  # NumPy before 2.2 does not print the shape
        return text
    values, ending = values.rstrip(), f"shape={a.shape}{rest}"
    fits = (
        len(values.rpartition("\n")[2]) + 1 + len(ending) <= numpy.get_printoptions()["linewidth"]
    )
    return values + (" " if fits else "\n      ") + ending
