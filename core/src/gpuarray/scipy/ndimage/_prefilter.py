"""The coefficients of the B-spline through an image, by `core/cuda/ndimage/prefilter.cuh`."""

from __future__ import annotations

import functools
import math
import operator
import struct
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Divisor, Launcher, Written, on_demand
from gpuarray._core.kernel_types import ctype
from gpuarray._core.subclassing import plain_view
from gpuarray._routines.operands import with_extent
from gpuarray.scipy.ndimage._arguments import (
    MODES,
    as_input,
    as_mode,
    as_output,
    deliver,
    kernel_dtype,
    packed,
    target_for,
)
from gpuarray.scipy.ndimage._parts import parts_for

__all__ = ["as_order", "filter_axis", "spline_filter", "spline_filter1d", "working_dtype"]

_HEADER = "ndimage/prefilter.cuh"
_LONGEST_STRIP = 128
_LONGEST_SHORT_LINE = 16
# How far the poles of orders 3 and 5 take to fade below the precision. They serve 2 and 4 too.
_HALOS = {"f": [(16, 0)], "d": [(32, 0), (48, 13)]}
_CONTINUATIONS = {"reflect": "reflect", "nearest": "reflect", "grid-wrap": "wrap"}
_SINGLE, _DOUBLE = numpy.dtype("f"), numpy.dtype("d")


def as_order(order: Any, lowest: int = 0) -> int:
    """The degree of a spline, from `lowest` to 5."""
    if not lowest <= order <= 5:
        raise RuntimeError(f"order must be from {lowest} to 5, not {order}")
    return operator.index(order)


def working_dtype(input: ndarray, output: ndarray, order: int) -> numpy.dtype[Any]:
    """float32 if both real arrays are floats that are no wider, and otherwise float64.

    Above order 3 it is always float64: coefficients can be 7 times the samples, for each axis.
    """
    single = kernel_dtype(input.dtype) == _SINGLE and kernel_dtype(output.dtype) == _SINGLE
    return _SINGLE if single and order <= 3 else _DOUBLE


def _spline_at(order: int, k: int) -> float:
    """The centred B-spline at a whole number, as a sum of truncated powers."""
    terms = (
        (-1) ** j * math.comb(order + 1, j) * max(2 * (k - j) + order + 1, 0) ** order
        for j in range(order + 2)
    )
    return float(sum(terms) / (2**order * math.factorial(order)))


@functools.cache
def _poles_and_gains(order: int) -> tuple[float, ...]:
    """Two poles, the larger first, and their gains. A second one that is absent is zero."""
    half = order // 2
    sampled = numpy.polynomial.Polynomial([_spline_at(order, k) for k in range(-half, half + 1)])
    slope = sampled.deriv()
    poles = numpy.sort(sampled.roots().real)[half:]
    for _ in range(2):
        poles -= sampled(poles) / slope(poles)
    gains = poles ** (half - 1) / slope(poles)
    absent = [0.0] * (2 - half)
    return (*poles.tolist(), *absent, *gains.tolist(), *absent)


def _short_fields(order: int, length: int, continuation: str, code: str) -> bytes:
    period = {"reflect": 2 * length, "mirror": 2 * length - 2, "wrap": length}[continuation]
    values = _poles_and_gains(order)
    response = [
        sum(
            gain * (pole**k + pole ** (period - k)) / (1 - pole**period)
            for pole, gain in zip(values[:2], values[2:], strict=True)
        )
        for k in range(period)
    ]
    turn = period - (continuation == "reflect")
    return struct.pack(f"ii32{code}", period, turn, *response, *[0] * (32 - period))


@functools.lru_cache(maxsize=256)
def _launch(
    shape: tuple[int, ...], dtype: numpy.dtype[Any], axis: int, order: int, mode: int, margin: int
) -> tuple[Launcher, int, tuple[Any, ...], bytes]:
    """The kernel, its blocks, and its fields before and after the margin's constant."""
    outer, length, inner = math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])
    continuation = _CONTINUATIONS.get(MODES[mode], "mirror")
    if length <= _LONGEST_SHORT_LINE and not margin:
        kernel = on_demand(_HEADER, f"ndimage::ShortPrefilter<{ctype(dtype)}>")
        count = outer * length * inner
        tail = _short_fields(order, length, continuation, dtype.char)
        return kernel, -(-count // kernel.threads), (Divisor(inner), Divisor(length), count), tail
    halo, small_halo = _HALOS[dtype.char][order > 3]
    kernel = on_demand(_HEADER, f"ndimage::Prefilter<{ctype(dtype)}, {halo}, {small_halo}>")
    strips, run = 128 // dtype.itemsize, 64 // dtype.itemsize
    cuts = -(-(length + 2 * margin) // _LONGEST_STRIP)
    span = -(-(length + 2 * margin) // (cuts * run)) * run
    count = outer * cuts * inner
    tail = struct.pack(
        f"IIQiI4{dtype.char}",
        *(MODES.index(continuation), mode, count, span, inner >= 4, *_poles_and_gains(order)),
    )
    return kernel, -(-count // strips), (Divisor(inner), Divisor(cuts), length, margin), tail


def filter_axis(
    source: ndarray,
    axis: int,
    order: int,
    mode: int,
    target: ndarray | None = None,
    margin: int = 0,
    cval: float = 0.0,
) -> ndarray:
    """The coefficients along an axis of a packed float array that is not empty.

    Each line is first lengthened at both ends by `margin` elements, as `mode` says. If that leaves
    one element, `source` is returned. Otherwise it is `target`, or a new array.
    """
    length = source.shape[axis] + 2 * margin
    if length == 1:
        return source
    if target is None:
        target = ndarray(with_extent(source.shape, axis, length), source.dtype)
    kernel, blocks, fields, tail = _launch(source.shape, source.dtype, axis, order, mode, margin)
    constant = (cval,) if margin or length > _LONGEST_SHORT_LINE else ()
    kernel(blocks, source, Written(target), *fields, *constant, tail)
    return target


def _truncated(values: ndarray, dtype: numpy.dtype[Any]) -> ndarray:
    """Cut toward zero, though not for a rounding error: a flat image must keep its level."""
    raised = values * (1 + 2.0**-48)
    return abs(raised) >= 1 if dtype.kind == "b" else raised.astype(dtype)


def _filter_into(result: ndarray, input: ndarray, axes: range, order: int, mode: int) -> None:
    if input.dtype.kind == "c":
        with parts_for(result) as (real, imaginary):
            _filter_into(real, input.real, axes, order, mode)
            _filter_into(imaginary, input.imag, axes, order, mode)
    elif input.size:
        dtype = working_dtype(input, result, order)
        values = packed(input, dtype)
        for axis in axes:
            target = target_for(result, values, dtype=dtype) if axis == axes[-1] else None
            values = filter_axis(packed(values, dtype), axis, order, mode, target)
            if result.dtype.kind in "biu":  # SciPy keeps each pass in the output
                values = _truncated(values, result.dtype)
        deliver(values, result)


def spline_filter1d(
    input: Any, order: int = 3, axis: int = -1, output: Any = numpy.float64, mode: str = "mirror"
) -> ndarray:
    """The coefficients of the B-splines of degree `order` through the lines along `axis`.

    A NaN or an infinity spoils the coefficients near it, where in SciPy it spoils its whole line.
    """
    order, input = as_order(order), as_input(input)
    result = as_output(output, input, complex_output=input.dtype.kind == "c")
    if order < 2:
        return deliver(input, result)
    axis = normalize_axis_index(axis, input.ndim)
    _filter_into(plain_view(result), input, range(axis, axis + 1), order, as_mode(mode))
    return result


def spline_filter(
    input: Any, order: int = 3, output: Any = numpy.float64, mode: str = "mirror"
) -> ndarray:
    """`spline_filter1d` along every axis, for an order from 2 to 5."""
    order, input = as_order(order, 2), as_input(input)
    result = as_output(output, input, complex_output=input.dtype.kind == "c")
    _filter_into(plain_view(result), input, range(input.ndim), order, as_mode(mode))
    return result
