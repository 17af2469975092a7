"""Exponential, trigonometric and Fresnel integrals, Spence's function and Lambert's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.operands import plain
from gpuarray.scipy.special._rows import COMPLEX_1, WITH_ORDER, table

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray
    from gpuarray._core.ufunc import ufunc

__all__ = ["exp1", "expi", "expn", "fresnel", "lambertw", "shichi", "sici", "spence"]

_TWO_RESULTS = "f->ff d->dd F->FF D->DD"


def _in_double(name: str, header: str, loops: str, summary: str) -> ufunc:
    return table(header, loops, 150)(name, f"special::{name}(special::to_double(a))", summary)


exp1 = _in_double("exp1", "exponential_integrals", COMPLEX_1, "The exponential integral E1.")
expi = _in_double("expi", "exponential_integrals", COMPLEX_1, "The exponential integral Ei.")
expn = table("exponential_integrals", WITH_ORDER, 150)(
    "expn", "special::expn(a, b)", "The exponential integral E of whole order n, at x."
)
sici = _in_double("sici", "trigonometric_integrals", _TWO_RESULTS, "The integrals Si and Ci.")
shichi = _in_double("shichi", "trigonometric_integrals", _TWO_RESULTS, "The integrals Shi and Chi.")
fresnel = _in_double("fresnel", "fresnel", _TWO_RESULTS, "The Fresnel integrals S and C.")
spence = _in_double("spence", "dilogarithm", COMPLEX_1, "The dilogarithm of ``1 - z``.")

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
