"""Reads the arguments that SciPy's image functions share, and raises SciPy's exceptions.

Kernels see C-contiguous, aligned arrays that do not overlap. So a function runs as

    result = as_output(output, input)
    source, target = packed(input), target_for(result, input)
    kernel(blocks, source, Written(target), ...)
    return deliver(target, result)
"""

from __future__ import annotations

import operator
import warnings
from collections.abc import Iterable
from typing import Any

import numpy
from numpy.exceptions import AxisError

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import may_overlap
from gpuarray._core.subclassing import plain_view
from gpuarray._routines.operands import on_host, plain

__all__ = [
    "MODES",
    "apart",
    "as_axes",
    "as_input",
    "as_mode",
    "as_origin",
    "as_output",
    "deliver",
    "for_each_axis",
    "kernel_dtype",
    "packed",
    "spread",
    "target_for",
]

# In the order of `Mode` in core/cuda/ndimage/boundary.cuh.
MODES = ("reflect", "mirror", "nearest", "wrap", "constant", "grid-wrap", "grid-constant")

_MODE_NUMBERS = {name: number for number, name in enumerate(MODES)} | {"grid-mirror": 0}
_FLOAT32 = numpy.dtype("f")


def kernel_dtype(dtype: numpy.dtype[Any]) -> numpy.dtype[Any]:
    """The dtype in which kernels meet an array: its own, but float32 for the 16-bit floats."""
    return _FLOAT32 if dtype.itemsize == 2 and dtype.kind not in "iu" else dtype


def as_input(input: Any, *, real: bool = False) -> ndarray:
    """A plain device array. With `real`, a complex one is a TypeError."""
    array = input if type(input) is ndarray else plain(input)
    if real and array.dtype.kind == "c":
        raise TypeError(f"this function takes real arrays, not {array.dtype}")
    return array


def _is_packed(a: ndarray) -> bool:
    flags = a._flag_values()
    return flags[0] and flags[4]


def packed(a: ndarray, dtype: numpy.dtype[Any] | None = None) -> ndarray:
    """`a`, or a copy if it is not C-contiguous, aligned and of `dtype` (or its `kernel_dtype`)."""
    wanted = kernel_dtype(a.dtype) if dtype is None else dtype
    return a if a.dtype == wanted and _is_packed(a) else a.astype(wanted, order="C")


def _output_dtype(output: Any, complex_output: bool) -> numpy.dtype[Any]:
    dtype: numpy.dtype[Any] = numpy.dtype(output)
    if dtype.kind in "OSUMm" or (dtype.kind == "b" and isinstance(output, str)):
        raise RuntimeError(f"output must have a numeric dtype, not {dtype}")
    if not complex_output or dtype.kind == "c":
        return dtype.newbyteorder("=")
    if isinstance(output, str):
        raise RuntimeError(f"output must have complex dtype for this result, not {dtype}")
    # Programs silence this warning by SciPy's text.
    warnings.warn("promoting specified output dtype to complex", UserWarning, stacklevel=4)
    return numpy.promote_types(dtype, numpy.complex64)


def as_output(
    output: Any,
    input: ndarray,
    shape: tuple[int, ...] | None = None,
    *,
    complex_output: bool = False,
) -> ndarray:
    """The array to return: `output` if it is one, else a new one of that dtype or the input's.

    A new array is not cleared. The result is complex if and only if `complex_output`.
    """
    shape = input.shape if shape is None else shape
    if output is None:
        dtype = input.dtype
        return ndarray(shape, numpy.promote_types(dtype, "F") if complex_output else dtype)
    result: ndarray
    if isinstance(output, ndarray):
        result = output
    elif isinstance(output, type | numpy.dtype | str):
        result = ndarray(shape, _output_dtype(output, complex_output))
    elif isinstance(output, numpy.ndarray):
        raise TypeError("output is a NumPy array: pass a device array, or a dtype")
    else:
        raise RuntimeError(f"output must be a dtype or an array of shape {shape}, not {output!r}")
    if result.shape != shape:
        raise RuntimeError(f"output has shape {result.shape}, but the result needs {shape}")
    if (result.dtype.kind == "c") != complex_output:
        needed = "complex" if complex_output else "real"
        raise RuntimeError(f"output must have {needed} dtype for this result, not {result.dtype}")
    if not result._flag_values()[3]:
        raise ValueError("output is read-only: pass a writeable array, or a dtype")
    return result


def target_for(
    result: ndarray, *sources: ndarray, dtype: numpy.dtype[Any] | None = None
) -> ndarray:
    """Where a kernel that reads `sources` can write: `result` if it may, and else a new array.

    It is C-contiguous, aligned and of `dtype`, by default the `kernel_dtype` of `result`.
    """
    wanted = kernel_dtype(result.dtype) if dtype is None else dtype
    if result.dtype != wanted or not _is_packed(result):
        return ndarray(result.shape, wanted)
    for source in sources:
        if may_overlap(result, source):
            return ndarray(result.shape, wanted)
    return result if type(result) is ndarray else plain_view(result)


def apart(a: ndarray, result: ndarray) -> ndarray:
    """`a`, or a copy if writing to `result` could change it."""
    return a.copy() if may_overlap(a, result) else a


def deliver(target: ndarray, result: ndarray) -> ndarray:
    """Return `result`, having copied `target` into it if that is another array."""
    if target is not result:
        plain_view(result)[...] = target
    return result


def for_each_axis(value: Any, count: int, name: str) -> list[Any]:
    """`count` values from one, or from a sequence of that many. It waits for a device array."""
    if isinstance(value, int | float | str) or value is None:
        return [value] * count
    if isinstance(value, ndarray | numpy.ndarray):
        value = on_host(value).tolist()
    if not isinstance(value, Iterable):
        return [value] * count
    values = list(value)
    if len(values) != count:
        raise RuntimeError(f"{name} has {len(values)} values for {count} axes: give 1 or {count}")
    return values


def as_axes(axes: Any, ndim: int) -> tuple[int, ...]:
    """Distinct axes, none negative, in the order given. None means all."""
    if axes is None:
        return tuple(range(ndim))
    if isinstance(axes, ndarray | numpy.ndarray):
        axes = on_host(axes).tolist()
    if not isinstance(axes, Iterable) and not numpy.isscalar(axes):
        raise ValueError(f"axes must be an integer, a sequence of integers or None, not {axes!r}")
    listed: Iterable[Any] = axes if isinstance(axes, Iterable) else [axes]
    given = [operator.index(axis) for axis in listed]
    for axis in given:
        if not -ndim <= axis < ndim:
            raise AxisError(f"axis {axis} is out of range for an array with {ndim} axes")
    found = tuple(axis % ndim for axis in given)
    if len(set(found)) != len(found):
        raise ValueError(f"the axes {tuple(given)} name one axis twice: give each once")
    return found


def spread(values: Iterable[Any], axes: tuple[int, ...], ndim: int, other: Any) -> list[Any]:
    """A value for each of `ndim` axes: one of `values` for each of `axes`, and else `other`."""
    found = [other] * ndim
    for axis, value in zip(axes, values, strict=True):
        found[axis] = value
    return found


def as_origin(origin: Any, size: int) -> int:
    """How many elements of a window of `size` come before the one that it is placed on."""
    before: int = size // 2 + operator.index(origin)
    if not 0 <= before < size:
        raise ValueError(
            f"invalid origin {origin}: for a window of {size} it must lie "
            f"from {-(size // 2)} to {(size - 1) // 2}"
        )
    return before


def as_mode(mode: Any) -> int:
    """The number of a boundary mode: its place in `MODES`."""
    number = _MODE_NUMBERS.get(mode) if isinstance(mode, str) else None
    if number is None:
        names = ", ".join(_MODE_NUMBERS)
        raise RuntimeError(f"{mode!r} is no boundary mode: pass one of {names}")
    return number
