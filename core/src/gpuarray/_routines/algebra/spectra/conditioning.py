"""How near a matrix is to being singular."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy
from numpy.linalg import LinAlgError

from gpuarray._routines.algebra.derived.norms import norm
from gpuarray._routines.algebra.factors.systems import queued_inverse
from gpuarray._routines.algebra.operands import check_square, check_stacked, numpy_dtype
from gpuarray._routines.algebra.spectra.least_squares import cutoff
from gpuarray._routines.algebra.spectra.singular import decompose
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


def _by_singular_values(a: ndarray, p: Any) -> ndarray:
    _, s, _ = decompose(a, a.dtype, False, passes_nan=True)
    if p == "nuc":
        s = s / s[..., :1]
        total: ndarray = s.sum(-1) * (1 / s).sum(-1)
        return total
    return s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1]


def _by_inverse(a: ndarray, p: Any) -> ndarray:
    inverse, info = queued_inverse(a, a.dtype)
    product = norm(a, p, (-2, -1)) * norm(inverse, p, (-2, -1))
    return where(info.reshape(product.shape) == 0, product, numpy.nan)


def cond(x: Any, p: Any = None) -> ndarray:
    """The condition number in the norm `p`, which is infinite for a singular matrix.

    As in NumPy it is computed in double precision. It waits if `p` is None, 2, -2 or "nuc".
    """
    a = plain(x)
    check_stacked(a)
    if 0 in a.shape[-2:]:
        raise LinAlgError(f"cond is not defined on empty arrays, and the shape is {a.shape}")
    dtype = numpy_dtype(a)
    a = a.astype(numpy.promote_types(dtype, "d"), copy=False)
    if p not in (None, 2, -2):
        check_square(a)
    ratio = (_by_singular_values if p in (None, 2, -2, "nuc") else _by_inverse)(a, p)
    ratio = where(isnan(ratio) & ~isnan(a).any((-2, -1)), numpy.inf, ratio)
    result: ndarray = ratio.astype(dtype.char.lower(), copy=False)[()]
    return result
