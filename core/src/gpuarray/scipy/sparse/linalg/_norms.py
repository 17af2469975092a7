"""Norms and powers of sparse matrices."""

from __future__ import annotations

import math
import numbers
import operator
from typing import TYPE_CHECKING, Any

from gpuarray._routines.algebra.derived.norms import norm as dense_norm
from gpuarray._routines.creation import zeros
from gpuarray.scipy import sparse
from gpuarray.scipy.sparse.linalg._matrices import as_matrix, is_sparse
from gpuarray.scipy.sparse.linalg._svds import svds
from gpuarray.scipy.sparse.linalg._vectors import floating

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["matrix_power", "norm"]

_FROBENIUS = (None, "f", "fro")


def _read_axes(axis: Any, shape: tuple[int, ...]) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(len(shape)))
    axes = axis if isinstance(axis, tuple) else (axis,)
    if not all(isinstance(each, numbers.Integral) for each in axes):
        raise TypeError(f"name the axes by integers, alone or in a tuple, not by {axis!r}")
    if not axes or not all(-len(shape) <= each < len(shape) for each in axes):
        raise ValueError(f"Invalid axis {axis} for the shape {shape}")
    axes = tuple(operator.index(each) % len(shape) for each in axes)
    if len(set(axes)) < len(axes):
        raise ValueError(f"Duplicate axes: {axis}")
    return axes


def _of_lines(sizes: Any, order: Any, axis: int) -> Any:
    """Of each row or column of a CSR array of magnitudes, which it overwrites."""
    if order in (math.inf, -math.inf):
        if order > 0 and sizes.shape[axis] == 0:
            return zeros(sizes.shape[1 - axis], sizes.dtype)
        return (sizes.max if order > 0 else sizes.min)(axis=axis).toarray().ravel()
    if order == 0:
        return (sizes != 0).sum(axis=axis)
    if order == 1:
        return sizes.sum(axis=axis)
    order = 2 if order is None else order
    if isinstance(order, str):
        raise ValueError(f"a vector has no norm of order {order!r}")
    sizes.data **= order
    return sizes.sum(axis=axis) ** (1 / order)


def _of_matrix(sizes: Any, order: Any, axes: tuple[int, ...]) -> Any:
    if order not in (1, -1, math.inf, -math.inf):
        raise ValueError(f"a matrix has no norm of order {order!r}")
    sums = sizes.sum(axis=axes[abs(order) != 1])
    return sums.max(initial=0) if order > 0 else sums.min()


def norm(x: Any, ord: Any = None, axis: Any = None) -> ndarray:
    """A norm of a sparse matrix, or of each of its rows or columns.

    The spectral norm, `ord=2`, comes from `svds`.
    """
    if not is_sparse(x):
        raise TypeError(f"input is not sparse but {type(x).__name__}: use gpuarray.linalg.norm")
    axes = _read_axes(axis, x.shape)
    a = sparse.csr_array(as_matrix(x), copy=True)
    a.sum_duplicates()
    a = a.astype(floating(a.dtype), copy=False)
    if len(axes) == a.ndim and ord in _FROBENIUS:
        return dense_norm(a.data)
    result: ndarray
    if a.ndim == 1:
        result = _of_lines(abs(a).reshape(1, -1).tocsr(), ord, 1)[0]
    elif len(axes) == 1:
        result = _of_lines(abs(a), ord, axes[0])
    elif ord == -2:
        raise NotImplementedError("ord=-2 is not implemented: use svds with which='SM'")
    elif ord != 2:
        result = _of_matrix(abs(a), ord, axes)
    elif min(a.shape) <= 1:
        result = dense_norm(a.data)
    else:
        result = svds(a, 1, return_singular_vectors=False, rng=0)[0]
    return result


def matrix_power(A: Any, power: int) -> Any:
    """A square sparse matrix to a power that is not negative, by repeated squaring."""
    base = as_matrix(A)
    if base.ndim != 2 or base.shape[0] != base.shape[1]:
        raise TypeError(f"only a square matrix has powers, but the shape is {base.shape}")
    if not isinstance(power, numbers.Integral) or power < 0:
        raise ValueError(f"the exponent must be an integer, 0 or more, but got {power!r}")
    if power == 0:
        return sparse.eye_array(base.shape[0], dtype=base.dtype)
    result = base.copy() if power == 1 else base
    for bit in f"{power:b}"[1:]:
        result = result @ result
        if bit == "1":
            result = result @ base
    return result
