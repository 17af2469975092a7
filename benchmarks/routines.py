"""Sorting, indexing and other routines on other shapes than those of ops.py, timed the same way.

python routines.py cupy gpuarray [--json FILE]
"""

from typing import Any

import numpy as np
from harness import Cases, Put, main

N = 1 << 24


def cases(name: str, xp: Any, put: Put) -> Cases:
    g = np.random.default_rng(0)
    a, d, line = put(g.random(N, dtype="f4")), put(g.normal(size=N)), put(np.linspace(-5, 5, 1000))
    labels, skewed = put(g.integers(0, 1000, N)), put((1e5 * g.random(N) ** 2).astype("i8"))
    spread, rows = put(g.integers(0, N, N)), put(g.integers(0, N // 64, N // 64))
    m, target, rare, half = a.reshape(4096, 4096), a.copy(), a > 0.99, a > 0.5
    s, si, smask = d[:1000], labels[:1000], d[:1000] > 0
    starts, pieces = put(np.arange(0, N, 100)), [s] * 100
    return {
        "small sort": (lambda: xp.sort(s), 0),
        "small gather": (lambda: s[si], 0),
        "small scatter": (lambda: (target.__setitem__(si, a[:1000]), target)[1], 0),
        "small mask select": (lambda: s[smask], 0),
        "small concatenate": (lambda: xp.concatenate([s, s]), 0),
        "small stack of 100": (lambda: xp.stack(pieces), 0),
        "small roll": (lambda: xp.roll(s, 1), 0),
        "small unique": (lambda: xp.unique(si), 0),
        "small bincount": (lambda: xp.bincount(si), 0),
        "small median": (lambda: xp.median(s), 0),
        "argsort 50,000 f64": (lambda: xp.argsort(d[:50_000]), 0),
        "sort f64": (lambda: xp.sort(d), 0),
        "argsort f64": (lambda: xp.argsort(d), 0),
        "argsort labels": (lambda: xp.argsort(labels), 0),
        "sort rows of 4": (lambda: xp.sort(a.reshape(-1, 4)), 0),
        "sort rows of 256": (lambda: xp.sort(a.reshape(-1, 256)), 0),
        "sort axis0": (lambda: xp.sort(m, axis=0), 0),
        "partition": (lambda: xp.partition(a, N // 2), 0),
        "searchsorted": (lambda: xp.searchsorted(line, d), 0),
        "isin": (lambda: xp.isin(skewed, si), 0),
        "unique inverse": (lambda: xp.unique(skewed, return_inverse=True)[1], 0),
        "gather rows": (lambda: a.reshape(-1, 64)[rows], 0),
        "gather columns": (lambda: m[:, si], 0),
        "scatter": (lambda: (target.__setitem__(spread, a), target)[1], 0),
        "mask assign": (lambda: (target.__setitem__(half, 0), target)[1], 0),
        "rare mask select": (lambda: a[rare], 0),
        "nonzero": (lambda: xp.nonzero(half)[0], 0),
        "add.at": (lambda: (xp.add.at(target, skewed, a), target)[1], 0),
        "add.reduceat": (lambda: xp.add.reduceat(a, starts), 0),
        "maximum.accumulate": (lambda: xp.maximum.accumulate(a), 0),
        "weighted bincount": (lambda: xp.bincount(skewed, weights=d), 0),
        "histogram": (lambda: xp.histogram(d, 100)[0], 0),
        "median axis1": (lambda: xp.median(m, axis=1), 0),
        "percentiles": (lambda: xp.percentile(d, [5, 50, 95]), 0),
        "concatenate axis1": (lambda: xp.concatenate([m, m], axis=1), 0),
        "stack last axis": (lambda: xp.stack([a, a, a], axis=-1), 0),
        "roll": (lambda: xp.roll(m, (1, 1), (0, 1)), 0),
        "pad": (lambda: xp.pad(m, 2, "reflect"), 0),
        "repeat": (lambda: xp.repeat(a, 3), 0),
        "tile": (lambda: xp.tile(m, (2, 2)), 0),
        "interp": (lambda: xp.interp(d, line, line), 0),
        "convolve 64": (lambda: xp.convolve(a, a[:64]), 0),
        "polyval 8": (lambda: xp.polyval(s[:8], d), 0),
        "gradient": (lambda: xp.gradient(m)[0], 0),
        "isclose": (lambda: xp.isclose(a, target), 0),
    }


if __name__ == "__main__":
    main(cases)
