"""The methods of short recurrences for systems that are not Hermitian."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from gpuarray.scipy.sparse.linalg._square_systems import System
from gpuarray.scipy.sparse.linalg._vectors import epsilon, inner, length

if TYPE_CHECKING:
    from collections.abc import Callable, Generator

    from gpuarray._core.array import ndarray

    Iteration = Generator[ndarray, float, int]
    """Updates `x` and trades the residual for its length, or ends with the solver's `info`."""

__all__ = ["bicg", "bicgstab", "cgs"]

_ORTHOGONAL_RESIDUALS, _NO_STEP = -10, -11


def _vanishes(rho: complex, remaining: float, system: System) -> bool:
    """Whether an inner product with a residual of this length is negligible. The first has 1."""
    eps = epsilon(system.dtype)
    return abs(rho) < eps**2 * max(remaining, eps)


def _bicg(system: System, r: ndarray, unit: float, goal: float) -> Iteration:
    """Fletcher's method."""
    shadow, rho, remaining = r, 0.0, 1.0
    while True:
        z = system.precondition(r)
        shadow_z = system.M.adjoint(shadow) if system.M else shadow
        previous, rho = rho, inner(shadow, z)
        if not previous:
            p, shadow_p, first = z, shadow_z, rho
        else:
            beta = rho / previous
            p, shadow_p = z + beta * p, shadow_z + beta.conjugate() * shadow_p
        if not rho or _vanishes(rho / first, remaining, system):
            return _ORTHOGONAL_RESIDUALS
        q = system.A(p)
        curvature = inner(shadow_p, q)
        if not curvature:
            return _NO_STEP
        alpha = rho / curvature
        system.x += (alpha * unit) * p
        r, shadow = r - alpha * q, shadow - alpha.conjugate() * system.A.adjoint(shadow_p)
        remaining = yield r


def _cgs(system: System, r: ndarray, unit: float, goal: float) -> Iteration:
    """Sonneveld's method."""
    shadow = u = p = r
    rho = inner(shadow, r)
    while True:
        v = system.A(system.precondition(p))
        curvature = inner(shadow, v)
        if not curvature:
            return _NO_STEP
        alpha = rho / curvature
        q = u - alpha * v
        system.x += (alpha * unit) * system.precondition(u + q)
        # The true residual, since the large swings of this method spoil an updated one.
        r = (system.b - system.A(system.x)) / unit
        remaining = yield r
        previous, rho = rho, inner(shadow, r)
        if _vanishes(rho, remaining, system):
            return _ORTHOGONAL_RESIDUALS
        beta = rho / previous
        u = r + beta * q
        p = u + beta * (q + beta * p)


def _bicgstab(system: System, r: ndarray, unit: float, goal: float) -> Iteration:
    """Van der Vorst's method."""
    shadow = p = r
    rho = inner(shadow, r)
    while True:
        along = system.precondition(p)
        v = system.A(along)
        curvature = inner(shadow, v)
        if not curvature:
            return _NO_STEP
        alpha = rho / curvature
        s = r - alpha * v
        system.x += (alpha * unit) * along
        if length(s) * unit <= goal:
            return 0
        along = system.precondition(s)
        t = system.A(along)
        size = length(t)
        omega = inner(t, s) / size / size if size else 0.0
        system.x += (omega * unit) * along
        r = s - omega * t
        remaining = yield r
        previous, rho = rho, inner(shadow, r)
        if _vanishes(rho, remaining, system):
            return _ORTHOGONAL_RESIDUALS
        if not omega:
            return _NO_STEP
        p = r + (rho / previous * alpha / omega) * (p - omega * v)


def _solver(
    method: Callable[[System, ndarray, float, float], Iteration], title: str
) -> Callable[..., tuple[ndarray, int]]:
    def solve(
        A: Any,
        b: Any,
        x0: Any = None,
        *,
        rtol: float = 1e-5,
        atol: float = 0.0,
        maxiter: int | None = None,
        M: Any = None,
        callback: Callable[[ndarray], object] | None = None,
        tol: float | None = None,
    ) -> tuple[ndarray, int]:
        system = System(A, b, x0, M)
        goal, limit = system.goal(rtol, atol, tol), system.limit(maxiter)
        r = system.first_residual()
        # Residuals are held in units of the first, so that the scale of b decides nothing.
        unit = residual = length(r)
        iteration = method(system, r / (unit or 1.0), unit, goal)
        for done in range(max(limit, 1)):
            if not math.isfinite(residual):
                break
            if residual <= goal:
                return system.result(True, limit)
            if done >= limit:
                break
            try:
                r = iteration.send(residual / unit) if done else next(iteration)
            except StopIteration as end:
                return (system.x, end.value) if end.value else system.result(True, limit)
            residual = length(r) * unit
            if callback:
                callback(system.x)
        return system.result(False, limit)

    solve.__name__ = solve.__qualname__ = method.__name__.removeprefix("_")
    solve.__doc__ = f"""Solves a square system by {title}.

    It gives `x`, and 0 if the residual fell to `max(rtol * norm(b), atol)`, `maxiter` if it did
    not, or -10 or -11 after a breakdown. It waits for the device at each iteration.
    """
    return solve


bicg = _solver(_bicg, "biconjugate gradients, which need the adjoints of `A` and `M`")
bicgstab = _solver(_bicgstab, "stabilised biconjugate gradients")
cgs = _solver(_cgs, "conjugate gradients squared")
