"""Reductions over the magnitudes of elements. Nothing here waits."""

from __future__ import annotations

import math

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Divisor, Walk, Written
from gpuarray._routines.algebra.products import vecdot
from gpuarray._routines.kernel_operands import aligned, kernel_for
from gpuarray._routines.ufuncs import sqrt

__all__ = ["euclidean", "largest", "smallest", "total", "with_kept_axes"]

_KINDS = ("sum", "max", "min")  # as `Kind` in core/cuda/norms/magnitudes.cuh
# These set the order of the sums, so they must not depend on the device.
_SMALLEST_FUSED = 1 << 20  # a smaller array of magnitudes stays in the cache, and costs less Python
_LEAST_TERMS, _MOST_TERMS = 16, 64  # for each thread
_TEAM_BITS = 5


def with_kept_axes(result: ndarray, x: ndarray, axes: tuple[int, ...] | None) -> ndarray:
    """The `result` of reducing `x`, with an extent of 1 in the place of each of those axes."""
    return result.reshape([1 if axes is None or d in axes else n for d, n in enumerate(x.shape)])


def _as_lines(x: ndarray, axes: tuple[int, ...] | None) -> ndarray:
    """These axes as one, the last. It is a view if they are neighbours in memory, in any order."""
    if axes is None or len(axes) == x.ndim:
        return x if x.ndim == 1 else x.ravel("K")
    kept = [d for d in range(x.ndim) if d not in axes]
    moved = x.transpose(*kept, *sorted(axes, key=lambda d: -abs(x.strides[d])))
    return moved.reshape(*moved.shape[: len(kept)], math.prod(moved.shape[len(kept) :]))


def euclidean(x: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    """The root of the sum of squared magnitudes."""
    if x.itemsize == 2:
        return euclidean(x.astype("f4"), axes, keepdims).astype(x.dtype)
    lines = _as_lines(x, axes)
    squares = vecdot(lines, lines)
    root: ndarray = sqrt(squares.real if x.dtype.kind == "c" else squares)
    return with_kept_axes(root, x, axes) if keepdims else root


def _bits_for(count: int) -> int:
    return (count - 1).bit_length()


def _in_parts(kind: str, lines: ndarray) -> ndarray:
    """The folded magnitudes of each part of each line, with the parts along a new first axis."""
    *shape, length = lines.shape
    *strides, stride = lines.strides
    kernel, count = kernel_for("fold_magnitudes", lines.dtype), lines.size // length
    block_bits = _bits_for(kernel.threads)
    lane_bits, low_bits = min(block_bits, _bits_for(-(-length // _LEAST_TERMS))), 0
    if count > 1 and abs(strides[-1]) < abs(stride):  # neighbouring threads take neighbouring lines
        lane_bits = min(lane_bits, block_bits - min(_bits_for(shape[-1]), _TEAM_BITS))
        low_bits = block_bits - lane_bits
    part_length, blocks = _MOST_TERMS << lane_bits, -(-count >> (block_bits - lane_bits))
    parts = ndarray((-(-length // part_length), *shape), lines.dtype)
    kernel(
        blocks * len(parts),
        *(lines, Written(parts), _KINDS.index(kind), count, length, part_length, stride),
        *(low_bits, lane_bits, Divisor(blocks), Walk(shape, strides)),
    )
    return parts


def _folded(kind: str, x: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    """The reduction of this name over the magnitudes."""
    if x.dtype.char not in "fd" or x.size < _SMALLEST_FUSED:
        initial = {"initial": 0} if kind == "max" and x.size == 0 else {}
        folded: ndarray = getattr(abs(x), kind)(axes, keepdims=keepdims, **initial)
        return folded
    lines = _as_lines(aligned(x, x.dtype), axes)
    order = sorted(range(lines.ndim - 1), key=lambda d: -abs(lines.strides[d]))
    parts = _in_parts(kind, lines.transpose(*order, -1))
    result: ndarray = parts[0] if len(parts) == 1 else getattr(parts, kind)(0)
    if len(order) > 1:
        result = result.transpose([order.index(d) for d in range(len(order))])
    return with_kept_axes(result, x, axes) if keepdims else result


def total(x: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    """The sum of magnitudes."""
    return _folded("sum", x, axes, keepdims)


def largest(x: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    """The largest magnitude, or 0 if there is none."""
    return _folded("max", x, axes, keepdims)


def smallest(x: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    """The smallest magnitude. There must be one."""
    return _folded("min", x, axes, keepdims)
