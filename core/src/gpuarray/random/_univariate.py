"""The methods of `Generator` that draw each element by itself."""

from __future__ import annotations

import builtins
import operator
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray.random._bit_generators import Philox
from gpuarray.random._drawing import draw, draw_standard
from gpuarray.random._integers import draw_integers
from gpuarray.random._launch import fill
from gpuarray.random._laws import LAWS

__all__ = ["Univariate"]


class Univariate:
    """Parameters broadcast against each other and to `size`. Only `bytes` waits for the device."""

    _bit_generator: Philox

    def _draw(self, law: str, size: Any, *parameters: Any) -> ndarray:
        return draw(LAWS[law], self._bit_generator, parameters, size)

    def random(self, size: Any = None, dtype: Any = numpy.float64, out: Any = None) -> ndarray:
        """Uniform values in [0, 1): multiples of 2**-53, or of 2**-24 for float32."""
        return draw_standard("uniform", self._bit_generator, size, dtype, out)

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = numpy.int64,
        endpoint: bool = False,
    ) -> ndarray:
        """Equally likely integers in [low, high), or in [0, low). `endpoint` includes the end."""
        return draw_integers(self._bit_generator, low, high, size, dtype, endpoint)

    def bytes(self, length: int) -> builtins.bytes:
        """Random bytes, on the host. It waits for the device."""
        length = operator.index(length)
        if length < 0:
            raise ValueError(f"length must be non-negative, but got {length}")
        words = fill("integers", self._bit_generator, ndarray(-(-length // 8), "u8"), 0, 0, 0)
        return words.get().view("u1")[:length].tobytes()

    def uniform(
        self, low: Any = 0.0, high: Any = 1.0, size: Any = None, dtype: Any = numpy.float64
    ) -> ndarray:
        """Uniform values in [low, high), though rounding can give `high`. `dtype` is CuPy's."""
        return draw(LAWS["uniform"], self._bit_generator, (low, high), size, dtype)

    def standard_normal(
        self, size: Any = None, dtype: Any = numpy.float64, out: Any = None
    ) -> ndarray:
        """Normal values with mean 0 and deviation 1."""
        return draw_standard("normal", self._bit_generator, size, dtype, out)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> ndarray:
        """Normal values with mean `loc` and deviation `scale`."""
        return self._draw("normal", size, loc, scale)

    def standard_exponential(
        self, size: Any = None, dtype: Any = numpy.float64, method: str = "zig", out: Any = None
    ) -> ndarray:
        """Exponential values with mean 1. `method` is only a hint: both are served by inversion."""
        if method not in ("zig", "inv"):
            raise ValueError(f"method must be 'zig' or 'inv', but got {method!r}")
        return draw_standard("exponential", self._bit_generator, size, dtype, out)

    def exponential(self, scale: Any = 1.0, size: Any = None) -> ndarray:
        """Exponential values with mean `scale`."""
        return self._draw("exponential", size, scale)

    def standard_gamma(
        self, shape: Any, size: Any = None, dtype: Any = numpy.float64, out: Any = None
    ) -> ndarray:
        """Gamma values with scale 1."""
        return draw(LAWS["gamma"], self._bit_generator, (shape, 1.0), size, dtype, out)

    def gamma(self, shape: Any, scale: Any = 1.0, size: Any = None) -> ndarray:
        """Gamma values with mean `shape * scale`."""
        return self._draw("gamma", size, shape, scale)

    def beta(self, a: Any, b: Any, size: Any = None, dtype: Any = numpy.float64) -> ndarray:
        """Beta values with mean `a / (a + b)`. `dtype` is CuPy's."""
        return draw(LAWS["beta"], self._bit_generator, (a, b), size, dtype)

    def chisquare(self, df: Any, size: Any = None) -> ndarray:
        """Chi-square values with `df` degrees of freedom."""
        return self._draw("chisquare", size, df)

    def noncentral_chisquare(self, df: Any, nonc: Any, size: Any = None) -> ndarray:
        """Noncentral chi-square values, with mean `df + nonc`."""
        return self._draw("noncentral_chisquare", size, df, nonc)

    def f(self, dfnum: Any, dfden: Any, size: Any = None) -> ndarray:
        """Ratios of two chi-square values, each divided by its degrees of freedom."""
        return self._draw("f", size, dfnum, dfden)

    def noncentral_f(self, dfnum: Any, dfden: Any, nonc: Any, size: Any = None) -> ndarray:
        """As `f`, with a noncentral numerator."""
        return self._draw("noncentral_f", size, dfnum, dfden, nonc)

    def standard_t(self, df: Any, size: Any = None) -> ndarray:
        """Student's t with `df` degrees of freedom."""
        return self._draw("standard_t", size, df)

    def standard_cauchy(self, size: Any = None) -> ndarray:
        """Cauchy values with median 0 and quartiles at -1 and 1."""
        return self._draw("standard_cauchy", size)

    def laplace(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> ndarray:
        """Values at an exponential distance from `loc`, on either side."""
        return self._draw("laplace", size, loc, scale)

    def logistic(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> ndarray:
        """Values with the distribution function `1 / (1 + exp((loc - x) / scale))`."""
        return self._draw("logistic", size, loc, scale)

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> ndarray:
        """Values whose logarithm is normal, with this mean and deviation."""
        return self._draw("lognormal", size, mean, sigma)

    def gumbel(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> ndarray:
        """Values with the distribution function `exp(-exp((loc - x) / scale))`."""
        return self._draw("gumbel", size, loc, scale)

    def pareto(self, a: Any, size: Any = None) -> ndarray:
        """Lomax values, which exceed x with probability `(1 + x) ** -a`."""
        return self._draw("pareto", size, a)

    def power(self, a: Any, size: Any = None) -> ndarray:
        """Values in [0, 1] with the distribution function `x ** a`."""
        return self._draw("power", size, a)

    def rayleigh(self, scale: Any = 1.0, size: Any = None) -> ndarray:
        """The lengths of pairs of normal values with deviation `scale`."""
        return self._draw("rayleigh", size, scale)

    def triangular(self, left: Any, mode: Any, right: Any, size: Any = None) -> ndarray:
        """Values whose density rises in a line from `left` to `mode`, and falls to `right`."""
        return self._draw("triangular", size, left, mode, right)

    def vonmises(self, mu: Any, kappa: Any, size: Any = None) -> ndarray:
        """Angles in [-pi, pi], with a density proportional to `exp(kappa * cos(x - mu))`."""
        return self._draw("vonmises", size, mu, kappa)

    def wald(self, mean: Any, scale: Any, size: Any = None) -> ndarray:
        """Inverse Gaussian values, with variance `mean ** 3 / scale`."""
        return self._draw("wald", size, mean, scale)

    def weibull(self, a: Any, size: Any = None) -> ndarray:
        """Values that exceed x with probability `exp(-x ** a)`."""
        return self._draw("weibull", size, a)

    def binomial(self, n: Any, p: Any, size: Any = None) -> ndarray:
        """The successes in `n` trials that each succeed with probability `p`."""
        return self._draw("binomial", size, n, p)

    def negative_binomial(self, n: Any, p: Any, size: Any = None) -> ndarray:
        """The failures before the `n`th success. `n` need not be whole."""
        return self._draw("negative_binomial", size, n, p)

    def poisson(self, lam: Any = 1.0, size: Any = None) -> ndarray:
        """Poisson counts with mean `lam`."""
        return self._draw("poisson", size, lam)

    def geometric(self, p: Any, size: Any = None) -> ndarray:
        """The trials up to and including the first success, capped at the largest int64."""
        return self._draw("geometric", size, p)

    def hypergeometric(self, ngood: Any, nbad: Any, nsample: Any, size: Any = None) -> ndarray:
        """The good items among `nsample` that are taken without replacement."""
        return self._draw("hypergeometric", size, ngood, nbad, nsample)

    def logseries(self, p: Any, size: Any = None) -> ndarray:
        """Counts from 1, with probabilities proportional to `p ** k / k`."""
        return self._draw("logseries", size, p)

    def zipf(self, a: Any, size: Any = None) -> ndarray:
        """Counts from 1 to the largest int64, with probabilities proportional to `k ** -a`."""
        return self._draw("zipf", size, a)
