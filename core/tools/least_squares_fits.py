"""Polynomials with a given number of terms, close to the best in relative error."""

from collections.abc import Callable
from typing import NamedTuple

from coefficient_headers import F64, Format, Real, literal, round_to, wrap
from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

__all__ = ["WORKING_BITS", "Fit", "polynomials"]

WORKING_BITS = 256


class Fit(NamedTuple):
    """A polynomial P such that function(x) is about head(x) + factor(x) * P(x**power)."""

    name: str
    formula: str
    function: Callable[[Real], Real]
    head: Callable[[Real], Real]
    factor: Callable[[Real], Real]
    power: int
    interval: tuple[float, float]
    terms: tuple[int, int]  # For f32 and for f64.


def solve(fit: Fit, terms: int, digits: int) -> tuple[list[Real], Real]:
    """The coefficients from the constant term up, and their largest relative error at the nodes.

    Least squares on Chebyshev nodes comes close to the minimax polynomial. Coefficients are
    rounded one at a time, so that those still free make up for the rounding.
    """
    low, high = (mp.mpf(end) ** fit.power for end in fit.interval)
    count = 8 * terms
    rows, targets = [], []
    for node in range(count):
        z = (low + high + (high - low) * mp.cospi(mp.mpf(2 * node + 1) / (2 * count))) / 2
        x = z if fit.power == 1 else mp.sqrt(z)
        exact = fit.function(x)
        weight = fit.factor(x) / exact
        rows.append([weight * z**k for k in range(terms)])
        targets.append(1 - fit.head(x) / exact)

    # The normal equations, made triangular from the highest term down.
    columns = [*zip(*rows, strict=True), targets]
    system = [[mp.fdot(a, b) for b in columns] for a in columns[:-1]]
    for k in reversed(range(terms)):
        for i in range(k):
            ratio = system[i][k] / system[k][k]
            system[i] = [a - ratio * b for a, b in zip(system[i], system[k], strict=True)]

    coefficients: list[Real] = []
    for k, equation in enumerate(system):
        rest = equation[-1] - mp.fdot(equation[:k], coefficients)
        coefficients.append(round_to(rest / equation[k], digits))
    error = max(abs(mp.fdot(r, coefficients) - t) for r, t in zip(rows, targets, strict=True))
    return coefficients, error


def polynomials(form: Format, fits: list[Fit]) -> list[str]:
    lines = []
    for fit in fits:
        coefficients, error = solve(fit, fit.terms[form is F64], form.digits)
        low, high = fit.interval
        lines += [
            "",
            f"  // {fit.formula} on [{low}, {high}], to {float(-mp.log(error, 2)):.1f} bits.",
            f"  static GA_INLINE {form.name} {fit.name}({form.name} x) {{",
            *wrap("    return horner(", ["x", *(literal(c, form) for c in coefficients)], ");"),
            "  }",
        ]
    return lines
