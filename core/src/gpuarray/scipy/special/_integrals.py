"""Exponential, trigonometric and Fresnel integrals, Spence's function and Lambert's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.operands import plain
from gpuarray.scipy.special._rows import COMPLEX_1, WITH_ORDER, row, table

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["exp1", "expi", "expn", "fresnel", "lambertw", "shichi", "sici", "spence"]

_TWO_RESULTS = "f->ff d->dd F->FF D->DD"

exp1 = row("exp1", COMPLEX_1, "exponential_integrals", "The exponential integral E1.")
expi = row("expi", COMPLEX_1, "exponential_integrals", "The exponential integral Ei.")
expn = row(
    "expn",
    WITH_ORDER,
    "exponential_integrals",
    "The exponential integral E of whole order n, at x.",
)
sici = row("sici", _TWO_RESULTS, "trigonometric_integrals", "The integrals Si and Ci.")
shichi = row("shichi", _TWO_RESULTS, "trigonometric_integrals", "The integrals Shi and Chi.")
fresnel = row("fresnel", _TWO_RESULTS, "fresnel", "The Fresnel integrals S and C.")
spence = table("dilogarithm", COMPLEX_1, 150)(
    "spence", "special::spence(special::to_double(a))", "The dilogarithm of ``1 - z``."
)

_lambertw = table("lambert", "Dld->D", 150)(
    "lambertw", "special::lambertw(a, b, c)", "Branch k of Lambert's W, to a tolerance."
)


def lambertw(z: Any, k: Any = 0, tol: Any = 1e-8) -> ndarray:
    """The solution w of `w * exp(w) = z` on branch `k`, as complex128.

    The iteration ends after a relative step below `tol`, which leaves an error of about its cube.
    """
    branch = k if type(k) is int else plain(k).astype(numpy.int64, copy=False)
    result: ndarray = _lambertw(z, branch, tol)
    return result
