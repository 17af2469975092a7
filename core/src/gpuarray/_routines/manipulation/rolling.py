"""`roll`."""

from __future__ import annotations

from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from gpuarray._core.array import ndarray
from gpuarray._core.construction import allocate_like
from gpuarray._core.fusion.recording import record_roll
from gpuarray._core.joining import join_along
from gpuarray._core.subclassing import inherit
from gpuarray._routines.manipulation.extension import extend
from gpuarray._routines.operands import along, on_host, plain

__all__ = ["roll"]


def _shifts(shift: Any, axis: Any, shape: tuple[int, ...]) -> dict[int, int]:
    """The distance along each axis that moves at all, less than its extent."""
    if type(shift) is int and type(axis) is int:
        totals = {normalize_axis_index(axis, len(shape)): shift}
    else:
        axes = normalize_axis_tuple(axis, len(shape), allow_duplicate=True)
        pairs = numpy.broadcast(on_host(shift), axes)
        if pairs.ndim > 1:
            raise ValueError(f"shift must be a scalar or a 1-d sequence, but got {shift}")
        totals = dict.fromkeys(axes, 0)
        for distance, each in pairs:
            totals[each] += int(distance)
    return {d: left for d, total in totals.items() if (left := total % (shape[d] or 1))}


def _roll_into(result: ndarray, a: ndarray, shifts: dict[int, int]) -> None:
    if len(shifts) == 1:
        ((axis, distance),) = shifts.items()
        halves = a[along(axis, slice(-distance, None))], a[along(axis, slice(-distance))]
        join_along(halves, axis, result, None, "same_kind")
    elif shifts:
        extend(result, a, [shifts.get(axis, 0) for axis in range(a.ndim)], "wrap")
    else:
        result[...] = a


def _rolled(a: ndarray, shifts: dict[int, int]) -> ndarray:
    while shifts and (pending := record_roll(a, *next(iter(shifts.items())))) is not None:
        del shifts[next(iter(shifts))]
        if not shifts:
            return pending
        a = pending
    result = allocate_like(a, None, "K", None)
    _roll_into(result, a, shifts)
    return result


def roll(a: Any, shift: Any, axis: Any = None) -> ndarray:
    """A new array with the elements moved on by `shift`, and those that fall off put first.

    `shift` and `axis` may be sequences. If `axis` is None, the elements move in C order. It waits
    only if `shift` is on the device.
    """
    source = plain(a)
    if axis is None:
        if source.ndim != 1:
            result = ndarray(source.shape, source.dtype)
            _roll_into(result.ravel(), source.reshape(-1), _shifts(shift, 0, (source.size,)))
            return inherit(result, a)
        axis = 0
    return inherit(_rolled(source, _shifts(shift, axis, source.shape)), a)
