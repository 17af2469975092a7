"""Calls the library's Hermitian eigensolver, and does not take its word for the result.

cuSOLVER 12.0 squares without scaling as it makes a matrix tridiagonal, at least up to order 2,100.
Elements may be tiny from the start, and what is left of a matrix of low rank shrinks by eps at each
step. Once the squares underflow it fails, or returns wrong values and vectors as a success. Its
batched routine also stalls on some matrices.
Only the vectors show this clearly, so they are computed even where the values alone are wanted.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._routines.algebra.operands import by_columns, empty_by_columns
from gpuarray._routines.algebra.products import vecdot
from gpuarray._routines.creation import zeros
from gpuarray._routines.manipulation import tril
from gpuarray._routines.matrices import eye
from gpuarray._routines.ranges import arange
from gpuarray._routines.ufuncs import sin

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = ["library_eigh"]


def _noise(count: int, dtype: DTypeLike) -> ndarray:
    """Values between -1 and 1 with no pattern, the same at every call."""
    noise: ndarray = sin(arange(1.0, count + 1) ** 2).astype(dtype, copy=False)
    return noise


def _solved(a: ndarray, info: ndarray, vectors: bool = True) -> tuple[ndarray, ndarray]:
    v, w = by_columns(a, a.dtype), ndarray(a.shape[:2], a.dtype.char.lower())
    providers.spectra.eigh(v, w, info, vectors)
    return w, v


def _dithered(a: ndarray, info: ndarray) -> tuple[ndarray, ndarray]:
    """Solves matrices that are changed in the last place, which gives each of them full rank."""
    floor = abs(a).max((1, 2), keepdims=True) * 2.0**-100
    noise = _noise(a[0].size, "d").reshape(a.shape[1:])
    return _solved(a + noise * (a * 2.0**-52 + floor), info)


def _by_singular_values(a: ndarray, info: ndarray) -> tuple[ndarray, ndarray]:
    """Slow but sure: once a shift has made a matrix definite, its SVD diagonalises it."""
    whole = a + tril(a, -1).mT.conj()
    shift = 1.01 * (abs(whole @ whole) ** 2).sum((1, 2))[:, None] ** 0.25
    definite = by_columns(whole + shift[..., None] * eye(a.shape[1]), a.dtype)
    u, vh = empty_by_columns(a.shape, a.dtype), empty_by_columns(a.shape, a.dtype)
    values = ndarray(a.shape[:2], "d")
    providers.spectra.svd(definite, values, info, u, vh)
    return values[:, ::-1] - shift, u[..., ::-1]


def _is_sound(w: ndarray, v: ndarray, info: ndarray) -> ndarray:
    """Whether each result came from a unitary change of basis. No product here may use TF32."""
    n = w.shape[1]
    allowed, probe = (32 + 16 * n**0.5) * float(numpy.finfo(v.dtype).eps), _noise(n, v.dtype)
    back = vecdot(v, vecdot(probe, v)[..., None], axis=1)
    sound: ndarray = abs(back - probe).max(1) <= allowed
    return sound & (w[:, 1:] >= w[:, :-1]).all(1) & (info == 0)


def _repair(a: ndarray, w: ndarray, v: ndarray, info: ndarray) -> None:
    """Replaces each unsound result with one that is found in double precision."""
    failed = numpy.flatnonzero(~_is_sound(w, v, info).get())
    if not failed.size:
        return
    a, status = a[failed].astype(numpy.promote_types(a.dtype, "d")), zeros(failed.size, "i4")
    values, basis = _dithered(a, status)
    w[failed], v[failed], info[failed] = values, basis, status
    again = numpy.flatnonzero(~_is_sound(values, basis, status).get())
    if again.size:
        failed, status = failed[again], zeros(again.size, "i4")
        w[failed], v[failed] = _by_singular_values(a[again], status)
        info[failed] = status


def library_eigh(a: ndarray, info: ndarray, vectors: bool) -> tuple[ndarray, Any]:
    """Eigenvalues, and eigenvectors or None, of scaled matrices that are zero above the diagonal.

    It sets `info` where one failed. It waits for a library whose results need a check.
    """
    reliable = providers.spectra.eigh_is_reliable(a)
    w, v = _solved(a, info, vectors or not reliable)
    if not reliable:
        _repair(a, w, v, info)
    return w, v if vectors else None
