"""Correlations and convolutions with given weights."""

from __future__ import annotations

import functools
from typing import Any

from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.kernel_types import ctype
from gpuarray._routines.operands import host_or_device, on_host
from gpuarray.scipy.ndimage._arguments import apart, as_axes, as_input, packed
from gpuarray.scipy.ndimage._line_plans import run_passes
from gpuarray.scipy.ndimage._parts import by_parts
from gpuarray.scipy.ndimage._passes import plain_pass
from gpuarray.scipy.ndimage._patches import as_volume, patch_for, patch_step
from gpuarray.scipy.ndimage._steps import (
    FLOAT64,
    DType,
    Step,
    as_element,
    is_constant,
    numeric_dtype,
    run_steps,
    slot,
    summing_dtypes,
)
from gpuarray.scipy.ndimage._windows import Window, place_window, run_padded

__all__ = ["convolve", "convolve1d", "correlate", "correlate1d"]


def _correlate1d(
    input: Any, weights: Any, axis: int, output: Any, mode: str, cval: Any, origin: int, flip: bool
) -> ndarray:
    def apply(part: ndarray, weights: Any, cval: Any, result: ndarray) -> ndarray:
        if weights.ndim != 1 or not weights.size:
            raise RuntimeError(f"the weights have shape {weights.shape}: give one axis, not empty")
        along = normalize_axis_index(axis, part.ndim)
        one = plain_pass("weighted", along, weights.size, origin, mode, cval)
        if flip:
            weights, one = weights[::-1], one.mirrored()
        # Whether the weights are symmetric decides the order of the sum, and so an integer result.
        if isinstance(weights, ndarray) and result.dtype.kind not in "biu":
            return run_passes((one,), part, result, apart(weights, result))
        values = on_host(weights).astype(FLOAT64).tobytes()
        return run_passes((one._replace(weights=values),), part, result)

    weights = host_or_device(weights)
    if weights.dtype.kind == "c" and not flip:
        weights = weights.conj()
    return by_parts(apply, as_input(input), weights, cval, output)


@functools.lru_cache(maxsize=256)
def _plan(
    window: Window, shape: tuple[int, ...], dtypes: tuple[DType, DType, DType], room: int
) -> Step | None:
    read, value, written = dtypes
    volume = as_volume(shape, window)
    patch = patch_for(volume, 128 if value.itemsize == 4 else 80)
    if not volume or not patch:
        return None
    filter = f"Stepwise<ndimage::Correlation<{ctype(value)}, {room}>>"
    return patch_step(volume, patch, window, (read, written), filter, (b"",))


def _over_window(
    window: Window, input: ndarray, weights: Any, cval: Any, result: ndarray
) -> ndarray:
    cval = float(cval)
    if not input.size:
        return result
    dtypes = numeric_dtype(input.dtype), numeric_dtype(result.dtype)
    on_device = isinstance(weights, ndarray)
    weights = weights if on_device else weights.astype(FLOAT64, copy=False)
    known = None if on_device else weights
    read, value, written = summing_dtypes(*dtypes, input.size, window.size, cval, known)
    if cval and is_constant(window.mode):
        read = read if as_element(cval, read) == cval else value
        window = window._replace(cval=as_element(cval, read))
    step = _plan(window, input.shape, (read, value, written), 0 if on_device else window.size)
    if step and not on_device:
        field: Any = slot(weights, value, window.size)
    else:
        field = apart(packed(to_array(weights), value), result)
    if step:
        return run_steps([step._replace(fields=(*step.fields, field))], input, result)
    struct = f"Windows<{ctype(read)}, {ctype(written)}, ndimage::Correlation<{ctype(value)}, 0>>"
    return run_padded(struct, (field,), window, packed(input, read), written, result)


def _correlate(
    input: Any, weights: Any, output: Any, mode: str, cval: Any, origin: Any, axes: Any, flip: bool
) -> ndarray:
    input, weights = as_input(input), host_or_device(weights)
    window = place_window(weights.shape, as_axes(axes, input.ndim), input.ndim, origin, mode, 0)
    if flip:
        weights = weights[(..., *[slice(None, None, -1)] * weights.ndim)]
        window = window._replace(before=window.after)
    elif weights.dtype.kind == "c":
        weights = weights.conj()
    return by_parts(functools.partial(_over_window, window), input, weights, cval, output)


def correlate1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> ndarray:
    """Sums of neighbours along one axis, each times the conjugate of its weight.

    It waits for weights on the device if the result has an integer dtype.
    """
    return _correlate1d(input, weights, axis, output, mode, cval, origin, False)


def convolve1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> ndarray:
    """Sums of neighbours along one axis, each times its weight in reverse order.

    It waits for weights on the device if the result has an integer dtype.
    """
    return _correlate1d(input, weights, axis, output, mode, cval, origin, True)


def correlate(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> ndarray:
    """The sum over each window of its elements times the conjugates of `weights`."""
    return _correlate(input, weights, output, mode, cval, origin, axes, False)


def convolve(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> ndarray:
    """The sum over each window of its elements times `weights`, reversed along every axis."""
    return _correlate(input, weights, output, mode, cval, origin, axes, True)
