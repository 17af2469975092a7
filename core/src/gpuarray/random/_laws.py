"""The parameters of each distribution, and the values that NumPy lets them have."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy

from gpuarray._runtime.faults import code_for
from gpuarray.random._launch import Limits

__all__ = ["LAWS", "Law", "Parameter", "Rule"]

_LARGEST_COUNT = (1 << 63) - 1
_LARGEST_MEAN = _LARGEST_COUNT - 10 * math.sqrt(_LARGEST_COUNT)  # Its draws still fit an int64.
_TINY = math.ulp(0.0)


def _rank(x: float) -> int:
    """`Draw::rank` of random/draw.cuh."""
    if isinstance(x, int):
        return x
    (bits,) = struct.unpack("q", struct.pack("d", x))
    return int(bits ^ _LARGEST_COUNT if bits < 0 else bits)


@dataclass(frozen=True)
class Parameter:
    """A parameter and its closed range. One from 0.0 leaves out -0.0; one of ints is a count."""

    name: str
    wording: str = "a number"
    least: float = -math.inf
    most: float = math.inf
    nan_passes: bool = True

    @cached_property
    def is_count(self) -> bool:
        return isinstance(self.least, int)

    @cached_property
    def limits(self) -> Limits:
        code = code_for(ValueError, f"{self.name} must be {self.wording}, to draw random numbers")
        return Limits(_rank(self.least), _rank(self.most), self.nan_passes, code)

    def refuses(self, x: Any) -> Any:
        """For a number, or for each element of a NumPy array."""
        bad = (x < self.least) | (x > self.most)
        if self.least == 0 and not self.is_count and math.copysign(1, self.least) > 0:
            bad |= numpy.signbit(x) & (x == 0)
        return bad if self.nan_passes else bad | (x != x)


class Rule(NamedTuple):
    """A condition on several parameters. `is_broken` takes numbers and arrays of either kind."""

    is_broken: Callable[..., Any]
    message: str
    error: type[Exception] = ValueError


class Law(NamedTuple):
    """A distribution, named as in `gpuarray._kernels.dedicated.random`."""

    name: str
    parameters: tuple[Parameter, ...]
    rules: tuple[Rule, ...]
    dtype: numpy.dtype[Any]


def _positive(name: str) -> Parameter:
    return Parameter(name, "positive", _TINY)


def _not_negative(name: str) -> Parameter:
    return Parameter(name, "non-negative", 0.0)


def _within(name: str, wording: str, least: float, most: float) -> Parameter:
    return Parameter(name, wording, least, most, nan_passes=False)


def _count(name: str) -> Parameter:
    return _within(name, "non-negative", 0, _LARGEST_COUNT)


def _items(name: str) -> Parameter:
    return _within(name, "in [0, 10**9)", 0, 10**9 - 1)


_LOCATED = (Parameter("loc"), _not_negative("scale"))
_SUCCESS = _within("p", "in (0, 1]", _TINY, 1.0)

_REAL = {
    "uniform": (Parameter("low"), Parameter("high")),
    "exponential": (_not_negative("scale"),),
    "normal": _LOCATED,
    "lognormal": (Parameter("mean"), _not_negative("sigma")),
    "gamma": (_not_negative("shape"), _not_negative("scale")),
    "chisquare": (_positive("df"),),
    "beta": (_positive("a"), _positive("b")),
    "f": (_positive("dfnum"), _positive("dfden")),
    "standard_t": (_positive("df"),),
    "noncentral_chisquare": (_positive("df"), _not_negative("nonc")),
    "noncentral_f": (_positive("dfnum"), _positive("dfden"), _not_negative("nonc")),
    "vonmises": (Parameter("mu"), _not_negative("kappa")),
    "wald": (_positive("mean"), _positive("scale")),
    "standard_cauchy": (),
    "triangular": (Parameter("left"), Parameter("mode"), Parameter("right")),
    "logistic": _LOCATED,
    "laplace": _LOCATED,
    "gumbel": _LOCATED,
    "pareto": (_positive("a"),),
    "power": (_positive("a"),),
    "rayleigh": (_not_negative("scale"),),
    "weibull": (_not_negative("a"),),
}
_WHOLE = {
    "binomial": (_count("n"), _within("p", "in [0, 1]", -0.0, 1.0)),
    "negative_binomial": (_within("n", "positive", _TINY, math.inf), _SUCCESS),
    "poisson": (_within("lam", f"in [0, {_LARGEST_MEAN:.9g}]", -0.0, _LARGEST_MEAN),),
    "geometric": (_SUCCESS,),
    "hypergeometric": (_items("ngood"), _items("nbad"), _count("nsample")),
    "logseries": (_within("p", "in [0, 1)", -0.0, math.nextafter(1, 0)),),
    "zipf": (_within("a", "greater than 1", math.nextafter(1, 2), math.inf),),
}
_RULES = {
    "uniform": (
        # Only infinities and NaN survive a product with zero.
        Rule(lambda low, high: (high - low) * 0 != 0, "high - low must be finite", OverflowError),
        Rule(lambda low, high: high < low, "high must not be less than low"),
    ),
    "triangular": (
        Rule(lambda left, mode, _: left > mode, "mode must not be less than left"),
        Rule(lambda _, mode, right: mode > right, "mode must not be greater than right"),
        Rule(lambda left, _, right: left == right, "left and right must differ"),
    ),
    "negative_binomial": (
        Rule(
            lambda n, p: (1 - p) / p * (n + 10 * n**0.5) > _LARGEST_MEAN,
            "n is too large or p too small for the results to fit an int64",
        ),
    ),
    "hypergeometric": (
        Rule(lambda good, bad, sample: sample > good + bad, "nsample must not exceed ngood + nbad"),
    ),
}

LAWS = {
    name: Law(name, parameters, _RULES.get(name, ()), numpy.dtype(dtype))
    for table, dtype in ((_REAL, "f8"), (_WHOLE, "i8"))
    for name, parameters in table.items()
}
