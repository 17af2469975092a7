"""Reads and writes where a condition holds."""

from __future__ import annotations

from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, copy_where
from gpuarray._core.gathering import Selection
from gpuarray._core.keys import as_index_array, flat_indices
from gpuarray._core.masks import Census
from gpuarray._core.subclassing import inherit, plain_view
from gpuarray._routines.indexing.arguments import check_target, read_axis, read_values
from gpuarray._routines.indexing.taking import cycled, take
from gpuarray._runtime.faults import failure, index_code

__all__ = ["compress", "extract", "place", "putmask"]


def _read_condition(condition: Any) -> Any:
    """Booleans, on the host or the device."""
    flags = as_index_array(condition)
    return (plain_view(flags) if isinstance(flags, ndarray) else flags).astype(bool, copy=False)


def compress(
    condition: Any, a: Any, axis: int | None = None, out: ndarray | None = None
) -> ndarray:
    """The slices of `a` along `axis`, or the elements of `a.ravel()`, where `condition` is true.

    A short condition is false beyond its end. It waits for a condition that is on the device.
    """
    a, flags = as_operand(a), _read_condition(condition)
    if flags.ndim != 1:
        raise ValueError(f"the condition must have one axis, but has shape {flags.shape}")
    if axis is not None:
        axis = read_axis(axis, a.ndim or 1)
    is_flat = axis is None or a.ndim <= 1
    extent = a.size if axis is None or is_flat else a.shape[axis]
    if is_flat and out is None and flags.size == extent:
        return inherit(plain_view(a)[flags.reshape(a.shape)], a)
    if flags.size > extent and flags[extent:].any():
        raise failure(
            index_code("compress"), extent + int(flags[extent:].argmax()), axis or 0, extent
        )
    return take(a, Census(flags).positions(), axis, out)


def extract(condition: Any, arr: Any) -> ndarray:
    """The elements of `arr.ravel()` where `condition.ravel()` is true.

    It waits for a condition that is on the device.
    """
    return compress(_read_condition(condition).reshape(-1), arr)


def _read_mask(mask: Any, a: ndarray, operation: str) -> Any:
    check_target(a, f"the array of {operation}")
    flags = _read_condition(mask)
    if flags.size != a.size:
        raise ValueError(f"{operation} got a mask of {flags.size} elements for {a.size}")
    return flags.reshape(a.shape)


def place(arr: ndarray, mask: Any, vals: Any) -> None:
    """Write the first values, repeated as needed, where `mask` is true.

    It waits for a mask that is on the device, unless there is just one value.
    """
    flags = _read_mask(mask, arr, "place")
    arr = plain_view(arr)
    values = read_values(vals, arr, "safe")
    if values.size == 1:
        arr[flags] = values
        return
    census = Census(flags)
    if census.total == 0:
        return
    if values.size == 0:
        raise ValueError(f"place has no values for the {census.total} places of the mask")
    found = flat_indices(arr, 0, arr.ndim, census.positions(), True)
    selection = Selection(arr, (census.total,), (0,), 0, 1, found, index_code("place"))
    selection.scatter(cycled(values, census.total))


def putmask(a: ndarray, /, mask: Any, values: Any) -> None:
    """Where `mask` is true, write the value at the same flat position. Short values repeat.

    It does not wait.
    """
    flags = _read_mask(mask, a, "putmask")
    a = plain_view(a)
    values = read_values(values, a, "safe")
    if values.size == 1:
        a[flags] = values
    elif values.size:
        copy_where(a, cycled(values, a.size).reshape(a.shape), flags)
