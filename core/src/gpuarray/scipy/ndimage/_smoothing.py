"""Gaussian and uniform filters, which run along one axis after another."""

from __future__ import annotations

import functools
import numbers
import operator
from typing import TYPE_CHECKING, Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray.scipy.ndimage._arguments import as_axes, as_input, as_mode, for_each_axis
from gpuarray.scipy.ndimage._line_plans import Pass
from gpuarray.scipy.ndimage._passes import box_passes, plain_pass, separable

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["gaussian_filter", "gaussian_filter1d", "uniform_filter", "uniform_filter1d"]


@functools.lru_cache(maxsize=256)
def _gaussian_weights(sigma: float, order: int, radius: int) -> bytes:
    """A derivative of the sampled Gaussian whose sum is 1, reversed so as to be correlated."""
    variance, x = sigma * sigma, numpy.arange(-radius, radius + 1)
    bell = numpy.exp(-0.5 / variance * x**2)
    bell /= bell.sum()
    # Each derivative is the bell times a polynomial q, and the next one's is q' - q x / variance.
    powers = numpy.arange(order + 1)
    q = (powers == 0).astype(float)
    for _ in range(order):
        q = numpy.roll(q * powers, -1) + numpy.roll(q, 1) * (-1 / variance)
    weights: bytes = ((x[:, None].astype(float) ** powers).dot(q) * bell)[::-1].tobytes()
    return weights


def _gaussian_pass(
    axis: int, sigma: float, order: int, mode: str, radius: int | None, truncate: float
) -> Pass:
    sigma = float(sigma)
    if radius is None:
        radius = int(truncate * sigma + 0.5)
    if not isinstance(radius, int | numbers.Integral) or radius < 0:
        raise ValueError(f"the radius must be an integer that is not negative, not {radius!r}")
    if order < 0:
        raise ValueError(f"the order of a derivative must not be negative, but it is {order}")
    radius = int(radius)
    weights = _gaussian_weights(sigma, operator.index(order), radius)
    return Pass("weighted", axis, 2 * radius + 1, radius, as_mode(mode), 0.0, weights)


def gaussian_filter1d(
    input: Any,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> ndarray:
    """Convolve one axis with a Gaussian or its derivative, cut at `radius` or `truncate` sigmas."""
    input = as_input(input)
    axis = normalize_axis_index(axis, input.ndim)
    one = _gaussian_pass(axis, sigma, order, mode, radius, truncate)
    return separable([one], input, output, cval)


def gaussian_filter(
    input: Any,
    sigma: Any,
    order: Any = 0,
    output: Any = None,
    mode: Any = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: Any = None,
    axes: Any = None,
) -> ndarray:
    """`gaussian_filter1d` along each axis whose sigma is positive, stored in the output's dtype."""
    input = as_input(input)
    axes = as_axes(axes, input.ndim)
    given = {"sigma": sigma, "order": order, "mode": mode, "radius": radius}
    columns = [for_each_axis(value, len(axes), name) for name, value in given.items()]
    passes = [
        _gaussian_pass(axis, sigma, order, mode, radius, truncate)
        for axis, sigma, order, mode, radius in zip(axes, *columns, strict=True)
        if sigma > 1e-15
    ]
    return separable(passes, input, output, cval)


def uniform_filter1d(
    input: Any,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> ndarray:
    """The mean of `size` neighbours along one axis. A NaN affects only the windows that hold it."""
    input = as_input(input)
    one = plain_pass("mean", normalize_axis_index(axis, input.ndim), size, origin, mode)
    return separable([one], input, output, cval)


def uniform_filter(
    input: Any,
    size: Any = 3,
    output: Any = None,
    mode: Any = "reflect",
    cval: complex = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> ndarray:
    """`uniform_filter1d` along each axis, stored in the output's dtype."""
    input = as_input(input)
    passes = box_passes("mean", as_axes(axes, input.ndim), size, origin, mode)
    return separable(passes, input, output, cval)
