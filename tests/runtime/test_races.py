"""Each test gets wrong bytes if memory is reused early, on a GPU or on the lagging back end."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from gpuarray import cuda
from gpuarray._runtime import backend
from support.backend_table import Table
from support.device_bytes import delay, filled, in_thread, read

SIZE = 4096


@pytest.fixture
def target(pool):
    return filled(pool, 0, SIZE)


def copy_late(target, source):
    delay(cuda.get_current_stream())
    target.copy_from_device_async(source, SIZE)


def overwrite_free_memory(pool, stream):
    with stream:
        for block in [pool.malloc(SIZE) for _ in range(3)]:
            block.memset_async(255, SIZE)
    stream.synchronize()


@pytest.mark.parametrize("kind", ["stream", "null", "ptds", "external"])
def test_a_block_is_not_reused_while_another_stream_reads_it(pool, target, first, second, kind):
    reader = {
        "stream": second,
        "null": cuda.Stream.null,
        "ptds": cuda.Stream.ptds,
        "external": cuda.ExternalStream(second.ptr),
    }[kind]
    with first:
        source = filled(pool, 1, SIZE)
    with reader:
        copy_late(target, source)
    del source
    overwrite_free_memory(pool, first)
    assert (read(target, SIZE) == 1).all()


def test_an_external_stream_is_tracked_when_only_passed_as_an_argument(pool, target, first, second):
    with first:
        source = filled(pool, 1, SIZE)
    delay(second)
    target.copy_from_device_async(source, SIZE, cuda.ExternalStream(second.ptr))
    del source
    overwrite_free_memory(pool, first)
    assert (read(target, SIZE) == 1).all()


def test_a_block_cached_by_a_busy_stream_does_not_go_to_another(pool, target, first, second):
    with first:
        copy_late(target, filled(pool, 1, SIZE))
    overwrite_free_memory(pool, second)
    assert (read(target, SIZE) == 1).all()


def test_new_memory_is_safe_on_any_stream_without_a_wait(pool, target, first, second):
    with first:
        copy_late(target, filled(pool, 1, SIZE))
        recycled = pool.malloc(SIZE)
    recycled.memset_async(255, SIZE, second)
    second.synchronize()
    assert (read(target, SIZE) == 1).all()


@pytest.mark.parametrize("external", [False, True])
def test_a_destroyed_stream_keeps_its_blocks_until_it_has_finished(pool, target, first, external):
    with first:
        visited = filled(pool, 1, SIZE)
    other_target = filled(pool, 0, SIZE)
    stream = cuda.Stream(non_blocking=True)
    with cuda.ExternalStream(stream.ptr) if external else stream:
        copy_late(target, filled(pool, 2, SIZE))
        copy_late(other_target, visited)
    del stream, visited
    overwrite_free_memory(pool, first)
    successor = cuda.Stream(non_blocking=True)  # may well have the same handle
    overwrite_free_memory(pool, cuda.ExternalStream(successor.ptr))
    assert (read(target, SIZE) == 2).all() and (read(other_target, SIZE) == 1).all()


def test_another_library_may_destroy_its_stream_while_we_have_work_on_it(pool, target, first):
    table = Table(backend.active().table)
    handle = table.make("stream_create", 1, 0)
    with cuda.ExternalStream(handle):
        copy_late(target, filled(pool, 2, SIZE))
    target.memset_async(2, 1, cuda.ExternalStream(handle))
    table.call("stream_destroy", handle)
    overwrite_free_memory(pool, first)
    assert (read(target, SIZE) == 2).all()


def test_an_event_outlives_its_stream(target):
    stream = cuda.Stream(non_blocking=True)
    target.memset_async(3, SIZE, stream)
    event = stream.record()
    del stream
    event.synchronize()
    assert event.done and (read(target, SIZE) == 3).all()


def test_the_cache_of_finished_streams_is_reused(pool):
    for _ in range(20):
        with cuda.Stream(non_blocking=True):
            pool.malloc(SIZE).memset_async(0, SIZE)
        cuda.Device().synchronize()
        cuda.Stream.null.synchronize()
    assert pool.total_bytes() <= 2 * SIZE


def test_each_thread_s_default_stream_is_a_different_stream(pool, target, first):
    with first:
        sources = [filled(pool, 1, SIZE)]
    other_target = filled(pool, 0, SIZE)

    def start_copies():
        with cuda.Stream.ptds:
            copy_late(other_target, filled(pool, 2, SIZE))
            copy_late(target, sources[0])

    with ThreadPoolExecutor(1) as executor:
        executor.submit(start_copies).result()
        overwrite_free_memory(pool, cuda.Stream.ptds)
        sources.clear()
        overwrite_free_memory(pool, first)
        assert (read(target, SIZE) == 1).all() and (read(other_target, SIZE) == 2).all()


def test_a_thread_may_end_with_work_on_its_default_stream(pool, target, first):
    def start_copy():
        cuda.Stream.ptds.use()
        copy_late(target, filled(pool, 1, SIZE))

    in_thread(start_copy)
    total = pool.total_bytes()
    with first:
        pool.malloc(SIZE).memset(255, SIZE)
        assert (read(target, SIZE) == 1).all()
    assert pool.total_bytes() == total


def test_a_full_pool_waits_for_a_block_that_is_still_being_read(pool, target, first, second):
    with first:
        source = filled(pool, 1, SIZE)
    with second:
        copy_late(target, source)
    del source
    pool.set_limit(pool.total_bytes())
    with first:
        filled(pool, 255, SIZE)
    assert (read(target, SIZE) == 1).all()


def test_memory_goes_back_to_its_owner_only_when_it_is_unused(target, first, second):
    arena = cuda.MemoryPointer(cuda.Memory(SIZE), 0)
    pool = cuda.MemoryPool(
        lambda size: cuda.MemoryPointer(cuda.UnownedMemory(arena.ptr, size, arena), 0)
    )
    with first:
        copy_late(target, filled(pool, 1, SIZE))
    pool.free_all_blocks()
    with second:
        arena.memset(255, SIZE)
    assert (read(target, SIZE) == 1).all()


def test_a_download_waits_for_every_stream_that_wrote(target, first, second):
    for offset, stream in enumerate([first, second]):
        delay(stream)
        (target + offset).memset_async(offset + 1, 1, stream)
    assert read(target, 3).tolist() == [1, 2, 0]


@pytest.mark.parametrize("seed", range(5))
def test_random_traffic_between_streams_never_corrupts_a_copy(pool, seed):
    chance = random.Random(seed)
    streams = [cuda.Stream.null, cuda.Stream.ptds, *(cuda.Stream(non_blocking=True) for _ in "abc")]
    results, expected, live = filled(pool, 0, 2048), [], []
    for step in range(1500):
        stream, action = chance.choice(streams), chance.random()
        if action < 0.3:
            with stream:
                block = pool.malloc(chance.randint(1, SIZE))
            writer, value = chance.choice([stream, *streams]), chance.randrange(1, 256)
            block.memset_async(value, block.mem.size, writer)
            live.append((block, value, writer.record()))
        elif action < 0.65 and live:
            block, value, written = chance.choice(live)
            stream.wait_event(written)
            (results + len(expected)).copy_from_device_async(block, 1, stream)
            expected.append(value)
        elif action < 0.95 and live:
            live.pop(chance.randrange(len(live)))
        elif action < 0.98:
            stream.synchronize()
        else:
            streams[chance.randrange(2, 5)] = cuda.Stream(non_blocking=True)
        if step % 500 == 0:
            delay(stream)
    assert read(results, len(expected)).tolist() == expected
