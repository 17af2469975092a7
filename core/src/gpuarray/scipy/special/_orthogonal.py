"""Orthogonal polynomials, Legendre functions and spherical harmonics."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.manipulation.joining import stack
from gpuarray._routines.operands import plain
from gpuarray.scipy.special._rows import REAL_3, call_paired, table

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray
    from gpuarray._core.ufunc import ufunc

__all__ = [
    "eval_chebyc",
    "eval_chebys",
    "eval_chebyt",
    "eval_chebyu",
    "eval_gegenbauer",
    "eval_genlaguerre",
    "eval_hermite",
    "eval_hermitenorm",
    "eval_jacobi",
    "eval_laguerre",
    "eval_legendre",
    "eval_sh_chebyt",
    "eval_sh_chebyu",
    "eval_sh_jacobi",
    "eval_sh_legendre",
    "lpmv",
    "sph_harm_y",
]

_PLAIN = "ld->d ff->f fF->F dd->d dD->D"
_ONE_PARAMETER = "ldd->d fff->f ffF->F ddd->d ddD->D"
_TWO_PARAMETERS = "lDd->d fFf->f fFF->F dDd->d dDD->D"


def _of_any_degree(degree: str, call: str) -> str:
    """A whole degree goes to a recurrence, and another to a hypergeometric function."""
    fraction = f"special::fractional::is_fraction({degree})"
    return f"({fraction} ? special::fractional::{call} : special::orthogonal::{call})"


def _polynomial(name: str, call: str, title: str, loops: str = _PLAIN) -> ufunc:
    """In `call`, X is the last input in double precision."""
    last = "abc"[loops.index("-") - 1]
    expression = _of_any_degree("a", call.replace("X", f"special::to_double({last})"))
    summary = f"{title}, of real degree n, at x."
    return table("fractional_degrees", loops, 150)(f"eval_{name}", expression, summary)


_CENTRED, _HALVED, _SHIFTED = (
    f"a, special::orthogonal::{point}(X)" for point in ("centred", "halved", "shifted")
)

eval_legendre = _polynomial("legendre", f"legendre({_CENTRED})", "Legendre's polynomial P")
eval_chebyt = _polynomial("chebyt", f"chebyt({_CENTRED})", "Chebyshev's polynomial T")
eval_chebyu = _polynomial("chebyu", f"chebyu({_CENTRED})", "Chebyshev's polynomial U")
eval_chebyc = _polynomial("chebyc", f"chebyc({_HALVED})", "Chebyshev's C(x) = 2 T(x / 2)")
eval_chebys = _polynomial("chebys", f"chebyu({_HALVED})", "Chebyshev's S(x) = U(x / 2)")
eval_sh_legendre = _polynomial("sh_legendre", f"legendre({_SHIFTED})", "Legendre's P(2x - 1)")
eval_sh_chebyt = _polynomial("sh_chebyt", f"chebyt({_SHIFTED})", "Chebyshev's T(2x - 1)")
eval_sh_chebyu = _polynomial("sh_chebyu", f"chebyu({_SHIFTED})", "Chebyshev's U(2x - 1)")
eval_laguerre = _polynomial("laguerre", "laguerre(a, 0, X)", "Laguerre's polynomial L")
eval_genlaguerre = _polynomial(
    "genlaguerre", "laguerre(a, b, X)", "Laguerre's L with parameter alpha", _ONE_PARAMETER
)
eval_gegenbauer = _polynomial(
    "gegenbauer", "gegenbauer(a, b, X)", "Gegenbauer's C with parameter alpha", _ONE_PARAMETER
)
_jacobi = _polynomial("jacobi", "jacobi(a, b.re, b.im, X)", "Jacobi's P", _TWO_PARAMETERS)
_sh_jacobi = _polynomial(
    "sh_jacobi", "shifted_jacobi(a, b.re, b.im, X)", "Jacobi's G", _TWO_PARAMETERS
)

_hermite = table("orthogonal", "ld->d", 150)
eval_hermite = _hermite(
    "eval_hermite", "special::orthogonal::hermite(a, b, 2)", "Hermite's H, of whole degree n, at x."
)
eval_hermitenorm = _hermite(
    "eval_hermitenorm", "special::orthogonal::hermite(a, b, 1)", "Hermite's He, of whole degree n."
)


def eval_jacobi(
    n: Any, alpha: Any, beta: Any, x: Any, /, out: Any = None, **options: Any
) -> ndarray:
    """Jacobi's polynomial P of real degree `n`. It takes a ufunc's keywords."""
    result: ndarray = call_paired(_jacobi, (n, alpha, beta, x), 1, out=out, **options)
    return result


def eval_sh_jacobi(n: Any, p: Any, q: Any, x: Any, /, out: Any = None, **options: Any) -> ndarray:
    """Jacobi's monic polynomial G on [0, 1], of real degree `n`. It takes a ufunc's keywords."""
    result: ndarray = call_paired(_sh_jacobi, (n, p, q, x), 1, out=out, **options)
    return result


lpmv = table("fractional_degrees", REAL_3, 150)(
    "lpmv",
    _of_any_degree("b", "lpmv(a, b, c)"),
    "The associated Legendre function of whole order m and real degree v, at x.",
)

_polar = [
    table("harmonics", "lld->d", 150)(
        f"sph_harm_y_{order}", f"special::polar_derivative<{order}>(a, b, c)", "The polar factor."
    )
    for order in range(3)
]
_azimuthal = table("harmonics", "ld->D", 100)(
    "sph_harm_y_phase", "special::azimuthal_harmonic(a, b)", "exp(i m phi)."
)


def sph_harm_y(n: Any, m: Any, theta: Any, phi: Any, *, diff_n: int = 0) -> Any:
    """The spherical harmonic of degree `n` and order `m`, at polar angle `theta` and azimuth `phi`.

    With `diff_n` of 1 or 2 it gives a tuple, with the gradient and then the Hessian by
    (theta, phi) along new last axes.
    """
    if not isinstance(diff_n, int | numpy.integer) or not 0 <= diff_n <= 2:
        raise ValueError(f"diff_n must be 0, 1 or 2, but is {diff_n!r}")
    angles = [a if type(a) in (int, float) else plain(a) for a in (theta, phi)]
    # As in SciPy, a Python number counts as 64 bits wide.
    dtype = numpy.result_type(numpy.complex64, *(getattr(a, "dtype", float) for a in angles))
    polar = [row(n, m, angles[0]) for row in _polar[: diff_n + 1]]
    phases = [_azimuthal(m, angles[1])]
    for _ in range(diff_n):
        phases.append(phases[-1] * plain(m) * 1j)

    @functools.cache
    def derivative(by_theta: int, by_phi: int) -> Any:
        return (polar[by_theta] * phases[by_phi]).astype(dtype, copy=False)

    def gradient(by_theta: int, by_phi: int) -> ndarray:
        return stack([derivative(by_theta + 1, by_phi), derivative(by_theta, by_phi + 1)], axis=-1)

    if diff_n == 0:
        return derivative(0, 0)
    hessian = [stack([gradient(1, 0), gradient(0, 1)], axis=-1)] if diff_n == 2 else []
    return derivative(0, 0), gradient(0, 0), *hessian
