"""Reads and writes by position: along one axis, or in the flattened array."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.deferred_checks import normalize_indices
from gpuarray._core.gathering import Selection
from gpuarray._core.index_arrays import Index, Mode
from gpuarray._core.keys import as_index_array, flat_indices
from gpuarray._core.subclassing import inherit
from gpuarray._routines.indexing.arguments import (
    check_out,
    check_target,
    read_axis,
    read_indices,
    read_mode,
    read_values,
    returned_out,
)
from gpuarray._runtime.faults import index_code

__all__ = ["cycled", "put", "put_along_axis", "select_flat", "take", "take_along_axis"]


def select_flat(a: ndarray, indices: Any, mode: Mode, operation: str) -> Selection:
    """The elements at these positions of `a.ravel()`, without a copy of `a`."""
    code, rank = index_code(operation), indices.ndim
    if a.ndim == 1 or a.flags.c_contiguous:
        found = [Index(indices, a.size, a.strides[0] if a.ndim == 1 else a.itemsize, 0, mode)]
    else:
        found = flat_indices(a, 0, a.ndim, normalize_indices(indices, a.size, code, mode), False)
    return Selection(a, indices.shape, (0,) * rank, 0, rank, found, code)


def cycled(values: ndarray, count: int) -> ndarray:
    """The first `count` of the values repeated end to end; or the only one, to be broadcast."""
    if values.size == 1 or values.size >= count:
        return values[:count]
    rows = ndarray((-(-count // values.size), values.size), values.dtype)
    rows[...] = values
    return rows.reshape(-1)[:count]


def take(
    a: Any, indices: Any, axis: int | None = None, out: ndarray | None = None, mode: Any = "raise"
) -> ndarray:
    """The slices of `a` at `indices` along `axis`, or the elements of `a.ravel()` if that is None.

    It does not wait, so an index that is out of range on the device raises IndexError later.
    """
    given, a = a, as_operand(a)
    indices, mode = read_indices(indices), read_mode(mode)
    if axis is not None:
        axis = read_axis(axis, a.ndim or 1)
    if axis is None or a.ndim <= 1:
        shape, selection = indices.shape, select_flat(a, indices, mode, "take")
    else:
        shape, selection = _select_slices(a, indices, axis, mode)
    if out is None:
        result = selection.gather(ndarray(shape, a.dtype))
        return inherit(result if shape else result[()], a)
    check_out(out, shape)
    if not numpy.can_cast(a.dtype, out.dtype, "same_kind"):
        warnings.warn(
            f"take casts {a.dtype} to the {out.dtype} of out, which NumPy 2.5 deprecates: "
            "take first, and then call astype",
            DeprecationWarning,
            stacklevel=2,
        )
    return returned_out(selection.gather(out), given)


def _select_slices(
    a: ndarray, indices: Any, axis: int, mode: Mode
) -> tuple[tuple[int, ...], Selection]:
    extents, strides = a.shape, a.strides
    shape = (*extents[:axis], *indices.shape, *extents[axis + 1 :])
    steps = (*strides[:axis], *(0,) * indices.ndim, *strides[axis + 1 :])
    is_used = 0 not in extents[:axis] and (extents[axis] or math.prod(shape))
    found = [Index(indices, extents[axis], strides[axis], axis, mode)] if is_used else []
    return shape, Selection(a, shape, steps, axis, axis + indices.ndim, found, index_code("take"))


def put(a: ndarray, ind: Any, v: Any, mode: Any = "raise") -> None:
    """Write `v`, repeated as needed, at these positions of `a.ravel()`. The last write wins.

    It does not wait, so an index that is out of range on the device raises IndexError later.
    """
    check_target(a, "the array of put")
    indices, mode = read_indices(ind, "safe").reshape(-1), read_mode(mode)
    if indices.size and not a.size:
        raise IndexError("cannot put values into an empty array")
    values = read_values(v, a)
    if values.size:
        select_flat(a, indices, mode, "put").scatter(cycled(values, indices.size))


def _select_along(arr: ndarray, indices: Any, axis: int | None, operation: str) -> Selection:
    indices = as_index_array(indices)
    if axis is None and indices.ndim != 1:
        raise ValueError(f"with axis=None the indices need one axis, but have {indices.ndim}")
    if axis is not None:
        axis = normalize_axis_index(axis, arr.ndim)
    if indices.dtype.kind not in "iu":
        raise IndexError(f"the indices must be integers, but have dtype {indices.dtype}")
    if axis is None:
        return select_flat(arr, indices, Mode.RAISE, operation)
    if indices.ndim != arr.ndim:
        raise ValueError(f"the indices have {indices.ndim} axes, but the array has {arr.ndim}")
    shape, steps = [*indices.shape], [0] * arr.ndim
    for d, (extent, stride) in enumerate(zip(arr.shape, arr.strides, strict=True)):
        if d != axis and extent != 1:
            if shape[d] not in (1, extent):
                raise IndexError(
                    f"shape mismatch: indices of shape {indices.shape} do not fit an array of "
                    f"shape {arr.shape} along axis {d}"
                )
            shape[d], steps[d] = extent, stride
    index = Index(indices, arr.shape[axis], arr.strides[axis], axis, Mode.RAISE)
    return Selection(arr, shape, steps, 0, arr.ndim, [index], index_code(operation))


def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> ndarray:
    """From each line of `arr` along `axis`, the elements that the same line of `indices` names.

    It does not wait, so an index that is out of range on the device raises IndexError later.
    """
    arr = as_operand(arr)
    return inherit(_select_along(arr, indices, axis, "take_along_axis").gather(), arr)


def put_along_axis(arr: ndarray, indices: Any, values: Any, axis: int | None) -> None:
    """Assign to the elements that `take_along_axis` would read. The last write wins.

    It does not wait, so an index that is out of range on the device raises IndexError later.
    """
    check_target(arr, "the array of put_along_axis")
    _select_along(arr, indices, axis, "put_along_axis").scatter(values)
