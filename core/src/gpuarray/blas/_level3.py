"""Level 3: products, sums and triangular solves of matrices.

A row-major result is the column-major result of the transposed problem, so it needs no copy.
"""

from __future__ import annotations

import operator
from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.creation import zeros
from gpuarray._routines.operands import order_of
from gpuarray.blas import _storage
from gpuarray.blas._arguments import (
    Routine,
    arrays,
    check_shape,
    extents,
    is_left,
    named,
    operation,
    writable,
)
from gpuarray.blas._call import Call, fill, is_row_major

__all__ = [
    "dgmm",
    "geam",
    "gemm",
    "hemm",
    "her2k",
    "herk",
    "symm",
    "syr2k",
    "syrk",
    "trmm",
    "trsm",
]


def _operands(out: Any, *values: Any) -> list[ndarray]:
    return arrays(*values) if out is None else arrays(*values, writable(out, "out"))[:-1]


def _result(out: Any, shape: tuple[int, ...], model: ndarray, order: str = "F") -> ndarray:
    if out is None:
        return ndarray(shape, model.dtype, order=order)
    check_shape(out, "out", *shape)
    return writable(out, "out")


def _side(left: bool) -> str:
    return "L" if left else "R"


def gemm(
    transa: Any,
    transb: Any,
    a: Any,
    b: Any,
    out: ndarray | None = None,
    alpha: Any = 1.0,
    beta: Any = 0.0,
) -> ndarray:
    """`out = alpha * op(a) @ op(b) + beta * out`. Each `trans` is "N", "T" or "H".

    Without `out`, the result is a new array in Fortran order, and has no term in `beta`.
    """
    a, b = _operands(out, a, b)
    first, second = operation(transa, a.dtype), operation(transb, a.dtype)
    (m, k), (rows, n) = extents(a, "a", 2, first), extents(b, "b", 2, second)
    if k != rows:
        raise ValueError(f"op(a) of shape {(m, k)} cannot multiply op(b) of shape {(rows, n)}")
    c = result = _result(out, (m, n), a)
    call = Call(a.dtype, c)
    alpha, beta = call.scalars(alpha, 0.0 if out is None else beta)
    if k == 0:
        first, second, k, a, b = "N", "N", 1, zeros((m, 1), a.dtype), zeros((1, n), a.dtype)
    if is_row_major(c):
        first, second, a, b, c = second, first, b.T, a.T, c.T
    if c.size:
        (first, left), (second, right) = call.applied(first, a), call.applied(second, b)
        target = call.matrix(c, True)
        call.run("gemm", first, second, *c.shape, k, alpha, *left, *right, beta, *target)
    return result if out is None else out


def geam(
    transa: Any, transb: Any, alpha: Any, a: Any, beta: Any, b: Any, out: ndarray | None = None
) -> ndarray:
    """`out = alpha * op(a) + beta * op(b)`. A new result is in Fortran order."""
    a, b = _operands(out, a, b)
    first, second = operation(transa, a.dtype), operation(transb, a.dtype)
    shape, other = extents(a, "a", 2, first), extents(b, "b", 2, second)
    if shape != other:
        raise ValueError(f"op(a) of shape {shape} cannot be added to op(b) of shape {other}")
    c = result = _result(out, shape, a)
    call = Call(a.dtype, c)
    alpha, beta = call.scalars(alpha, beta)
    if is_row_major(c):
        a, b, c = a.T, b.T, c.T
    if c.size:
        (first, left), (second, right) = call.applied(first, a), call.applied(second, b)
        call.run("geam", first, second, *c.shape, alpha, *left, beta, *right, *call.matrix(c, True))
    return result if out is None else out


def dgmm(side: Any, a: Any, x: Any, out: ndarray | None = None, incx: int = 1) -> ndarray:
    """`diag(d) @ a` for the side "L", or `a @ diag(d)` for "R".

    `d` is every `incx`-th element of the flattened `x`, in reverse if `incx` is negative.
    """
    a, x = _operands(out, a, x)
    left, incx = is_left(side), operator.index(incx)
    count = extents(a, "a", 2)[0 if left else 1]
    needed = count and (count - 1) * abs(incx) + 1
    if x.size < needed:
        raise ValueError(f"x must have at least {needed} elements, but has {x.size}")
    result = _result(out, a.shape, a, order_of(a))
    diagonal = x.reshape(-1)[: needed : abs(incx) or 1][:: -1 if incx < 0 else 1]
    UFUNCS["multiply"](a, diagonal[:, None] if left else diagonal, out=result)
    return result if out is None else out


def _mirrored_product(name: str, kind: str) -> Routine:
    @named(name, f"`out = alpha * a @ b + beta * out` for a {kind} `a`.")
    def routine(
        side: Any,
        a: Any,
        b: Any,
        out: ndarray | None = None,
        alpha: Any = 1.0,
        beta: Any = 0.0,
        lower: bool = False,
    ) -> ndarray:
        """That is the side "L", and "R" takes `b @ a`. Only one triangle of `a` is read."""
        a, b = _operands(out, a, b)
        left = is_left(side)
        n = extents(b, "b", 2)[0 if left else 1]
        check_shape(a, "a", n, n)
        c = result = _result(out, b.shape, a, order_of(b))
        call = Call(a.dtype, c)
        alpha, beta = call.scalars(alpha, 0.0 if out is None else beta)
        if is_row_major(c):
            left, lower, a, b, c = not left, not lower, a.T, b.T, c.T
        if c.size:
            triangle = _storage.full(a, n, lower, may_turn=name == "symm" or a.dtype.kind != "c")
            head = (_side(left), fill(triangle.lower), *c.shape)
            operands = (*triangle.arguments(call), *call.matrix(b))
            call.run(name, *head, alpha, *operands, beta, *call.matrix(c, True))
        return result if out is None else out

    return routine


symm = _mirrored_product("symm", "symmetric")
hemm = _mirrored_product("hemm", "Hermitian")


def _rank_k_update(
    name: str, trans: Any, given: tuple[Any, ...], out: Any, alpha: Any, beta: Any, lower: bool
) -> ndarray:
    factors = _operands(out, *given)
    dtype = factors[0].dtype
    is_hermitian = name.startswith("h") and dtype.kind == "c"
    across = "C" if is_hermitian else "T"
    letter = operation(trans, dtype)
    if letter not in ("N", across):
        other = "'H'" if is_hermitian else "'T'"
        raise ValueError(f"{name} of {dtype} takes the operation 'N' or {other}, not {trans!r}")
    n, k = extents(factors[0], "a", 2, letter)
    check_shape(factors[-1], "b", *factors[0].shape)
    c = result = zeros((n, n), dtype, "F") if out is None else _result(out, (n, n), factors[0])
    if k == 0:
        letter, k, factors = "N", 1, [zeros((n, 1), dtype)] * len(factors)
    turned = is_row_major(c)
    if turned:
        c, lower = c.T, not lower
    # The transpose of a Hermitian result is its conjugate, which the turned factors give.
    if turned if is_hermitian else all(map(is_row_major, factors)):
        letter, factors = across if letter == "N" else "N", [each.T for each in factors]
    call = Call(dtype, c, conjugated=turned and is_hermitian)
    real = {"herk": (0, 1), "her2k": (1,)}.get(name, ())
    alpha, beta = call.scalars(alpha, 0.0 if out is None else beta, real=real)
    if n:
        operands = [part for each in factors for part in call.matrix(each)]
        call.run(name, fill(lower), letter, n, k, alpha, *operands, beta, *call.matrix(c, True))
    return result if out is None else out


def _rank_k_updates(prefix: str, one: str, two: str) -> tuple[Routine, Routine]:
    @named(f"{prefix}rk", f"`out = {one} + beta * out`, where `A` is `op(a)`.")
    def single(
        trans: Any,
        a: Any,
        out: ndarray | None = None,
        alpha: Any = 1.0,
        beta: Any = 0.0,
        lower: bool = False,
    ) -> ndarray:
        """Only one triangle is written. A new result has zeros in the other."""
        return _rank_k_update(f"{prefix}rk", trans, (a,), out, alpha, beta, lower)

    @named(f"{prefix}r2k", f"`out = {two} + beta * out`, where `A` is `op(a)` and `B` is `op(b)`.")
    def double(
        trans: Any,
        a: Any,
        b: Any,
        out: ndarray | None = None,
        alpha: Any = 1.0,
        beta: Any = 0.0,
        lower: bool = False,
    ) -> ndarray:
        """Only one triangle is written. A new result has zeros in the other."""
        return _rank_k_update(f"{prefix}r2k", trans, (a, b), out, alpha, beta, lower)

    return single, double


syrk, syr2k = _rank_k_updates("sy", "alpha * A @ A.T", "alpha * (A @ B.T + B @ A.T)")
herk, her2k = _rank_k_updates("he", "alpha * A @ A.H", "alpha * A @ B.H + conj(alpha) * B @ A.H")


def _triangular(name: str, summary: str) -> Routine:
    @named(name, summary)
    def routine(
        side: Any,
        transa: Any,
        a: Any,
        b: ndarray,
        alpha: Any = 1.0,
        lower: bool = False,
        unit_diagonal: bool = False,
    ) -> ndarray:
        """That is the side "L": "R" puts the triangular `a` on the right. Returns `b`."""
        a, c = arrays(a, writable(b, "b"))
        left, trans = is_left(side), operation(transa, a.dtype)
        n = extents(c, "b", 2)[0 if left else 1]
        check_shape(a, "a", n, n)
        call = Call(a.dtype, c)
        (factor,) = call.scalars(alpha)
        if is_row_major(c):
            left, lower, a, c = not left, not lower, a.T, c.T
        if c.size:
            applied, matrix = call.applied(trans, a)
            triangle = fill(bool(lower) == (applied == trans))
            head = (_side(left), triangle, applied, "U" if unit_diagonal else "N", *c.shape)
            target = call.matrix(c, True)
            call.run(name, *head, factor, *matrix, *target * (2 if name == "trmm" else 1))
        return b

    return routine


trmm = _triangular("trmm", "`b = alpha * op(a) @ b`.")
trsm = _triangular("trsm", "`b = alpha * inv(op(a)) @ b`, with no test for singularity.")
