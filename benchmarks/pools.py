"""What an allocation costs, and what the pool's bound costs a loop whose sizes vary.

python pools.py
"""

import os
import random
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import gpuarray as xp

LARGEST, WARM_TURNS, TIMED_TURNS = 25_000_000, 600, 300
Loop = Callable[[int, list[Any]], None]
"""One turn, given its size and what earlier turns kept."""


def frees(n: int, kept: list[Any]) -> None:
    a = xp.full(n, 1, "f4")
    b = a.cumsum()
    xp.evaluate(xp.concatenate([a, b])[::3].copy().sum())


def keeps_three(n: int, kept: list[Any]) -> None:
    kept.append(xp.full(n, 1, "f4").cumsum())
    del kept[:-3]


def carries(n: int, kept: list[Any]) -> None:
    kept += [None] * (3 - len(kept))
    kept[0] = xp.full(n, 1, "f4")
    kept[1] = kept[0].cumsum()
    kept[2] = xp.concatenate(kept[:2])
    xp.evaluate(kept[2][::3].copy().sum())


def run_loop(loop: Loop, smallest: float, limit: float) -> tuple[float, float]:
    """Microseconds a turn, and the highest reserve over the peak in use."""
    pool, chance, reserve, start = xp.cuda.MemoryPool(), random.Random(0), 0, 0.0
    kept: list[Any] = []
    pool.set_limit(fraction=limit)
    with xp.cuda.using_allocator(pool.malloc):
        for turn in range(WARM_TURNS + TIMED_TURNS):
            if turn == WARM_TURNS:
                xp.cuda.Device().synchronize()
                start = time.perf_counter()
            loop(int(LARGEST * chance.uniform(smallest, 1)), kept)
            reserve = max(reserve, pool.total_bytes())
        xp.cuda.Device().synchronize()
    seconds = time.perf_counter() - start
    return seconds / TIMED_TURNS * 1e6, reserve / pool._pool.ledger(0).peak


def allocation(library: Any, pool: Any) -> float:
    """Microseconds for a small array and its free: the best of five batches."""
    times = []
    with library.cuda.using_allocator(pool.malloc):
        for _ in range(5):
            start = time.perf_counter()
            for _ in range(10_000):
                library.empty(1000)
            library.cuda.Device().synchronize()
            times.append((time.perf_counter() - start) * 100)
    return min(times)


def main() -> None:
    os.environ.setdefault("GPUARRAY_BACKEND", "cuda")  # never time a fallback
    print(f"{'loop':14}{'sizes from':>11}{'us':>8}{'reserve':>9}{'with a limit':>14}{'reserve':>9}")
    loops = (frees, 0.7), (frees, 0.1), (keeps_three, 0.1), (carries, 0.97), (carries, 0.1)
    for loop, smallest in loops:
        (bound, held), (free, most) = (run_loop(loop, smallest, limit) for limit in (0, 1))
        print(f"{loop.__name__:14}{smallest:11}{bound:8.0f}{held:9.2f}{free:14.0f}{most:9.2f}")
    for library in xp, import_module("cupy"):
        for kind in "MemoryPool", "MemoryAsyncPool":
            pool = getattr(library.cuda, kind)()
            print(f"{library.__name__:10}{kind:17}{allocation(library, pool):6.2f} us")


if __name__ == "__main__":
    main()
