"""The MINRES method of Paige and Saunders."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from gpuarray._routines.creation import zeros_like
from gpuarray.scipy.sparse.linalg._square_systems import System
from gpuarray.scipy.sparse.linalg._vectors import epsilon, inner, length, unit_near

if TYPE_CHECKING:
    from collections.abc import Callable

    from gpuarray._core.array import ndarray

__all__ = ["minres"]


def _require_hermitian(multiply: Callable[[ndarray], ndarray], probe: ndarray, what: str) -> None:
    """For a Hermitian matrix, `v . A A v` is the square of the length of `A v`."""
    once = multiply(probe)
    square = inner(once, once).real
    if abs(inner(probe, multiply(once)) - square) > square * epsilon(probe.dtype) ** (1 / 3):
        raise ValueError(f"minres cannot work with a non-symmetric {what}: use gmres")


def _preconditioned(system: System, r: ndarray) -> tuple[ndarray, float]:
    """`M r`, and the length of `r` in the inner product of `M`."""
    if not system.M:
        return r, length(r)
    z = system.M(r)
    unit = unit_near(length(r), r.dtype)
    square = (inner(r, z) if unit == 1 else inner(r / unit, z / unit)).real
    if square < 0:
        raise ValueError("indefinite preconditioner: r . M r is negative for a residual r")
    return z, unit * math.sqrt(square)


def minres(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callable[[ndarray], object] | None = None,
    show: bool = False,
    check: bool = False,
    tol: float | None = None,
) -> tuple[ndarray, int]:
    """Solves `(A - shift I) x = b` for a Hermitian `A`, which may be indefinite or singular.

    It gives `x`, and 0 or `maxiter`. As in SciPy, `rtol` bounds the residual against
    `norm(A) * norm(x)`. It waits for the device at each iteration.
    """
    system = System(A, b, x0, M)
    x, limit, eps = system.x, system.limit(maxiter, 5), epsilon(system.dtype)
    accuracy, shift = max(rtol if tol is None else tol, eps / 2), float(shift)
    r = system.first_residual()
    if shift and not system.starts_at_zero:
        r += shift * x
    z, beta = _preconditioned(system, r)
    if beta == 0:
        return system.result(length(r) == 0, limit)
    # The residual and A are measured through M, so a large M must not make x count for more.
    x_weight = min(1.0, beta / length(z)) if system.M else 1.0
    if check:
        _require_hermitian(system.A, z, "matrix")
        _require_hermitian(system.precondition, r, "preconditioner")
    if show:
        print(f"minres of order {system.order}, shift {shift:g}, rtol {accuracy:g}")
        print(f"{'iteration':>9}{'residual':>12}{'norm(A)':>12}{'norm(x)':>12}")

    older_r = w = older_w = zeros_like(x)
    residual = first = older_beta = beta
    norm_A, least_pivot, largest_pivot = 0.0, math.inf, 0.0
    # The last rotation, and what the rotations have made of the next column above its diagonal.
    c, s, above, far_above = -1.0, 0.0, 0.0, 0.0
    has_converged, reason = False, "the iterations ran out"
    for iteration in range(1, limit + 1):
        v = z / beta
        product = system.A(v) - shift * v if shift else system.A(v)
        product = product - (beta / older_beta) * older_r
        alpha = inner(v, product).real
        older_r, r, older_beta = r, product - (alpha / beta) * r, beta
        z, beta = _preconditioned(system, r)
        norm_A = math.hypot(norm_A, alpha, beta, older_beta if iteration > 1 else 0)

        delta, diagonal, farthest = c * above + s * alpha, s * above - c * alpha, far_above
        above, far_above = -c * beta, s * beta
        # The length of A r over that of r, for the iterate so far.
        slope = math.hypot(diagonal, above)
        pivot = math.hypot(diagonal, beta)
        is_least_squares = slope <= accuracy * norm_A
        if not is_least_squares:
            c, s = diagonal / pivot, beta / pivot
            older_w, w = w, (v - farthest * older_w - delta * w) / pivot
            x += (c * residual) * w
            residual *= s
        least_pivot, largest_pivot = min(least_pivot, pivot), max(largest_pivot, pivot)
        norm_x = x_weight * length(x)
        if show:
            print(f"{iteration:9}{residual:12.3e}{norm_A:12.3e}{norm_x:12.3e}")
        if callback:
            callback(x)
        if not all(map(math.isfinite, (residual, norm_A, norm_x))):
            reason = "a number is not finite"
            break
        endings = {
            "x solves the system": residual <= accuracy * norm_A * norm_x,
            "x solves the least-squares problem": is_least_squares,
            "x has become an eigenvector": eps * norm_A * norm_x >= first,
            "A is singular to working precision": least_pivot <= 10 * eps * largest_pivot,
        }
        if any(endings.values()):
            has_converged, reason = True, next(name for name, holds in endings.items() if holds)
            break
    if show:
        print(f"minres stopped: {reason}")
    return system.result(has_converged, limit)
