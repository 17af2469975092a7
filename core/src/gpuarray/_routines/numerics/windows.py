"""Symmetric windows of `M` float64 points. None waits, unless an argument is on the device."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from gpuarray._core.array import ndarray
from gpuarray._routines.creation import ones
from gpuarray._routines.numerics.functions import i0
from gpuarray._routines.ranges import arange
from gpuarray._routines.ufuncs import cos, sqrt

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = ["bartlett", "blackman", "hamming", "hanning", "kaiser"]


def _window(points: float, profile: Callable[[ndarray, float], ndarray]) -> ndarray:
    """`profile(n, reach)` at values of `n` from `-reach` to `reach`."""
    reach = float(points) - 1
    if reach <= 0:
        return ones(int(reach == 0))
    return profile(arange(-reach, reach + 1, 2), reach)


def _cosine_sum(points: float, constant: float, *amplitudes: float) -> ndarray:
    def profile(n: ndarray, reach: float) -> ndarray:
        first, *higher = (a * cos(k * math.pi * n / reach) for k, a in enumerate(amplitudes, 1))
        total: ndarray = sum(higher, constant + first)
        return total

    return _window(points, profile)


def bartlett(M: float) -> ndarray:
    """A triangle that is zero at both ends."""
    return _window(M, lambda n, reach: 1 - abs(n) / reach)


def blackman(M: float) -> ndarray:
    """A sum of two cosines, with low side lobes."""
    return _cosine_sum(M, 0.42, 0.5, 0.08)


def hamming(M: float) -> ndarray:
    """A raised cosine that is 0.08 at both ends."""
    return _cosine_sum(M, 0.54, 0.46)


def hanning(M: float) -> ndarray:
    """A raised cosine that is zero at both ends."""
    return _cosine_sum(M, 0.5, 0.5)


def kaiser(M: float, beta: float) -> ndarray:
    """A window made from `i0`. It is flat for a `beta` of zero, and narrows as that grows."""
    points, beta = float(M), float(beta)
    if points == 1:
        return ones(1)
    middle = (points - 1) / 2
    offsets = (arange(points) - middle) / middle
    return i0(beta * sqrt(1 - offsets * offsets)) / i0(beta)
