"""Triangles of matrices, and the Vandermonde matrix. Only `mask_indices` waits."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.dedicated import Divisor, Walk, Written, dedicated
from gpuarray._core.restriding import allocate_matrices
from gpuarray._routines.creation import ones
from gpuarray._routines.manipulation.words import blocks_for, slowest_first, widest_word
from gpuarray._routines.operands import plain
from gpuarray._routines.shaping import broadcast_to

__all__ = [
    "mask_indices",
    "tril",
    "tril_indices",
    "tril_indices_from",
    "triu",
    "triu_indices",
    "triu_indices_from",
    "vander",
]


def _triangle(m: Any, k: int, upper: bool) -> ndarray:
    a = plain(m)
    if a.ndim == 0:
        raise TypeError("a triangle needs a matrix or a vector, but the array is 0-d")
    if a.ndim == 1:
        a = broadcast_to(a, (a.size, a.size))
    shape, strides, size = a.shape, a.strides, a.itemsize
    rows, columns = shape[-2:]
    k = max(-rows, min(operator.index(k), columns))
    low, high = (k, columns) if upper else (-rows, k + 1)
    result = allocate_matrices(a)
    if result.size == 0:
        return result
    # How many bytes further right of the main diagonal a step along each axis leads.
    distances = (*(0,) * (a.ndim - 2), -size, size)
    axes = [(shape[d], strides[d], distances[d]) for d in slowest_first(result)]
    run = size * axes.pop()[0] if axes and axes[-1][1:] == (size, size) else size
    word = widest_word(a, run, [stride for _, stride, _ in axes])
    walk = Walk(*zip(*axes, (run // word, word, word), strict=True))
    walk.narrow = walk.fits_narrow
    width = "narrow" if walk.narrow else "wide"
    dedicated(f"keep_band_{word}_{width}")(
        blocks_for(walk.size, f"keep_band_{width}"),
        *(a, Written(result), walk.size, low * size, high * size, walk),
    )
    return result


def triu(m: Any, k: int = 0) -> ndarray:
    """A copy of each matrix in the last two axes, with zeros below diagonal `k`."""
    return _triangle(m, k, True)


def tril(m: Any, k: int = 0) -> ndarray:
    """A copy of each matrix in the last two axes, with zeros above diagonal `k`."""
    return _triangle(m, k, False)


def _indices(n: int, k: int, m: int | None, upper: bool) -> tuple[ndarray, ndarray]:
    height, width = (max(operator.index(extent), 0) for extent in (n, n if m is None else m))
    k = width - height - operator.index(k) if upper else operator.index(k)
    # Row r of the lower triangle has r + k + 1 elements, if that lies between 0 and the width.
    k = max(-height, min(k, width))
    top = max(-k, 0)
    bottom = max(top, min(width - k - 1, height))
    top_width, growing = top + k + 1, bottom - top
    in_trapezoid = growing * top_width + growing * (growing - 1) // 2
    count = in_trapezoid + (height - bottom) * width
    rows, columns = ndarray(count, numpy.intp), ndarray(count, numpy.intp)
    if count:
        dedicated("triangle_indices")(
            blocks_for(count),
            *(Written(rows), Written(columns), count, top, top_width, bottom, in_trapezoid),
            *(Divisor(width), height, upper),
        )
    return rows, columns


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ndarray]:
    """The rows and columns of an `n` by `m` matrix's elements on and above diagonal `k`."""
    return _indices(n, k, m, True)


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ndarray]:
    """The rows and columns of an `n` by `m` matrix's elements on and below diagonal `k`."""
    return _indices(n, k, m, False)


def _indices_from(arr: Any, k: int, upper: bool) -> tuple[ndarray, ndarray]:
    if arr.ndim != 2:
        raise ValueError(f"the input array must be 2-d, but has shape {arr.shape}")
    return _indices(arr.shape[0], k, arr.shape[1], upper)


def triu_indices_from(arr: Any, k: int = 0) -> tuple[ndarray, ndarray]:
    """`triu_indices` for the shape of this matrix."""
    return _indices_from(arr, k, True)


def tril_indices_from(arr: Any, k: int = 0) -> tuple[ndarray, ndarray]:
    """`tril_indices` for the shape of this matrix."""
    return _indices_from(arr, k, False)


def mask_indices(n: int, mask_func: Callable[..., Any], k: Any = 0) -> tuple[ndarray, ...]:
    """The indices of what `mask_func(ones, k)` leaves nonzero in an `n` by `n` matrix. Waits."""
    return as_operand(mask_func(ones((n, n), int), k)).nonzero()


def vander(x: Any, N: int | None = None, increasing: bool = False) -> ndarray:
    """A matrix whose `N` columns are the powers of a vector, by default from the highest down."""
    values = plain(x)
    if values.ndim != 1:
        raise ValueError(f"x must be one-dimensional, but has shape {values.shape}")
    dtype = numpy.promote_types(values.dtype, int)
    result = ndarray((values.size, values.size if N is None else N), dtype)
    powers = result if increasing else result[:, ::-1]
    powers[:, :1] = 1
    later = powers[:, 1:]
    broadcast_to(values[:, None], later.shape).cumprod(1, dtype, later)
    return result
