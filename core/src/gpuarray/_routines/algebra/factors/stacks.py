"""Brings any leading axes down to one, and says which matrix of a stack failed."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy
from numpy.linalg import LinAlgError

from gpuarray._core.array import ndarray
from gpuarray._routines.operands import with_rank
from gpuarray._routines.shaping import broadcast_to

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = ["first_failure", "flat", "raise_on_failure", "solve_broadcast", "which"]

_MOST_DOWNLOADED = 4096  # more are quicker to reduce first


def flat(a: ndarray) -> ndarray:
    """The matrices along one leading axis."""
    return a if a.ndim == 3 else a.reshape(math.prod(a.shape[:-2]), *a.shape[-2:])


def first_failure(info: ndarray) -> int | None:
    """The position of the first element that is not zero. Waits."""
    if info.size > _MOST_DOWNLOADED and not info.any():
        return None
    (failures,) = info.get().nonzero()
    return int(failures[0]) if failures.size else None


def which(position: int, a: ndarray) -> str:
    """The end of a message about one matrix of `a`."""
    if a.ndim <= 2:
        return ""
    return f" at index {tuple(map(int, numpy.unravel_index(position, a.shape[:-2])))} of the stack"


def raise_on_failure(info: ndarray, a: ndarray, problem: str = "Singular matrix") -> None:
    """`LinAlgError` unless `info` is zero for each matrix of `a`. Waits."""
    if (position := first_failure(info)) is not None:
        raise LinAlgError(problem + which(position, a))


def solve_broadcast(
    solver: Callable[[ndarray, ndarray], ndarray], a: ndarray, b: ndarray, dtype: numpy.dtype[Any]
) -> ndarray:
    """Applies a solver for flat stacks of equal length. `b` may be one vector.

    The right-hand sides that share a matrix become columns of one, so no matrix is repeated.
    """
    if b.ndim == 1 and b.shape[0] == a.shape[-1]:
        return solve_broadcast(solver, a, b[:, None], dtype)[..., 0]
    if b.ndim < 2 or b.shape[-2] != a.shape[-1]:
        raise ValueError(
            f"the shapes {a.shape} and {b.shape} are incompatible: b must be a vector, a matrix "
            f"or a stack of matrices with {a.shape[-1]} rows"
        )
    if a.shape[:-2] == b.shape[:-2] and a.size:
        return solver(flat(a), flat(b)).reshape(b.shape)
    shape = (*numpy.broadcast_shapes(a.shape[:-2], b.shape[:-2]), *b.shape[-2:])
    if 0 in shape[:-1]:
        return ndarray(shape, dtype)
    rank = len(shape)
    extents = with_rank(a, rank).shape[:-2]
    shared = [axis for axis, extent in enumerate(extents) if extent != shape[axis]]
    order = [*(axis for axis in range(rank - 1) if axis not in shared), *shared, rank - 1]
    sides, a = broadcast_to(b, shape).transpose(order), flat(a)
    x = solver(a, sides.reshape(*a.shape[:2], sides.size // math.prod(a.shape[:2])))
    return x.reshape(sides.shape).transpose([order.index(axis) for axis in range(rank)])
