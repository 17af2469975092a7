"""Norms of vectors and matrices."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from numpy.lib.array_utils import normalize_axis_tuple

from gpuarray._core.fold_types import is_inexact, widened
from gpuarray._routines.algebra.derived.magnitudes import (
    euclidean,
    largest,
    smallest,
    total,
    with_kept_axes,
)
from gpuarray._routines.algebra.operands import numpy_dtype
from gpuarray._routines.algebra.spectra.singular import queued_singular_values
from gpuarray._routines.operands import plain
from gpuarray._routines.shaping import moveaxis
from gpuarray._routines.ufuncs import absolute

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["matrix_norm", "norm", "vector_norm"]

_FROBENIUS = (None, "fro", "f")
_VECTOR_ORDERS = {
    None: euclidean,
    2: euclidean,
    1: total,
    math.inf: largest,
    -math.inf: smallest,
}


def _inexact(value: Any) -> ndarray:
    x = plain(value)
    return x if is_inexact(x.dtype) else x.astype("f8")


def _read_order(order: Any) -> float | str | None:
    return order if order is None or isinstance(order, str) else float(order)


def _of_vectors(x: ndarray, order: Any, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    order = _read_order(order)
    if isinstance(order, str):
        raise ValueError(f"Invalid norm order {order!r} for vectors: it must be a number")
    if order in _VECTOR_ORDERS:
        return _VECTOR_ORDERS[order](x, axes, keepdims)
    assert order is not None
    real = x.real.dtype
    if order == 0:
        return (x != 0).sum(axes, real, keepdims=keepdims)
    powers = absolute(x, dtype=widened(real))
    powers **= order
    result: ndarray = powers.sum(axes, keepdims=keepdims) ** (1 / order)
    return result.astype(real, copy=False)


def _from_singular_values(x: ndarray, order: float | str, axes: tuple[int, ...]) -> ndarray:
    values = queued_singular_values(moveaxis(x, axes, (-2, -1)), numpy_dtype(x))
    if order == "nuc":
        return values.sum(-1)
    return values.max(-1, initial=0) if order == 2 else values.min(-1)


def _of_matrices(x: ndarray, order: Any, axes: tuple[int, ...], keepdims: bool) -> ndarray:
    order = _read_order(order)
    if order in _FROBENIUS:
        return euclidean(x, axes, keepdims)
    if order in (2, -2, "nuc"):
        result = _from_singular_values(x, order, axes)
    elif order in (1, -1, math.inf, -math.inf):
        summed, compared = axes if order in (1, -1) else axes[::-1]
        sums = total(x, (summed,), False)
        compared -= compared > summed
        result = sums.max(compared, initial=0) if order in (1, math.inf) else sums.min(compared)
    else:
        raise ValueError(
            f"Invalid norm order {order!r} for matrices: use 'fro', 'nuc', or 1, 2 or inf of "
            "either sign"
        )
    return with_kept_axes(result, x, axes) if keepdims else result


def _read_axes(axis: Any, rank: int) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(rank))
    if not isinstance(axis, tuple):
        try:
            axis = int(axis)
        except (TypeError, ValueError) as error:
            raise TypeError(f"axis must be None, an integer or a tuple, not {axis!r}") from error
    return normalize_axis_tuple(axis, rank)


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> ndarray:
    """The norm of vectors along one axis, or of matrices in two. It does not wait.

    With neither `ord` nor `axis`, it is the Euclidean norm of all the elements. Vectors take any
    number as `ord`, and matrices "fro", "nuc", or 1, 2 or inf of either sign.
    """
    x = _inexact(x)
    if axis is None and ord is None:
        return euclidean(x, None, keepdims)
    axes = _read_axes(axis, x.ndim)
    if len(axes) not in (1, 2):
        raise ValueError(
            f"a norm is taken over one axis or two, not {len(axes)} of shape {x.shape}: choose "
            "them with `axis`, or use vector_norm"
        )
    return (_of_vectors if len(axes) == 1 else _of_matrices)(x, ord, axes, keepdims)


def vector_norm(x: Any, /, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> ndarray:
    """The norm of vectors that run over any number of axes, by default all. It does not wait."""
    x = _inexact(x)
    return _of_vectors(x, ord, _read_axes(axis, x.ndim), keepdims)


def matrix_norm(x: Any, /, *, keepdims: bool = False, ord: Any = "fro") -> ndarray:
    """The `norm` of each matrix in the last two axes."""
    return norm(x, ord, (-2, -1), keepdims)
