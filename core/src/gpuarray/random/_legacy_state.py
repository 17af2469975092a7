"""`RandomState`: NumPy's older interface, on the bits and the kernels of `Generator`."""

from __future__ import annotations

import builtins
from collections.abc import Mapping
from typing import Any

import numpy
from numpy.random import SeedSequence

from gpuarray._core.array import ndarray
from gpuarray._routines.operands import host_or_device
from gpuarray.random import _categories, _choices, _multivariate, _permutations
from gpuarray.random._bit_generators import Philox
from gpuarray.random._drawing import draw, draw_standard, float_type
from gpuarray.random._generator import Generator
from gpuarray.random._integers import draw_integers
from gpuarray.random._laws import LAWS, Rule
from gpuarray.random._legacy_laws import distribution
from gpuarray.random._rewinding import rewinding

__all__ = ["RandomState"]

# Without this a program that gave one number to `seed` and to `default_rng` would get the same bits
# from both. Seeded results depend on it.
_SPAWN_KEY = (0x6C656761, 0x6379)
_NOT_POSITIVE = Rule(lambda alpha: alpha <= 0, "alpha must be positive")
_KEY_WORDS, _STATE_WORDS = 2, 6


def _seeded(seed: Any) -> Philox:
    if isinstance(seed, (numpy.random.BitGenerator, numpy.random.Generator, SeedSequence)):
        return Philox(seed)  # which says why it refuses the first two
    entropy = seed.tolist() if isinstance(seed, (ndarray, numpy.ndarray)) else seed
    if numpy.ndim(entropy) > 1 or not numpy.size(entropy):
        raise ValueError(f"a seed must be an integer or a vector of them, but got {seed!r}")
    return Philox(SeedSequence(entropy, spawn_key=_SPAWN_KEY))


def _unpacked(state: Any) -> dict[str, Any]:
    """The dict for a tuple from `get_state`. `Philox` checks its name and version."""
    if not isinstance(state, (tuple, list)):
        raise TypeError(f"state must be a tuple or a dict, not {type(state).__name__}")
    if len(state) != 5:
        raise ValueError(f"a state from get_state has 5 items, but this has {len(state)}")
    name, words, version, *_ = state
    packed = numpy.array(words.tolist() if isinstance(words, ndarray) else words, "<u4")
    if packed.shape != (_STATE_WORDS,):
        raise ValueError(
            f"a state has {_STATE_WORDS} words, but this one, for {name!r}, has {packed.size}; "
            "NumPy's states do not carry over"
        )
    key, counter = (
        int.from_bytes(part.tobytes(), "little") for part in numpy.split(packed, [_KEY_WORDS])
    )
    return {"bit_generator": name, "version": version, "state": {"key": key, "counter": counter}}


class RandomState:
    """NumPy's `RandomState`, with CuPy's `dtype` arguments. Its values are not those of either.

    `seed` is an integer, a vector of them, a `Philox` to share, or None for the system's entropy.
    Threads may share one. Methods wait for the device only where those of `Generator` do.
    """

    __module__ = "gpuarray.random"

    def __init__(self, seed: Any = None) -> None:
        self._bit_generator = seed if isinstance(seed, Philox) else _seeded(seed)

    def seed(self, seed: Any = None) -> None:
        """Start again, as a new `RandomState(seed)` would."""
        fresh, bits = _seeded(seed), self._bit_generator
        with bits.lock:
            bits.state, bits._seed_seq = fresh.state, fresh.seed_seq

    def get_state(self, legacy: bool = True) -> Any:
        """`Philox.state`, or with `legacy` a tuple: its name, 6 words, its version, 0 and 0.0."""
        state = self._bit_generator.state
        if not legacy:
            return state
        number = state["state"]["key"] | state["state"]["counter"] << 32 * _KEY_WORDS
        words = numpy.frombuffer(number.to_bytes(4 * _STATE_WORDS, "little"), "<u4")
        return state["bit_generator"], words.astype(numpy.uint32), state["version"], 0, 0.0

    def set_state(self, state: Any) -> None:
        """Go on from what `get_state` returned, in either form."""
        self._bit_generator.state = state if isinstance(state, Mapping) else _unpacked(state)

    # It prints and pickles as a Generator does: its bit generator and any added attributes.
    __str__, __repr__ = Generator.__str__, Generator.__repr__
    __getstate__, __setstate__ = Generator.__getstate__, Generator.__setstate__

    def random_sample(self, size: Any = None, dtype: Any = float) -> ndarray:
        """Uniform values in [0, 1)."""
        return draw_standard("uniform", self._bit_generator, size, dtype, None)

    def random(self, size: Any = None, dtype: Any = float) -> ndarray:
        """The same as `random_sample`."""
        return self.random_sample(size, dtype)

    def rand(self, *args: int, dtype: Any = float) -> ndarray:
        """Uniform values in [0, 1), with an argument for each axis."""
        return self.random_sample(args or None, dtype)

    def standard_normal(self, size: Any = None, dtype: Any = float) -> ndarray:
        """Normal values with mean 0 and deviation 1."""
        return draw_standard("normal", self._bit_generator, size, dtype, None)

    def randn(self, *args: int, dtype: Any = float) -> ndarray:
        """`standard_normal`, with an argument for each axis."""
        return self.standard_normal(args or None, dtype)

    def standard_exponential(self, size: Any = None, dtype: Any = float) -> ndarray:
        """Exponential values with mean 1."""
        return draw_standard("exponential", self._bit_generator, size, dtype, None)

    def standard_gamma(self, shape: Any, size: Any = None, dtype: Any = float) -> ndarray:
        """Gamma values with scale 1."""
        return draw(LAWS["gamma"], self._bit_generator, (shape, 1.0), size, dtype)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> ndarray:
        """Equally likely integers in [low, high), or in [0, low)."""
        return draw_integers(self._bit_generator, low, high, size, dtype, False)

    def random_integers(self, low: Any, high: Any = None, size: Any = None) -> ndarray:
        """Equally likely integers in [low, high], or in [1, low]."""
        low, high = (1, low) if high is None else (low, high)
        return draw_integers(self._bit_generator, low, high, size, int, True)

    def tomaxint(self, size: Any = None) -> ndarray:
        """Equally likely integers in [0, 2**63)."""
        return self.randint(1 << 63, size=size)

    def bytes(self, length: int) -> builtins.bytes:
        """Random bytes, on the host. It waits for the device."""
        return Generator(self._bit_generator).bytes(length)

    @rewinding
    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> ndarray:
        """Items of the vector `a`, or of `range(a)`, with the probabilities `p` or equal ones."""
        if not isinstance(a, int) and (a := host_or_device(a)).ndim > 1:
            raise ValueError(f"a must have one axis, but has shape {a.shape}: use Generator.choice")
        return _choices.choice(self._bit_generator, a, size, replace, p, 0)

    @rewinding
    def permutation(self, x: Any) -> ndarray:
        """A copy of `x` with its rows in random order, or `range(x)` so ordered."""
        return _permutations.permutation(self._bit_generator, x, 0)

    @rewinding
    def shuffle(self, x: Any) -> None:
        """`permutation` in place. It waits for the device if `x` is a list or a NumPy array."""
        _permutations.shuffle(self._bit_generator, x, 0)

    @rewinding
    def dirichlet(self, alpha: Any, size: Any = None, dtype: Any = float) -> ndarray:
        """As `Generator.dirichlet`, but no alpha may be zero."""
        wanted = float_type(dtype)
        values = _multivariate.dirichlet(self._bit_generator, alpha, size, _NOT_POSITIVE)
        return values.astype(wanted, copy=False)

    @rewinding
    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> ndarray:
        """As `Generator.multinomial`."""
        return _categories.multinomial(self._bit_generator, n, pvals, size)

    @rewinding
    def multivariate_normal(
        self,
        mean: Any,
        cov: Any,
        size: Any = None,
        check_valid: str = "warn",
        tol: float = 1e-8,
        method: str = "svd",
        dtype: Any = float,
    ) -> ndarray:
        """As `Generator.multivariate_normal`. The defaults are NumPy's, not CuPy's."""
        return _multivariate.multivariate_normal(
            self._bit_generator, mean, cov, size, check_valid, tol, method, float_type(dtype)
        )

    beta = distribution("beta")
    binomial = distribution("binomial")
    chisquare = distribution("chisquare")
    exponential = distribution("exponential")
    f = distribution("f")
    gamma = distribution("gamma")
    geometric = distribution("geometric")
    gumbel = distribution("gumbel")
    hypergeometric = distribution("hypergeometric")
    laplace = distribution("laplace")
    logistic = distribution("logistic")
    lognormal = distribution("lognormal")
    logseries = distribution("logseries")
    negative_binomial = distribution("negative_binomial")
    noncentral_chisquare = distribution("noncentral_chisquare")
    noncentral_f = distribution("noncentral_f")
    normal = distribution("normal")
    pareto = distribution("pareto")
    poisson = distribution("poisson")
    power = distribution("power")
    rayleigh = distribution("rayleigh")
    standard_cauchy = distribution("standard_cauchy")
    standard_t = distribution("standard_t")
    triangular = distribution("triangular")
    uniform = distribution("uniform")
    vonmises = distribution("vonmises")
    wald = distribution("wald")
    weibull = distribution("weibull")
    zipf = distribution("zipf")
