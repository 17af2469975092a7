"""Reads the arguments that routines of every kind have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.array_likes import host_array
from gpuarray._core.construction import as_operand
from gpuarray._core.subclassing import plain_view

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

__all__ = [
    "along",
    "host_or_device",
    "on_host",
    "order_of",
    "plain",
    "with_axis",
    "with_extent",
    "with_rank",
]


def plain(value: Any) -> ndarray:
    """`value` on the device, without its subclass."""
    return plain_view(as_operand(value))


def host_or_device(values: Any) -> Any:
    """A NumPy array, or a plain device array if any of the values is on the device."""
    if not isinstance(values, ndarray) and getattr(values, "mask", None) is None:
        host = host_array(values)
        if host is not None:
            return host
    return plain(values)


def on_host(value: Any) -> NDArray[Any]:
    """An argument that decides a shape, as a NumPy array. It waits if that is on the device."""
    found = host_or_device(value)
    host: NDArray[Any] = found.get() if isinstance(found, ndarray) else found
    return host


def with_axis(a: ndarray, axis: int | None) -> tuple[ndarray, int]:
    """The array and the axis to work along. None means the flattened array."""
    if axis is None:
        return (a if a.ndim == 1 else a.ravel()), 0
    return a, normalize_axis_index(axis, a.ndim)


def with_rank(a: ndarray, rank: int) -> ndarray:
    """`a` with enough leading axes of extent 1."""
    return a if a.ndim >= rank else a[(None,) * (rank - a.ndim)]


def with_extent(shape: Sequence[int], axis: int, extent: int) -> tuple[int, ...]:
    """`shape` with another value for one axis."""
    return (*shape[:axis], extent, *shape[axis + 1 :])


def along(axis: int, index: Any) -> tuple[Any, ...]:
    """The key that applies `index` to one axis, which must not be negative."""
    return (slice(None),) * axis + (index,)


def order_of(a: ndarray) -> str:
    """Fortran order for an array that is contiguous only that way, and otherwise C order."""
    return "F" if a.flags.fnc else "C"
