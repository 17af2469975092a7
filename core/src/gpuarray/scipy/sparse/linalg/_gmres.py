"""The restarted GMRES method of Saad and Schultz."""

from __future__ import annotations

import math
import warnings
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.construction import to_array
from gpuarray._routines.creation import empty
from gpuarray.scipy.sparse.linalg._square_systems import System
from gpuarray.scipy.sparse.linalg._vectors import epsilon, length, orthogonalise, wide

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray

__all__ = ["gmres"]

# The residual needs less orthogonality than eigenvectors do, so a second pass is rare.
_KEPT_SHARE = 0.1


class _Projection:
    """The least-squares problem in the Krylov space, kept triangular by plane rotations."""

    def __init__(self, first_length: float, dtype: numpy.dtype[Any]) -> None:
        self.dtype = dtype
        self.columns: list[list[Any]] = []
        self.rotations: list[tuple[Any, float]] = []
        self.sides: list[Any] = [first_length]

    def add(self, column: list[Any], below: float) -> float:
        """Take the next column of the Hessenberg matrix, and give the least residual's length."""
        for i, (c, s) in enumerate(self.rotations):
            upper, lower = column[i : i + 2]
            column[i : i + 2] = c.conjugate() * upper + s * lower, c * lower - s * upper
        pivot = math.hypot(abs(column[-1]), below)
        if below == 0 and pivot <= 4 * epsilon(self.dtype) * max(map(abs, column)):
            return float(abs(self.sides[-1]))  # A is singular, and this column adds nothing
        c, s = column[-1] / pivot, below / pivot
        self.rotations.append((c, s))
        self.columns.append([*column[:-1], pivot])
        self.sides[-1:] = c.conjugate() * self.sides[-1], -s * self.sides[-1]
        return float(abs(self.sides[-1]))

    def solution(self) -> NDArray[Any]:
        y = numpy.array(self.sides[:-1], wide(self.dtype))
        with numpy.errstate(all="ignore"):
            for j, column in reversed(list(enumerate(self.columns))):
                y[j] /= column[j]
                y[:j] -= y[j] * numpy.array(column[:j])
            return y.astype(self.dtype)


def _callback_kind(callback: object, callback_type: str | None) -> str | None:
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise ValueError(f"callback_type must be 'x', 'pr_norm' or 'legacy', not {callback_type!r}")
    if callback is None:
        return None
    if callback_type is None:
        message = (
            "gmres was called without specifying `callback_type`, whose default is going to "
            "change: pass 'legacy' to keep it, or 'pr_norm' or 'x'"
        )
        warnings.warn(message, DeprecationWarning, stacklevel=3)
    return callback_type or "legacy"


def gmres(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callable[[Any], object] | None = None,
    callback_type: str | None = None,
    tol: float | None = None,
) -> tuple[ndarray, int]:
    """Solves a square system by minimising its left-preconditioned residual.

    It gives `x`, and 0 if the true residual fell to `max(rtol * norm(b), atol)` or else `maxiter`.
    It waits for the device at each step, and keeps the Hessenberg matrix on the host.
    """
    kind = _callback_kind(callback, callback_type)
    if restart is not None and restart < 1:
        raise ValueError(f"restart must be positive, but got {restart}")
    system = System(A, b, x0, M)
    goal, limit = system.goal(rtol, atol, tol), system.limit(maxiter)
    size = min(20 if restart is None else restart, system.order)
    basis = empty((size + 1, system.order), system.dtype)
    x, r = system.x, system.first_residual()
    residual, margin = length(r), 1.0
    steps_left = limit if kind == "legacy" else math.inf
    for _ in range(limit):
        if not goal < residual < math.inf:
            break
        z = system.precondition(r)
        first = length(z) if system.M else residual
        if not first:
            break
        # The preconditioned residual must fall by as much as the true one has to.
        inner_goal = first * margin * goal / residual
        basis[0] = z / first
        projection = _Projection(first, system.dtype)
        for j in range(size):
            w = basis[j + 1]
            if system.M:
                system.M.into(system.A(basis[j]), w)
            else:
                system.A.into(basis[j], w)
            column, below = orthogonalise(w, basis[: j + 1], kept_share=_KEPT_SHARE)
            estimate = projection.add(column.tolist(), below)
            steps_left -= 1
            if callback and kind != "x":
                callback(numpy.float64(estimate / system.b_length))
            if not (estimate > inner_goal and below and steps_left):
                break
            w /= below
        y = projection.solution()
        x += to_array(y) @ basis[: len(y)]
        r = system.b - system.A(x)
        residual = length(r)
        if callback and kind == "x":
            callback(x)
        if not steps_left or len(y) <= j:
            break
        if estimate <= inner_goal:
            margin = max(margin / 4, epsilon(system.dtype))
    return system.result(residual <= goal and math.isfinite(residual), limit)
