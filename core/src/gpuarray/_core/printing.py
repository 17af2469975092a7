"""`repr` and `str`, which download only the elements that they show."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core import pool_workers
from gpuarray._core.construction import allocate_like
from gpuarray._core.subclassing import is_subclass_instance, plain_view

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["array2string", "array_repr", "array_str"]


def _edges(a: ndarray, edge: int) -> numpy.ndarray[Any, Any]:
    """The ends of each axis, with one element between them for NumPy to leave out."""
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


def _shown(a: ndarray, threshold: Any = None, edge: Any = None) -> tuple[Any, bool]:
    """The host array to print, and whether it holds only the edges."""
    options = numpy.get_printoptions()
    a = plain_view(a)
    if a.ndim == 0 or a.size <= (options["threshold"] if threshold is None else threshold):
        return a.get(), False
    return _edges(a, options["edgeitems"] if edge is None else edge), True


@functools.lru_cache(maxsize=64)
def _host_class(name: str) -> type[numpy.ndarray[Any, Any]]:
    """NumPy prints a subclass under its name."""
    return type(name, (numpy.ndarray,), {})


def array2string(a: ndarray, options: dict[str, Any]) -> str:
    """What `numpy.array2string` gives for the same values."""
    host, summarised = _shown(a, options.get("threshold"), options.get("edgeitems"))
    return numpy.array2string(host, **(options | {"threshold": 0} if summarised else options))


def array_str(a: ndarray, *options: Any) -> str:
    """What `numpy.array_str` gives for the same values."""
    host, summarised = _shown(a)
    if not summarised:
        return numpy.array_str(host, *options)
    with numpy.printoptions(threshold=0):
        return numpy.array_str(host, *options)


def array_repr(a: ndarray, width: int | None = None, *options: Any) -> str:
    """What `numpy.array_repr` gives for the same values."""
    if pool_workers.is_describing_result():
        return f"array(<lost>, shape={a.shape}, dtype={a.dtype})"
    host, summarised = _shown(a)
    name = "array"
    if is_subclass_instance(a):
        name = type(a).__name__
        host = host.view(_host_class(name))
    if not summarised:
        return numpy.array_repr(host, width, *options)
    with numpy.printoptions(threshold=0):
        text = numpy.array_repr(host, width, *options)
    values, found, rest = text.rpartition(f"shape={host.shape}")
    if not found:  # NumPy before 2.2 does not print the shape
        return text
    values, ending = values.rstrip(), f"shape={a.shape}{rest}"
    limit = numpy.get_printoptions()["linewidth"] if width is None else width
    fits = len(values.rpartition("\n")[2]) + 1 + len(ending) <= limit
    return values + (" " if fits else "\n" + " " * (len(name) + 1)) + ending
