"""The factorisation of symmetric and Hermitian matrices that need not be definite."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Written
from gpuarray._routines.algebra.operands import empty_by_columns
from gpuarray._routines.algebra.products import matmul
from gpuarray._routines.creation import zeros
from gpuarray._routines.kernel_operands import kernel_for
from gpuarray._routines.operands import plain, with_rank
from gpuarray.scipy.linalg._operands import require_finite, require_square, scipy_dtype

__all__ = ["ldl"]

_PANEL = 32
_LARGEST_ORDER = (1 << 16) - 1  # the kernel's offsets within a matrix have 32 bits
_WARPS_PER_BLOCK = 32
_MOST_BLOCKS = 1 << 16
_BLOCKS_WANTED = 128


def _factor(
    a: ndarray, dtype: numpy.dtype[Any], hermitian: bool, last_of_ties: bool
) -> tuple[ndarray, ndarray, ndarray]:
    """`ldl` of a stack's lower triangles, with `lu` and `d` in double precision."""
    count, n = math.prod(a.shape[:-2]), a.shape[-1]
    wide = numpy.promote_types(dtype, "d")
    rest = empty_by_columns(a.shape, wide)
    rest[...] = a
    lu, d = zeros(a.shape, wide).mT, zeros(a.shape, wide).mT
    order = ndarray(a.shape[:-1], numpy.int64)
    width = min(n, _PANEL)
    multipliers, columns = (empty_by_columns((*a.shape[:-1], width + 1), wide) for _ in range(2))

    # A block's barriers pay only if it has rows for many warps, or nothing else to do.
    by_warps = n <= 2 * _PANEL or count >= 2 * n
    blocks = max(min(count, _BLOCKS_WANTED), count // _WARPS_PER_BLOCK) if by_warps else count
    for base in range(0, n, width):
        kernel_for("indefinite_panel", wide)(
            min(blocks, _MOST_BLOCKS),
            *map(Written, (rest, multipliers, columns, lu, d, order)),
            *(count, n, base, width, by_warps, hermitian, last_of_ties),
        )
        if (end := base + width) < n:
            right = columns[..., end:, :].conj() if hermitian else columns[..., end:, :]
            trailing = rest[..., end:, end:].mT
            trailing -= matmul(right, multipliers[..., end:, :].mT, dtype=dtype)
    return lu, d, order


def ldl(
    A: Any,
    lower: bool = True,
    hermitian: bool = True,
    overwrite_a: bool = False,
    check_finite: bool = True,
) -> tuple[ndarray, ndarray, ndarray]:
    """Bunch and Kaufman's `(lu, d, perm)`, where `A = lu @ d @ lu.T` and `lu[perm]` is triangular.

    `d` has blocks of one or two rows. With `hermitian`, the transpose also conjugates. Only one
    triangle of `A` is read, and `A` is never overwritten. It waits only for a complex `A` with
    `hermitian`, to warn if the diagonal is not real.
    """
    a = with_rank(plain(A), 2)
    require_square(a)
    dtype, n = scipy_dtype(a), a.shape[-1]
    if a.size == 0:
        return ndarray(a.shape, dtype), ndarray(a.shape, dtype), ndarray(a.shape[:-1], numpy.int64)
    if n > _LARGEST_ORDER:
        raise ValueError(f"ldl takes matrices of up to {_LARGEST_ORDER:,} rows, not {n:,}")
    hermitian = bool(hermitian) and dtype.kind == "c"
    if check_finite:
        require_finite(a, waits=hermitian)
    if hermitian and a.diagonal(0, -2, -1).imag.any():
        warnings.warn(
            "ldl ignores the imaginary parts of a Hermitian matrix's diagonal: "
            "pass hermitian=False if the matrix is complex symmetric",
            numpy.exceptions.ComplexWarning,
            stacklevel=2,
        )
    # Reversing the rows and the columns makes an upper triangle a lower one.
    turn = (..., *[slice(None, None, 1 if lower else -1)] * 2)
    lu, d, order = _factor(a[turn], dtype, hermitian, not lower)
    perm = order if lower else n - 1 - order[..., ::-1]
    return lu[turn].astype(dtype, "C"), d[turn].astype(dtype, "C"), perm
