"""Linear interpolation in a table."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, to_array
from gpuarray._core.dedicated import Typed, Written
from gpuarray._kernels.dedicated.numerics import INTERPOLATED_POINTS
from gpuarray._routines.kernel_operands import aligned, kernel_for
from gpuarray._routines.manipulation import concatenate
from gpuarray._routines.numerics.operands import number_or_array

__all__ = ["interp"]


def _real(value: Any, name: str) -> ndarray:
    array: ndarray = as_operand(value)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} must be real, but has dtype {array.dtype}")
    return array


def _table(xp: Any, fp: Any) -> tuple[ndarray, ndarray]:
    knots, values = _real(xp, "xp"), as_operand(fp)
    if knots.ndim != 1 or knots.shape != values.shape:
        raise ValueError(
            "xp and fp must be 1-D and of the same length, "
            f"but have shapes {knots.shape} and {values.shape}"
        )
    dtype = complex if values.dtype.kind == "c" else float
    return aligned(knots, float).ravel(), aligned(values, dtype).ravel()


def _one_period(knots: ndarray, values: ndarray, period: float) -> tuple[ndarray, ndarray]:
    """The table folded into [0, period), and extended by one knot at each end."""
    knots = knots % period
    order = knots.argsort(stable=True)
    cycle = concatenate([order[-1:], order, order[:1]])
    knots = knots.take(cycle)
    knots[:1] -= period
    knots[-1:] += period
    return knots, values.take(cycle)


def _beyond(value: Any, name: str, end: ndarray) -> Typed:
    value = end if value is None else number_or_array(value)
    if isinstance(value, ndarray) and value.ndim:
        raise TypeError(f"{name} must be a scalar, but has shape {value.shape}")
    if end.dtype.kind != "c" and numpy.result_type(getattr(value, "dtype", value), 1.0).kind == "c":
        raise TypeError(f"{name} must be real, since fp is")
    return Typed(value, end.dtype)


def interp(
    x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: float | None = None
) -> ndarray:
    """The values at `x` of the broken line through the points `(xp, fp)`, where `xp` increases.

    Beyond the ends they are `left` and `right`, by default the end values. With a `period` the
    line repeats, and `xp` may be in any order. It waits only for a `period` on the device.
    """
    points = _real(x, "x")
    knots, values = _table(xp, fp)
    length = 0.0 if period is None else abs(float(period))
    if period is not None and length == 0:
        raise ValueError("period must be non-zero: pass None for a line that does not repeat")
    result = ndarray(points.shape, values.dtype)
    if points.size == 0:
        return result
    if knots.size == 0:
        raise ValueError("the table of xp and fp is empty")
    if period is not None:
        (knots, values), left, right = _one_period(knots, values, length), None, None
    ends = _beyond(left, "left", values[0, ...]), _beyond(right, "right", values[-1, ...])
    line = (to_array(points) if points.ndim else points).reshape(-1)
    kernel = kernel_for("interpolate", values.dtype)
    kernel(
        -(-line.size // (kernel.threads * INTERPOLATED_POINTS)),
        *(Typed(line, float), line.strides[0], line.size, length),
        *(knots, values, knots.size - 1, *ends),
        Written(result),
    )
    return result if result.ndim else result[()]
