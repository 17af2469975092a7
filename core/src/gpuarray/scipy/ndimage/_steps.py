"""One launch of a filter: the dtypes that it works in, and the packing of its parameters."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Written
from gpuarray.scipy.ndimage._arguments import MODES, deliver, kernel_dtype, packed, target_for

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from gpuarray._core.dedicated import Launcher

__all__ = [
    "FLOAT64",
    "LARGE",
    "NARROW",
    "WIDE",
    "DType",
    "Indices",
    "Step",
    "as_element",
    "indices_for",
    "is_constant",
    "numeric_dtype",
    "run_steps",
    "slot",
    "summing_dtypes",
]

DType = numpy.dtype[Any]

FLOAT64 = numpy.dtype("d")
LARGE = 1 << 16
"""From this many elements, an array is worth a kernel that is compiled for its window."""

_FLOAT32, _UINT8 = numpy.dtype("f"), numpy.dtype("B")
_WIDE_FROM = 1 << 30  # leaves room for positions beyond the ends
_MOST_SINGLE_TAPS = 1024  # the error of a sum in float32 grows with its length, to 1e-5 here
_SINGLE_MIN, _SINGLE_MAX = 2.0**-126, float(numpy.finfo(_FLOAT32).max)


def is_constant(mode: int) -> bool:
    return MODES[mode].endswith("constant")


def numeric_dtype(dtype: DType) -> DType:
    """The dtype in which a filter meets an array. Like SciPy, it takes bools for bytes."""
    return _UINT8 if dtype.kind == "b" else kernel_dtype(dtype)


def _suits_float32(taps: int, cval: float, weights: NDArray[Any] | None) -> bool:
    if taps > _MOST_SINGLE_TAPS or _SINGLE_MAX < abs(cval) < math.inf:
        return False
    if weights is None:
        return True
    sizes = abs(weights[weights != 0])
    return not sizes.size or bool(sizes.min() >= _SINGLE_MIN and sizes.max() <= _SINGLE_MAX)


def summing_dtypes(
    read: DType, written: DType, size: int, taps: int, cval: float, weights: NDArray[Any] | None
) -> tuple[DType, DType, DType]:
    """The dtypes that a kernel reads, sums in and writes. `weights` are float64, if on the host.

    A small array that changes its dtype goes through float64, so as not to compile for each pair.
    """
    if size < LARGE:
        return (read, FLOAT64, read) if read == written else (FLOAT64, FLOAT64, FLOAT64)
    single = written == _FLOAT32 and (read == _FLOAT32 or read.itemsize <= 2)
    return read, _FLOAT32 if single and _suits_float32(taps, cval, weights) else FLOAT64, written


def as_element(value: float, dtype: DType) -> float:
    """`value` converted as a kernel would: an integer is cut toward zero and wraps around."""
    if dtype.kind == "f":
        with numpy.errstate(over="ignore"):
            return float(dtype.type(value))
    signed_bits = 64 if dtype.itemsize == 8 or dtype.char == "I" else 32
    limit = 1 << signed_bits - 1
    fits = math.isfinite(value) and -limit <= value < (2 * limit if dtype.char in "LQ" else limit)
    whole, info = int(value) if fits else -limit, numpy.iinfo(dtype)
    return (whole - info.min) % (1 << info.bits) + info.min


def slot(values: ArrayLike, dtype: DType, room: int = 1) -> bytes:
    """A member with room for this many values, filled up to a multiple of 8 bytes."""
    with numpy.errstate(over="ignore", under="ignore"):
        filled = numpy.asarray(values, dtype).tobytes()
    return filled.ljust(room * dtype.itemsize + 7 & ~7, b"\0")


class Indices(NamedTuple):
    """The integers that a kernel addresses an array with."""

    ctype: str
    code: str

    def divisors(self, values: Sequence[int], *more: int) -> bytes:
        """A `Divisor` for each value, and then more unsigned integers."""
        words, bits = [], 8 * struct.calcsize(self.code)
        for value in values:
            shift = (value - 1).bit_length()
            words += [value, ((1 << shift) - value << bits) // value + 1, shift]
        return struct.pack(f"{len(words) + len(more)}{self.code.upper()}0q", *words, *more)

    def axis(self, length: int, size: int, before: int, mode: int) -> bytes:
        """An `Axis` of `core/cuda/ndimage/filter_values.cuh`."""
        beyond = {
            "reflect": (-1, 2 * length - 1, -1),
            "mirror": (0, 2 * length - 2, -1),
            "nearest": (0, length - 1, 0),
            "wrap": (length, -length, 1),
            "constant": (-1, -1, 0),
        }[MODES[mode].removeprefix("grid-")]
        return struct.pack(f"7{self.code}0q", length, size, before, *beyond, mode)


NARROW, WIDE = Indices("i32", "i"), Indices("i64", "q")


def indices_for(size: int) -> Indices:
    return NARROW if size < _WIDE_FROM else WIDE


class Step(NamedTuple):
    """A kernel whose parameters are a source, a target and `fields`."""

    kernel: Launcher
    blocks: int
    read: DType
    written: DType
    fields: tuple[Any, ...]


def run_steps(steps: Sequence[Step], source: ndarray, result: ndarray) -> ndarray:
    """Pass `source` through them into `result`, in whose dtype each step's values are stored."""
    stored = numeric_dtype(result.dtype)
    if source.dtype.kind == "b":
        source = source.view(_UINT8)
    for step in steps:
        source = packed(source, step.read)
        if step is steps[-1] and step.written == stored:
            target = target_for(result, source, dtype=stored)
        else:
            target = ndarray(result.shape, step.written)
        step.kernel(step.blocks, source, Written(target), *step.fields)
        source = target if step.written == stored else target.astype(stored)
    return deliver(source, result)
