"""Draws from a distribution: reads and checks its parameters, and chooses the kernel.

Host values are checked at the call. Device arrays are checked on the device, with no wait.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, stands_for_scalar, to_array
from gpuarray._core.dedicated import may_overlap
from gpuarray._core.deferred_checks import raise_later_if
from gpuarray._core.foreign_arrays import is_foreign
from gpuarray._routines.kernel_operands import aligned
from gpuarray.random._launch import Counters, fill, fill_each, output_for
from gpuarray.random._laws import Law, Parameter, Rule

__all__ = ["draw", "draw_standard", "enforce", "float_type", "on_its_side", "read_parameter"]

_FLOAT32, _FLOAT64, _INT64 = map(numpy.dtype, ("f4", "f8", "i8"))
_LARGEST_FLOAT32 = float(numpy.finfo(_FLOAT32).max)


def _holds_device_array(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return any(map(_holds_device_array, value))
    return isinstance(value, ndarray) or is_foreign(value)


def on_its_side(value: Any) -> Any:
    """`value` as it is, except that a list with device arrays in it becomes one."""
    return as_operand(value) if _holds_device_array(value) else value


def _scalar_count(name: str, value: ndarray) -> ndarray:
    """As in NumPy a scalar, such as a sum, need not have a dtype that casts safely."""
    if value.dtype.kind not in "biu":
        too_large = ~(abs(to_array(value, _FLOAT64)) < 2.0**63)
        raise_later_if(too_large, ValueError, f"{name} must fit an int64, to draw random numbers")
    return to_array(value, _INT64)  # Too large a uint64 becomes negative, and is refused as that.


def read_parameter(parameter: Parameter, value: Any) -> Any:
    """A Python number, a NumPy array or a device array, of the type that the kernel reads."""
    dtype = _INT64 if parameter.is_count else _FLOAT64
    if not isinstance(value, (int, float)):
        value = on_its_side(value)
        if parameter.is_count and stands_for_scalar(value) and value.dtype.kind != "c":
            value = _scalar_count(parameter.name, value)
        is_typed = isinstance(value, (ndarray, numpy.ndarray))
        if is_typed and not numpy.can_cast(value.dtype, dtype):
            raise TypeError(f"{parameter.name} cannot be cast safely from {value.dtype} to {dtype}")
        if isinstance(value, ndarray):
            return aligned(value, dtype)
        if numpy.ndim(value):
            value = numpy.asarray(value, dtype)
            bad = parameter.refuses(value)
            if not bad.any():
                return value
            value = value[bad][0]
    number = int(value) if parameter.is_count else float(value)
    if not parameter.least < number <= parameter.most and parameter.refuses(number):
        if parameter.is_count and abs(number) >= 1 << 63:
            raise OverflowError(f"{parameter.name} must fit an int64, but got {number}")
        raise ValueError(f"{parameter.name} must be {parameter.wording}, but got {number}")
    return number


def enforce(rule: Rule, values: Sequence[Any]) -> None:
    """Raise now if the rule fails on the host, and at the next wait if it fails on the device."""
    if all(isinstance(value, (int, float)) for value in values):
        if rule.is_broken(*values):
            raise rule.error(f"{rule.message}, but got {', '.join(map(str, values))}")
        return
    with numpy.errstate(all="ignore"):
        broken = rule.is_broken(*values)
    if isinstance(broken, ndarray):
        raise_later_if(broken, rule.error, f"{rule.message}, to draw random numbers")
    elif numpy.any(broken):
        raise rule.error(f"{rule.message}, for every element")


def float_type(dtype: Any) -> numpy.dtype[Any]:
    """`dtype`, which must be one of the two that continuous draws come in."""
    chosen: numpy.dtype[Any] = numpy.dtype(dtype)
    if chosen != _FLOAT64 and chosen != _FLOAT32:
        raise TypeError(f"dtype must be float32 or float64, but got {chosen}")
    return chosen


def _check_out(out: Any, size: Any, dtype: numpy.dtype[Any], any_order: bool) -> None:
    if not isinstance(out, ndarray):
        raise TypeError(f"out must be a gpuarray array, not {type(out).__name__}")
    flags = out.flags
    is_dense = flags.c_contiguous or (any_order and flags.f_contiguous)
    if not (is_dense and flags.writeable and flags.aligned):
        raise ValueError(f"out must be {'' if any_order else 'C-'}contiguous, writable and aligned")
    if out.dtype != dtype:
        raise TypeError(f"out has dtype {out.dtype}, but the draw has {dtype}: pass dtype as well")
    if size is not None and (tuple(size) if numpy.iterable(size) else (size,)) != out.shape:
        raise ValueError(f"size is {size}, but out has shape {out.shape}")


def draw_standard(law: str, bits: Counters, size: Any, dtype: Any, out: Any) -> ndarray:
    """Draw "uniform", "exponential" or "normal" values, neither shifted nor scaled."""
    dtype = float_type(dtype)
    if out is not None:
        _check_out(out, size, dtype, any_order=True)
    elif size is None:
        return fill(law, bits, ndarray((), dtype), 0.0, 1.0)[()]
    return fill(law, bits, ndarray(size, dtype) if out is None else out, 0.0, 1.0)


def _shift_and_scale(law: str, values: list[float], dtype: Any) -> tuple[float, float] | None:
    """The settings of the law's own kernel, if it has one that can hold them."""
    if law == "exponential":
        return 0.0, values[0]
    if law == "normal":
        return values[0], values[1]
    if law == "uniform":
        width = values[1] - values[0]
        if dtype == _FLOAT64 or abs(width) <= _LARGEST_FLOAT32:
            return values[0], width
    return None


def draw(
    law: Law, bits: Counters, given: Sequence[Any], size: Any, dtype: Any = None, out: Any = None
) -> ndarray:
    """Draw from `law` with the `given` parameters.

    `dtype` may be float32 for a continuous law, and any integer type for a discrete one.
    """
    if dtype is None:
        dtype = law.dtype
    elif law.dtype == _FLOAT64:
        dtype = float_type(dtype)
    elif (dtype := numpy.dtype(dtype)).kind not in "iu":
        raise TypeError(f"dtype must be an integer type, but got {dtype}")
    if out is not None:
        _check_out(out, size, dtype, any_order=False)
    values = list(map(read_parameter, law.parameters, given))
    result = output_for(values, size, dtype, out)
    for rule in law.rules:
        enforce(rule, values)
    arrays = [n for n, value in enumerate(values) if not isinstance(value, (int, float))]
    if not arrays and (settings := _shift_and_scale(law.name, values, dtype)):
        fill(law.name, bits, result, *settings)
    else:
        for n in arrays:
            array = to_array(values[n])
            values[n] = array.copy() if out is not None and may_overlap(array, out) else array
        limits = [parameter.limits for parameter in law.parameters] if arrays else ()
        fill_each(law.name, bits, result, values, limits)
    return result[()] if size is None and out is None and not result.ndim else result
