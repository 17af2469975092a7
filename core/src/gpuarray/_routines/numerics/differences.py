"""Differences between neighbours, and what is built on them. Nothing here waits."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, to_array
from gpuarray._core.reductions import NOT_GIVEN
from gpuarray._core.ufunc import UFUNCS
from gpuarray._core.views import broadcast_view
from gpuarray._routines.creation import empty_like
from gpuarray._routines.inspection import result_type
from gpuarray._routines.manipulation import concatenate
from gpuarray._routines.numerics.operands import number_or_array
from gpuarray._routines.operands import along, with_extent
from gpuarray._routines.ufuncs import absolute, add, multiply, not_equal, remainder, subtract

__all__ = ["diff", "ediff1d", "trapezoid", "unwrap"]


def _neighbours(a: ndarray, axis: int) -> tuple[ndarray, ndarray]:
    """Every element but the first along the axis, and the one before each."""
    return a[along(axis, slice(1, None))], a[along(axis, slice(-1))]


def _as_border(value: Any, a: ndarray, axis: int) -> ndarray:
    border: ndarray = as_operand(value)
    if border.ndim:
        return border
    return broadcast_view(border, with_extent(a.shape, axis, 1))


def diff(
    a: Any, n: int = 1, axis: int = -1, prepend: Any = NOT_GIVEN, append: Any = NOT_GIVEN
) -> ndarray:
    """Each element less the one before it along `axis`, `n` times over. Booleans are compared.

    `prepend` and `append` first extend `a` along the axis. If `n` is 0, it returns `a` itself.
    """
    result: ndarray = as_operand(a) if n else a
    if n == 0:
        return result
    if n < 0:
        raise ValueError(f"the order of a difference must be non-negative, but is {n}")
    if result.ndim == 0:
        raise ValueError("diff needs an array of at least one axis, but got a 0-d one")
    axis = normalize_axis_index(axis, result.ndim)
    before, after = (
        [] if end is NOT_GIVEN else [_as_border(end, result, axis)] for end in (prepend, append)
    )
    if before or after:
        result = concatenate([*before, result, *after], axis)
    difference = not_equal if result.dtype.kind == "b" else subtract
    for _ in range(min(operator.index(n), result.shape[axis] + 1)):
        result = difference(*_neighbours(result, axis))
    return result


def _flat_end(value: Any, name: str, dtype: numpy.dtype[Any]) -> ndarray:
    if value is None:
        return ndarray(0, dtype)
    end: ndarray = as_operand(value)
    if not numpy.can_cast(end.dtype, dtype, "same_kind"):
        raise TypeError(f"{name} has dtype {end.dtype}, which is not compatible with {dtype}")
    return end.ravel()


def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> ndarray:
    """The differences between neighbours in `ary.ravel()`, between `to_begin` and `to_end`."""
    line = as_operand(ary).ravel()
    later, earlier = _neighbours(line, 0)
    if to_begin is None and to_end is None:
        return later - earlier
    head, tail = (
        _flat_end(to_begin, "to_begin", line.dtype),
        _flat_end(to_end, "to_end", line.dtype),
    )
    stop = head.size + later.size
    result = empty_like(line, shape=stop + tail.size)
    subtract(later, earlier, out=result[head.size : stop])
    result[: head.size], result[stop:] = head, tail
    return result


def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> ndarray:
    """The integral of `y` along `axis`, joining its samples by straight lines.

    The samples lie at `x`, or else `dx` apart.
    """
    y = as_operand(y)
    forward = normalize_axis_index(axis, y.ndim)
    if x is None:
        widths = number_or_array(dx)
    elif (x := as_operand(x)).ndim == 1:
        widths = diff(x)[(..., *(None,) * (y.ndim - 1 - forward))]
    else:
        widths = diff(x, axis=axis)
    areas: ndarray = multiply(widths, add(*_neighbours(y, forward))) / 2.0
    return areas.sum(axis)


def unwrap(p: Any, discont: Any = None, axis: int = -1, *, period: Any = 2 * math.pi) -> ndarray:
    """`p` with multiples of `period` added, to undo jumps along `axis` of over half a period.

    Jumps smaller than `discont` are kept. The corrections are added up in blocks, as by `cumsum`.
    """
    p, period = to_array(p), number_or_array(period)
    dtype = result_type(p, period)
    if p.dtype.kind in "biu":  # a jump may not fit their own dtype, as none downwards does in uint8
        p = p.astype(dtype, copy=False)
    jumps = diff(p, axis=axis)
    half = period // 2 if dtype.kind in "iu" else period / 2
    shortest = remainder(jumps - -half, period) + -half
    # A jump of exactly half a period keeps its direction. An odd period has no such jump.
    is_tie = (shortest == -half) & (jumps > 0)
    if dtype.kind in "iu":
        is_tie &= period % 2 == 0
    corrections = UFUNCS["where"](is_tie, half, shortest) - jumps
    is_small = absolute(jumps) < (period / 2 if discont is None else discont)
    totals = UFUNCS["where"](is_small, 0, corrections).cumsum(axis)
    result: ndarray = p.astype(dtype)
    rest = along(axis % p.ndim, slice(1, None))
    add(p[rest], totals, out=result[rest], casting="unsafe")
    return result
