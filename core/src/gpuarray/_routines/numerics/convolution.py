"""Convolution and correlation of sequences, as direct sums. Nothing here waits."""

from __future__ import annotations

import operator
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, to_array
from gpuarray._core.dedicated import Divisor, Written
from gpuarray._core.element import type_code
from gpuarray._core.subclassing import inherit
from gpuarray._kernels.dedicated.numerics import FEW_OUTPUTS, TILED_OUTPUTS
from gpuarray._routines.kernel_operands import aligned, kernel_for, step_of
from gpuarray._routines.shaping import atleast_1d

__all__ = ["convolve", "correlate"]

_MODES = ("valid", "same", "full")

# These set the order of the sums, so they must not depend on the device.
_BLOCKS_WANTED = 1024  # with fewer, the taps are split into parts
_MOST_FEW_OUTPUTS = 32
_TILED_PART, _FEW_PART = 256, 4096  # a part is a multiple of this many taps


def _read_mode(mode: Any) -> str:
    if isinstance(mode, bool):
        raise TypeError(f"mode must be one of {_MODES}, not a bool")
    name = mode if isinstance(mode, str) else dict(enumerate(_MODES)).get(operator.index(mode))
    if name not in _MODES:
        raise ValueError(f"mode must be one of {_MODES} or its position, but got {mode!r}")
    return name


def _sequence(value: Any, name: str) -> ndarray:
    line: ndarray = as_operand(value)
    if line.ndim != 1:
        raise ValueError(f"{name} must have one axis, but has shape {line.shape}")
    if line.size == 0:
        raise ValueError(f"{name} cannot be empty")
    return line


def _accumulator(dtype: numpy.dtype[Any]) -> numpy.dtype[Any]:
    """Sums of narrower integers keep the right low bits, and those of booleans count matches."""
    if dtype.kind in "biu":
        return numpy.dtype("i4" if dtype.kind != "b" and dtype.itemsize <= 4 else "i8")
    return numpy.dtype("f4") if dtype.itemsize == 2 else dtype


def _sliding_sums(signal: ndarray, taps: ndarray, start: int, count: int) -> ndarray:
    """For each `i` below `count`, the sum of `signal[start + i + k] * taps[k]` where both exist."""
    dtype = signal.dtype
    if count <= _MOST_FEW_OUTPUTS and taps.size > _TILED_PART:  # only "valid" has so few
        kernel, owned, unit = kernel_for("correlate_few", dtype), FEW_OUTPUTS, _FEW_PART
    else:
        kernel, unit = kernel_for("correlate_tiled", dtype), _TILED_PART
        owned = kernel.threads * TILED_OUTPUTS[type_code(dtype)]
    blocks = -(-count // owned)
    part_size = unit * -(-taps.size // (unit * max(1, _BLOCKS_WANTED // blocks)))
    parts = -(-taps.size // part_size)
    sums = ndarray(count if parts == 1 else (parts, count), dtype)
    kernel(
        blocks * parts,
        *(signal, step_of(signal), signal.size),
        *(taps, step_of(taps), taps.size),
        *(start, count, part_size, Divisor(blocks), Written(sums)),
    )
    return sums if parts == 1 else sums.sum(0, dtype)


def _convolution(a: ndarray, v: ndarray, mode: str, leans_right: bool = False) -> ndarray:
    """`leans_right` moves a "same" result one place on where it cannot be centred."""
    dtype = numpy.promote_types(a.dtype, v.dtype)
    accumulator = _accumulator(dtype)
    signal, taps = (aligned(x, accumulator) for x in ((v, a) if v.size > a.size else (a, v)))
    overhang = taps.size - 1
    if mode == "same":
        start, count = -((overhang + (not leans_right)) // 2), signal.size
    elif mode == "full":
        start, count = -overhang, signal.size + overhang
    else:
        start, count = 0, signal.size - overhang
    return _sliding_sums(signal, taps[::-1], start, count).astype(dtype, copy=False)


def convolve(a: Any, v: Any, mode: str = "full") -> ndarray:
    """The convolution of two sequences: the coefficients of their product as polynomials.

    "full" gives every overlap, "same" the middle ones, as many as the longer sequence has elements,
    and "valid" those in which the shorter one lies inside the longer.
    """
    first, second = _sequence(atleast_1d(a), "a"), _sequence(atleast_1d(v), "v")
    return _convolution(first, second, _read_mode(mode))


def correlate(a: Any, v: Any, mode: str = "valid") -> ndarray:
    """The sum of `a[n + k] * conj(v[n])` over `n`, at each lag `k`. The modes are `convolve`'s."""
    first, second = _sequence(a, "a"), _sequence(v, "v")
    taps = to_array(second).conj()[::-1]
    result = _convolution(first, taps, _read_mode(mode), second.size > first.size)
    return inherit(result, max(first, second, key=operator.attrgetter("__array_priority__")))
