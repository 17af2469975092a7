"""Finding and replacing NaN and the infinities. Nothing here waits."""

from __future__ import annotations

import math
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._routines.conversion import asanyarray, copyto
from gpuarray._routines.creation import empty_like
from gpuarray._routines.numerics.operands import in_one_pass
from gpuarray._routines.ufuncs import equal, isnan

__all__ = ["isneginf", "isposinf", "nan_to_num"]

_LARGEST_BFLOAT16 = float.fromhex("0x1.fep127")


def _is_infinity(x: Any, infinity: float, out: ndarray | None) -> ndarray:
    x = as_operand(x)
    if x.dtype.kind == "c":
        raise TypeError(f"an infinity of dtype {x.dtype} has no one sign: test a part of it")
    found: ndarray = equal(x, infinity, out=out)
    return found


def isposinf(x: Any, out: ndarray | None = None) -> ndarray:
    """Where a real array holds positive infinity."""
    return _is_infinity(x, math.inf, out)


def isneginf(x: Any, out: ndarray | None = None) -> ndarray:
    """Where a real array holds negative infinity."""
    return _is_infinity(x, -math.inf, out)


def _replace_by_arrays(x: ndarray, stand_ins: list[Any]) -> None:
    parts = (x.real, x.imag) if x.dtype.kind == "c" else (x,)
    # Copies, so that a bad stand-in raises before `x` changes, and one that aliases `x` is safe.
    checked = [ndarray(as_operand(each).shape, parts[0].dtype) for each in stand_ins]
    for cell, given in zip(checked, stand_ins, strict=True):
        copyto(cell, given)
        if numpy.broadcast_shapes(cell.shape, x.shape) != x.shape:
            raise ValueError(f"a stand-in of shape {cell.shape} does not broadcast to {x.shape}")
    for part in parts:
        masks = isnan(part), isposinf(part), isneginf(part)
        for cell, mask in zip(checked, masks, strict=True):
            copyto(part, cell, where=mask)


def nan_to_num(
    x: Any, copy: bool | None = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> ndarray:
    """`x` with `nan` for NaN, and `posinf` and `neginf` (default: the dtype's ends) for infinities.

    The parts of a complex number are treated separately. With `copy=False`, `x` itself changes.
    """
    source = as_operand(x) if copy else asanyarray(x, copy=copy)
    result = empty_like(source) if copy else source
    if source.dtype.kind in "biu":
        if result is not source:
            copyto(result, source)
        return result if result.ndim else result[()]
    is_bfloat16 = source.dtype.name == "bfloat16"
    largest = _LARGEST_BFLOAT16 if is_bfloat16 else float(numpy.finfo(source.dtype).max)
    above, below = largest if posinf is None else posinf, -largest if neginf is None else neginf
    if all(isinstance(v, (int, float, numpy.integer, numpy.floating)) for v in (nan, above, below)):
        in_one_pass("nan_to_num", source, float(nan), complex(above, below), out=result)
    else:
        if result is not source:
            copyto(result, source)
        _replace_by_arrays(result, [nan, above, below])
    return result if result.ndim else result[()]
