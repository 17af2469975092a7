"""Linear systems and inverses, as SciPy gives them. The `overwrite_` flags are only permissions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.construction import to_array
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.algebra.factors.definite import definite_factor
from gpuarray._routines.algebra.factors.elimination import row_order
from gpuarray._routines.algebra.factors.stacks import first_failure, raise_on_failure, which
from gpuarray._routines.algebra.factors.systems import inverse, solution
from gpuarray._routines.algebra.factors.triangular import Triangle, substitute
from gpuarray._routines.indexing.taking import take_along_axis
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray._routines.manipulation.triangles import tril, triu
from gpuarray._routines.matrices import eye
from gpuarray._routines.operands import host_or_device, plain, with_rank
from gpuarray._routines.ranges import arange
from gpuarray._routines.shaping import broadcast_to
from gpuarray.scipy.linalg._operands import operand, require_square, scipy_dtype, warn

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["cho_solve", "inv", "lu_solve", "solve", "solve_triangular"]

_OPERATIONS = {0: "N", 1: "T", 2: "C", "N": "N", "T": "T", "C": "C"}
_STRUCTURES = {
    None: "general",
    "gen": "general",
    "sym": "symmetric",
    "her": "hermitian",
    "pos": "positive definite",
    "banded": "general",
} | {
    name: name
    for name in (
        *("general", "symmetric", "hermitian", "positive definite"),
        *("diagonal", "tridiagonal", "upper triangular", "lower triangular"),
    )
}


def _look_up(table: dict[Any, str], name: str, value: Any) -> str:
    if value not in table:
        raise ValueError(f"{name} must be one of {tuple(table)}, but got {value!r}")
    return table[value]


def _check_diagonal(a: ndarray) -> None:
    raise_on_failure((a.diagonal(0, -2, -1) == 0).any(-1).ravel(), a)


def _with_cholesky(factor: ndarray, lower: bool, b: ndarray, dtype: numpy.dtype[Any]) -> ndarray:
    return substitute(
        factor, b, dtype, *(Triangle(lower, each) for each in ("NC" if lower else "CN"))
    )


def _assumed(a: ndarray, structure: str, lower: bool) -> ndarray:
    """The whole matrix that the part which `structure` reads stands for."""
    if structure == "general":
        return a
    if structure in ("diagonal", "tridiagonal"):
        reach = int(structure == "tridiagonal")
        return tril(triu(a, -reach), reach)
    if structure.endswith("triangular"):
        return tril(a) if structure == "lower triangular" else triu(a)
    part = tril(a, -1) if lower else triu(a, 1)
    diagonal = tril(triu(a))
    if structure == "symmetric":
        whole: ndarray = part + part.mT + diagonal
    else:
        whole = part + part.conj().mT + diagonal.real
    return whole


def _solved(a: ndarray, b: ndarray, structure: str) -> ndarray:
    if structure == "positive definite":
        return _with_cholesky(definite_factor(a, a.dtype, False, False), True, b, a.dtype)
    if structure in ("diagonal", "upper triangular", "lower triangular"):
        _check_diagonal(a)
        return substitute(a, b, a.dtype, Triangle(structure == "lower triangular"))
    return solution(a, b, a.dtype)


def _warn_if_ill_conditioned(a: ndarray, growth: ndarray) -> None:
    """`growth` is the 1-norm of each inverse, or less."""
    condition = (abs(a).sum(-2).max(-1) * growth).ravel()
    position = first_failure(condition > 1 / numpy.finfo(a.dtype).eps)
    if position is not None:
        warn(
            f"An ill-conditioned matrix{which(position, a)} may make the result inaccurate: "
            f"its condition number is at least {float(condition[position]):.3g}",
            3,
        )


def solve(
    a: Any,
    b: Any,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> ndarray:
    """The `x` for which `a @ x` is `b`, or with `transposed` for which `a.mT @ x` is.

    `assume_a` names a structure, and only that part of `a` is read; `lower` chooses the triangle of
    a symmetric one. It waits for the device, raises `LinAlgError` if a matrix is singular, and
    warns if it finds one nearly so.
    """
    structure = _look_up(_STRUCTURES, "assume_a", assume_a)
    matrices = with_rank(operand(a, check_finite, waits=True), 2)
    sides = with_rank(operand(b, check_finite, waits=True), 1)
    require_square(matrices)
    is_exact = matrices.dtype.kind in "biu" and sides.dtype.kind in "biu"
    dtype = numpy.dtype("d") if is_exact else scipy_dtype(matrices, sides)
    matrices = _assumed(to_array(matrices, dtype), structure, lower)
    if transposed:
        other = {"upper triangular": "lower triangular", "lower triangular": "upper triangular"}
        matrices, structure = matrices.mT, other.get(structure, structure)
    n, is_vector = matrices.shape[-1], sides.ndim == 1
    if is_vector:
        sides = sides[None] if matrices.shape == (1, 1) else sides[:, None]
    if sides.shape[-2] != n or not (sides.size and matrices.size):
        x = _solved(matrices, sides, structure)
    else:
        # One more right-hand side, with no pattern, shows how much the inverse can magnify.
        probe = UFUNCS["cos"](arange(n, dtype="d") ** 2)[:, None]
        both = [sides, broadcast_to(probe, (*sides.shape[:-1], 1))]
        x = _solved(matrices, concatenate(both, -1, dtype=dtype), structure)
        extents = with_rank(matrices, x.ndim).shape[:-2]
        response = x[(*map(slice, extents), ..., -1)].reshape(matrices.shape[:-1])
        _warn_if_ill_conditioned(matrices, abs(response).sum(-1) / abs(probe).sum())
        x = x[..., :-1]
    x = to_array(x, order="C")
    return x.reshape(*x.shape[:-2], x.shape[-2] * x.shape[-1]) if is_vector else x


def inv(
    a: Any,
    overwrite_a: bool = False,
    check_finite: bool = True,
    *,
    assume_a: str | None = None,
    lower: bool = False,
) -> ndarray:
    """The inverse of each matrix. The arguments, the wait and the failures are those of `solve`."""
    structure = _look_up(_STRUCTURES, "assume_a", assume_a)
    matrices = operand(a, check_finite, waits=True)
    require_square(matrices)
    dtype = scipy_dtype(matrices)
    matrices = _assumed(to_array(matrices, dtype), structure, lower)
    if structure == "general":
        result = inverse(matrices, dtype)
    else:
        identity = eye(matrices.shape[-1], dtype=dtype)
        result = to_array(_solved(matrices, identity, structure), order="C")
    if result.size:
        _warn_if_ill_conditioned(matrices, abs(result).sum(-2).max(-1))
    return result


def solve_triangular(
    a: Any,
    b: Any,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> ndarray:
    """Solves with one triangle of `a`. `trans` is 1 or T for its transpose, 2 or C for its adjoint.

    Unless `unit_diagonal`, it waits for the device, and raises `LinAlgError` for a zero there.
    """
    triangle = Triangle(bool(lower), _look_up(_OPERATIONS, "trans", trans), bool(unit_diagonal))
    matrices, sides = (operand(each, check_finite, waits=not unit_diagonal) for each in (a, b))
    require_square(matrices)
    x = substitute(matrices, sides, scipy_dtype(matrices, sides), triangle)
    if x.size and not unit_diagonal:
        _check_diagonal(matrices)
    return x


def cho_solve(
    c_and_lower: tuple[Any, Any], b: Any, overwrite_b: bool = False, check_finite: bool = True
) -> ndarray:
    """Solves with the matrix that `cho_factor` factored. It does not wait for the device."""
    c, lower = c_and_lower
    factor, sides = (operand(each, check_finite, waits=False) for each in (c, b))
    require_square(factor)
    # SciPy's `cho_factor` repeats the flag for each matrix of a stack.
    flags = host_or_device(lower)
    if bool(flags.any()) != bool(flags.all()) and flags.size:
        raise ValueError("lower must be the same for every matrix of the stack")
    return _with_cholesky(factor, bool(flags.any()), sides, scipy_dtype(factor, sides))


def _rows_of(x: ndarray, rows: ndarray) -> ndarray:
    rank = max(x.ndim, rows.ndim + 1)
    return take_along_axis(with_rank(x, rank), with_rank(rows[..., None], rank), -2)


def lu_solve(
    lu_and_piv: tuple[Any, Any],
    b: Any,
    trans: int = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> ndarray:
    """Solves with the matrix that `lu_factor` factored. It does not wait for the device.

    `trans` is 1 for its transpose and 2 for its adjoint.
    """
    operation = _look_up(_OPERATIONS, "trans", trans)
    (factors, pivots), sides = map(plain, lu_and_piv), operand(b, check_finite, waits=False)
    require_square(factors)
    n, dtype = factors.shape[-1], scipy_dtype(factors, sides)
    columns = sides[:, None] if sides.ndim == 1 else sides
    if pivots.shape[-1:] != (n,) or columns.shape[-2:-1] != (n,):
        raise ValueError(
            f"the shapes of the factors {factors.shape}, the pivots {pivots.shape} and b "
            f"{sides.shape} are incompatible"
        )
    numpy.broadcast_shapes(factors.shape[:-2], pivots.shape[:-1], columns.shape[:-2])
    if pivots.dtype.kind not in "iu" and pivots.size:
        raise TypeError(f"the pivots must be integers, not {pivots.dtype}")
    rows = row_order(pivots, n, sources=operation == "N")
    lower, upper = Triangle(True, operation, unit=True), Triangle(False, operation)
    if operation == "N":
        x = substitute(factors, _rows_of(columns, rows), dtype, lower, upper)
    else:
        x = _rows_of(substitute(factors, columns, dtype, upper, lower), rows)
    return x[..., 0] if sides.ndim == 1 else x
