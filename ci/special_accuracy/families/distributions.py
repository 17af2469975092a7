"""Distribution functions and their inverses."""

from collections.abc import Callable
from typing import Any

import scipy.special
from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

from ci.special_accuracy.case import Case
from ci.special_accuracy.domains import derived, logarithmic, uniform, whole
from ci.special_accuracy.tails import beta_tails, gamma_tails, root

TITLE = "Distributions"


def fisher(dfn: Any, dfd: Any, x: Any) -> tuple[Any, Any]:
    return beta_tails(dfn / 2, dfd / 2, dfn * x / (dfd + dfn * x), dfd / (dfd + dfn * x))


def stdtr(df: Any, t: Any) -> Any:
    tail = fisher(mp.one, df, t * t)[1] / 2
    return tail if t < 0 else 1 - tail


def stdtrit(df: Any, p: Any) -> Any:
    start = abs(scipy.special.stdtrit(float(df), float(p)))
    return mp.sign(p - 0.5) * root(lambda t: stdtr(df, -t), min(p, 1 - p), start)


def kolmogorov(x: Any) -> Any:
    return 2 * mp.fsum(
        (-1) ** (k - 1) * mp.exp(-2 * (k * x) ** 2) for k in range(1, int(8 / x) + 3)
    )


def both(name: str, tails: Callable[..., tuple[Any, ...]], /, **domains: Any) -> tuple[Case, Case]:
    """A distribution function and its complement."""
    return (
        Case(name, lambda *x: tails(*x)[0], samples=200, **domains),
        Case(f"{name}c", lambda *x: tails(*x)[1], samples=200, **domains),
    )


def inverse(
    name: str, function: Callable[..., Any], end: float = mp.inf, /, **domains: Any
) -> Case:
    """`function` takes the unknown and then the other arguments, less the probability `p`."""

    def exact(*arguments: Any) -> Any:
        known = dict(zip(domains, arguments, strict=True))
        p = known.pop("p")
        start = getattr(scipy.special, name)(
            *(a if isinstance(a, int) else float(a) for a in arguments)
        )
        return root(lambda unknown: function(unknown, *known.values()), p, start, end)

    return Case(name, exact, samples=80, **domains)


def binomial(k: int, n: int, p: Any) -> tuple[Any, ...]:
    return beta_tails(mp.mpf(k + 1), n - k, p)[::-1]


def negative_binomial(k: int, n: int, p: Any) -> tuple[Any, Any]:
    return beta_tails(mp.mpf(n), k + 1, p)


_COUNT = whole(0, 20) | whole(0, 1000)
_TRIALS = derived("k + {}", lambda k, more: k + more, whole(1, 1000))
_SHAPE = logarithmic(0.5, 1000)
_POINT = logarithmic(1e-3, 1000)
_UNIT = uniform(0, 1)
_CHANCE = uniform(0, 1) | logarithmic(1e-15, 1)
_RATE = logarithmic(0.1, 10)

# fmt: off
CASES = [
    *both("bdtr", binomial, k=_COUNT, n=_TRIALS, p=_UNIT),
    inverse("bdtri", lambda x, k, n: binomial(k, n, x)[0], 1, k=_COUNT, n=_TRIALS, p=_CHANCE),
    *both("nbdtr", negative_binomial, k=_COUNT, n=whole(1, 1000), p=_UNIT),
    inverse("nbdtri", lambda x, k, n: negative_binomial(k, n, x)[0], 1,
            k=_COUNT, n=whole(1, 1000), p=_CHANCE),
    inverse("btdtria", lambda a, b, x: beta_tails(a, b, x)[0], p=_CHANCE, b=_SHAPE, x=_UNIT),
    inverse("btdtrib", lambda b, a, x: beta_tails(a, b, x)[0], a=_SHAPE, p=_UNIT, x=_UNIT),
    *both("fdtr", fisher, dfn=_SHAPE, dfd=_SHAPE, x=_POINT),
    inverse("fdtri", lambda x, *df: fisher(df[0], df[1], x)[0], dfn=_SHAPE, dfd=_SHAPE, p=_CHANCE),
    Case("stdtr", stdtr, df=logarithmic(0.1, 1e10),
         t=uniform(-10, 10) | logarithmic(1e-3, 1e6, "-")),
    Case("stdtrit", stdtrit, df=logarithmic(1, 1e10), p=_CHANCE, samples=80),
    inverse("stdtridf", stdtr, p=uniform(0.001, 0.45), t=uniform(-100, -4)),
    *both("gdtr", lambda a, b, x: gamma_tails(b, a * x), a=_RATE, b=_SHAPE, x=_POINT),
    inverse("gdtria", lambda a, b, x: gamma_tails(b, a * x)[0], p=_CHANCE, b=_SHAPE, x=_POINT),
    inverse("gdtrib", lambda b, a, x: gamma_tails(b, a * x)[0], a=_RATE, p=_CHANCE, x=_POINT),
    inverse("gdtrix", lambda x, a, b: gamma_tails(b, a * x)[0], a=_RATE, b=_SHAPE, p=_CHANCE),
    *both("chdtr", lambda v, x: gamma_tails(v / 2, x / 2), v=_SHAPE, x=_POINT),
    inverse("chdtri", lambda x, v: gamma_tails(v / 2, x / 2)[1], v=_SHAPE, p=_CHANCE),
    inverse("chdtriv", lambda v, x: gamma_tails(v / 2, x / 2)[0], p=_CHANCE, x=_POINT),
    *both("pdtr", lambda k, m: gamma_tails(k + 1, m)[::-1], k=_COUNT, m=_POINT),
    inverse("pdtri", lambda m, k: gamma_tails(k + 1, m)[1], k=_COUNT, p=_CHANCE),
    inverse("pdtrik", lambda k, m: gamma_tails(k + 1, m)[1], p=_UNIT, m=logarithmic(10, 1e4)),
    Case("kolmogorov", kolmogorov, x=uniform(0.1, 2) | uniform(2, 20)),
    inverse("kolmogi", kolmogorov, p=_UNIT | logarithmic(1e-300, 1)),
]
# fmt: on
