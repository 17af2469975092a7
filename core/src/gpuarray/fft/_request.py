"""What a call asks for, with its defaults filled in and its arguments checked."""

from __future__ import annotations

import functools
import math
import operator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy
from numpy.lib.array_utils import normalize_axis_index

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gpuarray._core.array import ndarray

__all__ = ["Request", "Round", "bad_length", "read_request"]

# The kind of each family, and whether the exponent is negative.
_FAMILIES = {
    "fft": ("C2C", True),
    "ifft": ("C2C", False),
    "rfft": ("R2C", True),
    "ihfft": ("R2C", False),
    "hfft": ("C2R", True),
    "irfft": ("C2R", False),
}
_NORMS = (None, "backward", "ortho", "forward")


class Round(NamedTuple):
    """A transform over distinct axes. If it is a real one, the last of them is the halved one."""

    kind: str
    forward: bool
    precision: str
    """The character of the complex dtype."""
    axes: tuple[int, ...]
    lengths: tuple[int, ...]
    scale: float

    def _shape(self, shape: tuple[int, ...], halved: bool) -> tuple[int, ...]:
        extents = dict(enumerate(shape)) | dict(zip(self.axes, self.lengths, strict=True))
        if halved:
            extents[self.axes[-1]] = self.lengths[-1] // 2 + 1
        return tuple(extents.values())

    def source_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """What an array of this shape is cut or padded to."""
        return self._shape(shape, self.kind == "C2R")

    def target_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """What an array of this shape becomes."""
        return self._shape(shape, self.kind == "R2C")


class Request(NamedTuple):
    """A call. It has more than one round only if it names an axis twice."""

    rounds: tuple[Round, ...]
    shape: tuple[int, ...]
    dtype: numpy.dtype[Any]


def bad_length(n: int) -> ValueError:
    """The error for a transform of fewer than one point."""
    return ValueError(f"Invalid number of FFT data points: {n}. A transform needs at least one.")


def read_request(
    family: str, a: ndarray, s: Iterable[Any] | None, axes: Iterable[Any] | None, norm: object
) -> Request:
    """In `s`, -1 is the extent of the axis and None is the default length."""
    if norm not in _NORMS:
        raise ValueError(f'Invalid norm value {norm!r}: use "backward", "ortho" or "forward"')
    if s is not None:
        s = tuple([n if n is None else operator.index(n) for n in s])
    if axes is not None:
        axes = tuple(map(operator.index, axes))
    return _request(family, a.shape, a.dtype, s, axes, norm)


@functools.lru_cache(maxsize=256)
def _request(
    family: str,
    shape: tuple[int, ...],
    dtype: numpy.dtype[Any],
    s: tuple[int | None, ...] | None,
    axes: tuple[int, ...] | None,
    norm: str | None,
) -> Request:
    kind, forward = _FAMILIES[family]
    if axes is None:
        axes = tuple(range(-len(shape if s is None else s), 0))
    if s is not None and len(s) != len(axes):
        raise ValueError(f"s and axes have different lengths: {s} and {axes}")
    axes = tuple(normalize_axis_index(axis, len(shape)) for axis in axes)
    if not axes:
        if kind != "C2C":
            raise IndexError("a real transform needs at least one axis")
        return Request((), shape, dtype)
    if kind == "R2C" and dtype.kind == "c":
        raise TypeError(f"{family} takes real values, not {dtype}: pass a.real, or use fft")
    precision = "D" if dtype.kind in "biu" or dtype.char in "dD" else "F"
    power = 0.5 if norm == "ortho" else int(forward == (norm == "forward"))
    rounds = []
    for group in _distinct(_passes(kind, shape, s, axes)):
        # A real pass is the first or the last of its group.
        group.sort(key=lambda each: (each[0] != "C2C", each[1]))
        kinds, chosen, lengths = zip(*group, strict=True)
        scale = 1 / math.prod(lengths) ** power
        rounds.append(Round(kinds[-1], forward, precision, chosen, lengths, scale))
        shape = rounds[-1].target_shape(shape)
    if kind != "C2R":
        dtype = numpy.dtype(precision)
    elif dtype.char != "e" or len(axes) > 1:
        dtype = numpy.dtype(precision.lower())
    return Request(tuple(rounds), shape, dtype)


def _passes(
    kind: str, shape: tuple[int, ...], s: tuple[int | None, ...] | None, axes: tuple[int, ...]
) -> Iterator[tuple[str, int, int]]:
    """The kind, axis and length of each transform along one axis, in NumPy's order."""
    extents, last = list(shape), len(axes) - 1
    for place in range(last + 1) if kind == "C2R" else range(last, -1, -1):
        axis, its_kind = axes[place], kind if place == last else "C2C"
        n = None if s is None else s[place]
        if n is None:
            n = (shape if s is None else extents)[axis]
            n = 2 * (n - 1) if its_kind == "C2R" else n
        elif n == -1:
            n = shape[axis]
        if n < 1:
            raise bad_length(n)
        extents[axis] = n // 2 + 1 if its_kind == "R2C" else n
        yield its_kind, axis, n


def _distinct(passes: Iterable[tuple[str, int, int]]) -> Iterator[list[tuple[str, int, int]]]:
    """The longest runs in which no axis comes twice."""
    group: dict[int, tuple[str, int, int]] = {}
    for each in passes:
        if each[1] in group:
            yield list(group.values())
            group = {}
        group[each[1]] = each
    yield list(group.values())
