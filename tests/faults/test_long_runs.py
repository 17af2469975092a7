"""Memory stays flat, and the pool's reserve bounded, under sizes that never repeat."""

import heapq
import json
import math
import os
import random
import subprocess
import sys
import time

import pytest

from gpuarray import cuda
from support.children import child_environment
from support.soak import SAMPLES

MIB = 1 << 20


def soak(*arguments, **settings):
    if not os.path.exists("/proc/self/statm"):
        pytest.skip("needs Linux to measure the process")
    environment = child_environment(**settings)
    command = [sys.executable, "-W", "error", "-m", "support.soak", *map(str, arguments)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=1200)
    assert result.returncode == 0, result.stderr
    print(result.stdout)
    return [json.loads(line) for line in result.stdout.splitlines()]


def check(parts, allowed):
    """Memory outside the pool may grow by `allowed` from the second quarter to the last."""
    assert parts[-1]["peak"] > 64 * MIB
    assert max(part["reserve"] for part in parts) <= 1.25 * parts[-1]["peak"]
    if "ASAN_OPTIONS" in os.environ:  # which keeps freed memory in quarantine
        return
    holds_pool = "device" if cuda.is_available() else "host"
    for kind in "host", "device":
        if all(part[kind] for part in parts):
            outside = [part[kind] - part["pool"] * (kind == holds_pool) for part in parts]
            earlier, later = outside[SAMPLES // 4 : SAMPLES // 2], outside[-SAMPLES // 4 :]
            assert min(later) <= max(earlier) + allowed, kind


def test_a_short_mixed_workload_stays_within_bounds():
    check(soak("--steps", 1000, "--largest", 16 * MIB, GPUARRAY_JIT="off"), 128 * MIB)


@pytest.mark.thorough
def test_five_minutes_of_it_hold_memory_flat():
    largest = (256 if cuda.is_available() else 32) * MIB
    check(soak("--seconds", 300, "--largest", largest, GPUARRAY_JIT="background"), 48 * MIB)


class Counting:
    """An allocator of addresses with no memory behind them, which counts its calls."""

    def __init__(self, seconds=0):
        self.calls, self.end, self.seconds = 0, 1 << 40, seconds

    def __call__(self, size):
        self.calls += 1
        time.sleep(self.seconds)
        self.end += size
        return cuda.MemoryPointer(cuda.UnownedMemory(self.end - size, size, None, 0), 0)


SIZES = {
    "log-uniform": lambda chance: math.exp(chance.uniform(0, math.log(2**30))),
    "uniform": lambda chance: chance.uniform(1, 100 * MIB),
    "small": lambda chance: chance.uniform(1, 4 * MIB),
    "a few": lambda chance: chance.choice([16, 32, 64, 100]) * MIB,
    "powers of two": lambda chance: 2 ** chance.randrange(8, 28),
}
LIFETIMES = {
    "exponential": lambda chance: chance.expovariate(1 / 60),
    "heavy tail": lambda chance: 10 * chance.paretovariate(0.9),
}


@pytest.mark.parametrize("lifetime", LIFETIMES)
@pytest.mark.parametrize("size", SIZES)
def test_the_reserve_stays_within_a_quarter_over_the_peak(size, lifetime):
    chance, pool = random.Random(size + lifetime), cuda.MemoryPool(Counting())
    streams = [cuda.Stream(non_blocking=True) for _ in range(3)]
    living, peak, reserve = [], 0, 0
    for step in range(2000):
        while living and living[0][0] < step:
            heapq.heappop(living)
        with chance.choice(streams):
            last = step + LIFETIMES[lifetime](chance)
            heapq.heappush(living, (last, step, pool.malloc(int(SIZES[size](chance)))))
        peak, reserve = max(peak, pool.used_bytes()), max(reserve, pool.total_bytes())
    assert reserve <= 1.25 * peak


@pytest.mark.parametrize("seed", range(8))
def test_a_loop_soon_stops_allocating_though_it_needs_more_than_the_bound(seed):
    chance, source = random.Random(seed), Counting()
    pool = cuda.MemoryPool(source)
    streams = [cuda.Stream(non_blocking=True) for _ in range(1 + seed % 3)]
    body = [(chance.choice(streams), chance.randint(1, 200 * MIB)) for _ in range(12)]
    for size in range(100, 110):  # what came before has made the pool wary
        pool.malloc(size * MIB)
    for turn in range(40):
        if turn == 8:
            source.calls = 0
        living = []
        for stream, size in body:
            with stream:
                living = [*living[-2:], pool.malloc(size)]
    assert source.calls == 0


@pytest.mark.parametrize("seed", range(3))
def test_a_loop_whose_sizes_vary_comes_to_rest_if_allocating_takes_its_time(seed):
    chance, source = random.Random(seed), Counting(0.002)
    pool = cuda.MemoryPool(source)
    for turn in range(600):
        if turn == 400:
            source.calls = 0
        size = chance.randint(10 * MIB, 100 * MIB)
        living = [pool.malloc(size), pool.malloc(size), pool.malloc(2 * size)]
        living[0] = pool.malloc(size // 3)
        del living
    assert source.calls <= 2  # a size may still be the largest yet
    assert pool.total_bytes() <= 2 * 434 * MIB


@pytest.mark.parametrize("limit", [0, 1 << 30])
def test_a_pool_with_a_limit_caches_up_to_that(limit):
    pool = cuda.MemoryPool(Counting())
    pool.set_limit(limit)
    for size in 100, 101, 102:
        pool.malloc(size * MIB)
    assert pool.total_bytes() == (303 if limit else 102) * MIB


def test_the_peak_counts_from_when_the_cache_was_last_released():
    pool = cuda.MemoryPool(Counting())
    pool.malloc(1000 * MIB)
    pool.free_all_blocks()
    for size in 100, 101, 102:
        pool.malloc(size * MIB)
    assert pool.total_bytes() == 102 * MIB


def test_a_limit_lets_a_wary_pool_split_blocks_again():
    source = Counting()
    pool = cuda.MemoryPool(source)
    for size in 100, 101:
        pool.malloc(size * MIB)
    pool.set_limit(101 * MIB)
    assert len([pool.malloc(10 * MIB) for _ in range(10)]) == 10
    assert source.calls == 2


def test_the_pinned_pool_keeps_few_blocks_for_sizes_that_keep_changing():
    chance, pool = random.Random(0), cuda.PinnedMemoryPool()
    for _ in range(200):
        pool.malloc(int(MIB * 8 ** chance.random()))
    assert pool.n_free_blocks() <= 4
