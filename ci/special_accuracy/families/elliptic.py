"""The elliptic integrals and functions."""

from typing import Any

from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

from ci.special_accuracy.case import Case, Floor
from ci.special_accuracy.domains import logarithmic, plane, uniform

TITLE = "Elliptic integrals and functions"

_UNIT = uniform(0, 1) | logarithmic(1e-16, 1, "-", around=1)
_PARAMETER = _UNIT | logarithmic(1e-3, 1e30, "-")
_BELOW_ONE = (uniform(0, 1) | logarithmic(1e-7, 1, "-", around=1)) | logarithmic(1e-3, 1e6, "-")
_SIZE = logarithmic(1e-20, 1e20) | uniform(0, 4)
_PLANE = plane(uniform(-4, 4), uniform(-4, 4))
_SYMMETRIC = ("elliprd", "elliprf", "elliprg")


def _jacobi(u: Any, m: Any) -> tuple[Any, ...]:
    sn, cn, dn = (mp.ellipfun(kind, u, m).real for kind in ("sn", "cn", "dn"))
    rest = mp.atan2(sn, cn)
    turns = mp.nint(u / (4 * mp.ellipk(m)) - rest / (2 * mp.pi))
    return sn, cn, dn, rest + 2 * mp.pi * turns


CASES = [
    Case("agm", mp.agm, a=logarithmic(1e-300, 1e300), b=logarithmic(1e-300, 1e300)),
    Case("ellipk", mp.ellipk, m=_PARAMETER),
    Case("ellipkm1", lambda p: mp.pi / 2 / mp.agm(1, mp.sqrt(p)), p=logarithmic(1e-300, 1e300)),
    Case("ellipe", mp.ellipe, m=_PARAMETER),
    Case("ellipkinc", mp.ellipf, phi=uniform(-10, 10), m=_BELOW_ONE),
    Case("ellipeinc", mp.ellipe, phi=uniform(-10, 10), m=_BELOW_ONE, samples=200),
    Case(
        "ellipj",
        _jacobi,
        u=uniform(-20, 20),
        m=_UNIT,
        floor=Floor("max(1, abs(u))", lambda u, m: max(1, abs(u))),
        samples=200,
    ),
    Case("elliprc", lambda x, y: mp.elliprc(x, y).real, x=_SIZE, y=logarithmic(1e-9, 1e9, "±")),
    Case("elliprc", mp.elliprc, x=_PLANE, y=_PLANE),
    *(
        Case(name, getattr(mp, name), x=domain, y=domain, z=domain, samples=200)
        for name in _SYMMETRIC
        for domain in (_SIZE, _PLANE)
    ),
    Case("elliprj", mp.elliprj, x=_SIZE, y=_SIZE, z=_SIZE, p=_SIZE, samples=200),
]
