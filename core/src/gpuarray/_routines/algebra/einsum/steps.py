"""The three operations that make up an Einstein sum: sums, products and contractions of pairs.

Each computes in `dtype`, and writes to `out` if it is given one, which must have that dtype.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

from gpuarray._routines.algebra.einsum.matrices import lower
from gpuarray._routines.algebra.products import matmul
from gpuarray._routines.ufuncs import multiply

if TYPE_CHECKING:
    from collections.abc import Sequence

    from gpuarray._core.array import ndarray
    from gpuarray._core.fold_types import DType

__all__ = ["Contraction", "Product", "Step", "Sum", "pair_step"]


class Step(Protocol):
    """One operation. It depends on labels alone, so it also serves slices of the operands."""

    def run(self, operands: Sequence[ndarray], dtype: DType, out: ndarray | None) -> ndarray: ...


class Sum:
    """Sums one array over the labels that are not kept, and puts the others in order."""

    def __init__(self, labels: str, kept: str) -> None:
        summed = [label for label in labels if label not in kept]
        self._axes = tuple(map(labels.index, (*kept, *summed)))
        self._summed = tuple(range(len(kept), len(labels)))

    def run(self, operands: Sequence[ndarray], dtype: DType, out: ndarray | None) -> ndarray:
        total: ndarray = operands[0].transpose(self._axes).sum(self._summed, dtype, out)
        return total


class Product:
    """Multiplies two arrays, and keeps every label."""

    def __init__(self, first: str, second: str, kept: str) -> None:
        self._views = [self._alignment(labels, kept) for labels in (first, second)]

    @staticmethod
    def _alignment(labels: str, kept: str) -> tuple[tuple[int, ...], Any] | None:
        if kept.endswith(labels):
            return None
        axes = tuple(labels.index(label) for label in kept if label in labels)
        return axes, tuple(slice(None) if label in labels else None for label in kept)

    def run(self, operands: Sequence[ndarray], dtype: DType, out: ndarray | None) -> ndarray:
        (a, b), (first, second) = operands, self._views
        if first is not None:
            a = a.transpose(first[0])[first[1]]
        if second is not None:
            b = b.transpose(second[0])[second[1]]
        product: ndarray = (
            multiply(a, b, out)
            if a.dtype is dtype and b.dtype is dtype
            else multiply(a, b, out, dtype=dtype, casting="unsafe")
        )
        return product


class Contraction:
    """Multiplies two arrays, and sums over some of the labels that they share."""

    def __init__(self, first: str, second: str, kept: str) -> None:
        self._terms = first, second, kept

    def run(self, operands: Sequence[ndarray], dtype: DType, out: ndarray | None) -> ndarray:
        a, b = operands
        if a.dtype is not dtype or b.dtype is not dtype:
            a, b = a.astype(dtype, copy=False), b.astype(dtype, copy=False)
        strides = a.strides, b.strides, None if out is None else out.strides
        swapped, left, right, target, split, axes = lower(self._terms, (a.shape, b.shape), strides)
        a, b = (left.of(b), right.of(a)) if swapped else (left.of(a), right.of(b))
        if out is not None and target is not None:
            matmul(a, b, out=target.of(out))
            return out
        product: ndarray = matmul(a, b)
        if split is not None:
            product = product.reshape(split)
        if axes is not None:
            product = product.transpose(axes)
        if out is None:
            return product
        out[...] = product
        return out


def pair_step(first: str, second: str, kept: str) -> Step:
    """The step for two arrays, each of whose labels is shared or kept."""
    return (Product if set(first) <= set(kept) else Contraction)(first, second, kept)
