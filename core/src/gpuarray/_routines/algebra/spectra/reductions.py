"""Turns a singular value problem into an easier one. Stacks have three axes, and are scaled."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._routines.algebra.factors.orthogonal import (
    orthogonal_factors,
    reflections,
    upper_part,
)
from gpuarray._routines.creation import zeros
from gpuarray._routines.manipulation import tril
from gpuarray._routines.selection import where

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["doubled", "is_graded", "singular_values_from", "singular_vectors_from", "triangular"]

_GRADING = 1e4


def triangular(a: ndarray, vectors: bool, full: bool = False) -> tuple[Any, ndarray]:
    """Q, or None without `vectors`, and the square R of matrices that are not wide."""
    n = a.shape[2]
    if not vectors:
        return None, upper_part(reflections(a, a.dtype)[0], n)
    q, r = orthogonal_factors(a, a.dtype, full)
    return q, r[:, :n]


def is_graded(a: ndarray) -> bool:
    """Whether some rows or columns are far smaller than others, without being zero. It waits."""
    sizes = abs(a)
    rows, columns = sizes.max(2), sizes.max(1)
    least = rows.max(1, keepdims=True) / _GRADING
    return bool(((rows > 0) & (rows < least)).any() | ((columns > 0) & (columns < least)).any())


def doubled(a: ndarray) -> ndarray:
    """The lower triangle of `[[0, a^H], [a, 0]]` for square matrices, with its halves interleaved.

    Its eigenvalues are the singular values with both signs. In this order, to make it tridiagonal
    is to make `a` bidiagonal.
    """
    count, n, _ = a.shape
    h = zeros((count, 2 * n, 2 * n), a.dtype)
    h[:, 1::2, ::2], h[:, ::2, 1::2] = a, a.conj().mT
    if count > 1:
        # The batched eigensolver stalls on a diagonal of zeros. A shift cancels in the end.
        h.reshape(count, -1)[:, :: 2 * n + 1] = abs(a).max((1, 2))[:, None]
    return tril(h)


def singular_values_from(w: ndarray) -> ndarray:
    """From the ascending eigenvalues of `doubled` matrices."""
    n = w.shape[1] // 2
    s: ndarray = abs(w[:, : n - 1 : -1] - w[:, :n]) / 2
    return s


def _orthonormal(columns: ndarray) -> ndarray:
    q, r = triangular(columns, True)
    return where(r.diagonal(0, 1, 2).real[:, None] < 0, -q, q)


def singular_vectors_from(x: ndarray) -> tuple[ndarray, ndarray]:
    """U and Vh from the eigenvectors of `doubled` matrices, whose halves they nearly are.

    The halves for a small value stray from orthogonal by eps over that value. Taking that out in
    descending order changes the product by eps only, and completes the bases of the null spaces.
    """
    descending = x[:, :, : x.shape[2] // 2 - 1 : -1]
    return _orthonormal(descending[:, 1::2]), _orthonormal(descending[:, ::2]).conj().mT
