"""`eigsh`: its arguments, and the operators of its generalised and shifted problems."""

from __future__ import annotations

import operator
import warnings
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.construction import to_array
from gpuarray.scipy.linalg import eigh
from gpuarray.scipy.sparse.linalg._failures import ArpackNoConvergence, shortfall
from gpuarray.scipy.sparse.linalg._inverses import inverse
from gpuarray.scipy.sparse.linalg._lanczos_pairs import lanczos_pairs
from gpuarray.scipy.sparse.linalg._maps import Map
from gpuarray.scipy.sparse.linalg._matrices import as_matrix, is_matrix, is_sparse
from gpuarray.scipy.sparse.linalg._square_systems import square_operator
from gpuarray.scipy.sparse.linalg._vectors import floating

if TYPE_CHECKING:
    from gpuarray.scipy.sparse.linalg._operator import LinearOperator

__all__ = ["eigsh"]

_ENDS = ("LM", "SM", "LA", "SA", "BE")
# From the eigenvalues of each mode's operator back to those of the problem.
_MODES = {
    "normal": lambda theta, sigma: sigma + 1 / theta,
    "buckling": lambda theta, sigma: sigma * theta / (theta - 1),
    "cayley": lambda theta, sigma: sigma * (theta + 1) / (theta - 1),
}


def _all_pairs(A: Any, M: Any, k: int, with_vectors: bool) -> Any:
    message = f"k >= N: {k} eigenvalues are too many for a Krylov method, so eigh finds all"
    warnings.warn(message, RuntimeWarning, stacklevel=3)
    M = as_matrix(M).toarray() if is_sparse(M) else M
    for name, matrix in (("A", A), ("M", M)):
        if matrix is not None and (is_sparse(matrix) or not is_matrix(matrix)):
            raise TypeError(f"with k >= N, {name} must be a dense array: convert it, or reduce k")
    return eigh(A, M, eigvals_only=not with_vectors)


def _shifted_problem(
    A: LinearOperator, M: Any, sigma: float, OPinv: Any, mode: str, dtype: numpy.dtype[Any]
) -> tuple[LinearOperator, LinearOperator | None]:
    """The operator to iterate on, and the matrix of its inner product."""
    if mode != "normal" and sigma == 0:
        raise ValueError(f"mode {mode!r} needs a sigma other than 0")
    if OPinv is None:
        solve = inverse(A, dtype, sigma, M)
    else:
        solve = square_operator(OPinv, "OPinv", A.shape[0])
    if mode == "buckling":
        return solve @ A, A
    if mode == "cayley":
        return solve @ (A + sigma * (A**0 if M is None else M)), M
    return solve if M is None else solve @ M, M


def _check_options(which: str, mode: str, sigma: Any, M: Any, Minv: Any, OPinv: Any) -> None:
    if which not in _ENDS:
        raise ValueError(f"which must be one of {_ENDS}, but got {which!r}")
    if mode not in _MODES:
        raise ValueError(f"mode must be one of {tuple(_MODES)}, but got {mode!r}")
    if sigma is None and OPinv is not None:
        raise ValueError("OPinv is the inverse of A - sigma M, so it needs sigma")
    if Minv is not None and (M is None or sigma is not None):
        raise ValueError("Minv is used only with M, and only without sigma")


def eigsh(
    A: Any,
    k: int = 6,
    M: Any = None,
    sigma: float | None = None,
    which: str = "LM",
    v0: Any = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
    Minv: Any = None,
    OPinv: Any = None,
    mode: str = "normal",
    rng: Any = None,
) -> Any:
    """`k` eigenvalues of a Hermitian matrix or pencil, by the thick-restart Lanczos method.

    It waits for the device at each restart, or at each step with `M`, `sigma` or an operator. The
    projected eigenproblem, of order `ncv`, is solved on the host.
    """
    matrix = square_operator(A)
    n, dtype, k = matrix.shape[0], floating(matrix.dtype), operator.index(k)
    mass = None if M is None else square_operator(M, "M", n)
    if mass is not None:
        if floating(mass.dtype).char.lower() != dtype.char.lower():
            message = f"M has another precision than A: {mass.dtype} and {matrix.dtype}"
            warnings.warn(message, UserWarning, stacklevel=2)
        if floating(mass.dtype).kind == "c":
            dtype = numpy.promote_types(dtype, "F")
    _check_options(which, mode, sigma, M, Minv, OPinv)
    if dtype.kind == "c" and (which == "BE" or mode != "normal"):
        raise ValueError(f"which={which!r} with mode={mode!r} needs a real matrix, not {dtype}")
    if k <= 0:
        raise ValueError(f"k must be greater than 0, but got {k}")
    if k >= n:
        return _all_pairs(A, M, k, return_eigenvectors)

    iterated, weight = matrix, mass
    if sigma is not None:
        if complex(sigma).imag:
            raise NotImplementedError(f"sigma must be real, as the eigenvalues are, not {sigma}")
        sigma = complex(sigma).real
        iterated, weight = _shifted_problem(matrix, mass, sigma, OPinv, mode, dtype)
    elif mass is not None and Minv is not None:
        iterated = square_operator(Minv, "Minv", n) @ matrix
    elif mass is not None:
        iterated = inverse(mass, dtype, is_definite=True) @ matrix
    values, vectors = lanczos_pairs(
        Map(iterated, dtype),
        k,
        which,
        v0=v0,
        ncv=ncv,
        maxiter=maxiter,
        tol=tol,
        rng=rng,
        weight=None if weight is None else Map(weight, dtype),
        stiffness=Map(matrix, dtype) if mass is not None and sigma is None else None,
        is_inverse=sigma is not None,
        with_vectors=return_eigenvectors,
    )
    if sigma is not None:
        with numpy.errstate(divide="ignore"):
            values = _MODES[mode](values, sigma)
    # SciPy's orders, which differ between its routines for real and for complex matrices.
    order = numpy.arange(len(values))
    if dtype.kind != "c":
        by_value = vectors is not None or sigma is not None or which == "BE"
        order = numpy.argsort(values, kind="stable") if by_value else order[::-1]
    found = to_array(values[order].astype(dtype.char.lower()))
    if vectors is not None:
        vectors = vectors.take(order, axis=1)
    if len(found) < k:
        raise ArpackNoConvergence(shortfall(len(found), k), found, vectors)
    return (found, vectors) if return_eigenvectors else found
