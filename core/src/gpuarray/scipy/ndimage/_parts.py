"""Applies a real linear filter to complex arrays, one part at a time."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import evaluate
from gpuarray._core.subclassing import plain_view
from gpuarray.scipy.ndimage._arguments import as_output

__all__ = ["by_parts", "parts_for"]


@contextlib.contextmanager
def parts_for(result: ndarray) -> Iterator[tuple[ndarray, ndarray]]:
    """Two new arrays to fill, which then become the real and imaginary parts of `result`.

    So a failure between the two, such as running out of memory, leaves `result` alone.
    """
    real, imaginary = (ndarray(result.shape, result.dtype.char.lower()) for _ in range(2))
    yield real, imaginary
    evaluate(real, imaginary)
    view = plain_view(result)
    view.real[...], view.imag[...] = real, imaginary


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
    with parts_for(result) as (real, imaginary):
        if not complex_input:
            apply(input, weights.real, cval.real, real)
            apply(input, weights.imag, cval.real, imaginary)
        else:
            first = weights.real if complex_weights else weights
            apply(input.real, first, cval.real, real)
            apply(input.imag, first, cval.imag, imaginary)
            if complex_weights:
                shape, dtype = real.shape, real.dtype
                real -= apply(input.imag, weights.imag, cval.imag, ndarray(shape, dtype))
                imaginary += apply(input.real, weights.imag, cval.real, ndarray(shape, dtype))
    return result
