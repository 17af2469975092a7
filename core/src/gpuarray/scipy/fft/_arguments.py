"""Reads the arguments that SciPy's transforms share."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from gpuarray._routines.operands import plain
from gpuarray.fft._request import bad_length

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["Lengths", "Selection", "one_axis", "operand", "several_axes"]

Lengths = tuple[int, ...] | None
Selection = tuple[Lengths, tuple[int, ...]]
"""The positive lengths, if any were given, and the distinct axes."""


def operand(x: Any, workers: Any) -> ndarray:
    """`x` on the device. `workers` is an upper limit on host threads, and the device needs none."""
    if workers is not None and operator.index(workers) == 0:
        raise ValueError("workers must not be zero: leave it out")
    return plain(x)


def one_axis(x: ndarray, n: Any, axis: Any) -> Selection:
    """The `n` and `axis` of a one-dimensional transform."""
    axes = (normalize_axis_index(axis, x.ndim),)
    if n is None:
        return None, axes
    if (n := operator.index(n)) < 1:
        raise bad_length(n)
    return (n,), axes


def _integers(value: Any, name: str) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, value if getattr(value, "ndim", 1) else [value]))
    except TypeError:
        if not isinstance(value, int):
            raise ValueError(f"{name} must be an integer or several, but is {value!r}") from None
    return (value,)


def several_axes(x: ndarray, s: Any, axes: Any) -> Selection:
    """The `s` and `axes` of an n-dimensional transform. In `s`, -1 is the extent of the axis."""
    lengths = None if s is None else _integers(s, "s")
    if axes is None:
        axes = range(-len(x.shape if lengths is None else lengths), 0)
    chosen = normalize_axis_tuple(_integers(axes, "axes"), x.ndim, "axes")
    if lengths is None:
        return None, chosen
    if len(lengths) != len(chosen):
        raise ValueError(f"s and axes must have the same length, but are {s} and {axes}")
    lengths = tuple(x.shape[d] if n == -1 else n for n, d in zip(lengths, chosen, strict=True))
    if min(lengths, default=1) < 1:
        raise bad_length(min(lengths))
    return lengths, chosen
