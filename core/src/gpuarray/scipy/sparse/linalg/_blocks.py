"""Blocks of vectors with their products, and the small dense problems that they give."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from gpuarray._core.construction import to_array
from gpuarray._routines.algebra.derived.norms import norm
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray.scipy.sparse.linalg._vectors import epsilon, wide

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray

__all__ = ["Block", "gram", "joined", "orthonormal", "rayleigh_ritz", "whitening"]


class Block(NamedTuple):
    """Columns, and their products with B and A. Without a B, `B` is the same array as `X`."""

    X: ndarray
    B: ndarray
    A: Any = None

    def times(self, change: NDArray[Any]) -> Block:
        dtype = numpy.result_type(*(part.dtype for part in self if part is not None))
        factor = to_array(change.astype(dtype))
        X = self.X @ factor
        return Block(
            X,
            X if self.B is self.X else self.B @ factor,
            None if self.A is None else self.A @ factor,
        )

    def residuals(self, values: NDArray[Any]) -> ndarray:
        R: ndarray = self.A - self.B * to_array(values.astype(self.A.dtype.char.lower()))
        return R

    def columns(self, key: slice) -> Block:
        X = self.X[:, key]
        return Block(X, X if self.B is self.X else self.B[:, key], self.A[:, key])


def joined(blocks: Sequence[Block]) -> Block:
    X, B, A = zip(*blocks, strict=True)
    whole = concatenate(X, axis=1)
    return Block(whole, whole if B[0] is X[0] else concatenate(B, axis=1), concatenate(A, axis=1))


def gram(left: ndarray, right: ndarray) -> NDArray[Any]:
    """The Hermitian part of `left^H right`, on the host and in double precision."""
    product: NDArray[Any] = (left.conj().T @ right).get()
    if not numpy.isfinite(product).all():
        raise ValueError("lobpcg met an inf or a NaN: check A, B, M and X")
    product = product.astype(wide(product.dtype))
    hermitian: NDArray[Any] = (product + product.conj().T) / 2
    return hermitian


def whitening(products: NDArray[Any], least: float) -> NDArray[Any]:
    """What makes vectors with these inner products orthonormal.

    It leaves out the directions whose squared length is not above `least`.
    """
    squares, directions = numpy.linalg.eigh(products)
    kept = squares > least
    change: NDArray[Any] = directions[:, kept] / numpy.sqrt(squares[kept])
    return change


def orthonormal(
    X: ndarray, times_B: Callable[[ndarray], ndarray], against: Sequence[Block] = ()
) -> Block:
    """A B-orthonormal basis of what `X` adds to the B-orthonormal blocks `against`.

    Dependent columns are dropped. A round that cancels much is followed by another.
    """
    X = X / abs(X).max(axis=0).clip(numpy.finfo(X.dtype).tiny)  # so that the squares are in range
    for _ in range(3):
        taken: Any = 0
        for other in against:
            parts = other.B.conj().T @ X
            X, taken = X - other.X @ parts, taken + norm(parts, axis=0) ** 2
        block = Block(X, times_B(X))
        products = gram(block.X, block.B)
        before = abs(products.diagonal()) + (taken.get() if against else 0)
        scales = numpy.divide(1, numpy.sqrt(before), out=numpy.zeros(len(before)), where=before > 0)
        products *= numpy.outer(scales, scales)
        eps = epsilon(X.dtype)
        change = whitening(products, 8 * eps * max(eps, abs(products).sum(axis=0).max()))
        block = block.times(scales[:, None] * change)
        X = block.X
        if not change.size or abs(change).max() < 4:
            break
    return block


def rayleigh_ritz(basis: Block, largest: bool) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The Ritz values from the wanted end, their coordinates, and the basis's inner products."""
    products = gram(basis.X, basis.B)
    change = whitening(products, 16 * epsilon(basis.X.dtype))
    values, vectors = numpy.linalg.eigh(change.conj().T @ gram(basis.X, basis.A) @ change)
    order = slice(None, None, -1 if largest else 1)
    return values[order], change @ vectors[:, order], products
