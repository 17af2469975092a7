"""Where an argument is sampled. Only exact or mpmath's arithmetic, so every machine draws alike."""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

__all__ = ["Domain", "Draw", "derived", "logarithmic", "plane", "uniform", "vector", "whole"]


class Draw(NamedTuple):
    """The state of one sample: magnitudes stay within 1 / `reach` and `reach`."""

    random: Random
    reach: float
    earlier: dict[str, Any]


class Domain(NamedTuple):
    text: str
    sample: Callable[[Draw], Any]

    def __or__(self, other: "Domain") -> "Domain":
        """Half of the samples from each."""
        return Domain(
            f"{self.text} or {other.text}",
            lambda draw: (self if draw.random.random() < 0.5 else other).sample(draw),
        )


def _span(low: float, high: float) -> str:
    return f"[{low:g}, {high:g}]".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


def uniform(low: float, high: float) -> Domain:
    return Domain(_span(low, high), lambda draw: low + (high - low) * draw.random.random())


def whole(low: int, high: int) -> Domain:
    """Integers, with both ends."""
    count = high - low + 1
    return Domain(f"{low}..{high}", lambda draw: low + int(count * draw.random.random()))


def logarithmic(low: float, high: float, sign: str = "", around: float = 0) -> Domain:
    """Evenly over the orders of magnitude of the distance from `around`. `sign` is -, ± or none."""

    def sample(draw: Draw) -> float:
        least, most = mp.mpf(max(low, 1 / draw.reach)), min(high, draw.reach)
        size = float(least * (most / least) ** draw.random.random())
        negative = draw.random.random() < 0.5 if sign == "±" else sign == "-"
        return around + (-size if negative else size)

    start = f"{around:g} {sign or '+'} " if around else sign
    return Domain(f"{start}log{_span(low, high)}", sample)


def plane(real: Domain, imaginary: Domain) -> Domain:
    return Domain(
        f"({real.text}) + ({imaginary.text})i",
        lambda draw: complex(real.sample(draw), imaginary.sample(draw)),
    )


def vector(length: int, elements: Domain) -> Domain:
    return Domain(
        f"{length} of {elements.text}",
        lambda draw: [elements.sample(draw) for _ in range(length)],
    )


def derived(text: str, function: Callable[..., Any], source: Domain) -> Domain:
    """`function` of the earlier arguments and a sample of `source`, which `text` calls {}."""
    return Domain(
        text.format(source.text),
        lambda draw: function(*draw.earlier.values(), source.sample(draw)),
    )
