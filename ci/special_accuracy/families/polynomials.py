"""The orthogonal polynomials, Legendre functions and spherical harmonics."""

from collections.abc import Callable
from typing import Any

from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

from ci.special_accuracy.case import Case, Floor
from ci.special_accuracy.domains import Domain, derived, logarithmic, plane, uniform, whole

TITLE = "Orthogonal polynomials and spherical harmonics"

_DEGREE, _PARAMETER = whole(1, 100), uniform(-0.9, 10)
_ORDER = derived("n * {}, rounded", lambda n, share: round(n * share), uniform(-1, 1))


def _case(name: str, exact: Callable[..., Any], n: Domain = _DEGREE, **domains: Any) -> Case:
    """Neighbouring degrees have no zero in common, so one is a scale for the other."""
    floor = Floor("the value at degree n - 1", lambda n, *rest: exact(n - 1, *rest))
    return Case(f"eval_{name}", exact, floor=floor, samples=300, n=n, **domains)


def _hermitenorm(n: int, x: Any) -> Any:
    return mp.hermite(n, x / mp.sqrt(2)) / mp.sqrt(2) ** n


def _sh_jacobi(n: int, p: Any, q: Any, x: Any) -> Any:
    return mp.jacobi(n, p - q, q - 1, 2 * x - 1) / mp.binomial(2 * n + p - 1, n)


def _normalization(n: int, m: int) -> Any:
    return mp.sqrt(mp.factorial(n + m) / mp.factorial(n - m) / (2 * n + 1))


def _legendre(n: int, m: int, x: Any) -> Any:
    """Through Gegenbauer's polynomial (DLMF 14.3.21), as mpmath's own takes a slow limit."""
    k = abs(m)
    value = mp.fac2(2 * k - 1) * mp.sqrt(1 - x * x) ** k * mp.gegenbauer(n - k, k + 0.5, x)
    return value * ((-1) ** k if m > 0 else mp.factorial(n - k) / mp.factorial(n + k))


def _harmonic(n: int, m: int, theta: Any, phi: Any) -> Any:
    polar = _legendre(n, m, mp.cos(theta)) / _normalization(n, m)
    return polar * mp.expj(m * phi) / mp.sqrt(4 * mp.pi)


_CENTRED, _SHIFTED, _DOUBLED = uniform(-1.2, 1.2), uniform(-0.1, 1.1), uniform(-2.4, 2.4)
_RAY = logarithmic(1e-3, 400)
_REAL_DEGREE, _RIGHT_OF_CUT = uniform(1, 50), uniform(-1, 1.2)

CASES = [
    _case("legendre", mp.legendre, x=_CENTRED),
    _case("legendre", mp.legendre, z=plane(_CENTRED, _CENTRED)),
    _case("chebyt", mp.chebyt, x=_CENTRED),
    _case("chebyu", mp.chebyu, x=_CENTRED),
    _case("chebyc", lambda n, x: 2 * mp.chebyt(n, x / 2), x=_DOUBLED),
    _case("chebys", lambda n, x: mp.chebyu(n, x / 2), x=_DOUBLED),
    _case("sh_legendre", lambda n, x: mp.legendre(n, 2 * x - 1), x=_SHIFTED),
    _case("sh_chebyt", lambda n, x: mp.chebyt(n, 2 * x - 1), x=_SHIFTED),
    _case("sh_chebyu", lambda n, x: mp.chebyu(n, 2 * x - 1), x=_SHIFTED),
    *(
        Case(
            f"eval_{name}",
            exact,
            floor=Floor(
                "sqrt(n) times the value at degree n - 1",
                lambda n, x, exact=exact: mp.sqrt(n) * exact(n - 1, x),
            ),
            call=lambda function, n, x: function(n.astype(int), x),
            n=_DEGREE,
            x=uniform(-20, 20),
        )
        for name, exact in (("hermite", mp.hermite), ("hermitenorm", _hermitenorm))
    ),
    _case("laguerre", lambda n, x: mp.laguerre(n, 0, x), x=_RAY),
    _case("genlaguerre", mp.laguerre, alpha=_PARAMETER, x=_RAY),
    _case("gegenbauer", mp.gegenbauer, alpha=uniform(-0.4, 10), x=_CENTRED),
    _case("jacobi", mp.jacobi, alpha=_PARAMETER, beta=_PARAMETER, x=_CENTRED),
    _case("legendre", mp.legendre, _REAL_DEGREE, x=_RIGHT_OF_CUT),
    _case("legendre", mp.legendre, _REAL_DEGREE, z=plane(_DOUBLED, _CENTRED)),
    _case("genlaguerre", mp.laguerre, _REAL_DEGREE, alpha=_PARAMETER, x=uniform(-50, 50)),
    _case("jacobi", mp.jacobi, _REAL_DEGREE, alpha=_PARAMETER, beta=_PARAMETER, x=_RIGHT_OF_CUT),
    Case(
        "eval_sh_jacobi",
        _sh_jacobi,
        floor=Floor(
            "a quarter of the value at degree n - 1", lambda n, *r: _sh_jacobi(n - 1, *r) / 4
        ),
        n=_DEGREE,
        p=uniform(4, 10),
        q=uniform(0.1, 4),
        x=_SHIFTED,
    ),
    Case(
        "lpmv",
        _legendre,
        floor=Floor("sqrt((n + m)! / (n - m)! / (2n + 1))", lambda n, m, x: _normalization(n, m)),
        call=lambda function, n, m, x: function(m, n, x),
        n=_DEGREE,
        m=_ORDER,
        x=uniform(-1, 1),
    ),
    Case(
        "sph_harm_y",
        _harmonic,
        floor=Floor("0.25", lambda *_: 0.25),
        call=lambda function, n, m, *angles: function(n.astype(int), m.astype(int), *angles),
        n=_DEGREE,
        m=_ORDER,
        theta=uniform(0, 3.14),
        phi=uniform(0, 6.28),
    ),
]
