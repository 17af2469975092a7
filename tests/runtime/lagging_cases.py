"""Tests that need the lagging back end's two small devices, or to see that nothing waited."""

import os
import weakref

import numpy as np
import pytest

import gpuarray as xp
from gpuarray import cuda
from support.device_bytes import filled, in_thread, queue_fault, read
from support.foreign_arrays import ByInterface, pose_as_cuda

MIB = 1 << 20


def test_freeing_allocating_and_exporting_do_not_wait(pool, first, second):
    with first:
        block = pool.malloc(8)
        block.memset_async(1, 8)
    block.memset_async(2, 8, second)
    assert block.ptr
    del block
    with first:
        pool.malloc(8)
    assert not first.done and not second.done


def test_the_stream_ordered_allocator_waits_for_nothing(first, second):
    with first:
        block = cuda.malloc_async(8)
        block.memset_async(1, 8)
    block.memset_async(2, 8, second)
    with first:
        del block
    assert not first.done
    first.synchronize()
    assert not second.done


def test_on_a_full_device_each_kind_of_pool_takes_the_others_cache():
    pool, default = cuda.MemoryAsyncPool(), cuda.get_default_memory_pool()
    pool.free_all_blocks()
    default.free_all_blocks()
    size = cuda.Device().mem_info[0] // MIB * MIB * 3 // 4
    default.malloc(size)
    block = pool.malloc(size)
    with pytest.raises(cuda.OutOfMemoryError):
        pool.malloc(size)
    del block
    assert default.malloc(size)
    default.free_all_blocks()


def test_queueing_work_on_unpooled_memory_waits_for_nothing(first, second):
    pointer = cuda.MemoryPointer(cuda.Memory(8), 0)
    with first:
        pointer.memset_async(1, 4)
        (pointer + 4).memset_async(2, 4, second)
    assert not second.done
    second.synchronize()
    assert not first.done


def test_a_stream_is_held_back_no_further_than_the_event_it_waits_for(pool, first, second):
    with first:
        block, later = pool.malloc(8), pool.malloc(8)
        block.memset_async(1, 8)
        ready = first.record()
        later.memset_async(1, 8)
    second.wait_event(ready)
    block.memset_async(2, 8, second)
    second.synchronize()
    assert not first.done


def test_a_block_is_reused_once_the_other_stream_has_finished(pool, first):
    blocks = [pool.malloc(512) for _ in range(100)]  # more than a stream has events for
    while blocks:
        blocks.pop().memset_async(1, 8, first)
    first.synchronize()
    blocks = [pool.malloc(512) for _ in range(100)]
    assert pool.total_bytes() == 100 * 512


def test_a_full_device_makes_the_pool_free_its_cache(pool):
    pool.malloc(600 * MIB)
    kept = pool.malloc(700 * MIB)
    with pytest.raises(cuda.OutOfMemoryError, match="device has 1,073,741,824 bytes"):
        pool.malloc(400 * MIB)
    assert pool.total_bytes() == kept.mem.size


def test_each_device_has_its_own_stream_and_its_own_part_of_a_pool(pool, first):
    pool.set_limit(512)
    with first, cuda.Device(1):
        assert in_thread(cuda.runtime.getDevice) == 0
        assert cuda.get_current_stream() is cuda.Stream.null
        assert cuda.get_current_stream(0) is first
        block = filled(pool, 1, 1024)
        assert pool.used_bytes() == 1024
    assert (block.device_id, pool.used_bytes()) == (1, 0)
    assert (read(block, 1024) == 1).all()


def test_objects_of_different_devices_do_not_mix(pool, first):
    with cuda.Device(1):
        block = pool.malloc(8)
        with pytest.raises(RuntimeError, match="stream is on device 0"):
            first.use()
        with pytest.raises(ValueError, match="event of device 1"):
            first.record(cuda.Event())
        assert first.record().device_id == 0
    with pytest.raises(ValueError, match="memory is on device 1"):
        block.memset_async(0, 8, first)


def test_a_fault_stays_with_its_device(first):
    queue_fault(first)
    cuda.Device(1).synchronize()
    with pytest.raises(ValueError, match="negative"):
        cuda.Device(0).synchronize()


def test_only_a_blocking_upload_from_pinned_memory_waits(first):
    host = np.frombuffer(cuda.alloc_pinned_memory(MIB), np.uint8)
    with first:
        a = xp.asarray(host, blocking=False)
        a.set(host, blocking=False)
        host[:] = 7
        assert not first.done and (a.get() == 7).all()


@pytest.mark.skipif("LAGGING_LIKE_HIP" in os.environ, reason="there a large upload waits")
@pytest.mark.parametrize("pending", [MIB, 64 * MIB])
def test_large_copies_do_not_wait_for_another_stream_s_upload(pool, first, second, pending):
    pool.set_limit(512 * MIB)  # or the pool itself would wait, to keep its reserve small
    with cuda.using_allocator(pool.malloc):
        with first:
            xp.asarray(np.zeros(64 * MIB, np.uint8))  # which brings the ring
            cuda.Device().synchronize()
            xp.asarray(np.zeros(pending, np.uint8))
        with second:
            for size in (MIB, 33 * MIB):
                assert xp.asarray(np.ones(size, np.uint8)).get().all()
    assert not first.done


def test_the_ring_is_used_where_there_are_several_cores(pool, first):
    with first, cuda.using_allocator(pool.malloc):
        before = first.record()
        xp.asarray(np.zeros(64 * MIB, np.uint8))  # only the ring has to wait for room
    assert before.done == (cuda.Device().attributes["MultiProcessorCount"] > 1)


def test_a_copy_between_devices_waits_for_neither(first):
    with first:
        far = xp.arange(6)[::2].to_device(1)
    assert not first.done
    assert far.tolist() == [0, 2, 4]


def test_dropping_an_import_waits_only_beyond_a_share_of_the_device(pool, first, monkeypatch):
    pose_as_cuda(monkeypatch)
    a, owners = xp.ndarray(MIB, "u1", pool.malloc(MIB)), weakref.WeakSet()
    share = cuda.Device().mem_info[1] // 32 // MIB
    with first:
        for count in range(1, share + 3):
            owner = ByInterface(a)
            owners.add(owner)
            xp.asarray(owner).fill(count)
            del owner
            assert len(owners) == count if count <= share else len(owners) <= share
        assert a.item(0) == share + 2
    assert not owners


def test_the_pool_takes_back_what_an_import_still_holds(pool, first, monkeypatch):
    pose_as_cuda(monkeypatch)
    pool.set_limit(MIB)
    with first, cuda.using_allocator(pool.malloc):
        xp.asarray(ByInterface(xp.empty(MIB, "u1"))).fill(1)
        assert pool.used_bytes() == MIB
        assert pool.malloc(MIB)


def test_an_import_is_on_the_device_of_its_memory(monkeypatch):
    pose_as_cuda(monkeypatch)
    with cuda.Device(1):
        theirs = ByInterface(xp.arange(3))
    assert xp.asarray(theirs, copy=False).device.id == 1
    assert xp.asarray(theirs, device=0).tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="device 1"):
        xp.ones(3) + theirs
