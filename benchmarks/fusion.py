"""Short expressions of the kinds that fuse, and what recording costs. harness.py has the method.

python fusion.py cupy gpuarray [--only a,b]
"""

from typing import Any

import numpy as np
from harness import Cases, Put, main


def table(name: str, xp: Any, put: Put) -> Cases:
    rng = np.random.default_rng(0)
    n = 1 << 26
    a, b, c = (put(rng.random(n, np.float32)) for _ in range(3))
    m, k = a.reshape(8192, 8192), b.reshape(8192, 8192)
    cube, tall = a.reshape(256, 512, 512), a.reshape(-1, 4)
    points = put(rng.random((4096, 3), np.float32))
    small, target = put(rng.random(1000, np.float32)), c.copy()

    def record() -> Any:
        """1000 operations whose results are dropped, so that none needs a kernel."""
        for _ in range(1000):
            small + small
        return small

    def stencil(u: Any) -> Any:
        i, low, high = slice(1, -1), slice(-2), slice(2, None)
        sides = u[low, i, i] + u[high, i, i] + u[i, low, i] + u[i, high, i]
        return sides + u[i, i, low] + u[i, i, high] - 6 * u[i, i, i]

    def update() -> Any:
        nonlocal target
        target += 0.5 * (a - target)
        return target

    def softmax() -> Any:
        e = xp.exp(m - m.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    return {
        "record 1000": (record, 0),
        "a * b + c": (lambda: a * b + c, 16 * n),
        "sigmoid": (lambda: 1 / (1 + xp.exp(-a)), 8 * n),
        "where": (lambda: xp.where(a > 0.5, a * b, 0), 12 * n),
        "update": (update, 12 * n),
        "outer": (lambda: xp.abs(a[:8192, None] - b[:8192]) * 2, 4 * n),
        "stencil 3-d": (lambda: stencil(cube), 8 * n),
        "rolls": (lambda: xp.roll(m, 1, 0) + xp.roll(m, -1, 1) - 2 * m, 8 * n),
        "squared error": (lambda: ((a - b) ** 2).sum(), 8 * n),
        "count": (lambda: (a * a + b * b < 1).sum(), 8 * n),
        "sum axis0": (lambda: (m * k).sum(axis=0), 8 * n),
        "sum axis1": (lambda: (m * k).sum(axis=1), 8 * n),
        "sum short": (lambda: (tall * tall).sum(axis=1), 5 * n),
        "max of slices": (lambda: xp.abs(m[1:, 1:] - m[:-1, :-1]).max(), 4 * n),
        "nearest": (lambda: ((points[:, None] - points) ** 2).sum(axis=2).argmax(axis=1), 0),
        "softmax": (softmax, 16 * n),
    }


if __name__ == "__main__":
    main(table)
