"""Polynomials from truncated Chebyshev series, for functions that are dear to evaluate.

The degree is the least that reaches the precision, so a fit states only its function and interval.
"""

from collections.abc import Callable
from typing import NamedTuple

from coefficient_headers import Format, Real, literal, wrap
from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

__all__ = ["WORKING_BITS", "Series", "expand", "function_lines"]

WORKING_BITS = 128
NODES = 56


class Series(NamedTuple):
    """`function` from 0 to `end`, in powers of the distance from the middle if `centred`."""

    name: str
    formula: str
    function: Callable[[Real], Real]
    end: float
    centred: bool = True


def expand(series: Series) -> list[Real]:
    """The Chebyshev coefficients."""
    angles = [mp.mpf(2 * node + 1) / (2 * NODES) for node in range(NODES)]
    values = [series.function(series.end * (1 + mp.cospi(angle)) / 2) for angle in angles]
    sums = [mp.fdot(values, [mp.cospi(k * angle) for angle in angles]) for k in range(NODES)]
    return [total * (2 if k else 1) / NODES for k, total in enumerate(sums)]


def _in_powers(chebyshev: list[Real], slope: Real, offset: Real) -> list[Real]:
    """The sum of c[k] T_k(slope x + offset), from the constant term up."""
    zeros = [0] * len(chebyshev)
    total, previous, current = zeros, zeros, [1, *zeros[1:]]
    for k, weight in enumerate(chebyshev):
        total = [t + weight * c for t, c in zip(total, current, strict=True)]
        terms = zip(current, [0, *current[:-1]], previous, strict=True)
        following = [(2 if k else 1) * (offset * c + slope * lower) - p for c, lower, p in terms]
        previous, current = current, following
    return total


def function_lines(series: Series, chebyshev: list[Real], form: Format) -> list[str]:
    """The C++ function, to a quarter of the last place of its largest value."""
    tolerance = mp.ldexp(sum(map(abs, chebyshev)), -form.digits - (2 if series.centred else 5))
    terms = next(k for k in range(NODES - 4) if sum(map(abs, chebyshev[k:])) < tolerance)
    powers = _in_powers(chebyshev[:terms], 2 / mp.mpf(series.end), 0 if series.centred else -1)
    variable = f"t - {literal(series.end / 2, form)}" if series.centred else "t"
    return [
        f"// {series.formula}, for t up to {series.end}.",
        f"GA_INLINE {form.name} {series.name}({form.name} t) {{",
        *wrap("  return horner(", [variable, *(literal(c, form) for c in powers)], ");"),
        "}",
        "",
    ]
