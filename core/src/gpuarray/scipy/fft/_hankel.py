"""The Hankel transform of logarithmically spaced samples.

This is FFTLog: A. J. S. Hamilton, MNRAS 312 (2000), 257, appendix B.
"""

from __future__ import annotations

import math
import warnings
from typing import TYPE_CHECKING, Any

from gpuarray._routines.operands import plain
from gpuarray._routines.ranges import arange
from gpuarray._routines.ufuncs import exp
from gpuarray.fft._entry import transform
from gpuarray.scipy.fft._gamma import log_gamma

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["fht", "fhtoffset", "ifht"]

_LN2 = math.log(2)


def _is_pole(x: float) -> bool:
    return x <= 0 and x.is_integer()


def _gamma_ratio(above: float, below: float) -> float:
    """Γ(above) / Γ(below), or its limit."""
    if _is_pole(above) and _is_pole(below):
        return (-1 if (above - below) % 2 else 1) * _gamma_ratio(1 - below, 1 - above)
    if _is_pole(above) or _is_pole(below):
        return math.inf if _is_pole(above) else 0.0
    negatives = sum(x < 0 and math.floor(x) % 2 for x in (above, below))
    return (-1 if negatives == 1 else 1) * math.exp(math.lgamma(above) - math.lgamma(below))


def _log_kernel(frequency: Any, dln: float, mu: float, offset: float, bias: float) -> Any:
    """The logarithm of the transform's eigenvalue for `frequency` cycles per sample."""
    y = frequency * (math.pi / abs(dln))
    above = log_gamma((mu + 1 + bias) / 2, y)
    below = (log_gamma((mu + 1 - bias) / 2, y) if bias else above).conjugate()
    value = above - below + (bias * _LN2 + 2j * (_LN2 - offset) * y)
    return value if dln > 0 else value.conjugate()


def _read(*values: Any) -> list[float]:
    numbers = [float(value) for value in values]
    if numbers[0] == 0 or not all(map(math.isfinite, numbers)):
        raise ValueError(
            f"dln, mu, the offset and bias must be finite, and dln not 0, but they are {numbers}"
        )
    return numbers


def _factors(n: int, dln: float, mu: float, offset: float, bias: float, inverse: bool) -> ndarray:
    """What multiplies the real FFT of the samples."""
    factors: ndarray = exp(_log_kernel(arange(n // 2 + 1) / n, dln, mu, offset, bias))
    if n % 2 == 0:
        factors.imag[-1] = 0
    constant = 2**bias * _gamma_ratio((mu + 1 + bias) / 2, (mu + 1 - bias) / 2)
    if inverse:
        factors, constant = 1 / factors.conj(), 1 / constant if constant else math.inf
    if math.isinf(constant):
        message = f"the transform is singular at mu={mu} and bias={bias}, so it drops the mean"
        warnings.warn(f"{message}: choose another bias", stacklevel=4)
        constant = 0
    factors[0] = constant
    return factors


def _transform(samples: Any, inverse: bool, *parameters: Any) -> ndarray:
    dln, mu, offset, bias = _read(*parameters)
    a = plain(samples)
    n = a.shape[-1]
    if bias:
        positions = (arange(n) - (n - 1) / 2) * dln
        a = a * exp(bias * (positions + offset) if inverse else -bias * positions)
    spectrum = transform("rfft", a, None, (-1,), None, internal=True)
    spectrum *= _factors(n, dln, mu, offset, bias, inverse)
    result = transform("irfft", spectrum, (n,), (-1,), None, overwrite=True, internal=True)
    result = result[..., ::-1]
    if bias:
        result = result * exp(bias * positions if inverse else -bias * (positions + offset))
    return result


def fht(a: Any, dln: float, mu: float, offset: float = 0.0, bias: float = 0.0) -> ndarray:
    """The Hankel transform of order `mu` along the last axis, whose samples are `dln` apart in log.

    `offset` is the logarithm of the product of the two grids' centres, and `bias` the power law
    that is taken out of the input to make it more nearly periodic. It does not wait.
    """
    return _transform(a, False, dln, mu, offset, bias)


def ifht(A: Any, dln: float, mu: float, offset: float = 0.0, bias: float = 0.0) -> ndarray:
    """The inverse of `fht` with the same parameters. It does not wait."""
    return _transform(A, True, dln, mu, offset, bias)


def fhtoffset(dln: float, mu: float, initial: float = 0.0, bias: float = 0.0) -> float:
    """The offset nearest to `initial` at which `fht` rings least. It uses no device."""
    dln, mu, initial, bias = _read(dln, mu, initial, bias)
    half_turns: float = _log_kernel(0.5, dln, mu, initial, bias).imag / math.pi
    return initial + (half_turns - round(half_turns)) * dln
