"""Less convenient shapes, types and functions than those of ops.py, timed the same way.

python layouts.py torch gpuarray gpuarray:off [--json FILE]
"""

from typing import Any

import numpy as np
from harness import Cases, Put, main

N = 1 << 26


def cases(name: str, xp: Any, put: Put) -> Cases:
    g = np.random.default_rng(0)
    a, d = put(g.random(N, dtype="f4") + 1), put(g.random(N) + 1)
    k, z = put(g.integers(1, 100, N, dtype="i4")), put(g.random(N).view("c16"))
    mask, m, cube = a > 1.5, a.reshape(8192, 8192), a.reshape(256, 512, 512)
    dense = (lambda x: x.contiguous()) if name == "torch" else xp.ascontiguousarray

    def rows(width: int) -> Any:
        return a[: N // width * width].reshape(-1, width)

    r3, r24, r100, r512, r1001, dm = *map(rows, (3, 24, 100, 512, 1001)), d.reshape(8192, 8192)
    B = 4 * N
    return {
        "sin f32": (lambda: xp.sin(a), 2 * B),
        "tanh f32": (lambda: xp.tanh(a), 2 * B),
        "arctan f32": (lambda: xp.arctan(a), 2 * B),
        "power f32": (lambda: a**1.7, 2 * B),
        "exp f64": (lambda: xp.exp(d), 4 * B),
        "log f64": (lambda: xp.log(d), 4 * B),
        "multiply c128": (lambda: z * z, 4 * B),
        "add i32": (lambda: k + k, 2 * B),
        "and bool": (lambda: mask & mask, B / 2),
        "fill f32": (lambda: xp.ones_like(a), B),
        "unaligned add": (lambda: a[1:] + a[:-1], 2 * B),
        "stencil 3-d": (lambda: cube[1:-1, 1:-1, 2:] - cube[1:-1, 1:-1, :-2], 2 * B),
        "rows of 3 + row": (lambda: r3 + r3[0], 2 * B),
        "transpose f64": (lambda: dense(dm.T), 4 * B),
        "transpose of 3": (lambda: dense(r3.T), 2 * B),
        "sum f64": (lambda: d.sum(), 2 * B),
        "sum i32": (lambda: k.sum(), B),
        "any": (lambda: mask.any(), B / 4),
        "max f32": (lambda: a.max(), B),
        "sum of 4 MB": (lambda: a[: 1 << 20].sum(), B / 64),
        "sum interior": (lambda: m[1:-1, 1:-1].sum(), B),
        "sum rows of 3": (lambda: r3.sum(axis=1), 4 * B / 3),
        "sum rows of 24": (lambda: r24.sum(axis=1), B),
        "sum rows of 100": (lambda: r100.sum(axis=1), B),
        "sum rows of 512": (lambda: r512.sum(axis=1), B),
        "sum rows of 1001": (lambda: r1001.sum(axis=1), B),
        "sum 3 columns": (lambda: r3.sum(axis=0), B),
        "sum 100 columns": (lambda: r100.sum(axis=0), B),
        "sum 1001 columns": (lambda: r1001.sum(axis=0), B),
        "sum 4 rows": (lambda: a.reshape(4, -1).sum(axis=0), 1.25 * B),
        "argmax transposed": (lambda: m.T.argmax(), B),
        "std f64 axis1": (lambda: dm.std(axis=1), 2 * B),
        "cumsum f64": (lambda: xp.cumsum(d, axis=0), 4 * B),
        "cumsum rows of 24": (lambda: xp.cumsum(r24, axis=1), 2 * B),
        "cumsum rows of 100": (lambda: xp.cumsum(r100, axis=1), 2 * B),
    }


if __name__ == "__main__":
    main(cases)
