"""LSQR of Paige and Saunders, and LSMR of Fong and Saunders, on one bidiagonalisation."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.creation import zeros, zeros_like
from gpuarray._routines.operands import plain
from gpuarray.scipy.sparse.linalg._maps import Map
from gpuarray.scipy.sparse.linalg._square_systems import one_operator, read_vector
from gpuarray.scipy.sparse.linalg._vectors import floating, length, unit_near, wide

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["lsmr", "lsqr"]

_HALF_EPSILON = 2.0**-53
_REASONS = (
    "the first guess is a solution",
    "x solves the system, to atol and btol",
    "x solves the least-squares problem, to atol",
    "the condition number passed conlim",
    "x solves the system, to working precision",
    "x solves the least-squares problem, to working precision",
    "the condition number is too large for the precision",
    "the iterations ran out",
)
_RAN_OUT = 7


def _normalised(x: ndarray) -> tuple[ndarray, float]:
    size = length(x)
    return x / size if size else x, size


def _rotation(a: float, b: float) -> tuple[float, float, float]:
    """The cosine and sine that turn (a, b) onto the first axis, and its length."""
    size = math.hypot(a, b)
    return (a / size, b / size, size) if size else (1.0, 0.0, 0.0)


class _Bidiagonalisation:
    """Golub and Kahan's process from the first residual: `beta u` and `alpha v` at each step.

    `b_length` and the first `beta` are in terms of `unit`, as is all that the solvers derive from
    them, so that products with the length of `A` stay in range.
    """

    def __init__(self, A: Any, b: Any, x0: Any) -> None:
        operator = one_operator(A)
        self.rows, self.columns = operator.shape
        b = plain(b)
        b = read_vector(b.reshape(-1) if b.size in (1, *b.shape) else b, self.rows, "b")
        x0 = None if x0 is None else read_vector(x0, self.columns, "x0")
        parts = [operator, b] if x0 is None else [operator, b, x0]
        dtype = numpy.result_type(*(floating(part.dtype) for part in parts))
        self.A, b = Map(operator, dtype), b.astype(dtype)
        self.x = zeros(self.columns, wide(dtype)) if x0 is None else x0.astype(wide(dtype))
        self.u, self.beta = _normalised(b if x0 is None else b - self.A(x0.astype(dtype)))
        self.v, self.alpha = _normalised(self.A.adjoint(self.u))
        self.unit = unit_near(self.beta, self.x.dtype)
        self.b_length, self.beta = length(b) / self.unit, self.beta / self.unit

    def step(self) -> tuple[float, float]:
        self.u, self.beta = _normalised(self.A(self.v) - self.alpha * self.u)
        if self.beta:
            self.v, self.alpha = _normalised(self.A.adjoint(self.u) - self.beta * self.v)
        return self.beta, self.alpha

    def checked(self, reason: int) -> int:
        """`istop`, which is no success if `x` has overflowed."""
        return reason if math.isfinite(length(self.x)) else _RAN_OUT


class _Stopping:
    """The rules that both methods stop by, and the log that `show` asks for."""

    def __init__(
        self, atol: Any, btol: Any, conlim: Any, process: _Bidiagonalisation, show: bool
    ) -> None:
        self.atol, self.btol = (1e-6 if each is None else each for each in (atol, btol))
        self.conlim = 1e8 if conlim is None else conlim if conlim > 0 else math.inf
        self.b_length, self.unit, self.show = process.b_length, process.unit, show
        if show:
            names = ("norm(r)", "norm(A' r)", "norm(A)", "cond(A)", "norm(x)")
            print(f"{'iteration':>9}" + "".join(f"{name:>12}" for name in names))

    def reason(self, iteration: int, limit: float, *estimates: float) -> int:
        """`istop`, which is 0 while the iteration should go on."""
        r, normal_r, norm_A, condition, x = estimates
        rules = (
            r <= self.btol * self.b_length + self.atol * norm_A * x,
            normal_r <= self.atol * norm_A * r,
            condition >= self.conlim,
            r <= _HALF_EPSILON * (self.b_length + norm_A * x),
            normal_r <= _HALF_EPSILON * norm_A * r,
            condition * _HALF_EPSILON >= 1,
            iteration >= limit or math.isnan(normal_r),
        )
        found = rules.index(True) + 1 if any(rules) else 0
        if self.show:
            shown = (r * self.unit, normal_r * self.unit, norm_A, condition, x * self.unit)
            print(f"{iteration:9}" + "".join(f"{value:12.3e}" for value in shown))
            if found:
                print(f"stopped: {_REASONS[found]}")
        return found


def lsqr(
    A: Any,
    b: Any,
    damp: float = 0.0,
    atol: float | None = 1e-6,
    btol: float | None = 1e-6,
    conlim: float | None = 1e8,
    iter_lim: int | None = None,
    show: bool = False,
    calc_var: bool = False,
    x0: Any = None,
) -> tuple[ndarray, int, int, float, float, float, float, float, float, ndarray]:
    """Minimises `|A x - b|^2 + damp^2 |x - x0|^2`. It waits for the device at each iteration.

    It gives `x, istop, itn, r1norm, r2norm, anorm, acond, arnorm, xnorm, var`, as SciPy does.
    """
    process = _Bidiagonalisation(A, b, x0)
    stopping = _Stopping(atol, btol, conlim, process, show)
    limit = 2 * process.columns if iter_lim is None else iter_lim
    x, w, variances, damp = process.x, process.v, zeros_like(process.x), float(damp or 0)
    alpha = diagonal = process.alpha
    side = plain_r = r = process.beta
    normal_r = alpha * side
    norm_A = norm_inverse = norm_x = damped_away = 0.0
    # A second, lower bidiagonal factorisation gives the length of x from scalars alone.
    right_c, right_s, z, settled = -1.0, 0.0, 0.0, 0.0
    iteration = reason = 0
    while not reason and alpha * side != 0 and iteration < limit:
        iteration += 1
        older_alpha, (beta, alpha) = alpha, process.step()
        norm_A = math.hypot(norm_A, older_alpha, beta, damp)
        if damp:
            c, s, diagonal = _rotation(diagonal, damp)
            side, damped_away = c * side, math.hypot(damped_away, s * side)
        c, s, rho = _rotation(diagonal, beta)
        theta, diagonal, phi, side = s * alpha, -c * alpha, c * side, s * side

        direction = w / rho
        x += (phi * process.unit) * direction
        w = process.v - theta * direction
        norm_inverse = math.hypot(norm_inverse, length(direction))
        if calc_var:
            variances += abs(direction) ** 2

        rest, pivot = phi - right_s * rho * z, -right_c * rho
        norm_x = math.hypot(settled, rest / pivot)
        right_c, right_s, pivot = _rotation(pivot, theta)
        z = rest / pivot
        settled = math.hypot(settled, z)

        r, normal_r = math.hypot(side, damped_away), alpha * abs(s * phi)
        square = (r - damp * settled) * (r + damp * settled)
        plain_r = math.copysign(math.sqrt(abs(square)), square) if damp else r
        estimates = (r, normal_r, norm_A, norm_A * norm_inverse, norm_x)
        reason = stopping.reason(iteration, limit, *estimates)
    condition, reason = norm_A * norm_inverse, process.checked(reason)
    plain_r, r, normal_r, norm_x = (each * process.unit for each in (plain_r, r, normal_r, norm_x))
    return x, reason, iteration, plain_r, r, norm_A, condition, normal_r, norm_x, variances


class _ResidualLength:
    """Fong and Saunders' recurrence for the length of the residual of LSMR."""

    def __init__(self, beta: float) -> None:
        self.outer, self.inner, self.damped_away = beta, 0.0, 0.0
        self.pivot, self.theta, self.tau, self.zeta = 1.0, 0.0, 0.0, 0.0

    def update(
        self, damping: tuple[float, float], turn: tuple[float, float], *column: float
    ) -> float:
        """From this step's first two rotations, and the new column and side of its last factor."""
        theta_bar, rho_bar, zeta = column
        self.damped_away = math.hypot(self.damped_away, damping[1] * self.outer)
        entering, self.outer = (part * damping[0] * self.outer for part in (turn[0], -turn[1]))
        c, s, pivot = _rotation(self.pivot, theta_bar)
        self.tau = (self.zeta - self.theta * self.tau) / pivot
        self.theta, self.pivot, self.zeta = s * rho_bar, c * rho_bar, zeta
        self.inner = c * entering - s * self.inner
        last_tau = (zeta - self.theta * self.tau) / self.pivot
        return math.hypot(self.damped_away, self.inner - last_tau, self.outer)


def lsmr(
    A: Any,
    b: Any,
    damp: float | None = 0.0,
    atol: float | None = 1e-6,
    btol: float | None = 1e-6,
    conlim: float | None = 1e8,
    maxiter: int | None = None,
    show: bool = False,
    x0: Any = None,
) -> tuple[ndarray, int, int, float, float, float, float, float]:
    """Solves the problem of `lsqr`, with a residual of the normal equations that only falls.

    It gives `x, istop, itn, normr, normar, norma, conda, normx`, as SciPy does, and waits for the
    device at each iteration.
    """
    process = _Bidiagonalisation(A, b, x0)
    stopping = _Stopping(atol, btol, conlim, process, show)
    limit = min(process.rows, process.columns) if maxiter is None else maxiter
    x, h, h_bar, damp = process.x, process.v, zeros_like(process.v), float(damp or 0)
    diagonal = norm_A = with_next = process.alpha
    r, side, residual = process.beta, process.alpha * process.beta, _ResidualLength(process.beta)
    rho = rho_bar = c_bar = condition = 1.0
    s_bar, norm_x, largest, least = 0.0, 0.0, 0.0, math.inf
    iteration = reason = 0
    if process.b_length == 0 and side != 0:
        x, limit = zeros_like(x), 0
    while not reason and side != 0 and iteration < limit:
        iteration += 1
        beta, alpha = process.step()
        norm_A = math.hypot(with_next, beta)
        with_next = math.hypot(norm_A, alpha)
        older_rho, older_rho_bar = rho, rho_bar
        damp_c, damp_s, diagonal = _rotation(diagonal, damp)
        c, s, rho = _rotation(diagonal, beta)
        theta, diagonal = s * alpha, c * alpha
        theta_bar, newest = s_bar * rho, c_bar * rho
        c_bar, s_bar, rho_bar = _rotation(newest, theta)
        zeta, side = c_bar * side, -s_bar * side

        h_bar = h - (theta_bar / older_rho * rho / older_rho_bar) * h_bar
        x += (zeta / rho / rho_bar * process.unit) * h_bar
        h = process.v - (theta / rho) * h

        r = residual.update((damp_c, damp_s), (c, s), theta_bar, rho_bar, zeta)
        condition = max(largest, newest) / min(least, newest)
        largest, least = max(largest, rho_bar), min(least, rho_bar)
        norm_x = length(x) / process.unit
        reason = stopping.reason(iteration, limit, r, abs(side), norm_A, condition, norm_x)
    r, normal_r, norm_x = (each * process.unit for each in (r, abs(side), norm_x))
    return x, process.checked(reason), iteration, r, normal_r, norm_A, condition, norm_x
