"""Evenly spaced values."""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.array_likes import host_array
from gpuarray._core.construction import as_operand
from gpuarray._core.element import supported_dtype
from gpuarray._core.elementwise import fill_ramp
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.placement import DeviceLike, placed
from gpuarray._routines.shaping import expand_dims, moveaxis

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = ["arange", "geomspace", "linspace", "logspace"]


def _on_host(value: Any) -> Any:
    return value.get()[()] if isinstance(value, ndarray) else value


def _length(start: Any, stop: Any, step: Any) -> int:
    span = stop - start
    steps = span / step
    if isinstance(steps, (complex, numpy.complexfloating)):
        return min(_length(0, part, 1) for part in (steps.real, steps.imag))
    if not math.isfinite(steps):
        raise ValueError(f"arange cannot count the steps of {step} from {start} to {stop}")
    if steps == 0 and span != 0:  # the quotient underflowed
        return int(math.copysign(1, steps) > 0)
    return max(0, math.ceil(steps))


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = None,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    like: Any = None,
) -> ndarray:
    """The values from `start` (default 0) up to but not including `stop`, `step` apart.

    It waits only if an argument is a device array, since the length depends on its value.
    """
    if stop is None:
        start, stop = None, start
    if stop is None:
        raise TypeError("arange() needs a stop")
    if device is not None or like is not None:
        return placed(arange, device, like, 0 if start is None else start, stop, step, dtype=dtype)
    start, stop = 0 if start is None else _on_host(start), _on_host(stop)
    step = 1 if step is None else _on_host(step)
    if dtype is None:
        dtype = numpy.result_type(numpy.intp, *map(numpy.asarray, (start, stop, step)))
    dtype = supported_dtype(dtype)
    with numpy.errstate(all="ignore"):
        length = _length(start, stop, step)
        if dtype.kind == "b" and length > 2:
            raise TypeError(f"arange can give at most 2 booleans, not {length}")
        # As in NumPy, the first two values are rounded to the dtype and they set the spacing.
        head = numpy.zeros(2, dtype)
        for i in range(min(length, 2)):
            head[i] = start + step if i else start
        wide = head.astype("i8" if dtype.kind in "biu" else "f4" if dtype.itemsize == 2 else dtype)
        spacing = numpy.diff(wide)[0] if length > 1 else 0
    result = ndarray(length, dtype)
    fill_ramp(result, wide[0], spacing, wide.dtype)
    if dtype.kind not in "biu":
        result[:2].set(head[:length])
    return result


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: DeviceLike | None = None,
) -> Any:
    """`num` evenly spaced values from `start` to `stop`, which may be arrays.

    With `retstep` it returns the values and their spacing.
    """
    if device is not None:
        return placed(linspace, device, None, start, stop, num, endpoint, retstep, dtype, axis)
    num = operator.index(num)
    if num < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    ends = [end if numpy.isscalar(end) else as_operand(end) for end in (start, stop)]
    kinds: list[Any] = [getattr(end, "dtype", end) for end in ends]
    exact = numpy.result_type(*kinds, 0.0)
    intervals = num - 1 if endpoint else num
    on_device = any(isinstance(end, ndarray) for end in ends)
    start, stop = (as_operand(end).astype(exact) if on_device else exact.type(end) for end in ends)
    with numpy.errstate(all="ignore"):
        span = stop - start
        # Equal ends are no distance apart, even if they are infinite.
        if on_device:
            span = UFUNCS["where"](start == stop, 0, span)
        elif start == stop:
            span = exact.type(0)
        step: Any = span / intervals if intervals > 0 else math.nan

    values = ndarray(num, exact)
    if not on_device and intervals > 0 and step != 0 and exact.itemsize > 2:
        fill_ramp(values, start, step, exact)
    else:
        fill_ramp(values, 0, 1, "i8")
        values = values.reshape(num, *(1,) * span.ndim)
        if intervals > 0:  # a step that underflows is applied in two parts
            underflows = (step == 0).any()
            values = UFUNCS["where"](underflows, values / intervals * span, values * step) + start
        else:
            values = values * span + start
    if endpoint and num > 1:
        values[-1] = stop
    if axis != 0:
        values = moveaxis(values, 0, axis)
    if dtype is not None:
        if supported_dtype(dtype).kind in "iu":
            UFUNCS["floor"](values, out=values)
        values = values.astype(dtype, copy=False)
    return (values, step) if retstep else values


def logspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> ndarray:
    """`base`, which may be an array, to the powers that `linspace` gives."""
    if not isinstance(base, (int, float)):
        given = [as_operand(each) for each in (start, stop, base)]
        rank = max(each.ndim for each in given)
        start, stop, base = (each[(None,) * (rank - each.ndim) + (...,)] for each in given)
        base = expand_dims(base, axis)
    values: ndarray = UFUNCS["power"](base, linspace(start, stop, num, endpoint, axis=axis))
    return values if dtype is None else values.astype(dtype, copy=False)


def geomspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> ndarray:
    """`num` values from `start` to `stop` in a constant ratio.

    It waits only if an end is a device array, to check that it holds no zero.
    """
    for end in (start, stop):
        host = host_array(end)
        if not (as_operand(end) if host is None else host).all():
            raise ValueError("a geometric sequence cannot include zero: move start or stop")
    first, last = as_operand(start), as_operand(stop)
    wanted = () if dtype is None else (supported_dtype(dtype),)
    exact = numpy.result_type(first.dtype, last.dtype, float, *wanted)
    # Dividing out the first value's direction keeps the logarithms off their branch cut.
    direction = UFUNCS["sign"](first, dtype=exact)
    first, last = first / direction, last / direction
    values = logspace(UFUNCS["log10"](first), UFUNCS["log10"](last), num, endpoint)
    values[:1] = first
    if endpoint and num > 1:
        values[-1] = last
    values *= direction
    return moveaxis(values, 0, axis).astype(exact if dtype is None else dtype, copy=False)
