"""The gamma, beta and zeta functions and their relatives."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.conversion import asarray
from gpuarray.scipy.special._definition import define
from gpuarray.scipy.special._rows import COMPLEX_1, REAL_1, REAL_2, REAL_3, row

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = [
    "beta",
    "betainc",
    "betaincc",
    "betainccinv",
    "betaincinv",
    "betaln",
    "binom",
    "digamma",
    "gamma",
    "gammainc",
    "gammaincc",
    "gammainccinv",
    "gammaincinv",
    "gammaln",
    "gammasgn",
    "loggamma",
    "multigammaln",
    "poch",
    "polygamma",
    "psi",
    "rgamma",
    "zeta",
    "zetac",
]

gamma = row("gamma", COMPLEX_1, "complex_gamma", "The gamma function.")
rgamma = row("rgamma", COMPLEX_1, "complex_gamma", "`1 / gamma(z)`, which is 0 at the poles.")
gammaln = row("gammaln", REAL_1, "gamma", "`log(abs(gamma(x)))`.", 60)
gammasgn = row("gammasgn", REAL_1, "gamma", "The sign of `gamma(x)`.", 8)
loggamma = row(
    "loggamma",
    COMPLEX_1,
    "complex_gamma",
    "The logarithm of gamma, cut along the negative axis.",
    60,
)
psi = digamma = define(
    "psi",
    COMPLEX_1,
    "special::digamma(special::promoted(a))",
    "special/complex_gamma.cuh",
    "The digamma function: the derivative of `loggamma`.",
    60,
)

beta = row("beta", REAL_2, "beta", "`gamma(a) gamma(b) / gamma(a + b)`.")
betaln = row("betaln", REAL_2, "beta", "`log(abs(beta(a, b)))`.")
poch = row("poch", REAL_2, "beta", "The rising factorial `gamma(z + m) / gamma(z)`.")
binom = row("binom", REAL_2, "beta", "The binomial coefficient of two real numbers.")

gammainc = row(
    "gammainc", REAL_2, "incomplete_gamma", "The regularized lower incomplete gamma function."
)
gammaincc = row("gammaincc", REAL_2, "incomplete_gamma", "`1 - gammainc(a, x)`, without the loss.")
gammaincinv = row(
    "gammaincinv", REAL_2, "gamma_distributions", "Given `a, y`, the x with `gammainc(a, x) = y`."
)
gammainccinv = row(
    "gammainccinv", REAL_2, "gamma_distributions", "Given `a, y`, the x with `gammaincc(a, x) = y`."
)
betainc = row("betainc", REAL_3, "incomplete_beta", "The regularized incomplete beta function.")
betaincc = row("betaincc", REAL_3, "incomplete_beta", "`1 - betainc(a, b, x)`, without the loss.")
betaincinv = row(
    "betaincinv", REAL_3, "beta_distributions", "Given `a, b, y`, the x where `betainc` is y."
)
betainccinv = row(
    "betainccinv", REAL_3, "beta_distributions", "Given `a, b, y`, the x where `betaincc` is y."
)

zetac = row("zetac", REAL_1, "zeta", "`zeta(x) - 1`, without the loss.")
_riemann_zeta = row("riemann_zeta", COMPLEX_1, "complex_zeta", "Riemann's zeta function.")
_hurwitz_zeta = row(
    "hurwitz_zeta", "ff->f Ff->F dd->d Dd->D", "complex_zeta", "Hurwitz's zeta function."
)
_polygamma = row("polygamma", REAL_2, "zeta", "The derivatives of `digamma`.")
_multigammaln = row("multigammaln", "dd->d", "gamma", "The multivariate `gammaln`.")


def zeta(x: Any, q: Any = None, out: ndarray | None = None) -> ndarray:
    """The sum of `(k + q)**-x` over k >= 0, or without `q`, Riemann's zeta function."""
    result: ndarray = _riemann_zeta(x, out=out) if q is None else _hurwitz_zeta(x, q, out=out)
    return result


def polygamma(n: Any, x: Any) -> ndarray:
    """The derivative of order `n` of `digamma`, at real `x`."""
    # As in SciPy, a Python number counts as 64 bits wide, and so does an order of any integer type.
    n, x = (numpy.float64(v) if isinstance(v, int | float) else v for v in (n, x))
    if hasattr(n, "dtype") and n.dtype.kind in "biu":
        n = n.astype(numpy.float64)
    result: ndarray = _polygamma(n, x)
    return result


def multigammaln(a: Any, d: int) -> ndarray:
    """The logarithm of the gamma function of dimension `d`, in float64.

    It waits for the device, to check that every element of `a` is above `(d - 1) / 2`.
    """
    if not numpy.isscalar(d) or numpy.floor(d) != d or numpy.isinf(d):
        raise ValueError(f"the dimension d must be one whole number, not {d!r}")
    a = asarray(a)
    if (a <= (d - 1) / 2).any():
        raise ValueError(f"in {d} dimensions, every element of a must be above {(d - 1) / 2}")
    result: ndarray = _multigammaln(a, numpy.float64(d))
    return result
