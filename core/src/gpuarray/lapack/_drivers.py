"""Square, positive definite and least-squares systems. Each waits, to learn whether it failed."""

from __future__ import annotations

from typing import Any

import numpy
from numpy.linalg import LinAlgError

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._routines.algebra.factors.definite import definite_factor
from gpuarray._routines.algebra.factors.orthogonal import reflections, upper_part
from gpuarray._routines.algebra.factors.systems import solution
from gpuarray._routines.algebra.factors.triangular import Triangle, substitute
from gpuarray._routines.algebra.operands import check_square
from gpuarray._routines.creation import zeros
from gpuarray._routines.operands import plain
from gpuarray.lapack import _refinement
from gpuarray.lapack._rank import lacks_rank

__all__ = ["gels", "gesv", "posv"]

_PRECISIONS = ("float32", "tf32", "bfloat16", "float16")
_MOST_GROWTH = 1e6


def _system(a: Any, b: Any, precision: str | None, stacked: bool = False) -> list[ndarray]:
    """Both in their common dtype, and `b` as matrices."""
    if precision is not None and precision not in _PRECISIONS:
        raise ValueError(
            f"lowest_precision must be None or one of {_PRECISIONS}, but got {precision!r}"
        )
    if stacked:
        check_square(a)
    elif a.ndim != 2:
        raise ValueError(f"a must be a matrix, but has shape {a.shape}")
    if a.shape[:-1] not in (b.shape, b.shape[:-1]):
        raise ValueError(
            f"for a of shape {a.shape}, b must have shape {a.shape[:-1]}, or that and one more "
            f"axis, but has {b.shape}"
        )
    dtype = numpy.result_type(*(numpy.promote_types(each.dtype, "f") for each in (a, b)))
    sides = b if b.ndim == a.ndim else b[..., None]
    return [each.astype(dtype, copy=False) for each in (a, sides)]


def _refined(a: ndarray, b: ndarray, precision: str | None, method: Any) -> ndarray | None:
    if precision is None or a.size == 0 or b.size == 0:
        return None
    x = None
    if method is not _refinement.by_cholesky:
        square = method is _refinement.by_elimination
        x = providers.systems.refined_solution(a, b, precision, square)
    # A solution this large means a matrix that the low precision cannot tell from a singular one.
    if x is not None and not (abs(a).max() * abs(x).max(0) <= _MOST_GROWTH * abs(b).max(0)).all():
        return None
    if x is not None and not _refinement.is_accurate(a, x, b):
        x = None
    return method(a, b) if x is None and a.dtype.char in "dD" else x


def gesv(a: Any, b: Any, *, lowest_precision: str | None = None) -> ndarray:
    """Solves `a @ x = b` by LU factorisation. A device array `b` receives `x`, and is returned.

    With `lowest_precision` ("float32", "tf32", "bfloat16" or "float16"), `a` may be factored in a
    precision that low, and `x` is refined to the operands' own. It waits for the device. If `a` is
    singular it raises `LinAlgError`, and leaves `b` as it was.
    """
    given = plain(b)
    matrix, sides = _system(plain(a), given, lowest_precision)
    check_square(matrix)
    if isinstance(b, ndarray) and b.dtype != matrix.dtype:
        raise TypeError(f"b receives a solution of {matrix.dtype}, but has dtype {b.dtype}")
    x = _refined(matrix, sides, lowest_precision, _refinement.by_elimination)
    x = (solution(matrix, sides, matrix.dtype) if x is None else x).reshape(given.shape)
    if not isinstance(b, ndarray):
        return x
    given[...] = x
    return b


def posv(a: Any, b: Any, *, lowest_precision: str | None = None) -> ndarray:
    """The `x` for which `a @ x` is `b`, from the lower triangle of a positive definite `a`.

    `a` may be a stack, with a vector or a matrix in `b` for each. `lowest_precision` is as in
    `gesv`. It waits for the device, and raises `LinAlgError` if `a` is not positive definite.
    """
    given = plain(b)
    matrices, sides = _system(plain(a), given, lowest_precision, stacked=True)
    x = _refined(matrices, sides, lowest_precision, _refinement.by_cholesky)
    if x is None:
        factor = definite_factor(matrices, matrices.dtype, upper=False, by_rows=False)
        x = substitute(factor, sides, matrices.dtype, Triangle(True), Triangle(True, "C"))
    return x.reshape(given.shape)


def _least_squares(a: ndarray, b: ndarray) -> ndarray:
    (m, n), dtype = a.shape, a.dtype
    if a.size == 0 or b.size == 0:
        return zeros((n, b.shape[1]), dtype)
    packed, scales = reflections(a if m >= n else a.conj().T, dtype)
    r = upper_part(packed, min(m, n))
    if m >= n:
        rotated = b.copy("F")
        providers.systems.apply_reflections(packed, scales, rotated, adjoint=True)
        x = substitute(r, rotated[:n], dtype, Triangle(False))
    else:
        x = zeros((n, b.shape[1]), dtype, "F")
        x[:m] = substitute(r, b, dtype, Triangle(False, "C"))
        providers.systems.apply_reflections(packed, scales, x, adjoint=False)
    if lacks_rank(r, max(m, n)):
        raise LinAlgError(f"a of shape {a.shape} does not have full rank: use linalg.lstsq")
    return x


def gels(a: Any, b: Any, *, lowest_precision: str | None = None) -> ndarray:
    """The `x` that minimises `norm(a @ x - b)`, or for a wide `a` the shortest exact one, by QR.

    `lowest_precision` is as in `gesv`. It waits for the device, and raises `LinAlgError` if the
    factors show that `a` does not have full rank.
    """
    given = plain(b)
    matrix, sides = _system(plain(a), given, lowest_precision)
    x = _refined(matrix, sides, lowest_precision, _refinement.by_reflections)
    x = _least_squares(matrix, sides) if x is None else x
    return x if given.ndim == 2 else x[:, 0]
