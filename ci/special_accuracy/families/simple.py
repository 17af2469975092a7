"""Elementary functions, entropies, transformations and sums of exponentials."""

from typing import Any

from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

from ci.special_accuracy.case import ABSOLUTE, Case
from ci.special_accuracy.domains import derived, logarithmic, plane, uniform, vector

TITLE = "Elementary functions, entropies and sums of exponentials"

_POSITIVE = logarithmic(1e-300, 1e300) | uniform(0, 2)
_MODERATE = logarithmic(1e-10, 1e10)
_NEARBY = derived("x * ({})", lambda x, ratio: x * ratio, logarithmic(1e-9, 0.9, "±", around=1))
_EXPONENT = logarithmic(1e-30, 750, "±") | uniform(-20, 20)
_ABOVE_MINUS_ONE = logarithmic(1e-30, 1e30) | uniform(-1, 1)
_PLANE = plane(logarithmic(1e-9, 10, "±"), logarithmic(1e-9, 10, "±"))
_DEGREES = uniform(-720, 720) | logarithmic(1e-20, 1e6, "±")
_LAMBDA = uniform(-5, 5) | logarithmic(1e-20, 1, "±")
_SCORES = vector(20, uniform(-10, 10))


def _pseudo_huber(delta: Any, r: Any) -> Any:
    return delta**2 * mp.expm1(mp.log1p((r / delta) ** 2) / 2)


def _log_softmax(x: list[Any]) -> list[Any]:
    total = mp.log(mp.fsum(map(mp.exp, x)))
    return [element - total for element in x]


def _by_rows(function: Any, x: Any) -> Any:
    return function(x, axis=-1)


CASES = [
    Case("cbrt", lambda x: mp.sign(x) * mp.cbrt(abs(x)), x=logarithmic(1e-300, 1e300, "±")),
    Case("exp2", lambda x: 2**x, x=_EXPONENT),
    Case("exp10", lambda x: 10**x, x=_EXPONENT),
    Case("expm1", mp.expm1, x=_EXPONENT),
    Case("expm1", mp.expm1, z=_PLANE),
    Case("exprel", lambda x: mp.expm1(x) / x, x=_EXPONENT),
    Case("log1p", mp.log1p, x=_ABOVE_MINUS_ONE),
    Case("log1p", mp.log1p, z=_PLANE),
    Case("cosm1", lambda x: -2 * mp.sin(x / 2) ** 2, x=_EXPONENT),
    Case("powm1", mp.powm1, x=_MODERATE | uniform(0.5, 2), y=_LAMBDA),
    Case("round", mp.nint, x=logarithmic(0.1, 1e20, "±")),
    Case("sinc", mp.sincpi, x=uniform(-100, 100) | logarithmic(1e-20, 1), floor=ABSOLUTE),
    Case("sindg", lambda x: mp.sinpi(x / 180), x=_DEGREES),
    Case("cosdg", lambda x: mp.cospi(x / 180), x=_DEGREES),
    Case("tandg", lambda x: mp.sinpi(x / 180) / mp.cospi(x / 180), x=_DEGREES),
    Case("cotdg", lambda x: mp.cospi(x / 180) / mp.sinpi(x / 180), x=_DEGREES),
    Case(
        "radian",
        lambda d, m, s: mp.radians(d + m / 60 + s / 3600),
        d=uniform(0, 360),
        m=uniform(0, 60),
        s=uniform(0, 60),
    ),
    Case("expit", mp.sigmoid, x=_EXPONENT),
    Case("log_expit", lambda x: -mp.log1p(mp.exp(-x)), x=_EXPONENT),
    Case("logit", lambda p: mp.log(p / (1 - p)), p=uniform(0, 1) | logarithmic(1e-300, 0.5)),
    Case("softplus", lambda x: mp.log1p(mp.exp(x)), x=_EXPONENT),
    Case("entr", lambda x: -x * mp.log(x), x=_POSITIVE),
    Case("rel_entr", lambda x, y: x * mp.log(x / y), x=_MODERATE, y=_POSITIVE | _NEARBY),
    Case("kl_div", lambda x, y: x * mp.log(x / y) + (y - x), x=_MODERATE, y=_MODERATE | _NEARBY),
    Case("xlogy", lambda x, y: x * mp.log(y), x=uniform(-10, 10), y=_POSITIVE),
    Case("xlogy", lambda x, y: x * mp.log(y), x=_PLANE, y=_PLANE),
    Case("xlog1py", lambda x, y: x * mp.log1p(y), x=uniform(-10, 10), y=_ABOVE_MINUS_ONE),
    Case("xlog1py", lambda x, y: x * mp.log1p(y), x=_PLANE, y=_PLANE),
    Case(
        "huber",
        lambda delta, r: r * r / 2 if abs(r) <= delta else delta * (abs(r) - delta / 2),
        delta=_MODERATE,
        r=_EXPONENT,
    ),
    Case("pseudo_huber", _pseudo_huber, delta=_MODERATE, r=_EXPONENT),
    Case("boxcox", lambda x, p: mp.powm1(x, p) / p, x=_MODERATE, lmbda=_LAMBDA),
    Case("boxcox1p", lambda x, p: mp.expm1(p * mp.log1p(x)) / p, x=_ABOVE_MINUS_ONE, lmbda=_LAMBDA),
    *(
        Case(name, lambda y, p, last=last: last(mp.log1p(p * y) / p), y=y, lmbda=lmbda)
        for y, lmbda in (
            (uniform(-0.19, 0.19) | logarithmic(1e-20, 0.19, "±"), _LAMBDA),
            (logarithmic(0.1, 100), uniform(0, 5)),
        )
        for name, last in (("inv_boxcox", mp.exp), ("inv_boxcox1p", mp.expm1))
    ),
    Case("logsumexp", lambda x: x[0] - _log_softmax(x)[0], call=_by_rows, a=_SCORES, samples=200),
    Case(
        "softmax", lambda x: [*map(mp.exp, _log_softmax(x))], call=_by_rows, x=_SCORES, samples=200
    ),
    Case("log_softmax", _log_softmax, call=_by_rows, floor=ABSOLUTE, x=_SCORES, samples=200),
]
