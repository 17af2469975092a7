"""LU, Cholesky and QR factorisations, as SciPy gives them. `overwrite_a` is only a permission."""

from __future__ import annotations

from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._routines.algebra.factors.column_pivoting import column_order
from gpuarray._routines.algebra.factors.definite import definite_factor
from gpuarray._routines.algebra.factors.determinants import fill_determinants
from gpuarray._routines.algebra.factors.elimination import eliminate_all, row_order
from gpuarray._routines.algebra.factors.orthogonal import (
    orthogonal_factors,
    reflections,
    upper_part,
)
from gpuarray._routines.algebra.factors.stacks import first_failure, flat, which
from gpuarray._routines.indexing.taking import take_along_axis
from gpuarray._routines.manipulation.triangles import tril
from gpuarray._routines.matrices import eye
from gpuarray._routines.operands import with_rank
from gpuarray._routines.ranges import arange
from gpuarray.scipy.linalg._operands import (
    LinAlgWarning,
    operand,
    require_matrices,
    require_square,
    scipy_dtype,
    warn,
)

__all__ = ["LinAlgWarning", "cho_factor", "cholesky", "det", "lu", "lu_factor", "qr"]

_QR_MODES = ("full", "economic", "r", "raw", "qr")


def _lu(a: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    require_matrices(a)
    factors, pivots, info = eliminate_all(flat(a), scipy_dtype(a))
    return factors.reshape(a.shape), (pivots - 1).reshape(*a.shape[:-2], pivots.shape[1]), info


def lu_factor(
    a: Any, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[ndarray, ndarray]:
    """Both factors in one matrix, and the row that each row was exchanged with, for `lu_solve`.

    It waits for the device, and warns if a matrix is singular.
    """
    matrices = operand(a, check_finite, waits=True)
    factors, pivots, info = _lu(matrices)
    if (position := first_failure(info)) is not None:
        step = int(info[position])
        warn(f"Singular matrix{which(position, matrices)}: pivot number {step} is exactly zero")
    return factors, pivots


def lu(
    a: Any,
    permute_l: bool = False,
    overwrite_a: bool = False,
    check_finite: bool = True,
    p_indices: bool = False,
) -> tuple[ndarray, ...]:
    """A permutation `p`, a unit lower triangle `l` and an upper one `u`, whose product is `a`.

    `permute_l` gives `p @ l` and `u`. `p_indices` gives the `p` for which `l[p] @ u` is `a`. It
    waits for the device only for a stack of matrices with more than 32 rows or columns.
    """
    factors, pivots, _ = _lu(operand(a, check_finite, waits=False))
    m, k = factors.shape[-2], pivots.shape[-1]
    upper = upper_part(factors, k)
    lower = tril(factors[..., :k].copy("C"), -1)
    lower += eye(m, k, dtype=lower.dtype)
    height = m if k else 0
    rows = row_order(pivots, height, sources=False)
    if permute_l:
        return (take_along_axis(lower, rows[..., None], -2) if k else lower), upper
    if p_indices:
        return rows.astype("i4"), lower, upper
    return (rows[..., None] == arange(height)).astype(lower.dtype.char.lower()), lower, upper


def det(a: Any, overwrite_a: bool = False, check_finite: bool = True) -> ndarray:
    """The determinant of each matrix, in double precision. It does not wait for the device."""
    matrices = operand(a, check_finite, waits=False)
    require_square(matrices)
    dtype = scipy_dtype(matrices)
    value = ndarray(matrices.shape[:-2], "D" if dtype.kind == "c" else "d")
    fill_determinants(matrices, dtype, value)
    return value if value.ndim else value[()]


def cholesky(
    a: Any, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> ndarray:
    """The upper triangle `u` with `u.conj().mT @ u` equal to `a`, or with `lower` its adjoint.

    It waits for the device, and raises `LinAlgError` if a matrix is not positive definite.
    """
    matrices = with_rank(operand(a, check_finite, waits=True), 2)
    require_square(matrices)
    return definite_factor(matrices, scipy_dtype(matrices), not lower, by_rows=False)


def cho_factor(
    a: Any, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[ndarray, bool]:
    """`cholesky`'s factor and `lower`, for `cho_solve`. The other triangle holds zeros. Waits."""
    return cholesky(a, lower, overwrite_a, check_finite), lower


def qr(
    a: Any,
    overwrite_a: bool = False,
    lwork: int | None = None,
    mode: str = "full",
    pivoting: bool = False,
    check_finite: bool = True,
) -> tuple[Any, ...]:
    """A unitary `q` and an upper triangular `r` whose product is `a`.

    "economic" leaves out the columns of `q` that meet only zeros, "r" leaves out `q`, and "raw" has
    LAPACK's packed form and scales in its place. `pivoting` adds the order `p` of columns in which
    the diagonal of `r` shrinks, and factors `a[:, p]`. `lwork` is only a hint. It does not wait.
    """
    if mode not in _QR_MODES:
        raise ValueError(f"mode must be one of {_QR_MODES[:4]}, but got {mode!r}")
    matrices = operand(a, check_finite, waits=False)
    require_matrices(matrices)
    dtype = scipy_dtype(matrices)
    extra: tuple[ndarray, ...] = ()
    if pivoting:
        order = column_order(matrices, dtype)
        matrices, extra = take_along_axis(matrices, order[..., None, :], -1), (order.astype("i4"),)
    if mode not in ("r", "raw"):
        return *orthogonal_factors(matrices, dtype, mode != "economic"), *extra
    packed, scales = reflections(matrices, dtype)
    if mode == "r":
        return upper_part(packed, packed.shape[-2]), *extra
    return (packed, scales), upper_part(packed, scales.shape[-1]), *extra
