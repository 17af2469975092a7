"""How the time and the peak memory of a routine grow when its input is ten times as large.

python growth.py
"""

import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import gpuarray as xp

SIZES = (3000 * 9000, 30000 * 9000)  # neither fits in the cache


def calls(n: int) -> dict[str, Callable[[], Any]]:
    g = np.random.default_rng(0)
    a, idx = xp.asarray(g.random(n, dtype="f4")), xp.asarray(g.integers(0, n, n))
    m, keys, mask = a.reshape(-1, 9000), idx % 1000, a > 0.5
    return {
        "sort": lambda: xp.sort(a),
        "argsort": lambda: xp.argsort(a),
        "sort rows": lambda: xp.sort(m, axis=1),
        "median": lambda: xp.median(a),
        "unique": lambda: xp.unique(keys),
        "bincount": lambda: xp.bincount(keys),
        "gather": lambda: a[idx],
        "mask select": lambda: a[mask],
        "concatenate": lambda: xp.concatenate([a, a]),
        "triu": lambda: xp.triu(a.reshape(n // 9000, 9000), 4500 - n // 18000),
    }


def microseconds(call: Callable[[], Any]) -> float:
    def batch() -> float:
        start = time.perf_counter()
        for _ in range(10):
            xp.evaluate(call())
        xp.cuda.Device().synchronize()
        return (time.perf_counter() - start) * 1e5

    return statistics.median(batch() for _ in range(7))


def peak_bytes(call: Callable[[], Any]) -> int:
    """The most that the call holds at once, its result included."""
    pool, peak = xp.cuda.MemoryPool(), 0

    def allocate(size: int) -> Any:
        nonlocal peak
        pointer = pool.malloc(size)
        peak = max(peak, pool.used_bytes())
        return pointer

    with xp.cuda.using_allocator(allocate):
        xp.evaluate(call())
    return peak


def main() -> None:
    os.environ.setdefault("GPUARRAY_BACKEND", "cuda")  # never time a fallback
    small, large = (
        {name: (microseconds(call), peak_bytes(call) / n) for name, call in calls(n).items()}
        for n in SIZES
    )
    print(f"{'':14}{'us':>9}{'us at 10x':>11}{'ratio':>7}{'bytes an element':>18}{'at 10x':>8}")
    for name, (before, held) in small.items():
        after, held_after = large[name]
        times = f"{before:9.0f}{after:11.0f}{after / before:7.1f}"
        print(f"{name:14}{times}{held:18.2f}{held_after:8.2f}")


if __name__ == "__main__":
    main()
