"""Each cosine and sine transform as a shuffle of pairs, one FFT, and another shuffle.

Types 2 and 3 follow J. Makhoul, "A fast cosine transform in one and two dimensions" (1980), and
need a real FFT of their own length. So does type 4 of even length, as a complex FFT of half that.
The others take a real FFT of about twice their length.
"""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

__all__ = ["Lane", "Lanes", "Recipe", "Shuffle", "recipe_for"]


class Lane(NamedTuple):
    """The reals at `start + k * step` of a line, as far as it reaches, times a weight."""

    start: int
    step: int
    weight: float = 1
    at_zero: float = 1
    """A further factor for k = 0."""
    imaginary: bool = False


Lanes = tuple[Lane, Lane]


class Shuffle(NamedTuple):
    """For each k below `pairs`: read a complex number from two lanes, turn it, write it to two."""

    pairs: int
    source: Lanes
    target: Lanes
    angle_step: float = 0
    """The angle is `angle + k * angle_step` quarter turns."""
    angle: float = 0


class Recipe(NamedTuple):
    """One transform. Its FFT is not normalised."""

    before: Shuffle
    fft: str
    """The family: rfft, irfft or fft."""
    length: int
    after: Shuffle


def _parts(start: int = 0, step: int = 1) -> Lanes:
    return Lane(start, step), Lane(start, step, imaginary=True)


def _interleaved(n: int) -> Shuffle:
    """The even elements in order, and then the odd ones backwards."""
    return Shuffle((n + 1) // 2, (Lane(0, 2), Lane(1, 2)), (Lane(0, 1), Lane(n - 1, -1)))


def _cosine_1(n: int, edge: float) -> Recipe:
    """The real part of the FFT of the even extension."""
    last = n - 1
    both_ways = Lane(0, 1, 1, edge), Lane(last, -1, 1, edge)
    extension = Shuffle(last, both_ways, (Lane(0, 1), Lane(last, 1)))
    ends = Lane(0, 1, 1, 1 / edge), Lane(last, -1, 1, 1 / edge)
    picking = Shuffle((n + 1) // 2, (Lane(0, 1), Lane(last, -1)), ends)
    return Recipe(extension, "rfft", 2 * last, picking)


def _sine_1(n: int) -> Recipe:
    """Minus the imaginary part of the FFT of the odd extension."""
    extension = Shuffle(n + 1, (Lane(-1, 1), Lane(n, -1, -1)), (Lane(0, 1), Lane(n + 1, 1)))
    parts = Lane(1, 1, -1, imaginary=True), Lane(n, -1, -1, imaginary=True)
    picking = Shuffle((n + 1) // 2, parts, (Lane(0, 1), Lane(n - 1, -1)))
    return Recipe(extension, "rfft", 2 * (n + 1), picking)


def _cosine_2(n: int, edge: float) -> Recipe:
    outputs = Lane(0, 1, 2, 1 / edge), Lane(n, -1, -2)
    return Recipe(_interleaved(n), "rfft", n, Shuffle(n // 2 + 1, _parts(), outputs, -1 / n))


def _cosine_3(n: int, edge: float) -> Recipe:
    inputs = Lane(0, 1, 1, edge), Lane(n, -1, -1)
    pairs, natural, shuffled, *_ = _interleaved(n)
    before = Shuffle(n // 2 + 1, inputs, _parts(), 1 / n)
    return Recipe(before, "irfft", n, Shuffle(pairs, shuffled, natural))


def _cosine_4(n: int, edge: float) -> Recipe:
    if n % 2:  # every second output of type 2, for the input followed by as many zeros
        outputs = Lane(0, 1, 2), Lane(n - 1, -1, -2)
        after = Shuffle((n + 1) // 2, _parts(1, 2), outputs, -1 / n, -0.5 / n)
        return Recipe(_interleaved(2 * n), "rfft", 2 * n, after)
    before = Shuffle(n // 2, (Lane(0, 2), Lane(n - 1, -2)), _parts(), -2 / n, -0.5 / n)
    after = Shuffle(n // 2, _parts(), (Lane(0, 2, 2), Lane(n - 1, -2, -2)), -2 / n)
    return Recipe(before, "fft", n // 2, after)


def _weighted(lanes: Lanes, *factors: float) -> Lanes:
    first, second = (
        lane._replace(weight=lane.weight * factor)
        for lane, factor in zip(lanes, factors, strict=True)
    )
    return first, second


def _alternating(lanes: Lanes) -> Lanes:
    """With the odd elements negated. The steps must be even."""
    return _weighted(lanes, *((-1) ** lane.start for lane in lanes))


def _reversed(lanes: Lanes, n: int) -> Lanes:
    first, second = (lane._replace(start=n - 1 - lane.start, step=-lane.step) for lane in lanes)
    return first, second


@functools.lru_cache(maxsize=256)
def recipe_for(sine: bool, type: int, n: int, norm: str, orthogonalize: bool) -> Recipe:
    """The forward transform of `n` points."""
    edge = math.sqrt(2) if orthogonalize else 1
    if type == 1:
        recipe = _sine_1(n) if sine else _cosine_1(n, edge)
    else:
        recipe = (_cosine_2, _cosine_3, _cosine_4)[type - 2](n, edge)
    inputs, outputs = recipe.before.source, recipe.after.target
    # A sine transform is the cosine one, reversed at one end and with alternate signs at the other.
    if sine and type == 3:
        inputs, outputs = _reversed(inputs, n), _alternating(outputs)
    elif sine and type != 1:
        inputs, outputs = _alternating(inputs), _reversed(outputs, n)
    period = recipe.length if type == 1 else 2 * n
    scale = {"backward": 1, "ortho": period**-0.5, "forward": 1 / period}[norm]
    return recipe._replace(
        before=recipe.before._replace(source=inputs),
        after=recipe.after._replace(target=_weighted(outputs, scale, scale)),
    )
