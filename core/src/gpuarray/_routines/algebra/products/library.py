"""Hands a product to BLAS, with a copy of only those operands that it cannot address."""

from __future__ import annotations

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import alignment_of
from gpuarray._core.views import broadcast_view
from gpuarray._providers.matrices import Matrices

__all__ = ["multiply"]

_LARGEST_LEADING = 2**31 - 1


def _described(a: ndarray) -> Matrices | None:
    """None if BLAS cannot address it."""
    size = a.itemsize
    m, n = a.shape[-2:]
    *batch, down, across = a.strides
    if batch and min(batch) < 0:
        return None
    # The stride of an axis of extent 1 means nothing.
    if (n == 1 or across == size) and (m == 1 or down >= n * size):
        by_columns, leading = False, n if m == 1 else down // size
    elif (m == 1 or down == size) and across >= m * size:
        by_columns, leading = True, across // size
    else:
        return None
    return Matrices(a, by_columns, leading) if leading <= _LARGEST_LEADING else None


def _dense(a: ndarray) -> Matrices:
    """The description of an array whose matrices are in C order."""
    return Matrices(a, False, a.shape[-1])


def _readable(a: ndarray, conjugates: bool) -> Matrices:
    if not conjugates and (described := _described(a)):
        return described
    distinct = a[tuple(slice(None if step else 1) for step in a.strides[:-2])].copy("C")
    if conjugates:
        distinct.conj(distinct)
    return _dense(broadcast_view(distinct, a.shape))


def _can_be_listed(matrices: Matrices) -> bool:
    """BLAS cannot see the pointers of a list, and takes them to be as aligned as the lines are."""
    a = matrices.array
    lines = 16 if a.itemsize == 2 else matrices.leading * a.itemsize | 16
    needed = lines & -lines
    return alignment_of(a) >= needed and not any(step % needed for step in a.strides[:-2])


def _one_stack(a: ndarray) -> ndarray:
    return a.reshape(-1, *a.shape[-2:])


def multiply(a: ndarray, b: ndarray, c: ndarray, conjugates_a: bool, conjugates_b: bool) -> None:
    """`c = a @ b`, for stacks of one batch shape and one floating-point dtype."""
    x, y, z = _readable(a, conjugates_a), _readable(b, conjugates_b), _described(c)
    if z is None or z.by_columns or 0 in c.strides[:-2]:
        z = _dense(ndarray(c.shape, c.dtype))
    if c.ndim > 3 and not all(map(_can_be_listed, (x, y, z))):
        result = z.array if z.array.flags.c_contiguous else ndarray(c.shape, c.dtype)
        multiply(_one_stack(x.array), _one_stack(y.array), _one_stack(result), False, False)
        z = _dense(result)
    elif c.ndim == 2 and c.shape[1] == 1 and c.itemsize > 2:
        providers.products.gemv(x, y, z)
    else:
        providers.products.gemm(x, y, z)
    if z.array is not c:
        c[...] = z.array
