"""The singular value decomposition."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._core.subclassing import wrap_like
from gpuarray._routines.algebra.factors.orthogonal import (
    orthogonal_factors,
    reflections,
    upper_part,
)
from gpuarray._routines.algebra.operands import (
    check_square,
    check_stacked,
    empty_by_columns,
    numpy_dtype,
)
from gpuarray._routines.algebra.spectra.hermitian import diagonalize
from gpuarray._routines.algebra.spectra.jacobi import singular_by_jacobi
from gpuarray._routines.algebra.spectra.outcomes import DONE, check
from gpuarray._routines.algebra.spectra.scaling import Scaled
from gpuarray._routines.creation import zeros
from gpuarray._routines.indexing import take_along_axis
from gpuarray._routines.matrices import eye
from gpuarray._routines.operands import plain
from gpuarray._routines.selection import where
from gpuarray._routines.shaping import broadcast_to

__all__ = ["SVDResult", "decompose", "queued_singular_values", "svd", "svdvals"]


class SVDResult(NamedTuple):
    """What `svd` returns."""

    U: ndarray
    S: ndarray
    Vh: ndarray


# U, S, Vh and the outcomes. The vectors are None unless they were asked for.
_Parts = tuple[Any, ndarray, Any, ndarray]


def _by_library(a: ndarray, dtype: numpy.dtype[Any], vectors: bool, full: bool) -> _Parts:
    count, m, n = a.shape
    wide, (n, m) = m < n, sorted((m, n))
    scaled, s = Scaled(a.mT if wide else a, dtype), ndarray((count, n), dtype.char.lower())
    if not vectors:
        providers.spectra.svd(scaled.matrices, s, scaled.info, None, None)
        return None, scaled.restore(s), None, scaled.outcomes()
    u = empty_by_columns((count, m, m if full else n), dtype)
    vh = empty_by_columns((count, n, n), dtype)
    providers.spectra.svd(scaled.matrices, s, scaled.info, u, vh)
    if wide:
        u, vh = vh.mT, u.mT
    return scaled.spoil(u), scaled.restore(s), scaled.spoil(vh), scaled.outcomes()


def _by_qr(a: ndarray, dtype: numpy.dtype[Any], vectors: bool, full: bool) -> _Parts:
    """Long matrices, by way of their square factors, which the kernel takes."""
    wide, k = a.shape[1] < a.shape[2], min(a.shape[1:])
    scaled = Scaled(a.mT if wide else a, dtype)
    if vectors:
        q, r = orthogonal_factors(scaled.matrices, dtype, full)
    else:
        r = upper_part(reflections(scaled.matrices, dtype)[0], k)
    u, s, vh, scaled.info = _queue(r[:, :k], dtype, vectors, False)
    if vectors:
        q[..., :k] = q[..., :k] @ u
        u, vh = map(scaled.spoil, (vh.mT, q.mT) if wide else (q, vh))
    return u, scaled.restore(s), vh, scaled.outcomes()


def _of_empty(a: ndarray, dtype: numpy.dtype[Any], vectors: bool, full: bool) -> _Parts:
    count, m, n = a.shape
    k = min(m, n)
    shapes = ((m, m), (n, n)) if full else ((m, k), (k, n))
    u, vh = (
        broadcast_to(eye(*shape, dtype=dtype), (count, *shape)).copy() if vectors else None
        for shape in shapes
    )
    return u, ndarray((count, k), dtype.char.lower()), vh, zeros(count, "i4")


def _method(count: int, m: int, n: int) -> Callable[..., _Parts]:
    if count * m * n == 0:
        return _of_empty
    (short, long), limit = sorted((m, n)), providers.spectra.jacobi_order(count, False)
    # The kernel pads a matrix to a square.
    if 2 <= long <= min(limit, max(32, 2 * short)):
        return singular_by_jacobi
    return _by_qr if count > 1 and long >= 2 and short <= min(limit, long - 1) else _by_library


def _queue(a: ndarray, dtype: numpy.dtype[Any], vectors: bool, full: bool) -> _Parts:
    batch, (m, n) = a.shape[:-2], a.shape[-2:]
    count = math.prod(batch)
    u, s, vh, outcomes = _method(count, m, n)(a.reshape(count, m, n), dtype, vectors, full)
    if vectors:
        u, vh = u.reshape(batch + u.shape[1:]), vh.reshape(batch + vh.shape[1:])
    return u, s.reshape(*batch, min(m, n)), vh, outcomes


def queued_singular_values(a: ndarray, dtype: numpy.dtype[Any]) -> ndarray:
    """The singular values of a stack, with NaN for a matrix that failed. No status is read."""
    _, s, _, outcomes = _queue(a, dtype, False, False)
    return where(outcomes.reshape(*s.shape[:-1], 1) == DONE, s, numpy.nan)


def _of_hermitian(a: ndarray, dtype: numpy.dtype[Any], vectors: bool) -> Any:
    check_square(a)
    w, v = diagonalize(a, dtype, True, vectors)
    order = abs(w).argsort()[..., ::-1]
    w = take_along_axis(w, order, -1)
    if not vectors:
        return None, abs(w), None
    u = take_along_axis(v, order[..., None, :], -1)
    return u, abs(w), where(w[..., None, :] < 0, -u, u).mT.conj()


def decompose(
    a: ndarray,
    dtype: numpy.dtype[Any],
    vectors: bool,
    full: bool = False,
    *,
    hermitian: bool = False,
    passes_nan: bool = False,
) -> tuple[Any, ndarray, Any]:
    """U, S and Vh of a stack, or None in place of the vectors. It waits.

    With `passes_nan`, a matrix that is not finite gets NaN in place of an error.
    """
    if hermitian:
        u, s, vh = _of_hermitian(a, dtype, vectors)
        return u, s, vh
    u, s, vh, outcomes = _queue(a, dtype, vectors, full)
    check(outcomes, "SVD", passes_nan=passes_nan)
    return u, s, vh


def svd(
    a: Any, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """`U, S, Vh` such that `a = (U * S) @ Vh`, or without `compute_uv` only the descending `S`.

    A pair of vectors may differ from NumPy's in sign or phase. It waits.
    """
    stack = plain(a)
    check_stacked(stack)
    u, s, vh = decompose(
        stack, numpy_dtype(stack), bool(compute_uv), bool(full_matrices), hermitian=hermitian
    )
    return SVDResult(wrap_like(u, a), s, wrap_like(vh, a)) if compute_uv else s


def svdvals(x: Any, /) -> ndarray:
    """The singular values, in descending order. It waits."""
    s: ndarray = svd(x, compute_uv=False)
    return s
