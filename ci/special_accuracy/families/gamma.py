"""The gamma, beta and zeta functions."""

from typing import Any

import scipy.special
from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

from ci.special_accuracy.case import ABSOLUTE, Case
from ci.special_accuracy.domains import derived, logarithmic, plane, uniform, whole
from ci.special_accuracy.tails import beta_tails, gamma_tails, root

TITLE = "Gamma, beta and zeta functions"


def log_magnitude(x: Any) -> Any:
    return mp.loggamma(x).real


def multigammaln(a: Any) -> Any:
    return 5 * mp.log(mp.pi) + mp.fsum(mp.loggamma(a - j / 2) for j in range(5))


def hurwitz(s: Any, q: Any) -> Any:
    # mpmath's tolerance is absolute.
    with mp.extraprec(max(0, int(abs(s.real * mp.log(abs(q), 2))))):
        return mp.zeta(s, q)


def wide(function: Any) -> Any:
    """With the bits to add numbers of very different sizes."""
    return mp.extraprec(400)(function)


def incomplete_cases(upper: bool) -> list[Case]:
    gamma, beta = ("gammaincc", "betaincc") if upper else ("gammainc", "betainc")

    def gamma_tail(a: Any, x: Any) -> Any:
        return gamma_tails(a, x)[upper]

    def beta_tail(a: Any, b: Any, x: Any) -> Any:
        return beta_tails(a, b, x)[upper]

    def gamma_inverse(a: Any, y: Any) -> Any:
        start = getattr(scipy.special, f"{gamma}inv")(float(a), float(y))
        return root(lambda x: gamma_tail(a, x), y, start)

    def beta_inverse(a: Any, b: Any, y: Any) -> Any:
        start = getattr(scipy.special, f"{beta}inv")(float(a), float(b), float(y))
        return root(lambda x: beta_tail(a, b, x), y, start, 1)

    small, large, shape = logarithmic(1e-10, 300), logarithmic(300, 1e9), logarithmic(0.5, 1e4)
    chance = uniform(0, 1) | logarithmic(1e-15, 1)
    around_a = derived("a + sqrt(a) {}", lambda a, z: a + z * a**0.5, uniform(-15, 15))
    around_mean = derived(
        "mean + deviation {}",
        lambda a, b, z: (a + z * float(mp.sqrt(a * b / (a + b)))) / (a + b),
        uniform(-15, 15),
    )
    anywhere = uniform(0, 1) | logarithmic(1e-10, 1)
    return [
        Case(
            gamma, gamma_tail, a=small | uniform(0, 40), x=logarithmic(1e-10, 700) | uniform(0, 40)
        ),
        Case(gamma, gamma_tail, a=large, x=around_a, samples=150),
        Case(f"{gamma}inv", gamma_inverse, a=shape, y=chance, samples=150),
        Case(beta, beta_tail, a=small | uniform(0, 40), b=small | uniform(0, 40), x=anywhere),
        Case(beta, beta_tail, a=large, b=large, x=around_mean, samples=150),
        Case(f"{beta}inv", beta_inverse, a=shape, b=shape, y=chance, samples=100),
    ]


_REAL = uniform(-180, 172) | uniform(-10, 10) | logarithmic(1e-300, 1, "±")
_POSITIVE = uniform(0, 10) | logarithmic(1e-300, 1e300)
_SQUARE = plane(uniform(-20, 20), uniform(-20, 20))
_PLANE = plane(logarithmic(0.01, 1e6, "±"), logarithmic(0.01, 1e6, "±"))
_PARAMETER = uniform(-50, 50) | logarithmic(1e-10, 1e10)

CASES = [
    Case("gamma", mp.gamma, x=_REAL),
    Case("gamma", mp.gamma, z=_SQUARE),
    Case("rgamma", mp.rgamma, x=_REAL),
    Case("rgamma", mp.rgamma, z=_SQUARE),
    Case("gammasgn", lambda x: mp.sign(mp.gamma(x)), x=_REAL),
    Case("gammaln", log_magnitude, x=_POSITIVE),
    Case("gammaln", log_magnitude, x=uniform(-10, 0) | uniform(-200, 0), floor=ABSOLUTE),
    Case("loggamma", mp.loggamma, x=_POSITIVE),
    Case("loggamma", mp.loggamma, z=_SQUARE | _PLANE),
    Case("loggamma", mp.loggamma, z=plane(uniform(0, 4), uniform(-2, 2))),
    *(
        case
        for name in ("digamma", "psi")
        for case in (
            Case(name, mp.digamma, x=_POSITIVE | uniform(-1, 2)),
            Case(name, mp.digamma, x=uniform(-200, -1), floor=ABSOLUTE),
            Case(name, mp.digamma, z=_SQUARE | _PLANE | plane(uniform(-1, 3), uniform(-1, 1))),
        )
    ),
    Case("polygamma", mp.polygamma, n=whole(1, 30), x=logarithmic(1e-3, 1e6), samples=200),
    Case("multigammaln", multigammaln, a=logarithmic(2.01, 1e10), call=lambda f, a: f(a, 5)),
    Case("beta", wide(mp.beta), a=_PARAMETER, b=_PARAMETER),
    Case(
        "betaln",
        wide(lambda a, b: mp.log(abs(mp.beta(a, b)))),
        a=_PARAMETER,
        b=_PARAMETER,
        floor=ABSOLUTE,
    ),
    Case("poch", wide(mp.rf), z=_PARAMETER, m=uniform(-30, 30)),
    Case("binom", wide(mp.binomial), n=_PARAMETER, k=_PARAMETER),
    Case("binom", mp.binomial, n=whole(0, 1000), k=whole(0, 100)),
    *incomplete_cases(upper=False),
    *incomplete_cases(upper=True),
    Case("zeta", mp.zeta, x=uniform(-200, 60) | uniform(-5, 5)),
    Case("zeta", mp.zeta, z=plane(uniform(-20, 20), uniform(-100, 100)), samples=150),
    Case("zeta", hurwitz, x=logarithmic(1e-3, 50, around=1), q=logarithmic(1e-3, 1e6), samples=150),
    Case(
        "zetac", wide(lambda x: mp.zeta(x) - 1), x=uniform(-10, 10) | uniform(10, 120), samples=150
    ),
]
