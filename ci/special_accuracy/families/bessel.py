"""The Bessel functions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

from ci.special_accuracy.case import Case, Floor
from ci.special_accuracy.domains import logarithmic, uniform, whole

TITLE = "Bessel functions"

_WAVE = Floor("sqrt(2 / (pi x))", lambda x: mp.sqrt(2 / (mp.pi * abs(x))))
_ORDER_WAVE = Floor("sqrt(2 / (pi x)) if x > n", lambda n, x: _WAVE.size(x) * (x > n))
_SPHERICAL_WAVE = Floor("1 / x if x > n", lambda n, x: (x > n) / x)
_TINY, _FAR = logarithmic(1e-300, 0.5), logarithmic(30, 1e300)
_POSITIVE = logarithmic(1e-300, 1e300) | uniform(0, 4)
_WHOLE_LINE = logarithmic(1e-300, 1e300, "±") | uniform(-20, 20)
_ORDERS: dict[str, Any] = {"n": whole(0, 100), "x": logarithmic(1e-3, 1e4) | uniform(0, 150)}


def _k(n: int, x: Any) -> Any:
    """mpmath takes a limit at a whole order, which is slow. This order differs by too little."""
    return mp.besselk(n + mp.ldexp(1, -100), x)


def _spherical(cylindrical: Callable[..., Any], n: int, x: Any) -> Any:
    return mp.sqrt(mp.pi / (2 * x)) * cylindrical(n + 0.5, x)


def _of_order(n: int) -> list[Case]:
    j, y, i, k = (partial(f, n) for f in (mp.besselj, mp.bessely, mp.besseli, _k))
    return [
        Case(f"j{n}", j, x=_TINY | uniform(-2, 2)),
        Case(f"j{n}", j, x=uniform(2, 30) | _FAR, floor=_WAVE),
        Case(f"y{n}", y, x=_TINY, samples=200),
        Case(f"y{n}", y, x=uniform(0.5, 30) | _FAR, floor=_WAVE),
        Case(f"i{n}", i, x=uniform(-720, 720) | uniform(-12, 12)),
        Case(f"i{n}e", lambda x: i(x) * mp.exp(-abs(x)), x=_WHOLE_LINE),
        Case(f"k{n}", k, x=logarithmic(1e-300, 1) | logarithmic(0.5, 750)),
        Case(f"k{n}e", lambda x: k(x) * mp.exp(x), x=_POSITIVE),
    ]


CASES = [
    *sorted([*_of_order(0), *_of_order(1)], key=lambda case: case.name),
    Case("kn", _k, samples=200, **_ORDERS),
    Case("yn", mp.bessely, floor=_ORDER_WAVE, samples=200, **_ORDERS),
    Case("spherical_jn", partial(_spherical, mp.besselj), floor=_SPHERICAL_WAVE, **_ORDERS),
    Case("spherical_yn", partial(_spherical, mp.bessely), floor=_SPHERICAL_WAVE, **_ORDERS),
]
