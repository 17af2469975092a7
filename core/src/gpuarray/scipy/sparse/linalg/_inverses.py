"""The inverses that `eigsh` needs when the user gives none."""

from __future__ import annotations

import contextlib
import functools
import math
from typing import TYPE_CHECKING, Any

from gpuarray._routines.creation import zeros_like
from gpuarray._routines.matrices import eye
from gpuarray.scipy import sparse
from gpuarray.scipy.linalg import lu_factor, lu_solve
from gpuarray.scipy.sparse.linalg._conjugate_gradient import cg
from gpuarray.scipy.sparse.linalg._direct import factorized
from gpuarray.scipy.sparse.linalg._matrices import is_sparse
from gpuarray.scipy.sparse.linalg._minres import minres
from gpuarray.scipy.sparse.linalg._operator import LinearOperator
from gpuarray.scipy.sparse.linalg._operator_kinds import FunctionOperator, MatrixLinearOperator
from gpuarray.scipy.sparse.linalg._vectors import epsilon, length

if TYPE_CHECKING:
    import numpy

    from gpuarray._core.array import ndarray

__all__ = ["inverse"]


def _factorised(A: Any, dtype: numpy.dtype[Any], sigma: float, M: Any) -> Any:
    n = A.shape[0]
    if is_sparse(A) and (M is None or is_sparse(M)):
        if sigma:
            A = A.astype(dtype) - sigma * (sparse.eye_array(n, dtype=dtype) if M is None else M)
        return factorized(A.astype(dtype).tocsr())
    A, M = (part.toarray() if is_sparse(part) else part for part in (A, M))
    if sigma:
        A = A.astype(dtype) - sigma * (eye(n, dtype=dtype) if M is None else M)
    factors = lu_factor(A.astype(dtype))
    if not factors[0].diagonal().all():
        raise ValueError("the matrix that eigsh must invert is singular: give another sigma or M")
    return functools.partial(lu_solve, factors, check_finite=False)


def _iterate(A: LinearOperator, is_definite: bool, b: ndarray) -> ndarray:
    eps, size, x, r = epsilon(b.dtype), length(b), zeros_like(b), b
    # The second round mends what the recurrences' own rounding has left.
    for rtol in (eps**0.75, eps**0.4):
        x += (cg if is_definite else minres)(A, r, rtol=rtol, maxiter=20 * b.size)[0]
        r = b - A.matvec(x)
    if not (residual := length(r)) <= math.sqrt(eps) * size:
        raise ValueError(
            f"an inner solve of eigsh left a residual of {residual / size:.1e}: the operator may "
            "be singular; pass OPinv or Minv"
        )
    return x


def inverse(
    A: LinearOperator,
    dtype: numpy.dtype[Any],
    sigma: float = 0.0,
    M: LinearOperator | None = None,
    is_definite: bool = False,
) -> LinearOperator:
    """Of `A - sigma M`: by factors if both are matrices and those fit, or else by iterating."""
    M, solve = M if sigma else None, None
    if isinstance(A, MatrixLinearOperator) and isinstance(M, MatrixLinearOperator | None):
        with contextlib.suppress(MemoryError):
            solve = _factorised(A.A, dtype, sigma, M and M.A)
    if solve is None:
        shifted = A - sigma * (M or A**0) if sigma else A
        solve = functools.partial(_iterate, shifted, is_definite)
    return FunctionOperator(A.shape, solve, dtype=dtype)
