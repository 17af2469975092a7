"""`cg`, on the kernel of `core/cuda/krylov/conjugate_gradient.cuh`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.construction import to_array
from gpuarray._core.dedicated import Written
from gpuarray._routines.creation import empty_like
from gpuarray.scipy.sparse.linalg._krylov_kernels import blocks_for, krylov_kernel, shares
from gpuarray.scipy.sparse.linalg._square_systems import System
from gpuarray.scipy.sparse.linalg._vectors import length, unit_near

if TYPE_CHECKING:
    from collections.abc import Callable

    from gpuarray._core.array import ndarray

__all__ = ["cg"]

_STEP_LENGTH, _RESIDUAL, _PLAIN_RESIDUAL, _ALIGNMENT, _DIRECTION = range(5)
_RESIDENT = 4
_STATE_WORDS = 10


def _until_next_look(done: int, first: float, now: float, goal: float) -> int:
    """How many iterations to queue.

    A look at the residual idles the device, and an iteration past the end wastes a product. So it
    is a part of what would remain at the rate so far, which tends to rise.
    """
    remaining = math.inf
    if 0 < goal < now < first:
        remaining = done * (math.log(now) - math.log(goal)) / math.log(first / now)
    return int(max(2, min(remaining / 3, done, 48)))


def cg(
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
    """Solves a Hermitian positive definite system by conjugate gradients.

    It gives `x`, and 0 if the residual fell to `max(rtol * norm(b), atol)` or else `maxiter`. It
    waits for the device every few iterations, or at each if there is a callback or an operator.
    """
    system = System(A, b, x0, M)
    goal, limit = system.goal(rtol, atol, tol), system.limit(maxiter)
    x, r = system.x, system.first_residual()
    first = system.b_length if system.starts_at_zero else length(r)
    if first <= goal and math.isfinite(first):
        return x, 0
    # The kernel adds squares, which must stay in range whatever the scale of b.
    if (unit := unit_near(first, x.dtype)) != 1:
        r, first, goal = r / unit, first / unit, goal / unit

    kernel = krylov_kernel("conjugate_gradient", "ConjugateGradient", x.dtype, _RESIDENT)
    blocks = blocks_for(x.nbytes, _RESIDENT)
    state = to_array(numpy.pad([math.inf, first, goal, unit], (0, _STATE_WORDS - 4)))
    common = (Written(x), Written(state), shares(blocks), x.size)
    multiply, precondition = system.A.into, system.M.into if system.M else None
    stepwise = callback or system.A.is_opaque or (system.M and system.M.is_opaque)

    p, q = system.precondition(r).copy(), empty_like(r)
    z = q if precondition else r  # q has served by the time that z is made
    direction, residual = Written(p), Written(r)
    kernel(blocks, _ALIGNMENT, 0, residual, p, *common)
    last, look = math.inf, 1 if stepwise else 4
    for iteration in range(1, limit + 1):
        multiply(p, q)
        kernel(blocks, _STEP_LENGTH, iteration, direction, q, *common)
        kernel(
            blocks, _RESIDUAL if precondition else _PLAIN_RESIDUAL, iteration, residual, q, *common
        )
        if iteration >= min(look, limit):
            last, now = state.get()[:2].tolist()
            look += 1 if stepwise else _until_next_look(iteration, first, now, goal)
        if precondition and last > iteration and iteration < limit:
            precondition(r, z)
            kernel(blocks, _ALIGNMENT, iteration, residual, z, *common)
        kernel(blocks, _DIRECTION, iteration, direction, z, *common)
        if callback:
            callback(x)
        if last <= iteration:
            # SciPy does not look at the residual of the last iteration that it allows.
            return system.result(now <= goal and last < limit, limit)
    return system.result(False, limit)
