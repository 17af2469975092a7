"""Pseudo-inverses and least squares, from the singular value decomposition.

NumPy's default cutoffs suit double precision, in which it computes for every dtype. So do these.
"""

from __future__ import annotations

from typing import Any

import numpy
from numpy.linalg import LinAlgError

from gpuarray._core.array import ndarray
from gpuarray._core.reductions import NOT_GIVEN
from gpuarray._core.subclassing import wrap_like
from gpuarray._routines.algebra.operands import check_stacked, numpy_dtype
from gpuarray._routines.algebra.spectra.singular import decompose
from gpuarray._routines.operands import plain
from gpuarray._routines.selection import where
from gpuarray._routines.ufuncs import isfinite

__all__ = ["cutoff", "fit", "inverted", "lstsq", "pinv"]


def cutoff(s: ndarray, rtol: Any) -> ndarray:
    """`rtol`, a number or one for each matrix, times the largest of the descending `s`."""
    return s[..., :1] * (rtol if isinstance(rtol, float) else plain(rtol)[..., None])


def inverted(u: ndarray, s: ndarray, vh: ndarray, kept: ndarray) -> ndarray:
    """The pseudo-inverse of `(u * s) @ vh`, with the values that are not `kept` as zeros."""
    result: ndarray = (vh.conj().mT * where(kept, 1 / s, 0)[..., None, :]) @ u.conj().mT
    return result


def pinv(a: Any, rcond: Any = None, hermitian: bool = False, *, rtol: Any = NOT_GIVEN) -> ndarray:
    """The pseudo-inverse. Singular values up to `rcond` or `rtol` times the largest count as 0.

    That is 1e-15 by default, and for `rtol=None` the longer side times the dtype's eps. It waits.
    """
    stack = plain(a)
    check_stacked(stack)
    if rcond is not None and rtol is not NOT_GIVEN:
        raise ValueError("`rtol` and `rcond` can't be both set: they mean the same")
    if 0 in stack.shape[-2:]:
        empty: ndarray = wrap_like(ndarray(stack.mT.shape, stack.dtype), a)
        return empty
    dtype = numpy_dtype(stack)
    if rtol is None:
        rcond = max(stack.shape[-2:]) * float(numpy.finfo(dtype).eps)
    elif rcond is None:
        rcond = 1e-15 if rtol is NOT_GIVEN else rtol
    u, s, vh = decompose(stack, numpy.promote_types(dtype, "d"), True, hermitian=hermitian)
    inverse = inverted(u, s, vh, s > cutoff(s, rcond))
    result: ndarray = wrap_like(inverse.astype(dtype, copy=False), a)
    return result


def fit(
    a: ndarray, b: ndarray, dtype: numpy.dtype[Any], rcond: float
) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """For stacks: the solutions, their squared residuals, the ranks and the singular values.

    There are no residuals unless every matrix is tall and has full rank. It waits.
    """
    (m, n), real, working = a.shape[-2:], dtype.char.lower(), numpy.promote_types(dtype, "d")
    u, s, vh = decompose(a, working if a.dtype.kind == "c" else numpy.dtype("d"), True)
    # LAPACK reads a cutoff outside (0, 1) as the unit roundoff.
    kept = s > cutoff(s, rcond if 0 < rcond < 1 else 2.0**-53)
    b = b.astype(working, copy=False)
    parts = u.conj().mT @ b
    parts = where(isfinite(parts), parts, numpy.nan)  # as LAPACK's scaling of `b` leaves them
    x = vh.conj().mT @ where(kept[..., None], parts / s[..., None], 0)
    residuals = ndarray((*x.shape[:-2], 0), real)
    if m > n and kept.all():
        residuals = (abs(b - u @ parts) ** 2).sum(-2).astype(real, copy=False)
    return x.astype(dtype, copy=False), residuals, kept.sum(-1), s.astype(real, copy=False)


def lstsq(a: Any, b: Any, rcond: float | None = None) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """The shortest `x` that minimises `|a @ x - b|`, its squared residuals, the rank, and `S`.

    The residuals are empty unless `a` is tall and has full rank. It waits.
    """
    matrix, sides = plain(a), plain(b)
    if matrix.ndim != 2 or sides.ndim not in (1, 2) or len(matrix) != len(sides):
        raise LinAlgError(
            "Incompatible dimensions: `a` must be a matrix, and `b` a vector or a matrix with as "
            f"many rows, but the shapes are {matrix.shape} and {sides.shape}"
        )
    ratio = 2.0**-52 * max(matrix.shape) if rcond is None else float(rcond)
    columns = sides if sides.ndim == 2 else sides[:, None]
    x, residuals, rank, s = fit(matrix, columns, numpy_dtype(matrix, sides), ratio)
    x = x if sides.ndim == 2 else x[:, 0]
    return wrap_like(x, b), wrap_like(residuals, b), rank.astype("i4")[()], s
