"""Applies a real linear filter to complex arrays, one part at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.subclassing import plain_view
from gpuarray.scipy.ndimage._arguments import apart, as_output

__all__ = ["by_parts"]


def by_parts(
    apply: Callable[[ndarray, Any, Any, ndarray], ndarray],
    input: ndarray,
    weights: Any,
    cval: Any,
    output: Any,
) -> ndarray:
    """Filter by `apply(input, weights, cval, result)`, which is linear in the first two.

    `weights` is None or an array, on the host or the device.
    """
    complex_input = input.dtype.kind == "c"
    complex_weights = weights is not None and weights.dtype.kind == "c"
    if not complex_input and not complex_weights:
        return apply(input, weights, cval, as_output(output, input))
    result, cval = as_output(output, input, complex_output=True), complex(cval)
    if cval.imag and not complex_input:
        raise ValueError(f"cval is {cval}, but the input is real: give a real cval")
    input = apart(input, result)
    if isinstance(weights, ndarray):
        weights = apart(weights, result)
    real, imaginary = plain_view(result).real, plain_view(result).imag
    if not complex_input:
        apply(input, weights.real, cval.real, real)
        apply(input, weights.imag, cval.real, imaginary)
        return result
    first = weights.real if complex_weights else weights
    apply(input.real, first, cval.real, real)
    apply(input.imag, first, cval.imag, imaginary)
    if complex_weights:
        real -= apply(input.imag, weights.imag, cval.imag, ndarray(real.shape, real.dtype))
        imaginary += apply(input.real, weights.imag, cval.real, ndarray(real.shape, real.dtype))
    return result
