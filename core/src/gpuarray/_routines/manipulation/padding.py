"""`pad`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.routines import ROUTINES
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.manipulation.extension import extend
from gpuarray._routines.operands import along, host_or_device, on_host, order_of, plain
from gpuarray._routines.ranges import linspace
from gpuarray._routines.shaping import broadcast_to, flip, moveaxis

__all__ = ["pad"]

_STATISTICS = {"maximum": "max", "minimum": "min", "mean": "mean", "median": "median"}
_OPTION_OF = {
    "constant": "constant_values",
    "linear_ramp": "end_values",
    **dict.fromkeys(_STATISTICS, "stat_length"),
    **dict.fromkeys(("reflect", "symmetric"), "reflect_type"),
    **dict.fromkeys(("edge", "wrap", "empty")),
}

Pairs = list[tuple[Any, Any]]
"""For each axis, one value for the start and one for the end."""


def _pairs(values: Any, rank: int) -> Pairs:
    """From a host or device array. Few host values keep their dtype, and more become Python's."""
    if values.ndim < 3 and values.size in (1, 2) and values.shape != (2, 1):
        flat = values.ravel()
        first = flat[0]
        return [(first, first if values.size == 1 else flat[1])] * rank
    if isinstance(values, ndarray):
        return [(row[0], row[1]) for row in broadcast_to(values, (rank, 2))]
    return [(first, last) for first, last in numpy.broadcast_to(values, (rank, 2)).tolist()]


def _lengths(values: Any, rank: int, name: str) -> Pairs:
    if values.size and values.min() < 0:
        raise ValueError(f"{name} can't contain negative values, but got {values.tolist()}")
    return [(int(first), int(last)) for first, last in _pairs(values, rank)]


def _widths(pad_width: Any, rank: int) -> Pairs:
    if type(pad_width) is int and pad_width >= 0:
        return [(pad_width, pad_width)] * rank
    if isinstance(pad_width, dict):
        by_axis, pad_width = pad_width, [(0, 0)] * rank
        for axis, width in by_axis.items():
            pad_width[axis] = width if isinstance(width, tuple) else (width, width)
    widths = on_host(pad_width)
    if widths.dtype.kind != "i":
        raise TypeError(f"`pad_width` must be of integral type, not {widths.dtype}")
    return _lengths(widths, rank, "pad_width")


def _sides(result: ndarray, widths: Pairs) -> Iterator[tuple[int, int, ndarray, ndarray]]:
    """Each axis and end, with its margin and the values inside, in the order of filling.

    Both views run inwards from that end, along their first axis. They include the margins of the
    earlier axes, which is how the corners are filled.
    """
    inner = [slice(b, n - e) for n, (b, e) in zip(result.shape, widths, strict=True)]
    for axis, pair in enumerate(widths):
        lines = moveaxis(result[(..., *inner[axis + 1 :])], axis, 0)
        for end, view in enumerate((lines, lines[::-1])):
            if pair[end]:
                yield axis, end, view[: pair[end]], view[pair[end] : len(view) - pair[1 - end]]


def _constant(result: ndarray, a: ndarray, widths: Pairs, values: Any) -> None:
    values = host_or_device(values)
    pairs = _pairs(values, a.ndim)
    before = [width for width, _ in widths]
    if not isinstance(values, ndarray):
        cells = numpy.empty((a.ndim, 2), a.dtype)
        for axis, pair in enumerate(pairs):
            cells[axis, :1], cells[axis, 1:] = pair
        first = cells[:1, :1].tobytes()
        if first and cells.tobytes() == first * cells.size:
            return extend(result, a, before, "constant", first)
        pairs = list(cells)
    extend(result, a, before, "constant")
    for axis, end, margin, _ in _sides(result, widths):
        margin[...] = pairs[axis][end]


def _ramps(result: ndarray, widths: Pairs, end_values: Any) -> None:
    ends = _pairs(host_or_device(end_values), result.ndim)
    for axis, end, margin, inside in _sides(result, widths):
        margin[...] = linspace(ends[axis][end], inside[0], len(margin), False, dtype=result.dtype)


def _statistics(result: ndarray, widths: Pairs, mode: str, stat_length: Any) -> None:
    lengths: Pairs = [(None, None)] * result.ndim
    if stat_length is not None:
        lengths = _lengths(on_host(stat_length).round(), result.ndim, "stat_length")
    if mode in ("maximum", "minimum") and any(0 in pair for pair in lengths):
        raise ValueError("stat_length of 0 yields no value for padding")
    whole: dict[int, ndarray] = {}  # by axis, since both ends can share it
    for axis, end, margin, inside in _sides(result, widths):
        sample = inside[: lengths[axis][end]]
        value = whole.get(axis) if len(sample) == len(inside) else None
        if value is None:
            value = ROUTINES[_STATISTICS[mode]](sample[::-1] if end else sample, axis=0)
            if result.dtype.kind in "iu" and value.dtype.kind == "f":
                value = UFUNCS["rint"](value)
            if len(sample) == len(inside):
                whole[axis] = value
        margin[...] = value


def _odd_reflections(result: ndarray, widths: Pairs, repeats_edge: bool) -> None:
    """Each round turns all the whole periods known so far about both ends, so few are needed."""
    skip = 0 if repeats_edge else 1
    inner = [slice(b, n - e) for n, (b, e) in zip(result.shape, widths, strict=True)]
    for axis, pair in enumerate(widths):
        lines = result[(..., *inner[axis + 1 :])]
        missing, extent = list(pair), result.shape[axis]
        length = extent - sum(pair)
        while any(missing):
            known = extent - sum(missing) - skip
            usable = known - known % (length - skip) if length > 1 else extent
            for end, view in enumerate((lines, flip(lines, axis))):
                edge, count = missing[end], min(missing[end], usable)
                if count:
                    values = view[along(axis, slice(edge, edge + 1))]
                    if length > 1:
                        image = view[along(axis, slice(edge + skip, edge + skip + count))]
                        values = 2 * values - flip(image, axis)
                    view[along(axis, slice(edge - count, edge))] = values
                    missing[end] -= count


def _by_function(result: ndarray, widths: Pairs, function: Any, options: dict[str, Any]) -> None:
    for axis, pair in enumerate(widths):
        lines = moveaxis(result, axis, -1)
        for index in numpy.ndindex(lines.shape[:-1]):
            function(lines[(*index, ...)], pair, axis, options)


def _check(a: ndarray, widths: Pairs, mode: str, options: dict[str, Any]) -> None:
    if mode not in _OPTION_OF:
        raise ValueError(f"mode '{mode}' is not supported: use one of {', '.join(_OPTION_OF)}")
    if unknown := options.keys() - {_OPTION_OF[mode]}:
        raise ValueError(f"unsupported keyword arguments for mode '{mode}': {unknown}")
    if a.size == 0 and mode not in ("constant", "empty"):
        for axis, pair in enumerate(widths):
            if a.shape[axis] == 0 and any(pair):
                raise ValueError(f"can't extend empty axis {axis} in mode '{mode}'")


def pad(
    array: Any, pad_width: Any, mode: str | Callable[..., object] = "constant", **kwargs: Any
) -> ndarray:
    """A new array with margins of these widths before and after each axis, filled by `mode`.

    A function as `mode` is called with each line of the result, as a device array, to fill its
    margins in place. It waits only if `pad_width` or `stat_length` is on the device.
    """
    a = plain(array)
    widths = _widths(pad_width, a.ndim)
    if not callable(mode):
        _check(a, widths, mode, kwargs)
    shape = [n + sum(pair) for n, pair in zip(a.shape, widths, strict=True)]
    result = ndarray(shape, a.dtype, order=order_of(a))
    before = [width for width, _ in widths]
    if callable(mode):
        extend(result, a, before, "constant")
        _by_function(result, widths, mode, kwargs)
    elif mode == "constant":
        _constant(result, a, widths, kwargs.get("constant_values", 0))
    elif mode in ("edge", "wrap", "reflect", "symmetric") and kwargs.get("reflect_type") != "odd":
        extend(result, a, before, mode)
    elif a.size:
        result[(..., *(slice(b, b + n) for b, n in zip(before, a.shape, strict=True)))] = a
        if mode == "linear_ramp":
            _ramps(result, widths, kwargs.get("end_values", 0))
        elif mode in _STATISTICS:
            _statistics(result, widths, mode, kwargs.get("stat_length"))
        elif mode != "empty":
            _odd_reflections(result, widths, mode == "symmetric")
    return result
