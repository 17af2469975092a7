"""Eigenvalues and eigenvectors of any square matrices."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy
from numpy.linalg import LinAlgError

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._core.numpy_release import NUMPY_RELEASE
from gpuarray._core.subclassing import wrap_like
from gpuarray._routines.algebra.factors.stacks import flat
from gpuarray._routines.algebra.operands import (
    by_columns,
    check_square,
    empty_by_columns,
    numpy_dtype,
)
from gpuarray._routines.algebra.spectra.outcomes import check
from gpuarray._routines.algebra.spectra.scaling import Scaled
from gpuarray._routines.manipulation import roll
from gpuarray._routines.operands import plain
from gpuarray._routines.selection import where

__all__ = ["EigResult", "all_real", "eig", "eigenpairs", "eigvals"]

_ALWAYS_COMPLEX = NUMPY_RELEASE >= (2, 5)
_SMALL = 64
"""Up to this order double precision, which NumPy always uses, costs nothing."""


class EigResult(NamedTuple):
    """What `eig` returns."""

    eigenvalues: ndarray
    eigenvectors: ndarray


def _unpacked(w: ndarray, packed: ndarray) -> ndarray:
    """Complex vectors, from the real and imaginary parts that a conjugate pair shares."""
    side, v = w.imag[:, None], ndarray(packed.shape, w.dtype)
    v.real[...] = where(side < 0, roll(packed, 1, -1), packed)
    v.imag[...] = where(side > 0, roll(packed, -1, -1), where(side < 0, -packed, 0))
    return v


def eigenpairs(a: ndarray, dtype: numpy.dtype[Any], vectors: bool) -> Any:
    """The complex eigenvalues of a stack, and its complex eigenvectors or None. It waits."""
    n, result = a.shape[-1], dtype.char.upper()
    if a.size == 0:
        return ndarray(a.shape[:-1], result), ndarray(a.shape, result) if vectors else None
    stack = flat(a)
    dtype = numpy.promote_types(dtype, "d") if n <= _SMALL else dtype
    # Balancing can make use of elements that are far below the largest, so few matrices are scaled.
    scaled = Scaled(stack, dtype, True, slack=numpy.finfo(dtype).maxexp * 3 // 8)
    if not scaled.all_finite():
        raise LinAlgError("Array must not contain infs or NaNs")
    w = ndarray(stack.shape[:2], dtype.char.upper())
    v = empty_by_columns(stack.shape, dtype) if vectors else None
    providers.spectra.eig(by_columns(scaled.matrices, dtype), w, scaled.info, v)
    check(scaled.outcomes(), "Eigenvalues")
    if v is not None:
        v = v if dtype.kind == "c" else _unpacked(w, v)
        v = v.astype(result, "C", copy=False).reshape(a.shape)
    return scaled.restore(w).astype(result, copy=False).reshape(a.shape[:-1]), v


def all_real(a: ndarray, w: ndarray) -> bool:
    """Whether `a` has a real dtype and its eigenvalues `w` are real. It waits."""
    return a.dtype.kind != "c" and not w.imag.any()


def _checked(a: Any, vectors: bool) -> Any:
    a = plain(a)
    check_square(a)
    w, v = eigenpairs(a, numpy_dtype(a), vectors)
    if not _ALWAYS_COMPLEX and all_real(a, w):
        return w.real.copy(), v.real.copy() if vectors else None
    return w, v


def eig(a: Any) -> EigResult:
    """The eigenvalues, in no particular order, and right eigenvectors of length 1 as columns.

    They are complex; with a NumPy before 2.5, real if `a` and all eigenvalues are. It waits.
    """
    w, v = _checked(a, True)
    return EigResult(w, wrap_like(v, a))


def eigvals(a: Any) -> ndarray:
    """The eigenvalues, as `eig` gives them. It waits."""
    w: ndarray = _checked(a, False)[0]
    return w
