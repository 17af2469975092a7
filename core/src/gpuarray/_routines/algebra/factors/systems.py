"""Square systems and inverses, by LU factorisation with partial pivoting. All of these wait."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from numpy.linalg import LinAlgError

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.subclassing import wrap_like
from gpuarray._routines.algebra.factors import small
from gpuarray._routines.algebra.factors.stacks import (
    flat,
    raise_on_failure,
    solve_broadcast,
)
from gpuarray._routines.algebra.operands import (
    by_columns,
    check_square,
    empty_by_columns,
    numpy_dtype,
)
from gpuarray._routines.creation import zeros
from gpuarray._routines.operands import plain
from gpuarray._routines.shaping import moveaxis

if TYPE_CHECKING:
    from collections.abc import Sequence

    import numpy

__all__ = ["inv", "inverse", "queued_inverse", "solution", "solve", "tensorinv", "tensorsolve"]


def solution(a: ndarray, b: ndarray, dtype: numpy.dtype[Any]) -> ndarray:
    """`solve` in `dtype`, for a plain and square `a`."""

    def solver(matrices: ndarray, sides: ndarray) -> ndarray:
        if small.is_small(a):
            x = ndarray(sides.shape, dtype)
            info = small.run(small.Task.LU, matrices, dtype, b=sides, x=x)
        else:
            copy, x = by_columns(matrices, dtype), by_columns(sides, dtype)
            info = providers.factors.solve(copy, x) if x.size else providers.factors.lu(copy)[1]
        raise_on_failure(info, a)
        return x

    return to_array(solve_broadcast(solver, a, b, dtype), order="C")


def queued_inverse(a: ndarray, dtype: numpy.dtype[Any]) -> tuple[ndarray, ndarray]:
    """`inverse` without its wait, and a flat `info` that is not zero for a singular matrix."""
    result = ndarray(a.shape, dtype)
    if a.size == 0:
        return result, zeros(math.prod(a.shape[:-2]), "i4")
    if small.is_small(a):
        info = small.run(small.Task.LU, flat(a), dtype, x=flat(result))
    else:
        columns = empty_by_columns(a.shape, dtype)
        info = providers.factors.invert(flat(by_columns(a, dtype)), flat(columns))
        result[...] = columns
    return result, info


def inverse(a: ndarray, dtype: numpy.dtype[Any]) -> ndarray:
    """`inv` in `dtype`, for a plain and square `a`."""
    result, info = queued_inverse(a, dtype)
    raise_on_failure(info, a)
    return result


def solve(a: Any, b: Any) -> ndarray:
    """The `x` for which `a @ x` is `b`. Only a `b` with one axis counts as a vector.

    It waits for the device, and raises `LinAlgError` if a matrix is singular.
    """
    matrices, sides = plain(a), plain(b)
    check_square(matrices)
    x: ndarray = wrap_like(solution(matrices, sides, numpy_dtype(matrices, sides)), b)
    return x


def inv(a: Any) -> ndarray:
    """The inverse of each matrix. It waits for the device, and may raise `LinAlgError`."""
    matrices = plain(a)
    check_square(matrices)
    result: ndarray = wrap_like(inverse(matrices, numpy_dtype(matrices)), a)
    return result


def tensorsolve(a: Any, b: Any, axes: Sequence[int] | None = None) -> ndarray:
    """The `x` for which `tensordot(a, x, x.ndim)` is `b`, with `axes` of `a` moved last. Waits."""
    tensor, sides = plain(a), plain(b)
    for axis in () if axes is None else axes:
        if not 0 <= axis < tensor.ndim:
            raise ValueError(f"axes must lie between 0 and {tensor.ndim - 1}, but got {axes}")
    if axes is not None:
        tensor = moveaxis(tensor, axes, range(-len(axes), 0))
    shape = tensor.shape[sides.ndim - tensor.ndim :]
    n = math.prod(shape)
    if tensor.size != n * n:
        raise LinAlgError(
            f"a of shape {tensor.shape} is not square when it is split after b's {sides.ndim} axes"
        )
    x: ndarray = wrap_like(solve(tensor.reshape(n, n), sides.ravel()).reshape(shape), a)
    return x


def tensorinv(a: Any, ind: int = 2) -> ndarray:
    """The inverse of `a` under `tensordot`, with its first `ind` axes as the rows. Waits."""
    tensor = plain(a)
    if ind <= 0:
        raise ValueError(f"ind must be positive, but is {ind}")
    rows, columns = tensor.shape[:ind], tensor.shape[ind:]
    return inv(tensor.reshape(math.prod(rows), math.prod(columns))).reshape(columns + rows)
