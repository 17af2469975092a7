"""The singular value decomposition."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._core.subclassing import wrap_like
from gpuarray._routines.algebra.factors.stacks import flat
from gpuarray._routines.algebra.operands import (
    by_columns,
    check_square,
    check_stacked,
    empty_by_columns,
    numpy_dtype,
)
from gpuarray._routines.algebra.spectra import reductions
from gpuarray._routines.algebra.spectra.hermitian import diagonalize
from gpuarray._routines.algebra.spectra.jacobi import singular_by_jacobi
from gpuarray._routines.algebra.spectra.outcomes import DONE, check
from gpuarray._routines.algebra.spectra.scaling import Scaled
from gpuarray._routines.algebra.spectra.verification import library_eigh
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


# U, S and Vh, and then the outcomes. The vectors are None unless they were asked for.
_Factors = tuple[Any, ndarray, Any]
_Parts = tuple[Any, ndarray, Any, ndarray]


def _directly(a: ndarray, info: ndarray, vectors: bool, full: bool) -> _Factors:
    count, m, n = a.shape
    u, s, vh = None, ndarray((count, n), a.dtype.char.lower()), None
    if vectors:
        u = empty_by_columns((count, m, m if full else n), a.dtype)
        vh = empty_by_columns((count, n, n), a.dtype)
    providers.spectra.svd(by_columns(a, a.dtype), s, info, u, vh)
    return u, s, vh


def _by_eigenvalues(a: ndarray, info: ndarray, vectors: bool) -> _Factors:
    w, x = library_eigh(reductions.doubled(a), info, vectors)
    u, vh = reductions.singular_vectors_from(x) if vectors else (None, None)
    return u, reductions.singular_values_from(w), vh


def _of_tall(a: ndarray, info: ndarray, vectors: bool, full: bool, waits: bool) -> _Factors:
    (count, m, n), dtype = a.shape, a.dtype
    by_kernel = n < m and n <= providers.spectra.jacobi_order(count, dtype, False)
    # An eigensolver is accurate relative to the norm. LAPACK does better for a graded matrix.
    if not by_kernel and (
        not providers.spectra.doubling_pays(count, n, vectors)
        or (waits and reductions.is_graded(a))
    ):
        return _directly(a, info, vectors, full)
    if m == n:
        return _by_eigenvalues(a, info, vectors)
    q, r = reductions.triangular(a, vectors, full)
    if by_kernel:
        u, s, vh, info[...] = _queue(r, r.dtype, vectors, False, waits=False)
    else:
        u, s, vh = _by_eigenvalues(r, info, vectors)
    if not vectors:
        return None, s, None
    if not full:
        return q @ u, s, vh
    q[..., :n] = q[..., :n] @ u
    return q, s, vh


def _of_large(
    a: ndarray, dtype: numpy.dtype[Any], vectors: bool, full: bool, waits: bool
) -> _Parts:
    wide = a.shape[1] < a.shape[2]
    scaled = Scaled(a.mT if wide else a, dtype, waits)
    u, s, vh = _of_tall(scaled.matrices, scaled.info, vectors, full, waits)
    if vectors:
        u, vh = map(scaled.spoil, (vh.mT, u.mT) if wide else (u, vh))
    return u, scaled.restore(s), vh, scaled.outcomes()


def _of_single_elements(a: ndarray, dtype: numpy.dtype[Any], vectors: bool) -> _Parts:
    padded = zeros((len(a), 2, 1), dtype)
    padded[:, :1] = a
    u, s, vh, outcomes = singular_by_jacobi(padded, dtype, vectors, False)
    return u[:, :1].copy() if vectors else None, s, vh, outcomes


def _of_empty(a: ndarray, dtype: numpy.dtype[Any], vectors: bool, full: bool) -> _Parts:
    count, m, n = a.shape
    k = min(m, n)
    shapes = ((m, m), (n, n)) if full else ((m, k), (k, n))
    u, vh = (
        broadcast_to(eye(*shape, dtype=dtype), (count, *shape)).copy() if vectors else None
        for shape in shapes
    )
    return u, ndarray((count, k), dtype.char.lower()), vh, zeros(count, "i4")


def _queue(a: ndarray, dtype: numpy.dtype[Any], vectors: bool, full: bool, waits: bool) -> _Parts:
    batch, (m, n) = a.shape[:-2], a.shape[-2:]
    a = flat(a)
    # The kernel pads a matrix to a square.
    limit = min(providers.spectra.jacobi_order(len(a), dtype, False), max(32, 2 * min(m, n)))
    if a.size == 0:
        u, s, vh, outcomes = _of_empty(a, dtype, vectors, full)
    elif m == n == 1:
        u, s, vh, outcomes = _of_single_elements(a, dtype, vectors)
    elif max(m, n) <= limit:
        u, s, vh, outcomes = singular_by_jacobi(a, dtype, vectors, full)
    else:
        u, s, vh, outcomes = _of_large(a, dtype, vectors, full, waits)
    if vectors:
        u, vh = u.reshape(batch + u.shape[1:]), vh.reshape(batch + vh.shape[1:])
    return u, s.reshape(*batch, min(m, n)), vh, outcomes


def queued_singular_values(a: ndarray, dtype: numpy.dtype[Any]) -> ndarray:
    """The singular values of a stack, with NaN for a matrix that failed, and no error."""
    _, s, _, outcomes = _queue(a, dtype, False, False, waits=False)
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
    u, s, vh, outcomes = _queue(a, dtype, vectors, full, waits=True)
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
