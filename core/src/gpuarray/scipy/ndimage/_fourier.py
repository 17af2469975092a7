"""Filters that multiply an image's Fourier transform, composed of elementwise operations."""

from __future__ import annotations

import functools
import math
import operator
from typing import TYPE_CHECKING, Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import evaluate
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.ranges import arange
from gpuarray._routines.selection import where
from gpuarray.scipy.ndimage._arguments import as_input, as_output, deliver, for_each_axis

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

__all__ = ["fourier_ellipsoid", "fourier_gaussian", "fourier_shift", "fourier_uniform"]

_SINGLE, _DOUBLE = numpy.dtype("f"), numpy.dtype("d")


def _result(output: Any, input: ndarray, turns: bool) -> ndarray:
    """The array to return. `turns` says that the filter changes phases."""
    allowed = "FD" if turns or input.dtype.kind == "c" else "fdFD"
    if output is None:
        output = input.dtype if input.dtype.char in allowed else numpy.dtype(allowed[1])
    dtype = numpy.dtype(output.dtype if isinstance(output, ndarray | numpy.ndarray) else output)
    if dtype.char not in allowed:
        names = " or ".join(numpy.dtype(code).name for code in allowed)
        raise RuntimeError(f"output must be {names} for this filter and input, not {dtype}")
    return as_output(output, input, complex_output=dtype.kind == "c")


def _frequencies(
    input: ndarray, values: Any, name: str, n: int, axis: int
) -> list[tuple[ndarray, float]]:
    """For each axis longer than 1, its cycles per sample, shaped to broadcast, and its value."""
    axis, n = normalize_axis_index(axis, input.ndim), operator.index(n)
    found = []
    for d, value in enumerate(for_each_axis(values, input.ndim, name)):
        length = input.shape[d]
        if length > 1:
            k = arange(length, dtype=_DOUBLE).reshape(-1, *[1] * (input.ndim - 1 - d))
            halved = d == axis and n >= 0
            cycles = k / n if halved else where(2 * k < length, k, k - length) / length
            found.append((cycles, float(value)))
    return found


def _multiply(input: ndarray, factors: Iterable[ndarray], result: ndarray) -> ndarray:
    single = input.dtype.char in "fF" and result.dtype.char in "fF"
    for factor in factors:
        real = _SINGLE if single else _DOUBLE
        weights = factor.astype(
            numpy.promote_types(real, "F") if factor.dtype.kind == "c" else real
        )
        if weights.size < input.size:
            evaluate(weights)  # or it would be worked out again for every element
        input = input * weights
    return deliver(input, result)


def _sinc(x: ndarray) -> ndarray:
    return where(x == 0, 1.0, UFUNCS["sin"](x) / x)


def _disc(r: ndarray) -> ndarray:
    from gpuarray.scipy.special import j1

    return where(r == 0, 1.0, 2 * j1(r) / r)


def _ball(r: ndarray) -> ndarray:
    square = r * r
    # The closed form cancels near zero.
    series = 1 - square / 10 * (1 - square / 28 * (1 - square / 54 * (1 - square / 88)))
    closed = 3 * (UFUNCS["sin"](r) - r * UFUNCS["cos"](r)) / (r * square)
    return where(r < 0.125, series, closed)


_BALLS: dict[int, Callable[[ndarray], ndarray]] = {1: _sinc, 2: _disc, 3: _ball}


def fourier_gaussian(
    input: Any, sigma: Any, n: int = -1, axis: int = -1, output: Any = None
) -> ndarray:
    """A transform times that of a Gaussian with standard deviations `sigma`.

    If `n` is not negative, `input` is from a real transform of `n` samples along `axis`.
    """
    input = as_input(input)
    result, axes = _result(output, input, False), _frequencies(input, sigma, "sigma", n, axis)
    factors = (UFUNCS["exp"](-2 * (math.pi * width * cycles) ** 2) for cycles, width in axes)
    return _multiply(input, factors, result)


def fourier_uniform(
    input: Any, size: Any, n: int = -1, axis: int = -1, output: Any = None
) -> ndarray:
    """A transform times that of a box of `size`. The rest is as in `fourier_gaussian`.

    As in SciPy, a size that is not positive keeps only the mean along its axis.
    """
    input = as_input(input)
    result, axes = _result(output, input, False), _frequencies(input, size, "size", n, axis)
    factors = (
        _sinc(math.pi * width * cycles) if width > 0 else cycles == 0 for cycles, width in axes
    )
    return _multiply(input, factors, result)


def fourier_ellipsoid(
    input: Any, size: Any, n: int = -1, axis: int = -1, output: Any = None
) -> ndarray:
    """A transform of up to 3 axes times that of an ellipsoid whose diameters are `size`.

    The rest is as in `fourier_gaussian`.
    """
    input = as_input(input)
    if input.ndim > len(_BALLS):
        raise NotImplementedError(f"fourier_ellipsoid takes up to 3 axes, not {input.ndim}")
    result, axes = _result(output, input, False), _frequencies(input, size, "size", n, axis)
    squares = [(math.pi * width * cycles) ** 2 for cycles, width in axes]
    if not squares:
        return deliver(input, result)
    evaluate(*squares)
    radius = UFUNCS["sqrt"](functools.reduce(operator.add, squares))
    return _multiply(input, [_BALLS[input.ndim](radius)], result)


def fourier_shift(
    input: Any, shift: Any, n: int = -1, axis: int = -1, output: Any = None
) -> ndarray:
    """The transform of the image moved by `shift`. The rest is as in `fourier_gaussian`."""
    input = as_input(input)
    result, axes = _result(output, input, True), _frequencies(input, shift, "shift", n, axis)
    factors = (UFUNCS["exp"](-2j * math.pi * distance * cycles) for cycles, distance in axes)
    return _multiply(input, factors, result)
