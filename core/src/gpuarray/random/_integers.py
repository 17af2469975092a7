"""Uniform integers between bounds, which may be arrays."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.deferred_checks import raise_later_if
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.kernel_operands import aligned
from gpuarray.random._drawing import enforce, on_its_side
from gpuarray.random._launch import NO_LIMITS, Counters, fill, fill_each, output_for
from gpuarray.random._laws import Rule

__all__ = ["draw_integers"]

# By whether `high` is included.
_ORDER = (
    Rule(lambda low, high: low >= high, "low must be less than high"),
    Rule(lambda low, high: low > high, "low must not be greater than high"),
)


@cache
def _extremes(dtype: numpy.dtype[Any]) -> tuple[int, int]:
    if dtype.kind not in "biu":
        raise TypeError(f"dtype must be an integer type or bool, but got {dtype}")
    if not dtype.isnative:
        raise ValueError(f"dtype must have the machine's byte order, but got {dtype}")
    return (0, 1) if dtype.kind == "b" else (numpy.iinfo(dtype).min, numpy.iinfo(dtype).max)


def _read(bound: Any) -> Any:
    """An int, or an array of whole numbers on either side. Fractions are cut off, as in NumPy."""
    if type(bound) is int:
        return bound
    bound = on_its_side(bound)
    if isinstance(bound, ndarray):
        if bound.dtype.kind == "c":
            raise TypeError(f"a bound must be real, but has dtype {bound.dtype}")
        plain = to_array(bound)
        return plain if plain.dtype.kind in "biu" else UFUNCS["trunc"](to_array(plain, "f8"))
    array = numpy.asarray(bound)
    if array.ndim == 0:
        return int(bound)
    if array.dtype.kind in "iu":
        return array
    # From the original, since a list of large integers may have been rounded to floats.
    return numpy.frompyfunc(int, 1, 1)(numpy.array(bound, object))


def _check_range(name: str, bound: Any, least: int, most: int, dtype: numpy.dtype[Any]) -> None:
    if type(bound) is int and least <= bound <= most:  # Formatting a dtype takes microseconds.
        return
    message = f"{name} is out of bounds for {dtype}"
    if not isinstance(bound, ndarray):
        for value in (bound,) if type(bound) is int else (int(bound.min()), int(bound.max())):
            if not least <= value <= most:
                raise ValueError(f"{message}: it must be in [{least}, {most}], but got {value}")
    elif bound.dtype.kind == "f":
        # The greatest float that an int64 or a uint64 holds is below `most`, not nearest to it.
        raise_later_if(~((bound >= least) & (bound < most + 1)), ValueError, message)
    else:
        smallest, largest = _extremes(bound.dtype)
        if smallest < least:
            raise_later_if(bound < least, ValueError, message)
        if largest > most:
            raise_later_if(bound > most, ValueError, message)


def _words(bound: Any, dtype: numpy.dtype[Any]) -> Any:
    """A bound that `dtype` can hold, in the form that the kernel reads."""
    if type(bound) is int:
        return bound
    is_unsigned = bound.dtype == "u8" or (dtype == "u8" and bound.dtype.kind not in "biu")
    wide = "u8" if is_unsigned else "i8"
    return aligned(bound if isinstance(bound, ndarray) else bound.astype(wide), wide)


def draw_integers(
    bits: Counters, low: Any, high: Any, size: Any, dtype: Any, endpoint: bool
) -> ndarray:
    """`Generator.integers`."""
    dtype, closed = numpy.dtype(dtype), int(bool(endpoint))
    least, most = _extremes(dtype)
    low, high = (0, _read(low)) if high is None else (_read(low), _read(high))
    out = output_for((low, high), size, dtype)
    if not out.size:  # NumPy lets an empty draw have an empty range.
        return out
    _check_range("low", low, least, most, dtype)
    _check_range("high", high, least + 1 - closed, most + 1 - closed, dtype)
    if not closed and isinstance(high, numpy.ndarray) and high.dtype == object:
        high, closed = high - 1, 1  # It may hold 2**64.
    if type(low) is int and type(high) is int:
        count = high - low + closed
        if count <= 0:
            enforce(_ORDER[closed], (low, high))
        words = 1 << (64 if dtype.itemsize == 8 else 32)
        fill("integers", bits, out, low, count, words % count)
    else:
        if isinstance(low, ndarray) or isinstance(high, ndarray):
            low, high = _words(low, dtype), _words(high, dtype)
        enforce(_ORDER[closed], (low, high))
        bounds = (_words(low, dtype), _words(high, dtype), closed)
        fill_each("integers", bits, out, bounds, (NO_LIMITS, NO_LIMITS))
    return out[()] if size is None and not out.ndim else out
