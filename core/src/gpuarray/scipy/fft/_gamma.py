"""The logarithm of the gamma function along a vertical line of the complex plane."""

from __future__ import annotations

import cmath
import math
from typing import Any

from gpuarray._routines import ufuncs

__all__ = ["log_gamma"]

# B(2k) / (2k (2k - 1)), from the last term of Stirling's series to the first. From |z| = 10 on,
# what follows them is below 2^-53.
_STIRLING = (1 / 156, -691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_LARGE = 10


def log_gamma(x: float, y: Any) -> Any:
    """A logarithm of Γ(x + iy), on any branch, for a positive float or device array `y`."""
    functions: Any = cmath if isinstance(y, float) else ufuncs
    z = x + 1j * y
    if x < 0:  # Γ(z) Γ(1 - z) = π / sin(πz), with the sine's growth kept in the exponent
        turn = 1j * math.pi * (x % 2) - math.pi * y
        sine = functions.log(0.5j * (1 - functions.exp(2 * turn))) - turn
        return math.log(math.pi) - sine - log_gamma(1 - x, y).conjugate()
    skipped = 1
    for _ in range(math.ceil(_LARGE - x)):
        skipped, z = skipped * z, z + 1
    inverse_square, series = 1 / (z * z), 0
    for coefficient in _STIRLING:
        series = series * inverse_square + coefficient
    stirling = (z - 0.5) * functions.log(z) - z + math.log(2 * math.pi) / 2 + series / z
    return stirling - functions.log(skipped) if x < _LARGE else stirling
