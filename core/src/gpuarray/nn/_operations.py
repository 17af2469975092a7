"""The functions of `gpuarray.nn`. None waits for the device, and each compiles at first use."""

from __future__ import annotations

from typing import Any, SupportsIndex

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Written
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.operands import plain
from gpuarray.nn._rows import PACK_BYTES, accumulator, floats, launch

__all__ = ["layer_norm", "log_softmax", "quantize_symmetric", "rms_norm", "softmax"]

_STEPS = 127


def _exponentiate(x: ndarray, operation: str) -> ndarray:
    result = ndarray(x.shape, x.dtype)
    launch("softmax", operation, (x.dtype,), x, Written(result))
    return result


def softmax(x: Any) -> ndarray:
    """`exp(x)` over its sum along the last axis, without overflow.

    A row that holds a NaN or +inf, or nothing but -inf, becomes NaN.
    """
    return _exponentiate(floats(x, "softmax"), "Softmax<{}, false>")


def log_softmax(x: Any) -> ndarray:
    """The logarithm of `softmax(x)`, which stays finite where that underflows."""
    return _exponentiate(floats(x, "log_softmax"), "Softmax<{}, true>")


def _vector(value: Any, name: str, x: ndarray) -> ndarray | None:
    if value is None:
        return None
    vector = plain(value)
    if vector.shape != x.shape[-1:]:
        raise ValueError(f"{name} must have the shape {x.shape[-1:]}, but has {vector.shape}")
    if vector.dtype.kind == "c":
        raise TypeError(f"{name} must be real, not {vector.dtype}")
    return vector


def _normalize(x: ndarray, weight: Any, bias: Any, eps: float, operation: str) -> ndarray:
    if not eps >= 0:
        raise ValueError(f"eps must not be negative or NaN, but is {eps}")
    vectors = _vector(weight, "weight", x), _vector(bias, "bias", x)
    stored = dtype = x.dtype
    for vector in vectors:
        if vector is not None and vector.dtype != dtype:
            stored = accumulator(dtype)
    weights = [v if v is None else contiguous(v, stored, PACK_BYTES) for v in vectors]
    result = ndarray(x.shape, dtype)
    launch("normalization", operation, (dtype, stored), x, Written(result), *weights, float(eps))
    return result


def layer_norm(x: Any, weight: Any = None, bias: Any = None, eps: float = 1e-5) -> ndarray:
    """`(x - mean) / sqrt(variance + eps) * weight + bias` along the last axis, in x's dtype.

    The variance divides by the length. `weight` and `bias` are vectors of that length.
    """
    return _normalize(floats(x, "layer_norm"), weight, bias, eps, "Normalize<{}, {}, true>")


def rms_norm(x: Any, weight: Any = None, eps: float = 1e-6) -> ndarray:
    """`x / sqrt(mean(x * x) + eps) * weight` along the last axis, in x's dtype."""
    return _normalize(floats(x, "rms_norm"), weight, None, eps, "Normalize<{}, {}, false>")


def quantize_symmetric(x: Any, axis: SupportsIndex | None = -1) -> tuple[ndarray, ndarray]:
    """Values of int8 from -127 to 127, and scales, such that `values * scales` is nearest to `x`.

    There is a scale for each line along `axis`, or one for all if that is None: the largest
    magnitude over 127, or 1 in place of 0. The scales keep that axis with an extent of 1, and are
    float32, or float64 for that input. A line with a NaN or an infinity has zeros and such a scale.
    """
    x = floats(x, "quantize_symmetric")
    wide = accumulator(x.dtype)
    along = None if axis is None else normalize_axis_index(axis, x.ndim)  # type: ignore[arg-type, unused-ignore]
    if along == x.ndim - 1 and x.size:
        values, scales = ndarray(x.shape, numpy.int8), ndarray((*x.shape[:-1], 1), wide)
        launch("quantization", "Quantize<{}>", (x.dtype,), x, Written(values), Written(scales))
        return values, scales
    where = UFUNCS["where"]
    scales = abs(x).max(along, keepdims=True, initial=0).astype(wide) / _STEPS
    scales = where(scales == 0, 1, scales)
    steps = UFUNCS["rint"](x.astype(wide) / scales).clip(-_STEPS, _STEPS)
    values = where(UFUNCS["isnan"](steps), 0, steps)
    return values.astype(numpy.int8, order="C"), scales.astype(wide, order="C", copy=False)
