"""The incomplete gamma and beta functions in mpmath, for any parameters, and their inverses."""

from collections.abc import Callable
from itertools import count
from typing import Any

from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

__all__ = ["beta_tails", "gamma_tails", "root"]

_GUARD_BITS = 100


def _fraction(numerator: Callable[[int], Any], denominator: Callable[[int], Any]) -> Any:
    """1 / (denominator(0) + numerator(1) / (denominator(1) + ...)), by Lentz's method."""
    value = c = denominator(0)
    d, enough = 0, mp.ldexp(mp.eps, _GUARD_BITS // 2)
    previous = 0
    for m in count(1):
        above, below = numerator(m), denominator(m)
        c, d = below + above / c, 1 / (below + above * d)
        value *= c * d
        change = abs(c * d - 1)
        if m > 1 and max(change, previous) < enough:
            break
        previous = change
    return 1 / value


def gamma_tails(a: Any, x: Any) -> tuple[Any, Any]:
    """The lower and upper tails, from the fractions of DLMF 8.9."""
    with mp.extraprec(_GUARD_BITS):
        front = mp.exp(a * mp.log(x) - x - mp.loggamma(a))
        if x > a + 8:
            upper = front * _fraction(lambda m: m * (a - m), lambda m: x - a + 2 * m + 1)
            return 1 - upper, upper
        lower = front * _fraction(
            lambda m: -(a + m // 2) * x if m % 2 else m // 2 * x, lambda m: a + m
        )
        return lower, 1 - lower


def beta_tails(a: Any, b: Any, x: Any, y: Any = None) -> tuple[Any, Any]:
    """The lower and upper tails, from DLMF 8.17.22. `y` is 1 - x, if that is known better."""
    with mp.extraprec(_GUARD_BITS):
        y = 1 - x if y is None else y
        x, y = (x, 1 - x) if x < y else (1 - y, y)
        mirrored = x * (b + 1) > y * (a + 1)
        if mirrored:
            a, b, x, y = b, a, y, x

        def numerator(n: int) -> Any:
            m = n // 2
            return (-(a + m) * (a + b + m) if n % 2 else m * (b - m)) * x / (a + n - 1) / (a + n)

        tail = x**a * y**b / (a * mp.beta(a, b)) * _fraction(numerator, lambda m: mp.one)
        return (1 - tail, tail) if mirrored else (tail, 1 - tail)


def root(function: Callable[[Any], Any], value: Any, start: float, end: float = mp.inf) -> Any:
    """The x in (0, `end`) at which a monotonic probability has this value.

    The secant method runs on logits, from a start that only needs to be near.
    """

    def point(u: Any) -> Any:
        return mp.exp(u) if end == mp.inf else end / (1 + mp.exp(-u))

    def excess(u: Any) -> Any:
        found = function(point(u))
        return mp.log(found / value * (1 - value) / (1 - found))

    with mp.extraprec(40):
        near = min(max(mp.mpf(start), mp.ldexp(1, -1070)), end * (1 - mp.ldexp(1, -53)))
        u = mp.log(near if end == mp.inf else near / (end - near))
        before, at_before = u - 1e-18, excess(u - 1e-18)
        for _ in range(50):
            at_u = excess(u)
            step = at_u * (u - before) / (at_before - at_u)
            before, at_before, u = u, at_u, u + step
            if abs(step) < 1e-13:
                return point(u)
    raise ArithmeticError(f"no root was found near {start}")
