import gc
import pickle
import random
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from gpuarray import cuda
from support.device_bytes import filled, in_thread, read

UNIT, MIB = 512, 1 << 20


class Source:
    """An allocator that runs out at `capacity`, and knows what is still held."""

    def __init__(self, capacity=1 << 40):
        self.capacity = capacity
        self.held = weakref.WeakSet()

    def __call__(self, size):
        if size + sum(memory.size for memory in self.held) > self.capacity:
            raise MemoryError
        memory = cuda.Memory(size)
        self.held.add(memory)
        return cuda.MemoryPointer(memory, 0)


def state(pool):
    return pool.used_bytes(), pool.free_bytes(), pool.total_bytes(), pool.n_free_blocks()


def test_sizes_are_rounded_and_freed_blocks_are_reused(pool):
    block = pool.malloc(1)
    address = block.ptr
    assert block.mem.size == UNIT and state(pool) == (UNIT, 0, UNIT, 0)
    del block
    assert state(pool) == (0, UNIT, UNIT, 1)
    assert pool.malloc(UNIT).ptr == address


def test_zero_bytes_take_nothing(pool):
    assert pool.malloc(0).ptr == 0
    assert state(pool) == (0, 0, 0, 0)


def test_a_split_block_is_released_only_once_it_has_merged(pool):
    address = pool.malloc(3 * UNIT).ptr
    left, middle, right = (pool.malloc(UNIT) for _ in range(3))
    assert (left.ptr, middle.ptr, right.ptr) == (address, address + UNIT, address + 2 * UNIT)
    del left, right
    pool.free_all_blocks()
    assert state(pool) == (UNIT, 2 * UNIT, 3 * UNIT, 2)
    del middle
    assert pool.n_free_blocks() == 1
    pool.free_all_blocks()
    assert state(pool) == (0, 0, 0, 0)


def test_a_small_block_pins_a_large_one_only_as_a_last_resort(pool):
    pool.malloc(40 * MIB)
    small = pool.malloc(8)
    assert pool.total_bytes() == 40 * MIB + UNIT
    part = pool.malloc(2 * MIB)
    pool.set_limit(pool.total_bytes())
    assert pool.malloc(8).ptr == part.ptr + 2 * MIB != small.ptr


def test_free_all_blocks_can_spare_other_streams(pool, first):
    with first:
        pool.malloc(UNIT)
    pool.malloc(2 * UNIT)
    pool.free_all_blocks(first)
    assert pool.total_bytes() == 2 * UNIT


@pytest.mark.parametrize("seed", range(4))
def test_the_pool_agrees_with_a_model_of_best_fit(pool, seed):
    chance = random.Random(seed)
    segments, live = {}, {}  # address -> size, and address -> pointer

    def gaps():
        for start, size in segments.items():
            position = start
            for address in sorted(a for a in live if start <= a < start + size):
                if address > position:
                    yield address - position, position
                position = address + live[address].mem.size
            if position < start + size:
                yield start + size - position, position

    for _ in range(600):
        action = chance.random()
        if action < 0.5:
            request = chance.randint(1, chance.choice([2, 8, 64]) * UNIT)
            size = -(-request // UNIT) * UNIT
            fits = [gap for gap in gaps() if gap[0] >= size]
            address = (block := pool.malloc(request)).ptr
            live[address] = block
            del block
            if fits:
                assert address == min(fits)[1]
            else:
                segments[address] = size
        elif action < 0.97:
            if live:
                del live[chance.choice(list(live))]
        else:
            pool.free_all_blocks()
            for size, address in list(gaps()):
                if segments.get(address) == size:
                    del segments[address]
        used, total = sum(block.mem.size for block in live.values()), sum(segments.values())
        assert state(pool) == (used, total - used, total, len(list(gaps())))


@pytest.mark.parametrize("size", [2**50, 2**62 + 1, 2**64 - 1, 2**80])
def test_a_hopeless_request_leaves_even_the_cache_intact(pool, size):
    kept = filled(pool, 7, UNIT)
    pool.malloc(UNIT)
    with pytest.raises(cuda.OutOfMemoryError, match=f"{size:,} bytes.*holds 1,024 bytes, 512"):
        pool.malloc(size)
    assert state(pool) == (UNIT, UNIT, 2 * UNIT, 1)
    assert (read(kept, UNIT) == 7).all()


def test_a_bad_size_is_refused(pool):
    with pytest.raises(ValueError, match="-1"):
        pool.malloc(-1)
    with pytest.raises(TypeError):
        pool.malloc(1.5)


def test_the_error_is_a_picklable_memory_error(pool):
    pool.set_limit(UNIT)
    with pytest.raises(MemoryError, match="limit is 512 bytes") as caught:
        pool.malloc(UNIT + 1)
    twin = pickle.loads(pickle.dumps(caught.value))
    assert type(twin) is cuda.memory.OutOfMemoryError
    assert (str(twin), twin.size, twin.limit) == (str(caught.value), 2 * UNIT, UNIT)


def test_limits_are_bytes_or_a_fraction(pool):
    pool.set_limit(fraction=0.5)
    assert pool.get_limit() == pytest.approx(cuda.Device().mem_info[1] / 2, rel=0.01)
    for bad in [{"size": -1}, {"fraction": 1.5}, {"size": 1, "fraction": 0.5}]:
        with pytest.raises(ValueError, match="1"):
            pool.set_limit(**bad)
    pool.set_limit()
    assert pool.get_limit() == 0


@pytest.mark.parametrize("bound", ["limit", "source"])
def test_a_full_pool_frees_its_cache_and_garbage_before_it_gives_up(bound, first):
    pool = cuda.MemoryPool(Source(4 * UNIT) if bound == "source" else None)
    pool.set_limit(4 * UNIT if bound == "limit" else 0)
    with first:
        pool.malloc(2 * UNIT)
    cycle = [pool.malloc(3 * UNIT)]
    cycle.append(cycle)
    del cycle
    whole = pool.malloc(4 * UNIT)
    with pytest.raises(cuda.OutOfMemoryError):
        pool.malloc(1)
    assert state(pool) == (whole.mem.size, 0, 4 * UNIT, 0)


def test_blocks_outlive_their_pool_and_are_then_released():
    source = Source()
    pool = cuda.MemoryPool(source)
    block = filled(pool, 6, UNIT)
    pool.malloc(UNIT)
    del pool
    assert len(source.held) == 1
    assert (read(block, UNIT) == 6).all()
    del block
    assert not source.held


def test_a_pool_can_draw_on_another(pool):
    inner = cuda.MemoryPool(pool.malloc)
    inner.malloc(UNIT)
    assert pool.used_bytes() == UNIT
    inner.free_all_blocks()
    assert pool.used_bytes() == 0


@pytest.mark.parametrize(
    ("allocator", "error", "message"),
    [
        (lambda size: 1234, TypeError, "MemoryPointer"),
        (lambda size: cuda.MemoryPointer(cuda.Memory(16), 0), ValueError, "gave 16"),
        (lambda size: cuda.MemoryPointer(cuda.Memory(size + 1), 1), ValueError, "multiple of 16"),
        (lambda size: {}["own error"], KeyError, "own error"),
    ],
)
def test_a_faulty_allocator_is_reported(allocator, error, message):
    pool = cuda.MemoryPool(allocator)
    with pytest.raises(error, match=message):
        pool.malloc(UNIT)
    assert state(pool) == (0, 0, 0, 0)


def test_using_allocator_holds_for_one_thread_and_one_block(pool):
    default = cuda.get_default_memory_pool().malloc
    with cuda.using_allocator(pool.malloc):
        block = cuda.alloc(1)
        assert pool.used_bytes() == block.mem.size
        assert in_thread(cuda.get_allocator) == default
        with cuda.using_allocator(None):
            assert type(cuda.alloc(1).mem) is cuda.Memory
        with pytest.raises(ValueError, match="inside using_allocator"):
            cuda.set_allocator(default)
    assert cuda.get_allocator() == default


def test_set_allocator_holds_for_every_thread(pool):
    previous = cuda.get_allocator()
    with pytest.raises(TypeError, match=r"pool\.malloc"):
        cuda.set_allocator(pool)
    cuda.set_allocator(pool.malloc)
    try:
        assert in_thread(cuda.get_allocator) == pool.malloc
    finally:
        cuda.set_allocator(previous)


def test_threads_and_the_garbage_collector_can_share_a_pool(pool):
    handed_over = []

    def work(seed):
        chance = random.Random(seed)
        for _ in range(150):
            with chance.choice([cuda.Stream.ptds, cuda.Stream(non_blocking=True)]):
                size, value = chance.randint(1, 8 * UNIT), chance.randrange(256)
                cycle = [pool.malloc(size), size, value]
                cycle[0].memset_async(value, size)
            cycle.append(cycle)
            handed_over.append(cycle)
            block, size, value, _ = handed_over.pop(0)
            assert (read(block, size) == value).all()
            if chance.random() < 0.05:
                pool.free_all_blocks()

    thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
    gc.set_threshold(5, 2, 1000)
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as executor:
            list(executor.map(work, range(4)))
    finally:
        gc.set_threshold(*thresholds)
        sys.setswitchinterval(interval)
    gc.collect()
    pool.free_all_blocks()
    assert state(pool) == (0, 0, 0, 0)
