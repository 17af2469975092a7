"""Memory stays flat, and the pool's reserve bounded, under sizes that never repeat."""

import heapq
import json
import math
import os
import random
import subprocess
import sys
from itertools import pairwise, product

import pytest

import gpuarray as xp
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


@pytest.mark.thorough
def test_a_minute_of_the_same_jobs_in_fixed_steps_stays_within_bounds():
    largest = (256 if cuda.is_available() else 16) * MIB
    check(soak("--loop", "--seconds", 60, "--largest", largest, GPUARRAY_JIT="off"), 48 * MIB)


class Counting:
    """An allocator of addresses with no memory behind them, which counts its calls."""

    def __init__(self):
        self.calls, self.large_calls, self.end = 0, 0, 1 << 40
        self.is_full = False

    def __call__(self, size):
        if self.is_full:
            raise MemoryError
        self.calls += 1
        self.large_calls += size >= MIB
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


class Loop:
    """Fixed steps on a pool of its own. Each shape of loop is a method, which runs one turn."""

    def __init__(self, streams=1):
        self.source = Counting()
        self.pool = cuda.MemoryPool(self.source)
        self.streams = [cuda.Stream(non_blocking=True) for _ in range(streams)]
        self.kept, self.peak, self.reserve = [], 0, 0

    def new(self, size):
        block = self.pool.malloc(int(size))
        self.peak = max(self.peak, self.pool.used_bytes())
        self.reserve = max(self.reserve, self.pool.total_bytes())
        return block

    def run(self, shape, size, turns):
        """Gives the number of large allocations that this took."""
        calls = self.source.large_calls
        for turn in range(turns):
            with self.streams[turn % len(self.streams)]:
                getattr(self, shape)(size())
        return self.source.large_calls - calls

    def nested(self, n):
        return [self.new(n * factor) for factor in (1, 1, 2, 2 / 3)]

    def pair(self, n):
        return self.new(n), self.new(2 * n)

    def reshaping(self, n):
        self.new(3 * n)
        parts = [self.new(n), self.new(n), self.new(n / 2)]
        parts[1] = self.new(n / 4)

    def carrying(self, n):
        self.kept += [None] * (3 - len(self.kept))
        for i, factor in enumerate((1, 1, 2)):
            self.kept[i] = self.new(n * factor)

    def ring(self, n):
        self.kept = [*self.kept, [self.new(n), self.new(n)][1]][-3:]

    def collecting(self, n):
        self.kept.append([*self.nested(n), self.new(8)][-1])


SCALES = {
    "a few percent": lambda chance: chance.uniform(0.97, 1),
    "uniform": lambda chance: chance.uniform(0.1, 1),
    "log-uniform": lambda chance: 1000 ** -chance.random(),
    "log-normal": lambda chance: chance.lognormvariate(0, 0.7),
    "three": lambda chance: chance.choice([0.3, 0.6, 1]),
}


def sizes(scale, seed=0):
    chance = random.Random(seed)
    return lambda: 100 * MIB * SCALES[scale](chance)


@pytest.mark.parametrize("streams", [1, 3])
@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("shape", ["pair", "nested", "reshaping", "carrying", "ring", "collecting"])
def test_fixed_steps_with_random_sizes_stay_within_the_bound(shape, scale, streams):
    loop = Loop(streams)
    loop.run(shape, sizes(scale), 400)
    assert loop.reserve <= 1.25 * loop.peak


@pytest.mark.parametrize(
    ("shape", "scale"),
    [
        *product(["nested", "reshaping", "ring", "collecting"], ["a few percent", "uniform"]),
        ("reshaping", "three"),
        ("carrying", "a few percent"),
    ],
)
def test_a_loop_whose_sizes_vary_comes_to_rest_within_the_bound(shape, scale):
    loop, size = Loop(), sizes(scale)
    loop.run(shape, size, 2000 if shape == "ring" else 300)
    assert loop.run(shape, size, 300) == 0
    assert loop.reserve <= 1.25 * loop.peak


def test_the_pool_follows_one_loop_after_another():
    loop, size = Loop(), sizes("uniform")
    for shape in "reshaping", "nested", "reshaping":
        loop.run(shape, size, 1500)
        assert loop.run(shape, size, 100) == 0
    loop.pool.free_all_blocks()
    assert loop.pool.total_bytes() == 0


def test_a_loop_of_thousands_of_steps_stops_allocating():
    loop = Loop()
    for turn in range(7):
        calls = loop.source.calls
        for step in range(500):
            loop.reshaping((100 + step) * MIB)
        assert turn < 6 or loop.source.calls == calls


def test_a_loop_of_small_blocks_stops_allocating():
    source = Counting()
    pool = cuda.MemoryPool(source)
    for turn in range(12):
        if turn == 10:
            source.calls = 0
        for kib in 300, 900:
            assert [pool.malloc(kib << 10) for _ in range(90_000 // kib)]
    assert source.calls == 0


@pytest.mark.parametrize("change", ["limit", "capture", "stream"])
def test_a_pool_that_has_planned_for_a_loop_still_reuses_what_else_it_allocates(change):
    loop = Loop()
    loop.run("reshaping", sizes("uniform"), 300)
    (stream,), other = loop.streams, cuda.Stream(non_blocking=True)
    if change == "limit":
        loop.pool.set_limit(1 << 40)
    calls = loop.source.calls
    with stream if change == "limit" else other:
        if change == "capture":
            other.begin_capture()
        for _ in range(10):
            loop.new(500 * MIB)
        if change == "capture":
            other.end_capture()
    assert loop.source.calls == calls + 1


def test_a_loop_of_real_operations_comes_to_rest_within_the_bound():
    calls, chance = [], random.Random(0)

    def allocate(size):
        calls.append(size)
        return cuda.MemoryPointer(cuda.Memory(size), 0)

    pool, reserve = cuda.MemoryPool(allocate), 0
    with cuda.using_allocator(pool.malloc):
        for turn in range(150):
            if turn == 120:
                calls.clear()
            n = int(3 * MIB * chance.uniform(0.5, 1))
            a, b = xp.empty(n), xp.empty(n)
            a[::4096], b[::4096] = turn, 1  # few pages are touched, which keeps this quick
            a[::4096] += b[::4096]
            del b
            c = xp.empty((n, 2))
            c[::4096] = a[::4096, None] * 2
            assert (c[::4096] + a[::4096, None] == 3 * turn + 3).all()
            del a, c
            reserve = max(reserve, pool.total_bytes())
    assert 64 * MIB < reserve <= 1.25 * pool._pool.ledger(cuda.get_device_id()).peak
    assert all(size < MIB for size in calls)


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


@pytest.mark.parametrize("full", ["limit", "device"])
def test_what_a_block_leaves_spare_serves_a_request_that_would_fail(full):
    source = Counting()
    pool = cuda.MemoryPool(source)
    for size in 100, 101:
        pool.malloc(size * MIB)
    first = pool.malloc(85 * MIB)
    if full == "limit":
        pool.set_limit(101 * MIB)
    else:
        source.is_full = True
    second = pool.malloc(16 * MIB)
    assert second.ptr == first.ptr + 85 * MIB
    assert pool.used_bytes() == pool.total_bytes() == 101 * MIB
    del first, second
    pool.set_limit(0)
    source.is_full = False
    for _ in range(2):  # the budget for spare bytes is whole again
        pool.malloc(85 * MIB)
    assert source.calls == 2
    pool.free_all_blocks()
    assert pool.total_bytes() == 0


def test_smaller_blocks_fill_the_slots_of_a_loop_on_a_full_device():
    loop = Loop()
    loop.run("carrying", sizes("a few percent"), 300)
    loop.kept.clear()
    loop.source.is_full = True
    with loop.streams[0]:
        count = loop.pool.total_bytes() // (10 * MIB) - 8
        blocks = sorted([loop.new(10 * MIB) for _ in range(count)], key=lambda block: block.ptr)
    assert all(a.ptr + 10 * MIB <= b.ptr for a, b in pairwise(blocks))


def test_the_pinned_pool_keeps_few_blocks_for_sizes_that_keep_changing():
    chance, pool = random.Random(0), cuda.PinnedMemoryPool()
    for _ in range(200):
        pool.malloc(int(MIB * 8 ** chance.random()))
    assert pool.n_free_blocks() <= 4
