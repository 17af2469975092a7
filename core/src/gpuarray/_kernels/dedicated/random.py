"""The kernels that draw random numbers."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated
from gpuarray._kernels.dtypes import BY_CODE

__all__ = ["LAWS", "kernels"]

LAWS = (
    *("uniform", "exponential", "normal", "lognormal"),
    *("gamma", "chisquare", "beta", "f", "standard_t", "noncentral_chisquare", "noncentral_f"),
    *("vonmises", "wald", "standard_cauchy", "triangular", "logistic", "laplace", "gumbel"),
    *("pareto", "power", "rayleigh", "weibull"),
    *("binomial", "negative_binomial", "poisson", "geometric", "hypergeometric", "logseries"),
    *("zipf", "integers"),
)
"""The cases of `random_draw`. Up to lognormal they pair their elements; from binomial they count."""

_FILLS = {"Uniform": "fd", "Exponential": "fd", "Normal": "fd", "Integers": "BHIL"}


def kernels() -> Iterator[Dedicated]:
    """A kernel for each common draw and dtype, and one for everything else."""
    for maker, codes in _FILLS.items():
        for element in (BY_CODE[code] for code in codes):
            yield Dedicated(
                f"random_{maker.lower()}_{element.name}",
                "random_fill",
                "random/fill.cuh",
                f"ga::random::Fill<ga::random::{maker}<{element.ctype}>>",
            )
    yield Dedicated(
        "random_draw",
        "random_draw",
        "random/draw.cuh",
        "ga::random::Draw<RandomLaw>",
        resident=4,
        prelude=f"enum class RandomLaw {{ {', '.join(LAWS)} }};\n",
    )
