"""Eigenvalues and eigenvectors of real symmetric and complex Hermitian matrices."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._core.subclassing import wrap_like
from gpuarray._routines.algebra.factors.stacks import flat
from gpuarray._routines.algebra.operands import check_square, numpy_dtype
from gpuarray._routines.algebra.spectra.jacobi import hermitian_by_jacobi
from gpuarray._routines.algebra.spectra.outcomes import check
from gpuarray._routines.algebra.spectra.scaling import Scaled
from gpuarray._routines.algebra.spectra.verification import library_eigh
from gpuarray._routines.creation import ones
from gpuarray._routines.manipulation import tril
from gpuarray._routines.operands import plain

__all__ = ["EighResult", "diagonalize", "eigh", "eigvalsh", "mirrored"]


class EighResult(NamedTuple):
    """What `eigh` returns."""

    eigenvalues: ndarray
    eigenvectors: ndarray


def _lower_half(a: ndarray, lower: bool) -> ndarray:
    half = tril(a if lower else a.mT.conj())
    if half.dtype.kind == "c":
        half = half.astype(half.dtype, "C", copy=False)
        half.reshape(*a.shape[:-2], a.shape[-1] ** 2).imag[..., :: a.shape[-1] + 1] = 0
    return half


def mirrored(a: ndarray, lower: bool) -> ndarray:
    """The Hermitian matrices that one triangle of `a` stands for."""
    half = _lower_half(a, lower)
    return half + tril(half, -1).mT.conj()


def _by_library(
    a: ndarray, dtype: numpy.dtype[Any], lower: bool, vectors: bool
) -> tuple[ndarray, ndarray | None, ndarray]:
    scaled = Scaled(_lower_half(a, lower), dtype, True)
    w, v = library_eigh(scaled.matrices, scaled.info, vectors)
    return scaled.restore(w), scaled.spoil(v) if vectors else None, scaled.outcomes()


def diagonalize(a: ndarray, dtype: numpy.dtype[Any], lower: bool, vectors: bool) -> Any:
    """The eigenvalues of a stack, and its eigenvectors or None. It waits."""
    n, count = a.shape[-1], math.prod(a.shape[:-2])
    if n == 1 or a.size == 0:
        w = a.real.reshape(a.shape[:-1]).astype(dtype.char.lower(), "C")
        return w, ones(a.shape, dtype) if vectors else None
    method = (
        hermitian_by_jacobi
        if n <= providers.spectra.jacobi_order(count, dtype, True)
        else _by_library
    )
    w, v, outcomes = method(flat(a), dtype, lower, vectors)
    # LAPACK has a formula for order 2, which passes NaN on. Its iteration fails on it.
    check(outcomes, "Eigenvalues", passes_nan=n == 2)
    return w.reshape(a.shape[:-1]), None if v is None else v.reshape(a.shape)


def _checked(a: Any, triangle: str, vectors: bool) -> Any:
    if triangle.upper() not in ("L", "U"):
        raise ValueError(f"UPLO must be 'L' or 'U', but is {triangle!r}")
    a = plain(a)
    check_square(a)
    return diagonalize(a, numpy_dtype(a), triangle.upper() == "L", vectors)


def eigh(a: Any, UPLO: str = "L") -> EighResult:
    """The ascending eigenvalues of Hermitian matrices, and orthonormal eigenvectors as columns.

    Only the triangle `UPLO` is read. A vector's sign or phase may differ from NumPy's. It waits.
    """
    w, v = _checked(a, UPLO, True)
    return EighResult(w, wrap_like(v, a))


def eigvalsh(a: Any, UPLO: str = "L") -> ndarray:
    """The ascending eigenvalues of Hermitian matrices, from the triangle `UPLO`. It waits."""
    w: ndarray = _checked(a, UPLO, False)[0]
    return w
