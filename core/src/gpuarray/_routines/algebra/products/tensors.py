"""The products that pair every free index of one operand with every one of the other."""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING, Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.multiplying import check_output, product
from gpuarray._core.subclassing import inherit, plain_view
from gpuarray._routines.operands import plain, with_rank
from gpuarray._routines.ufuncs import multiply

if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = ["dot", "inner", "kron", "tensordot", "vdot"]


def _as_matrix(a: ndarray, rows: Sequence[int], columns: Sequence[int]) -> ndarray:
    """A view if the strides allow one, and otherwise a copy."""
    extents = [math.prod(a.shape[axis] for axis in axes) for axes in (rows, columns)]
    return a.transpose([*rows, *columns]).reshape(extents)


def _contract(
    a: ndarray, b: ndarray, pairs: list[tuple[int, int]], out: ndarray | None = None
) -> ndarray:
    """The sum over each pair of axes. `out` must be in C order and of the right shape."""
    # In the order of the larger operand's memory, its summed axes can merge without a copy.
    side, larger = (0, a) if a.size >= b.size else (1, b)
    pairs = sorted(pairs, key=lambda pair: -abs(larger.strides[pair[side]]))
    summed_a, summed_b = [i for i, _ in pairs], [j for _, j in pairs]
    free_a = [axis for axis in range(a.ndim) if axis not in summed_a]
    free_b = [axis for axis in range(b.ndim) if axis not in summed_b]
    dtype = numpy.promote_types(a.dtype, b.dtype)
    if out is None:
        out = ndarray([a.shape[i] for i in free_a] + [b.shape[j] for j in free_b], dtype)
    left, right = _as_matrix(a, free_a, summed_a), _as_matrix(b, summed_b, free_b)
    product(left, right, dtype, True, True, False, out.reshape(left.shape[0], right.shape[1]))
    return out


def _check_aligned(a: ndarray, b: ndarray, i: int, j: int) -> None:
    if a.shape[i] != b.shape[j]:
        raise ValueError(
            f"shapes {a.shape} and {b.shape} are not aligned: axis {i} of the first has "
            f"{a.shape[i]} elements, and axis {j} of the second has {b.shape[j]}"
        )


def _check_exact(out: ndarray, shape: tuple[int, ...], dtype: numpy.dtype[Any]) -> None:
    check_output(out)
    if out.shape != shape or out.dtype != dtype or not out.flags.c_contiguous:
        raise ValueError(
            f"out must be a C-contiguous array of shape {shape} and dtype {dtype}, but has shape "
            f"{out.shape}, strides {out.strides} and dtype {out.dtype}"
        )


def _dot(a: ndarray, b: ndarray, axis: int, out: ndarray | None) -> ndarray:
    """The sum over the last axis of `a` and `axis` of `b`."""
    dtype = numpy.promote_types(a.dtype, b.dtype)
    if not a.ndim or not b.ndim:
        if out is not None:
            _check_exact(out, a.shape or b.shape, dtype)
        scaled: ndarray = multiply(a, b, out=out, dtype=dtype)
        return scaled
    _check_aligned(a, b, a.ndim - 1, axis)
    if out is not None:
        _check_exact(out, a.shape[:-1] + b.shape[:axis] + b.shape[axis + 1 :], dtype)
    if a.ndim > 2 or b.ndim > 2:
        return _contract(a, b, [(a.ndim - 1, axis)], out)
    return product(a, b.T if axis else b, dtype, a.ndim > 1, b.ndim > 1, False, out)


def _in_class_of(result: ndarray, a: ndarray, b: ndarray) -> ndarray:
    return inherit(result, b if b.__array_priority__ > a.__array_priority__ else a)


def dot(a: Any, b: Any, out: ndarray | None = None) -> ndarray:
    """The sum of products over the last axis of `a` and the last but one, or only, axis of `b`.

    A scalar multiplies. `out` must be C-contiguous, with the result's shape and dtype.
    """
    a, b = as_operand(a), as_operand(b)
    target = plain_view(out) if isinstance(out, ndarray) else out
    result = _dot(plain_view(a), plain_view(b), max(b.ndim - 2, 0), target)
    return _in_class_of(result, a, b) if out is None else out


def inner(a: Any, b: Any, /) -> ndarray:
    """The sum of products over the last axis of each, with no conjugate. A scalar multiplies."""
    a, b = as_operand(a), as_operand(b)
    return _in_class_of(_dot(plain_view(a), plain_view(b), b.ndim - 1, None), a, b)


def vdot(a: Any, b: Any, /) -> ndarray:
    """The sum of `conj(a) * b` over all elements, each operand taken in C order."""
    x, y = plain(a), plain(b)
    if x.size != y.size:
        raise ValueError(f"vdot needs operands of one size, but got shapes {x.shape} and {y.shape}")
    if x.ndim != 1 or y.ndim != 1:
        if x.shape == y.shape and x.flags.f_contiguous and y.flags.f_contiguous:
            x, y = x.T, y.T
        x, y = x.reshape(-1), y.reshape(-1)
    return product(x, y, numpy.promote_types(x.dtype, y.dtype), False, False, True)


def _summed_axes(axes: Any, rank: int) -> list[int]:
    listed = axes if numpy.iterable(axes) else [axes]
    found = [normalize_axis_index(operator.index(axis), rank) for axis in listed]
    if len(set(found)) < len(found):
        raise ValueError(f"axes names an axis twice in {axes}")
    return found


def tensordot(a: Any, b: Any, axes: Any = 2) -> ndarray:
    """The sum of products over pairs of axes. The other axes of `a` come before those of `b`.

    `axes` lists the axes of `a` and those of `b`; a number `n` means the last `n` and the first.
    """
    x, y = plain(a), plain(b)
    if not numpy.iterable(axes):
        count = operator.index(axes)
        axes = range(-count, 0), range(count)
    of_a, of_b = axes
    first, second = _summed_axes(of_a, x.ndim), _summed_axes(of_b, y.ndim)
    if len(first) != len(second):
        raise ValueError(f"axes must name as many of a as of b, but names {of_a} and {of_b}")
    pairs = list(zip(first, second, strict=True))
    for i, j in pairs:
        _check_aligned(x, y, i, j)
    return _contract(x, y, pairs)


def kron(a: Any, b: Any) -> ndarray:
    """The Kronecker product: a block for each element of `a`, which is that element times `b`."""
    a, b = as_operand(a), as_operand(b)
    if not a.ndim or not b.ndim:
        scaled: ndarray = multiply(a, b)
        return scaled
    rank = max(a.ndim, b.ndim)
    a, b = with_rank(a, rank), with_rank(b, rank)
    # Axes of extent 1 are left out, since twice the rank may be more than an array can have.
    extents = [pair for m, n in zip(a.shape, b.shape, strict=True) for pair in ((m, 1), (1, n))]
    kept = [pair for pair in extents if pair != (1, 1)] or [(1, 1)]
    left, right = a.reshape([m for m, _ in kept]), b.reshape([n for _, n in kept])
    blocks: ndarray = multiply(left, right, order="C")
    return blocks.reshape([m * n for m, n in zip(a.shape, b.shape, strict=True)])
