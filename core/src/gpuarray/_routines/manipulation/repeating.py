"""Copies of elements, and of whole arrays."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, stands_for_scalar, to_array
from gpuarray._core.dedicated import Walk, Written, dedicated
from gpuarray._core.restriding import strided_view
from gpuarray._core.subclassing import inherit
from gpuarray._routines.creation import zeros
from gpuarray._routines.manipulation.joining import stack
from gpuarray._routines.manipulation.words import blocks_for, widest_word
from gpuarray._routines.operands import host_or_device, plain, with_axis, with_extent, with_rank
from gpuarray._routines.overrides import overrides

__all__ = ["repeat", "resize", "tile"]

_MARK_SHIFT = 6  # one place in 64 searches all the totals, and the others only between two marks
_FEW_SLICES = 256  # up to here, the marks are not worth their launch


def _spread(result: ndarray, a: ndarray, axes: Sequence[tuple[int, int]]) -> ndarray:
    """Fills a new array in C order by a walk through `a` with these extents and strides."""
    if result.size:
        shape, strides = zip(*([axis for axis in axes if axis[0] != 1] or [(1, 0)]), strict=True)
        result.reshape(shape)[...] = strided_view(a, shape, strides, False)
    return result


def _new_result(a: ndarray, axis: int, extent: int) -> ndarray:
    return ndarray(with_extent(a.shape, axis, extent), a.dtype)


def _counts(repeats: Any) -> Any:
    """A host or device array of at most one axis."""
    counts = host_or_device(repeats)
    if counts.ndim > 1:
        raise ValueError(f"repeats must be a scalar or a vector, but has shape {counts.shape}")
    is_array = isinstance(repeats, (ndarray, numpy.ndarray)) and not stands_for_scalar(repeats)
    if is_array and not numpy.can_cast(counts.dtype, numpy.intp):
        raise TypeError(f"Cannot cast repeats from {counts.dtype} to int64 under the rule 'safe'")
    if isinstance(counts, ndarray):
        return counts.astype(numpy.intp, copy=False)
    return numpy.asarray(repeats, numpy.intp)


def _running_totals(counts: Any) -> tuple[ndarray, int]:
    """On the device, and the last of them on the host."""
    totals = counts.cumsum()
    # A sum that overflows is negative when it first does.
    facts = [counts.min(), totals.min(), totals[-1]]
    least, least_total, total = stack(facts).tolist() if isinstance(counts, ndarray) else facts
    if least < 0:
        raise ValueError(f"repeats may not contain negative values, but one is {least}")
    if least_total < 0:
        raise ValueError("array is too big: the repeats add up to more than 2**63")
    return as_operand(totals), int(total)


def _repeat_unevenly(result: ndarray, a: ndarray, axis: int, totals: ndarray) -> None:
    slices, length, marks = totals.size, result.shape[axis], None
    if slices > _FEW_SLICES:
        marks = ndarray(((length - 1) >> _MARK_SHIFT) + 2, numpy.intp)
        dedicated("repeat_marks")(
            blocks_for(marks.size), totals, Written(marks), marks.size, _MARK_SHIFT, slices, length
        )
    axes = [
        (length, 0, 1) if d == axis else (extent, stride, 0)
        for d, (extent, stride) in enumerate(zip(a.shape, a.strides, strict=True))
        if extent != 1 or d == axis
    ]
    run = a.itemsize
    while axes[-1][1] == run:
        run *= axes.pop()[0]
    word = widest_word(a, run, [a.strides[axis], *(stride for _, stride, _ in axes)])
    walk = Walk(*zip(*axes, (run // word, word, 0), strict=True))
    dedicated(f"repeat_{word}")(
        blocks_for(walk.size, "repeat"),
        *(a, Written(result), totals, marks, walk.size),
        *(_MARK_SHIFT, slices, a.strides[axis], walk),
    )


def repeat(a: Any, repeats: Any, axis: int | None = None) -> ndarray:
    """Each slice along `axis`, or each element, `repeats` times over: one count, or one for each.

    It waits only if `repeats` is on the device, since the length depends on it.
    """
    if type(a) is not ndarray and overrides(a, "repeat"):
        own: ndarray = a.repeat(repeats, axis=axis)
        return own
    source, axis = with_axis(with_rank(plain(a), 1), axis)
    slices = source.shape[axis]
    counts: Any = repeats if type(repeats) is int else _counts(repeats)
    if type(counts) is int or counts.size == 1:
        count = counts if type(counts) is int else counts.item()
        if count < 0 and slices:
            raise ValueError(f"repeats may not be negative, but is {count}")
        axes = list(zip(source.shape, source.strides, strict=True))
        axes.insert(axis + 1, (count, 0))
        return inherit(_spread(_new_result(source, axis, slices * count), source, axes), a)
    if counts.size != slices:
        raise ValueError(f"cannot broadcast {counts.size} repeats to an axis of length {slices}")
    totals, total = _running_totals(counts) if slices else (source, 0)
    result = _new_result(source, axis, total)
    if result.size:
        _repeat_unevenly(result, source, axis, totals)
    return inherit(result, a)


def _integers(value: Any) -> list[int]:
    if hasattr(value, "tolist"):
        value = value.tolist()
    return [operator.index(each) for each in (value if numpy.iterable(value) else [value])]


def tile(A: Any, reps: Any) -> ndarray:
    """The whole array, `reps` times over along each of the last axes. It does not wait."""
    counts = _integers(reps)
    if min(counts, default=0) < 0:
        raise ValueError(f"negative dimensions are not allowed, but reps is {reps}")
    a = with_rank(plain(A), len(counts))
    if all(count == 1 for count in counts):
        return inherit(to_array(a, None, "K", True), A)
    counts = [1] * (a.ndim - len(counts)) + counts
    result = ndarray([n * count for n, count in zip(a.shape, counts, strict=True)], a.dtype)
    axes = []
    for count, extent, stride in zip(counts, a.shape, a.strides, strict=True):
        axes += [(count, 0), (extent, stride)]
    return inherit(_spread(result, a, axes), A)


def resize(a: Any, new_shape: Any) -> ndarray:
    """A new array filled with the elements of `a` in C order, over and over. It does not wait.

    If `a` is empty, the result is zeros.
    """
    source = plain(a).reshape(-1)
    if source.size == 0:
        return inherit(zeros(_integers(new_shape), source.dtype), a)
    result = ndarray(_integers(new_shape), source.dtype)
    flat, rest = result.ravel(), result.size % source.size
    flat[: result.size - rest].reshape(-1, source.size)[...] = source
    flat[result.size - rest :] = source[:rest]
    # NumPy concatenates the copies, so the rule of `concatenate` decides the class.
    return inherit(result, a) if getattr(a, "__array_priority__", 0) > 0 else result
