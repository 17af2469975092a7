"""How near a matrix is to being singular."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy
from numpy.linalg import LinAlgError

from gpuarray._routines.algebra.factors import inv, slogdet
from gpuarray._routines.algebra.operands import check_square, check_stacked, numpy_dtype
from gpuarray._routines.algebra.spectra.least_squares import cutoff
from gpuarray._routines.algebra.spectra.singular import decompose
from gpuarray._routines.matrices import eye
from gpuarray._routines.operands import plain
from gpuarray._routines.selection import where
from gpuarray._routines.ufuncs import isnan

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["cond", "matrix_rank"]


def matrix_rank(A: Any, tol: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Any:
    """How many singular values exceed `tol`, or `rtol` times the largest. It waits.

    By default `rtol` is the longer side times the dtype's eps.
    """
    if tol is not None and rtol is not None:
        raise ValueError("`tol` and `rtol` can't be both set: pass one of them")
    a = plain(A)
    if a.ndim < 2:
        return int(a.any())
    dtype = numpy_dtype(a)
    _, s, _ = decompose(a, dtype, False, hermitian=hermitian)
    if rtol is None:
        rtol = max(a.shape[-2:]) * float(numpy.finfo(dtype).eps)
    return (s > (cutoff(s, rtol) if tol is None else plain(tol)[..., None])).sum(-1)


def _by_inverse(a: ndarray, p: Any) -> ndarray:
    # The norms need the singular values, so they import this package.
    from gpuarray._routines.algebra.derived.norms import norm

    check_square(a)
    regular = slogdet(a).sign != 0
    inverse = inv(where(regular[..., None, None], a, eye(a.shape[-1])))
    return where(regular, norm(a, p, (-2, -1)) * norm(inverse, p, (-2, -1)), numpy.nan)


def cond(x: Any, p: Any = None) -> ndarray:
    """The condition number in the norm `p`, which is infinite for a singular matrix.

    As in NumPy it is computed in double precision. It waits if `p` is None, 2 or -2.
    """
    a = plain(x)
    check_stacked(a)
    if 0 in a.shape[-2:]:
        raise LinAlgError(f"cond is not defined on empty arrays, and the shape is {a.shape}")
    dtype = numpy_dtype(a)
    a = a.astype(numpy.promote_types(dtype, "d"), copy=False)
    if p is None or p in (2, -2):
        _, s, _ = decompose(a, a.dtype, False)
        ratio = s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1]
    else:
        ratio = _by_inverse(a, p)
    ratio = where(isnan(ratio) & ~isnan(a).any((-2, -1)), numpy.inf, ratio)
    result: ndarray = ratio.astype(dtype.char.lower(), copy=False)[()]
    return result
