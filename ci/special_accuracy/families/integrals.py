"""The exponential, trigonometric and Fresnel integrals, and Spence's and Lambert's functions."""

from typing import Any

from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

from ci.special_accuracy.case import ABSOLUTE, Case, Floor
from ci.special_accuracy.domains import logarithmic, plane, uniform, whole

TITLE = "Exponential and trigonometric integrals, dilogarithm, Lambert's W"

_SMALL = plane(uniform(-4, 4), uniform(-4, 4))
_PLANE = _SMALL | plane(uniform(-60, 60), uniform(-60, 60))
_WIDE_PLANE = _SMALL | plane(logarithmic(1e-30, 1e30, "±"), logarithmic(1e-30, 1e30, "±"))
_TINY = logarithmic(1e-300, 0.25)


def _sici(z: Any) -> tuple[Any, Any]:
    return mp.si(z), mp.ci(z)


def _shichi(z: Any) -> tuple[Any, Any]:
    return mp.shi(z), mp.chi(z)


def _fresnel(z: Any) -> tuple[Any, Any]:
    return mp.fresnels(z), mp.fresnelc(z)


def _expn(n: int, x: Any) -> Any:
    """By the recurrence, with enough digits for what it loses. mpmath's own is slow."""
    with mp.extraprec(int(1.5 * x) + 50):
        value, decay = mp.e1(x), mp.exp(-x)
        for k in range(1, n):
            value = (decay - x * value) / k
        return value if n else decay / x


def _spence(z: Any) -> Any:
    """Each of these series converges quickly where it is used."""
    if abs(z - 1) < 0.75 or abs(z - 1) > 1.4:
        return mp.polylog(2, 1 - z)
    if abs(z) < 0.75:
        return mp.pi**2 / 6 - mp.log(z) * mp.log(1 - z) - mp.polylog(2, z)
    return -mp.fsum(
        mp.bernoulli(k) * (-1) ** k * mp.log(z) ** (k + 1) / mp.factorial(k + 1) for k in range(120)
    )


CASES = [
    Case("exp1", mp.e1, x=_TINY | logarithmic(0.25, 750)),
    Case("exp1", mp.e1, z=_PLANE),
    Case("exp1", mp.e1, z=plane(uniform(-60, 0), logarithmic(1e-3, 20, "±"))),
    Case("expi", mp.ei, x=uniform(-5, 5) | logarithmic(0.01, 750, "±")),
    Case("expi", mp.ei, z=_PLANE, floor=ABSOLUTE),
    Case("expn", _expn, n=whole(0, 100), x=logarithmic(1e-10, 700) | uniform(0, 4)),
    Case("sici", _sici, x=_TINY),
    Case(
        "sici",
        _sici,
        x=uniform(0.25, 20) | logarithmic(20, 1e15),
        floor=Floor("1 / (1 + x)", lambda x: 1 / (1 + x)),
    ),
    Case("sici", _sici, z=_PLANE, floor=ABSOLUTE),
    Case("shichi", _shichi, x=_TINY | logarithmic(0.75, 720)),
    Case("shichi", _shichi, x=uniform(0.25, 0.75), floor=ABSOLUTE),
    Case("shichi", _shichi, z=_PLANE, floor=ABSOLUTE),
    Case("fresnel", _fresnel, x=uniform(-6, 6) | logarithmic(1e-20, 1e20)),
    Case("fresnel", _fresnel, z=_SMALL, floor=ABSOLUTE),
    Case("spence", _spence, x=uniform(0, 4) | logarithmic(1e-30, 1e300), samples=200),
    Case("spence", _spence, z=_WIDE_PLANE, samples=200),
    Case("lambertw", mp.lambertw, z=_WIDE_PLANE, k=whole(-3, 3)),
    Case(
        "lambertw",
        mp.lambertw,
        z=plane(uniform(-0.5, 0), logarithmic(1e-9, 1, "±")),
        k=whole(-1, 1),
    ),
]
