"""The kernels that draw random numbers."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated
from gpuarray._kernels.dtypes import BY_CODE

__all__ = ["FILLS", "LAWS", "kernels"]

LAWS = (
    *("uniform", "exponential", "normal", "lognormal"),
    *("gamma", "chisquare", "beta", "f", "standard_t", "noncentral_chisquare", "noncentral_f"),
    *("vonmises", "wald", "standard_cauchy", "triangular", "logistic", "laplace", "gumbel"),
    *("pareto", "power", "rayleigh", "weibull"),
    *("binomial", "negative_binomial", "poisson", "geometric", "hypergeometric", "logseries"),
    *("zipf", "share", "integers"),
)
"""The cases of `random_draw`. To lognormal, elements share blocks; from binomial, they count."""

FILLS = {
    "uniform": {"f": 1, "d": 1},
    "exponential": {"f": 2, "d": 2},
    "normal": {"f": 4, "d": 4},
    "integers": {"B": 1, "H": 1, "I": 2, "L": 2},
}
"""The draws with their own kernels, and for each type the blocks that a thread makes at once."""


def kernels() -> Iterator[Dedicated]:
    """A kernel for each common draw and dtype, and one for everything else."""
    for maker, batches in FILLS.items():
        for code, batch in batches.items():
            element = BY_CODE[code]
            yield Dedicated(
                f"random_{maker}_{element.name}",
                "random_fill",
                "random/fill.cuh",
                f"ga::random::Fill<ga::random::{maker.title()}<{element.ctype}>, {batch}>",
                resident=6 if code == "f" else 4,
            )
    yield Dedicated(
        "random_draw",
        "random_draw",
        "random/draw.cuh",
        "ga::random::Draw<RandomLaw>",
        resident=4,
        prelude=f"enum class RandomLaw {{ {', '.join(LAWS)} }};\n",
    )
