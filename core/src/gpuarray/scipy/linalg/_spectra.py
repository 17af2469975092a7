"""SciPy's forms of the eigenvalue problems.

`overwrite_a` and `overwrite_b` are permissions that go unused: the operands are left as they are.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy
from numpy.linalg import LinAlgError

from gpuarray._routines.algebra.derived.norms import vector_norm
from gpuarray._routines.algebra.factors.definite import cholesky
from gpuarray._routines.algebra.factors.systems import inv
from gpuarray._routines.algebra.spectra.general import all_real, eigenpairs
from gpuarray._routines.algebra.spectra.hermitian import diagonalize, mirrored
from gpuarray._routines.creation import ones_like
from gpuarray._routines.indexing import take_along_axis
from gpuarray._routines.manipulation import stack
from gpuarray.scipy.linalg._operands import operand, require_square, scipy_dtype
from gpuarray.scipy.linalg._singular import common_count, in_scipy_order
from gpuarray.scipy.linalg._systems import solve_triangular

if TYPE_CHECKING:
    from collections.abc import Sequence

    from gpuarray._core.array import ndarray

__all__ = ["eig", "eigh", "eigvals", "eigvalsh"]

# For each of LAPACK's drivers: whether it takes `b`, and whether it takes a subset.
_DRIVERS = {
    "ev": (False, False),
    "evd": (False, False),
    "evr": (False, True),
    "evx": (False, True),
    "gv": (True, False),
    "gvd": (True, False),
    "gvx": (True, True),
}


def _left_vectors(a: ndarray, w: ndarray, right: ndarray) -> ndarray:
    """The rows of the inverse of `right`, conjugated. No vendor's library computes them itself."""
    advice = (
        "the eigenvectors are so nearly dependent that the left ones cannot be paired with the "
        "right ones: ask for each side in a call of its own"
    )
    try:
        rows = inv(right)
    except LinAlgError:
        raise LinAlgError(advice) from None
    rows = rows / take_along_axis(rows, abs(rows).argmax(-1, keepdims=True), -1)
    rows /= vector_norm(rows, axis=-1, keepdims=True)
    errors = abs(rows @ a - w[..., None] * rows).max((-2, -1))
    allowed = 100 * a.shape[-1] * float(numpy.finfo(w.dtype).eps) * abs(a).max((-2, -1))
    if not (errors <= allowed).all():
        raise LinAlgError(advice)
    return rows.conj().mT


def eig(
    a: Any,
    b: Any = None,
    left: bool = False,
    right: bool = True,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    homogeneous_eigvals: bool = False,
) -> Any:
    """The complex eigenvalues, then the `left` and the `right` eigenvectors. It waits.

    There is no generalised problem. Both sides at once need a matrix that is not nearly defective.
    """
    if b is not None:
        raise NotImplementedError(
            "no GPU library has the QZ algorithm that eig(a, b) needs: use eigh(a, b) if both are "
            "Hermitian and b is positive definite, or eig(solve(b, a)) if b is well conditioned"
        )
    a = operand(a, check_finite, waits=True)
    require_square(a)
    dtype, only_left = scipy_dtype(a), left and not right
    w, v = eigenpairs(a.conj().mT if only_left else a, dtype, bool(left or right))
    w = w.conj() if only_left else w
    values = stack([w, ones_like(w)], -2) if homogeneous_eigvals else w
    if v is None:
        return values
    sides = [_left_vectors(a, w, v) if a.size else v.copy(), v] if left and right else [v]
    if all_real(a, w):
        sides = [side.real.copy() for side in sides]
    return values, *map(in_scipy_order, sides)


def eigvals(
    a: Any,
    b: Any = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    homogeneous_eigvals: bool = False,
) -> ndarray:
    """The complex eigenvalues. There is no generalised problem. It waits."""
    w: ndarray = eig(
        a, b, right=False, check_finite=check_finite, homogeneous_eigvals=homogeneous_eigvals
    )
    return w


def _check_driver(driver: str | None, generalised: bool, subset: bool) -> None:
    fitting = [
        name for name, (b, parts) in _DRIVERS.items() if b == generalised and parts >= subset
    ]
    if driver is not None and driver not in fitting:
        raise ValueError(f"the driver for this problem is None or in {fitting}, not {driver!r}")


def _check_subset(n: int, by_index: Sequence[int] | None, by_value: Sequence[float] | None) -> None:
    if by_index is not None and by_value is not None:
        raise ValueError("pass either subset_by_index or subset_by_value, not both")
    if by_index is not None:
        first, last = map(int, by_index)
        if not 0 <= first <= last < n:
            raise ValueError(f"subset_by_index needs 0 <= {first} <= {last} < {n}")
    if by_value is not None:
        low, high = by_value
        if not low < high:
            raise ValueError(f"subset_by_value needs low < high, but has {low} and {high}")


def _subset(w: ndarray, v: Any, by_index: Any, by_value: Any) -> tuple[ndarray, Any]:
    if by_index is not None:
        part = slice(int(by_index[0]), int(by_index[1]) + 1)
        return w[..., part].copy(), None if v is None else v[..., part].copy()
    if by_value is not None:
        inside = (w > by_value[0]) & (w <= by_value[1])
        count = common_count(inside, "eigenvalues in the interval")
        places = (~inside).argsort(kind="stable")[..., :count]
        v = None if v is None else take_along_axis(v, places[..., None, :], -1)
        return take_along_axis(w, places, -1), v
    return w, v


def _reduced(a: ndarray, b: ndarray, kind: int) -> tuple[ndarray, ndarray]:
    """The matrix of the ordinary problem with the same eigenvalues, and the lower factor of `b`."""
    try:
        factor = cholesky(b)
    except LinAlgError as error:
        raise LinAlgError(f"the second matrix must be positive definite: {error}") from None
    if kind != 1:
        return factor.conj().mT @ a @ factor, factor
    half = solve_triangular(factor, a, lower=True, check_finite=False)
    return solve_triangular(factor, half.conj().mT, lower=True, check_finite=False), factor


def eigh(
    a: Any,
    b: Any = None,
    *,
    lower: bool = True,
    eigvals_only: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    driver: str | None = None,
) -> Any:
    """The ascending eigenvalues and the eigenvectors of Hermitian matrices. It waits.

    With a positive definite `b`, `type` 1 is `a v = w b v`, 2 is `a b v = w v`, 3 is `b a v = w v`.
    A subset is cut from the whole spectrum. `driver` is a hint, which is only checked.
    """
    given = [operand(x, check_finite, waits=True) for x in ((a,) if b is None else (a, b))]
    require_square(*given)
    a, dtype, factor = given[0], scipy_dtype(*given), None
    _check_driver(driver, b is not None, subset_by_index is not None or subset_by_value is not None)
    _check_subset(a.shape[-1], subset_by_index, subset_by_value)
    if b is not None:
        if given[1].shape[-1] != a.shape[-1]:
            raise ValueError(
                f"a and b must have one order, but have shapes {a.shape} and {given[1].shape}"
            )
        if type not in (1, 2, 3):
            raise ValueError(f"type must be 1, 2 or 3, but is {type!r}")
        a, b = (mirrored(x.astype(dtype, copy=False), lower) for x in given)
        a, factor = _reduced(a, b, type)
    w, v = diagonalize(a, dtype, lower, not eigvals_only)
    w, v = _subset(w, v, subset_by_index, subset_by_value)
    if v is None:
        return w
    if factor is not None and type == 3:
        v = factor @ v
    elif factor is not None:
        v = solve_triangular(factor, v, trans="C", lower=True, check_finite=False)
    return w, in_scipy_order(v)


def eigvalsh(
    a: Any,
    b: Any = None,
    *,
    lower: bool = True,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    driver: str | None = None,
) -> ndarray:
    """The eigenvalues that `eigh` gives. It waits."""
    w: ndarray = eigh(
        a,
        b,
        lower=lower,
        eigvals_only=True,
        type=type,
        check_finite=check_finite,
        subset_by_index=subset_by_index,
        subset_by_value=subset_by_value,
        driver=driver,
    )
    return w
