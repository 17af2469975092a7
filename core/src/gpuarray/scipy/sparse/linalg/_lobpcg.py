"""Knyazev's LOBPCG, with a basis that is kept orthonormal as Hetmaniuk and Lehoucq propose."""

from __future__ import annotations

import math
import warnings
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.construction import to_array
from gpuarray._routines.algebra.derived.norms import norm
from gpuarray._routines.matrices import eye
from gpuarray._routines.operands import plain
from gpuarray.scipy.linalg import eigh
from gpuarray.scipy.sparse.linalg._blocks import (
    Block,
    joined,
    orthonormal,
    rayleigh_ritz,
    whitening,
)
from gpuarray.scipy.sparse.linalg._matrices import as_matrix, is_matrix, is_sparse
from gpuarray.scipy.sparse.linalg._operator_kinds import aslinearoperator
from gpuarray.scipy.sparse.linalg._vectors import epsilon, floating

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray

__all__ = ["lobpcg"]


def _on_blocks(operand: Any, name: str) -> Callable[[ndarray], ndarray]:
    """A matrix, an operator or a function of blocks, as such a function."""
    if operand is None and name != "A":
        return lambda X: X
    multiply = operand = as_matrix(operand).tocsr() if is_sparse(operand) else operand
    if is_matrix(operand) or not callable(operand):
        multiply = aslinearoperator(operand).matmat

    def product(X: ndarray) -> ndarray:
        result = plain(multiply(X))
        if result.shape != X.shape:
            raise ValueError(
                f"{name} must keep the shape {X.shape} of a block, but gave {result.shape}"
            )
        return result.astype(floating(numpy.promote_types(result.dtype, X.dtype)), copy=False)

    return product


def _warn(message: str) -> None:
    warnings.warn(message, UserWarning, stacklevel=4)


def _read_blocks(X: Any, Y: Any) -> tuple[ndarray, ndarray | None]:
    if X is None or (X := plain(X)).ndim != 2 or X.shape[1] == 0:
        raise ValueError("X must be a 2-d array, with a first guess in each column")
    if X.dtype.kind not in "fc":
        _warn(f"X has the dtype {X.dtype}, which is not inexact, so it is cast to float32")
    X = X.astype(X.dtype if X.dtype.char in "fdFD" else "f", copy=False)
    if Y is not None and (Y := plain(Y)).ndim != 2:
        _warn(f"Y must be 2-d, but its shape is {Y.shape}, so no constraint is used")
        Y = None
    if Y is not None and len(Y) != len(X):
        raise ValueError(f"X and Y must have as many rows, but have {len(X)} and {len(Y)}")
    if Y is None or Y.shape[1] == 0:
        return X, None
    return X, Y.astype(Y.dtype if Y.dtype.char in "fdFD" else X.dtype, copy=False)


class _Problem:
    def __init__(self, A: Any, B: Any, Y: ndarray | None, largest: bool) -> None:
        self.A, self.B, self.has_B = _on_blocks(A, "A"), _on_blocks(B, "B"), B is not None
        self.Y, self.largest = Y, largest
        self.constraints: list[Block] = []

    def solve_densely(self, X: ndarray) -> tuple[ndarray, ndarray]:
        n, k = X.shape
        _warn(f"The problem size {n} is too small for blocks of {k}, so a dense eigh is used")
        if self.Y is not None:
            raise NotImplementedError("the dense eigensolver takes no constraints: drop Y")
        if k > n:
            raise ValueError(f"X has {k} columns, but there are only {n} eigenvalues")
        identity = eye(n, dtype=X.dtype)
        values, vectors = eigh(self.A(identity), self.B(identity) if self.has_B else None)
        wanted = slice(None, -k - 1, -1) if self.largest else slice(k)
        return values[wanted].copy(), vectors[:, wanted].copy()

    def constrain(self) -> None:
        if self.Y is not None:
            self.constraints = [orthonormal(self.Y, self.B)]
            if self.constraints[0].X.shape != self.Y.shape:
                raise ValueError("Linearly dependent constraints: Y must have full rank")

    def start(self, X: ndarray) -> tuple[NDArray[Any], Block]:
        """The Ritz pairs in the span of `X`, from new products."""
        block = orthonormal(X, self.B, self.constraints)
        if block.X.shape != X.shape:
            raise ValueError(
                "Linearly dependent initial approximations: X must have full rank, and B must be "
                "positive definite"
            )
        block = block._replace(A=self.A(block.X))
        values, vectors, _ = rayleigh_ritz(block, self.largest)
        return values, block.times(vectors)

    def residuals(self, values: NDArray[Any], block: Block) -> tuple[ndarray, NDArray[Any]]:
        """With their lengths. What the constraints forbid is no part of them."""
        R = block.residuals(values)
        for Y in self.constraints:
            R = R - Y.B @ (Y.X.conj().T @ R)
        return R, norm(R, axis=0).get()

    def improve(self, held: Block, W: ndarray, active: NDArray[Any]) -> tuple[NDArray[Any], Block]:
        """One step. `held` and the result are the Ritz vectors, and then the last directions."""
        k = len(active)
        search = orthonormal(W, self.B, [*self.constraints, held])
        basis = joined([held, search._replace(A=self.A(search.X))]) if search.X.size else held
        values, vectors, products = rayleigh_ritz(basis, self.largest)
        # The step that each active vector took, in the coordinates of the unwanted Ritz vectors.
        steps = vectors[:, k:].conj().T @ products[:, k:] @ vectors[k:, :k][:, active]
        steps /= numpy.linalg.norm(steps, axis=0).clip(numpy.finfo(float).tiny)
        steps = steps @ whitening(steps.conj().T @ steps, 1e-8)
        return values[:k], basis.times(numpy.hstack([vectors[:, :k], vectors[:, k:] @ steps]))


def _history(rows: list[NDArray[Any]], dtype: numpy.dtype[Any]) -> list[ndarray]:
    return [row.squeeze() for row in to_array(numpy.array(rows, dtype))]


def _warn_unless_hermitian(block: Block) -> None:
    for name, product in (("A", block.A), ("B", block.B)):
        small = (block.X.conj().T @ product).get()
        if abs(small - small.conj().T).max() > math.sqrt(epsilon(small.dtype)) * abs(small).max():
            _warn(f"{name} is not Hermitian: its projection onto X is {small}")


def _report(stage: str, lengths: NDArray[Any], tol: float) -> None:
    if lengths.max() > tol:
        _warn(
            f"Exited {stage} with residuals of {lengths}, above the tolerance {tol}: raise "
            "maxiter, or give a preconditioner"
        )


def lobpcg(
    A: Any,
    X: Any,
    B: Any = None,
    M: Any = None,
    Y: Any = None,
    tol: float | None = None,
    maxiter: int | None = None,
    largest: bool = True,
    verbosityLevel: int = 0,
    retLambdaHistory: bool = False,
    retResidualNormsHistory: bool = False,
    restartControl: int = 20,
) -> tuple[Any, ...]:
    """The extreme eigenpairs of a Hermitian definite pencil, one for each column of `X`.

    It gives the best iterate, and warns if that misses `tol`. `X` is not changed. It waits for the
    device at each iteration, and solves the Rayleigh-Ritz problems on the host.
    """
    X, Y = _read_blocks(X, Y)
    problem, precondition = _Problem(A, B, Y, largest), _on_blocks(M, "M")
    n, k = X.shape
    if n - (0 if Y is None else Y.shape[1]) < 5 * k:
        return problem.solve_densely(X)
    if tol is None or tol <= 0:
        tol = n * math.sqrt(epsilon(X.dtype))
    last = 1 + (20 if maxiter is None else maxiter)  # SciPy counts its steps from 0

    problem.constrain()
    values, held = problem.start(X)
    if verbosityLevel:
        _warn_unless_hermitian(held)
    all_values: list[NDArray[Any]] = []
    all_lengths: list[NDArray[Any]] = []
    best, least, best_X = 0, math.inf, held.X
    for step in range(max(last, 0) + 1):
        ritz = held.columns(slice(k))
        R, lengths = problem.residuals(values, ritz)
        all_values.append(values)
        all_lengths.append(lengths)
        if verbosityLevel:
            print(f"lobpcg step {step}: eigenvalues {values}, residuals {lengths}")
        active = lengths > tol
        if lengths.mean() < least or not active.any():
            best, least, best_X = step, lengths.mean(), ritz.X
        if step >= last or not active.any():
            break
        if lengths.mean() > 2.0**restartControl * least:
            values, held = problem.start(ritz.X)
            R, _ = problem.residuals(values, held)
        W = precondition(R if active.all() else R.take(numpy.flatnonzero(active), axis=1))
        values, held = problem.improve(held, W, active)
    _report(f"at iteration {step - 1}", lengths, tol)

    # The products have only been updated, so they are taken once more.
    values, held = problem.start(best_X)
    _, lengths = problem.residuals(values, held)
    _report("postprocessing", lengths, tol)
    real = numpy.dtype(held.X.dtype.char.lower())
    result: list[Any] = [to_array(values.astype(real)), held.X]
    if retLambdaHistory:
        result.append(_history([*all_values[: best + 1], values], real))
    if retResidualNormsHistory:
        result.append(_history([*all_lengths[: best + 1], lengths], real))
    return tuple(result)
