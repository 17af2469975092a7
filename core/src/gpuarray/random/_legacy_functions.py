"""The functions of `numpy.random`, which draw from one `RandomState` for the whole process."""

from __future__ import annotations

import inspect
import threading
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from gpuarray._runtime.locks import fork_safe
from gpuarray.random._bit_generators import Philox
from gpuarray.random._legacy_state import RandomState

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = [
    "beta",
    "binomial",
    "bytes",
    "chisquare",
    "choice",
    "dirichlet",
    "exponential",
    "f",
    "gamma",
    "geometric",
    "get_bit_generator",
    "get_random_state",
    "get_state",
    "gumbel",
    "hypergeometric",
    "laplace",
    "logistic",
    "lognormal",
    "logseries",
    "multinomial",
    "multivariate_normal",
    "negative_binomial",
    "noncentral_chisquare",
    "noncentral_f",
    "normal",
    "pareto",
    "permutation",
    "poisson",
    "power",
    "rand",
    "randint",
    "randn",
    "random",
    "random_integers",
    "random_sample",
    "ranf",
    "rayleigh",
    "reset_states",
    "sample",
    "seed",
    "set_bit_generator",
    "set_random_state",
    "set_state",
    "shuffle",
    "standard_cauchy",
    "standard_exponential",
    "standard_gamma",
    "standard_normal",
    "standard_t",
    "triangular",
    "uniform",
    "vonmises",
    "wald",
    "weibull",
    "zipf",
]

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class _Global:
    """Made at first use, so that processes that fork after the import draw different values."""

    state: RandomState | None = None
    lock = fork_safe(threading.Lock())


def get_random_state() -> RandomState:
    """The `RandomState` of this module's functions. All threads and devices share it."""
    if (state := _Global.state) is not None:
        return state
    with _Global.lock:
        if _Global.state is None:
            _Global.state = RandomState()
        return _Global.state


def set_random_state(rs: RandomState) -> None:
    """Have this module's functions draw from `rs`."""
    if not isinstance(rs, RandomState):
        raise TypeError(f"rs must be a gpuarray.random.RandomState, but got {type(rs).__name__}")
    with _Global.lock:
        _Global.state = rs


def reset_states() -> None:
    """Forget the global state. The next draw makes one from the system's entropy."""
    with _Global.lock:
        _Global.state = None


def get_bit_generator() -> Philox:
    """The source of the bits for this module's functions."""
    return get_random_state()._bit_generator


def set_bit_generator(bitgen: Philox) -> None:
    """Have this module's functions take their bits from `bitgen`."""
    if not isinstance(bitgen, Philox):
        raise TypeError(f"bitgen must be a gpuarray.random.Philox, but got {type(bitgen).__name__}")
    get_random_state()._bit_generator = bitgen


def _global(
    method: Callable[Concatenate[RandomState, _Parameters], _Result],
) -> Callable[_Parameters, _Result]:
    name = method.__name__

    def function(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> Any:
        return getattr(get_random_state(), name)(*args, **kwargs)  # A subclass may override it.

    signature = inspect.signature(method)
    _, *parameters = signature.parameters.values()
    vars(function)["__signature__"] = signature.replace(parameters=parameters)
    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = "gpuarray.random", method.__doc__
    return function


beta = _global(RandomState.beta)
binomial = _global(RandomState.binomial)
bytes = _global(RandomState.bytes)
chisquare = _global(RandomState.chisquare)
choice = _global(RandomState.choice)
dirichlet = _global(RandomState.dirichlet)
exponential = _global(RandomState.exponential)
f = _global(RandomState.f)
gamma = _global(RandomState.gamma)
geometric = _global(RandomState.geometric)
get_state = _global(RandomState.get_state)
gumbel = _global(RandomState.gumbel)
hypergeometric = _global(RandomState.hypergeometric)
laplace = _global(RandomState.laplace)
logistic = _global(RandomState.logistic)
lognormal = _global(RandomState.lognormal)
logseries = _global(RandomState.logseries)
multinomial = _global(RandomState.multinomial)
multivariate_normal = _global(RandomState.multivariate_normal)
negative_binomial = _global(RandomState.negative_binomial)
noncentral_chisquare = _global(RandomState.noncentral_chisquare)
noncentral_f = _global(RandomState.noncentral_f)
normal = _global(RandomState.normal)
pareto = _global(RandomState.pareto)
permutation = _global(RandomState.permutation)
poisson = _global(RandomState.poisson)
power = _global(RandomState.power)
rand = _global(RandomState.rand)
randint = _global(RandomState.randint)
randn = _global(RandomState.randn)
random = _global(RandomState.random)
random_integers = _global(RandomState.random_integers)
random_sample = _global(RandomState.random_sample)
rayleigh = _global(RandomState.rayleigh)
seed = _global(RandomState.seed)
set_state = _global(RandomState.set_state)
shuffle = _global(RandomState.shuffle)
standard_cauchy = _global(RandomState.standard_cauchy)
standard_exponential = _global(RandomState.standard_exponential)
standard_gamma = _global(RandomState.standard_gamma)
standard_normal = _global(RandomState.standard_normal)
standard_t = _global(RandomState.standard_t)
triangular = _global(RandomState.triangular)
uniform = _global(RandomState.uniform)
vonmises = _global(RandomState.vonmises)
wald = _global(RandomState.wald)
weibull = _global(RandomState.weibull)
zipf = _global(RandomState.zipf)
ranf = sample = random_sample
