"""Edge detectors, and the Laplacian and the gradient's magnitude from any derivative filter."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import may_overlap
from gpuarray._core.ufunc import UFUNCS
from gpuarray.scipy.ndimage._arguments import (
    as_axes,
    as_input,
    as_mode,
    as_output,
    deliver,
    for_each_axis,
    spread,
    target_for,
)
from gpuarray.scipy.ndimage._line_plans import Pass
from gpuarray.scipy.ndimage._passes import separable
from gpuarray.scipy.ndimage._smoothing import gaussian_filter

__all__ = [
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "generic_gradient_magnitude",
    "generic_laplace",
    "laplace",
    "prewitt",
    "sobel",
]

_Derivative = Callable[..., Any]

_DIFFERENCE, _SECOND_DIFFERENCE, _PREWITT, _SOBEL = (
    numpy.array(weights, float).tobytes()
    for weights in ([-1, 0, 1], [1, -2, 1], [1, 1, 1], [1, 2, 1])
)


def _three_taps(weights: bytes, axis: int, mode: str) -> Pass:
    return Pass("weighted", axis, 3, 1, as_mode(mode), 0.0, weights)


def _edges(smoothing: bytes, input: Any, axis: int, output: Any, mode: Any, cval: Any) -> ndarray:
    input = as_input(input)
    axis, modes = normalize_axis_index(axis, input.ndim), for_each_axis(mode, input.ndim, "mode")
    passes = [_three_taps(_DIFFERENCE, axis, modes[axis])]
    passes += [_three_taps(smoothing, d, modes[d]) for d in range(input.ndim) if d != axis]
    return separable(passes, input, output, cval)


def prewitt(
    input: Any, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: complex = 0.0
) -> ndarray:
    """The central difference along `axis`, summed with weights 1, 1, 1 along each other axis."""
    return _edges(_PREWITT, input, axis, output, mode, cval)


def sobel(
    input: Any, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: complex = 0.0
) -> ndarray:
    """The central difference along `axis`, summed with weights 1, 2, 1 along each other axis."""
    return _edges(_SOBEL, input, axis, output, mode, cval)


def _sum_over_axes(
    input: Any,
    derivative: Callable[[ndarray, int, Any, str], Any],
    output: Any,
    mode: Any,
    axes: Any,
    squared: bool,
) -> ndarray:
    """The sum of `derivative(input, axis, output, mode)`, or the root of the sum of its squares."""
    input = as_input(input)
    axes = as_axes(axes, input.ndim)
    result = as_output(output, input, complex_output=input.dtype.kind == "c")
    if not axes:
        return deliver(input, result)
    modes = for_each_axis(mode, len(axes), "mode")
    total = target = target_for(result, input)
    if result is output and (squared or axes[1:]) and may_overlap(target, result):
        # Only the last step writes to `output`, so that running out of memory leaves it alone.
        total = ndarray(target.shape, target.dtype)
    derivative(input, axes[0], total, modes[0])
    if squared:
        total *= total
    for axis, name in zip(axes[1:], modes[1:], strict=True):
        term = derivative(input, axis, total.dtype, name)
        is_last = axis == axes[-1] and not squared
        UFUNCS["add"](total, term * term if squared else term, out=target if is_last else total)
    if squared:
        UFUNCS["sqrt"](total, out=target, casting="unsafe")
    return deliver(target, result)


def _with_extras(
    derivative: _Derivative, cval: Any, arguments: Sequence[Any], keywords: Mapping[str, Any] | None
) -> _Derivative:
    return lambda *first: derivative(*first, cval, *arguments, **(keywords or {}))


def _gaussian_derivative(order: int, sigma: Any, cval: Any, options: dict[str, Any]) -> _Derivative:
    def derivative(input: ndarray, axis: int, output: Any, mode: str) -> ndarray:
        orders = spread([order], (axis,), input.ndim, 0)
        return gaussian_filter(input, sigma, orders, output, mode, cval, **options)

    return derivative


def generic_laplace(
    input: Any,
    derivative2: _Derivative,
    output: Any = None,
    mode: Any = "reflect",
    cval: complex = 0.0,
    extra_arguments: Sequence[Any] = (),
    extra_keywords: Mapping[str, Any] | None = None,
    *,
    axes: Any = None,
) -> ndarray:
    """The sum over the axes of `derivative2(input, axis, output, mode, cval, ...)`."""
    derivative = _with_extras(derivative2, cval, extra_arguments, extra_keywords)
    return _sum_over_axes(input, derivative, output, mode, axes, False)


def laplace(
    input: Any, output: Any = None, mode: Any = "reflect", cval: complex = 0.0, *, axes: Any = None
) -> ndarray:
    """The sum of the second differences along the axes."""

    def derivative(input: ndarray, axis: int, output: Any, mode: str) -> ndarray:
        return separable([_three_taps(_SECOND_DIFFERENCE, axis, mode)], input, output, cval)

    return _sum_over_axes(input, derivative, output, mode, axes, False)


def gaussian_laplace(
    input: Any,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: complex = 0.0,
    *,
    axes: Any = None,
    **kwargs: Any,
) -> ndarray:
    """The sum of the Gaussian second derivatives. `kwargs` go to `gaussian_filter`."""
    input = as_input(input)
    axes = as_axes(axes, input.ndim)
    sigmas = for_each_axis(sigma, len(axes), "sigma")
    if len(axes) < input.ndim:
        sigmas = spread(sigmas, axes, input.ndim, 0)
    derivative = _gaussian_derivative(2, sigmas, cval, kwargs)
    return _sum_over_axes(input, derivative, output, mode, axes, False)


def generic_gradient_magnitude(
    input: Any,
    derivative: _Derivative,
    output: Any = None,
    mode: Any = "reflect",
    cval: complex = 0.0,
    extra_arguments: Sequence[Any] = (),
    extra_keywords: Mapping[str, Any] | None = None,
    *,
    axes: Any = None,
) -> ndarray:
    """The length of the vector of `derivative(input, axis, output, mode, cval, ...)` by axis."""
    derivative = _with_extras(derivative, cval, extra_arguments, extra_keywords)
    return _sum_over_axes(input, derivative, output, mode, axes, True)


def gaussian_gradient_magnitude(
    input: Any,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: complex = 0.0,
    *,
    axes: Any = None,
    **kwargs: Any,
) -> ndarray:
    """The length of the vector of Gaussian derivatives along `axes`.

    As in SciPy, it smooths along every axis, whatever `axes` is. `kwargs` go to `gaussian_filter`.
    """
    derivative = _gaussian_derivative(1, sigma, cval, kwargs)
    return _sum_over_axes(input, derivative, output, mode, axes, True)
