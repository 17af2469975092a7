"""The error functions and the normal distribution."""

from typing import Any

import scipy.special
from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

from ci.special_accuracy.case import Case
from ci.special_accuracy.domains import logarithmic, plane, uniform

TITLE = "Error functions and the normal distribution"


def erfcx(z: Any) -> Any:
    if z.real > 1e15:
        return (1 - 1 / (2 * z * z)) / (z * mp.sqrt(mp.pi))
    with mp.extraprec(100):
        return mp.exp(z * z) * mp.erfc(z)


def dawsn(z: Any) -> Any:
    if abs(z) > 1e15:
        return 1 / (2 * z)
    return mp.sqrt(mp.pi) / 2 * mp.exp(-z * z) * mp.erfi(z)


def ndtr(z: Any) -> Any:
    return mp.erfc(-z / mp.sqrt(2)) / 2


def log_ndtr(z: Any) -> Any:
    return mp.log1p(-ndtr(-z)) if z.real > 0 else mp.log(ndtr(z))


def ndtri_exp(y: Any) -> Any:
    x = mp.mpf(scipy.special.ndtri_exp(float(y)))
    for _ in range(2):
        x -= (log_ndtr(x) - y) * ndtr(x) / mp.npdf(x)
    return x


def voigt_profile(x: Any, sigma: Any, gamma: Any) -> Any:
    return erfcx(mp.mpc(gamma, -x) / (sigma * mp.sqrt(2))).real / (sigma * mp.sqrt(2 * mp.pi))


_SMALL = logarithmic(1e-300, 1, "±")
_SQUARE = plane(uniform(-8, 8), uniform(-8, 8)) | plane(
    logarithmic(1e-6, 6, "±"), logarithmic(1e-6, 6, "±")
)
_CHANCE = uniform(0, 1) | logarithmic(1e-300, 1)

CASES = [
    Case("erf", mp.erf, x=_SMALL | uniform(-6, 6) | uniform(-2, 2)),
    Case("erf", mp.erf, z=_SQUARE),
    Case("erfc", mp.erfc, x=uniform(-6, 28) | uniform(-2, 4)),
    Case("erfc", mp.erfc, z=_SQUARE),
    Case("erfcx", erfcx, x=uniform(-27, 27) | logarithmic(1e-10, 1e300) | uniform(-2, 4)),
    Case("erfcx", erfcx, z=_SQUARE),
    Case("erfi", mp.erfi, x=_SMALL | uniform(-27, 27) | uniform(-3, 3)),
    Case("erfi", mp.erfi, z=_SQUARE),
    Case("dawsn", dawsn, x=logarithmic(1e-300, 1e300, "±") | uniform(-8, 8)),
    Case("dawsn", dawsn, z=_SQUARE),
    Case("wofz", lambda z: erfcx(-1j * z), z=_SQUARE),
    Case(
        "wofz",
        lambda z: erfcx(-1j * z),
        z=plane(logarithmic(1e-3, 1e8, "±"), logarithmic(1e-10, 1e8)),
    ),
    Case(
        "voigt_profile",
        voigt_profile,
        x=uniform(-20, 20),
        sigma=logarithmic(0.01, 100),
        gamma=logarithmic(1e-4, 100),
    ),
    Case("erfinv", mp.erfinv, y=_SMALL | logarithmic(1e-7, 1, "-", around=1) | uniform(-1, 1)),
    Case(
        "erfcinv",
        lambda y: -ndtri_exp(mp.log(y / 2)) / mp.sqrt(2),
        y=uniform(0, 2) | logarithmic(1e-300, 1),
    ),
    Case("ndtr", ndtr, x=uniform(-39, 9) | uniform(-4, 4)),
    Case("ndtr", ndtr, z=_SQUARE),
    Case("log_ndtr", log_ndtr, x=uniform(-39, 39) | logarithmic(1, 1e15, "-") | uniform(-4, 4)),
    Case("log_ndtr", log_ndtr, z=_SQUARE),
    Case("ndtri", lambda p: ndtri_exp(mp.log(p)), p=_CHANCE),
    Case(
        "ndtri_exp",
        ndtri_exp,
        y=logarithmic(1e-300, 1e25, "-") | uniform(-10, 0) | logarithmic(100, 1e25, "-"),
    ),
]
