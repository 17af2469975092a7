"""Hands a product to BLAS, with a copy of only those operands that it cannot address."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import alignment_of
from gpuarray._core.views import broadcast_view
from gpuarray._providers.matrices import Matrices, Multiplier

if TYPE_CHECKING:
    import numpy

__all__ = ["multiply"]

_LARGEST_LEADING = 2**31 - 1

_Axes = tuple[int, ...]


def _described(shape: _Axes, strides: _Axes, size: int, written: bool = False) -> Matrices | None:
    """None if BLAS cannot read an array with these axes, or write one."""
    m, n = shape[-2:]
    *batch, down, across = (stride // size for stride in strides)
    if batch and min(batch) < written:
        return None
    # The stride of an axis of extent 1 means nothing.
    if (n == 1 or across == 1) and (m == 1 or down >= n):
        by_columns, leading = False, n if m == 1 else down
    elif (m == 1 or down == 1) and across >= m and not written:
        by_columns, leading = True, across
    else:
        return None
    return (
        Matrices(shape, tuple(batch), by_columns, leading) if leading <= _LARGEST_LEADING else None
    )


def _layout(a: ndarray, written: bool = False) -> Matrices | None:
    return _described(a.shape, a.strides, a.itemsize, written)


@functools.lru_cache(maxsize=256)
def _multiplier(dtype: numpy.dtype[Any], *axes: _Axes) -> Multiplier | None:
    """For the shape and the strides of each of `a`, `b` and `c`. None if one needs a copy."""
    a, b, c = (_described(axes[n], axes[n + 1], dtype.itemsize, n == 4) for n in (0, 2, 4))
    if not (a and b and c):
        return None
    is_vector = c.shape[1:] == (1,) and dtype.itemsize > 2
    return (providers.products.gemv if is_vector else providers.products.gemm)(dtype, a, b, c)


def _readable(a: ndarray, conjugates: bool) -> ndarray:
    if not conjugates and _layout(a):
        return a
    distinct = a[tuple(slice(None if step else 1) for step in a.strides[:-2])].copy("C")
    if conjugates:
        distinct.conj(distinct)
    return broadcast_view(distinct, a.shape)


def _can_be_listed(a: ndarray) -> bool:
    """BLAS cannot see the pointers of a list, and takes them to be as aligned as the lines are."""
    layout = _layout(a)
    lines = layout.leading * a.itemsize | 16 if layout and a.itemsize > 2 else 16
    needed = lines & -lines
    return alignment_of(a) >= needed and not any(step % needed for step in a.strides[:-2])


def _one_stack(a: ndarray) -> ndarray:
    return a.reshape(-1, *a.shape[-2:])


def multiply(
    a: ndarray, b: ndarray, c: ndarray, conjugates_a: bool = False, conjugates_b: bool = False
) -> None:
    """`c = a @ b`, for stacks of one batch shape and one floating-point dtype."""
    run = _multiplier(c.dtype, a.shape, a.strides, b.shape, b.strides, c.shape, c.strides)
    if run is None or conjugates_a or conjugates_b:
        result = c if _layout(c, written=True) else ndarray(c.shape, c.dtype)
        multiply(_readable(a, conjugates_a), _readable(b, conjugates_b), result)
    elif c.ndim > 3 and not all(map(_can_be_listed, (a, b, c))):
        result = c if c.flags.c_contiguous else ndarray(c.shape, c.dtype)
        multiply(_one_stack(a), _one_stack(b), _one_stack(result))
    else:
        run(a, b, c)
        return
    if result is not c:
        c[...] = result
