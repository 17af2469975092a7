"""SciPy's forms of the singular value decomposition, and of what follows from it.

`overwrite_a` and `overwrite_b` are permissions that go unused, and `lapack_driver` is a hint.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.algebra.spectra.least_squares import cutoff, fit, inverted
from gpuarray._routines.algebra.spectra.singular import decompose
from gpuarray._routines.shaping import broadcast_to
from gpuarray.scipy.linalg._operands import operand, require_matrices, require_square, scipy_dtype

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["lstsq", "null_space", "orth", "pinv", "pinvh", "svd", "svdvals"]


def in_scipy_order(a: ndarray) -> ndarray:
    """A single matrix in Fortran order, as LAPACK leaves it, or a stack in C order."""
    return a.astype(a.dtype, "F" if a.ndim == 2 else "C", copy=False)


def common_count(chosen: ndarray, what: str) -> int:
    """How many are chosen along the last axis, which must be the same everywhere. It waits."""
    counts = numpy.unique(chosen.sum(-1).get())
    if counts.size > 1:
        raise ValueError(
            f"the matrices of the stack have from {counts[0]} to {counts[-1]} {what}, "
            "so their results have no common shape: pass them one at a time"
        )
    return int(counts.sum())


def _matrices(value: Any, check_finite: bool) -> ndarray:
    a = operand(value, check_finite, waits=True)
    require_matrices(a)
    return a


def _check_driver(driver: str | None, *known: str | None) -> None:
    if driver not in known:
        raise ValueError(f"lapack_driver must be one of {known}, but is {driver!r}")


def _above(s: ndarray, a: ndarray, rtol: Any, atol: Any = None) -> ndarray:
    """Which singular values of `a` do not count as zero."""
    rtol = max(a.shape[-2:]) * float(numpy.finfo(s.dtype).eps) if rtol is None else float(rtol)
    return s > cutoff(s, rtol) + (0.0 if atol is None else float(atol))


def svd(
    a: Any,
    full_matrices: bool = True,
    compute_uv: bool = True,
    overwrite_a: bool = False,
    check_finite: bool = True,
    lapack_driver: str = "gesdd",
) -> Any:
    """`U, s, Vh` such that `a = (U * s) @ Vh`, or without `compute_uv` only `s`. It waits."""
    if not isinstance(lapack_driver, str):
        raise TypeError(f"lapack_driver must be a string, but is {lapack_driver!r}")
    _check_driver(lapack_driver, "gesdd", "gesvd")
    a = _matrices(a, check_finite)
    u, s, vh = decompose(a, scipy_dtype(a), bool(compute_uv), bool(full_matrices))
    return (in_scipy_order(u), s, in_scipy_order(vh)) if compute_uv else s


def svdvals(a: Any, overwrite_a: bool = False, check_finite: bool = True) -> ndarray:
    """The singular values, in descending order. It waits."""
    s: ndarray = svd(a, compute_uv=False, check_finite=check_finite)
    return s


def orth(A: Any, rcond: float | None = None) -> ndarray:
    """An orthonormal basis of the range, as columns. It waits.

    Singular values up to `rcond` times the largest count as 0. Its default is as in `pinv`.
    """
    a = _matrices(A, True)
    u, s, _ = decompose(a, scipy_dtype(a), True)
    return in_scipy_order(u[..., : common_count(_above(s, a, rcond), "independent columns")])


def null_space(
    A: Any,
    rcond: float | None = None,
    *,
    overwrite_a: bool = False,
    check_finite: bool = True,
    lapack_driver: str = "gesdd",
) -> ndarray:
    """An orthonormal basis of the null space, as columns, with `rcond` as in `orth`. It waits."""
    _check_driver(lapack_driver, "gesdd", "gesvd")
    a = _matrices(A, check_finite)
    _, s, vh = decompose(a, scipy_dtype(a), True, full=a.shape[-2] < a.shape[-1])
    rank = common_count(_above(s, a, rcond), "independent columns")
    basis: ndarray = vh[..., rank:, :].conj().mT.copy()
    return basis


def _pseudo_inverse(a: ndarray, hermitian: bool, atol: Any, rtol: Any, return_rank: bool) -> Any:
    if any(tolerance is not None and tolerance < 0 for tolerance in (atol, rtol)):
        raise ValueError(f"atol and rtol cannot be negative, but are {atol} and {rtol}")
    u, s, vh = decompose(a, scipy_dtype(a), True, hermitian=hermitian)
    kept = _above(s, a, rtol, atol)
    inverse = inverted(u, s, vh, kept)
    inverse = inverse if hermitian else in_scipy_order(inverse)
    return (inverse, kept.sum(-1)) if return_rank else inverse


def pinv(
    a: Any,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    return_rank: bool = False,
    check_finite: bool = True,
) -> Any:
    """The pseudo-inverse. Singular values up to `atol + rtol * largest` count as 0. It waits.

    By default `atol` is 0, and `rtol` is eps times the longer side.
    """
    return _pseudo_inverse(_matrices(a, check_finite), False, atol, rtol, return_rank)


def pinvh(
    a: Any,
    atol: float | None = None,
    rtol: float | None = None,
    lower: bool = True,
    return_rank: bool = False,
    check_finite: bool = True,
) -> Any:
    """`pinv` of Hermitian matrices, from the eigenvalues of one triangle. It waits."""
    a = _matrices(a, check_finite)
    require_square(a)
    return _pseudo_inverse(a if lower else a.conj().mT, True, atol, rtol, return_rank)


def lstsq(
    a: Any,
    b: Any,
    cond: float | None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    lapack_driver: str | None = None,
) -> tuple[ndarray, ndarray, Any, ndarray | None]:
    """The shortest `x` that minimises `|a @ x - b|`, its squared residuals, the rank, and `s`.

    Every driver uses the SVD, but "gelsy" gives no residuals and None for `s`. It waits.
    """
    _check_driver(lapack_driver, None, "gelsd", "gelsy", "gelss")
    a, b = _matrices(a, check_finite), operand(b, check_finite, waits=True)
    columns = b[:, None] if b.ndim == 1 else b
    if b.ndim == 0 or columns.shape[-2] != a.shape[-2]:
        raise ValueError(f"a and b must have as many rows, but have shapes {a.shape} and {b.shape}")
    dtype, batch = scipy_dtype(a, b), numpy.broadcast_shapes(a.shape[:-2], columns.shape[:-2])
    ratio = float(numpy.finfo(dtype).eps if cond is None else cond)
    x, residuals, rank, s = fit(a, columns, dtype, ratio)
    if lapack_driver == "gelsy" or residuals.size == 0:
        residuals = residuals[..., :0]
    elif b.ndim == 1:
        residuals = residuals[..., 0][()]
    x = x[..., 0] if b.ndim == 1 else x
    if batch:
        rank, s = broadcast_to(rank, batch).copy(), broadcast_to(s, (*batch, s.shape[-1])).copy()
    return x, residuals, rank if batch else int(rank), None if lapack_driver == "gelsy" else s
