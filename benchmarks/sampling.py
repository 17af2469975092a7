"""Permutations, choices and multivariate draws, timed as in ops.py.

python sampling.py cupy gpuarray [--json FILE]

They use the legacy functions, since CuPy's Generator has few of these.
"""

from typing import Any

from harness import Cases, Put, main

N = 1 << 24


def cases(name: str, xp: Any, put: Put) -> Cases:
    r = xp.random
    values, rows = r.rand(N).astype("f4"), r.rand(N // 64, 64).astype("f4")
    many, few = (p / p.sum() for p in (r.rand(N // 16), r.rand(100)))
    alpha, mean, cov = xp.full(16, 0.5), xp.zeros(16), xp.eye(16) + 0.5
    return {
        "small permutation": (lambda: r.permutation(1000), 0),
        "small choice": (lambda: r.choice(1000, 32), 0),
        "small weighted choice": (lambda: r.choice(100, 32, p=few), 0),
        "permutation": (lambda: r.permutation(N), 8 * N),
        "shuffle": (lambda: (r.shuffle(values), values)[1], 8 * N),
        "shuffle rows": (lambda: (r.shuffle(rows), rows)[1], 8 * N),
        "choice": (lambda: r.choice(values, N), 8 * N),
        "1000 distinct": (lambda: r.choice(N, 1000, replace=False), 0),
        "weighted, 100 items": (lambda: r.choice(100, N // 16, p=few), 0),
        "weighted, 2^20 items": (lambda: r.choice(many.size, 64, p=many), 0),
        "dirichlet": (lambda: r.dirichlet(alpha, (N // 16,)), 8 * N),
        "multinomial": (lambda: r.multinomial(100, few, 10_000), 0),
        "multivariate normal": (
            lambda: r.multivariate_normal(mean, cov, N // 16, method="cholesky"),
            8 * N,
        ),
    }


if __name__ == "__main__":
    main(cases)
