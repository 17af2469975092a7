"""Random draws from a Generator, and from the legacy functions, which are cuRAND's in CuPy.

python draws.py cupy gpuarray [--json FILE]
"""

from functools import partial
from typing import Any

from harness import Cases, Put, main

N, SMALL = 1 << 26, 1000


def cases(name: str, xp: Any, put: Put) -> Cases:
    g, legacy = xp.random.default_rng(0), xp.random
    table: Cases = {}
    for dtype, itemsize in (("f4", 4), ("f8", 8)):
        for label, draw in {
            "uniform": g.random,
            "normal": g.standard_normal,
            "legacy uniform": legacy.random_sample,
            "legacy normal": legacy.standard_normal,
        }.items():
            table[f"{label} {dtype}"] = (partial(draw, N, dtype=dtype), N * itemsize)
            table[f"1k {label} {dtype}"] = (partial(draw, SMALL, dtype=dtype), 0)
    means = xp.linspace(0.1, 100, N // 4)
    return table | {
        "exponential": (lambda: g.standard_exponential(N), 8 * N),
        "integers": (lambda: g.integers(0, 1000, N), 8 * N),
        "integers i4": (lambda: g.integers(0, 1000, N, "i4"), 4 * N),
        "gamma": (lambda: g.gamma(2.5, 1.0, N // 4), 2 * N),
        "beta": (lambda: g.beta(0.5, 3.0, N // 4), 2 * N),
        "binomial": (lambda: g.binomial(1000, 0.3, N // 4), 2 * N),
        "poisson": (lambda: g.poisson(4.0, N // 4), 2 * N),
        "poisson of an array": (lambda: g.poisson(means), 4 * N),
        "hypergeometric": (lambda: g.hypergeometric(300, 500, 100, N // 4), 2 * N),
        "1k integers": (lambda: g.integers(0, 1000, SMALL), 0),
        "1k gamma": (lambda: g.gamma(2.5, 1.0, SMALL), 0),
    }


if __name__ == "__main__":
    main(cases)
