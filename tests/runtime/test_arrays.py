"""The runtime as arrays use it."""

import gc
import weakref

import numpy as np
import pytest

import gpuarray as xp
from gpuarray import cuda
from support.device_bytes import delay


def test_views_and_pointers_keep_an_array_s_block(pool):
    with cuda.using_allocator(pool.malloc):
        array = xp.zeros(1000, np.uint8)
    view, pointer = array[10:], array.data
    assert view.data.ptr == pointer.ptr + 10
    del array, view
    assert pool.used_bytes() == 1024
    del pointer
    assert pool.used_bytes() == 0


def test_an_array_that_cannot_fit_leaves_the_others_intact():
    kept = xp.arange(100)
    with pytest.raises(cuda.OutOfMemoryError):
        xp.empty(2**50, np.uint8)
    np.testing.assert_array_equal(kept.get(), np.arange(100))


def test_arrays_can_be_cut_from_one_block_by_a_user_s_allocator(pool):
    block, sizes = pool.malloc(4096), []

    def allocator(size):
        sizes.append(size)
        return block + 1024 * len(sizes)

    with cuda.using_allocator(allocator):
        a, b, _ = xp.full(10, 1, np.int8), xp.full(20, 2, np.int8), xp.empty(0)
    assert sizes == [10, 20] and b.data.ptr == block.ptr + 2048
    assert (a.get() == 1).all() and (b.get() == 2).all()


def test_an_array_on_a_pointer_shares_its_memory():
    array = xp.zeros(8, np.int32)
    xp.ndarray((2,), np.int32, array.data + 8)[...] = 7
    assert array.get().tolist() == [0, 0, 7, 7, 0, 0, 0, 0]


def test_an_owner_that_holds_its_own_array_is_collected():
    owner = cuda.Memory(64)
    pointer = cuda.MemoryPointer(cuda.UnownedMemory(owner.ptr, 64, owner), 0)
    owner.array = xp.ndarray((64,), np.uint8, pointer)
    watch = weakref.ref(owner)
    del owner, pointer
    gc.collect()
    assert watch() is None


@pytest.mark.parametrize("allocator", ["pool", "function", "none"])
def test_an_operand_may_die_while_another_stream_reads_it(pool, first, second, allocator):
    chosen = {"pool": pool.malloc, "function": lambda size: pool.malloc(size), "none": None}
    with cuda.using_allocator(chosen[allocator]):
        with first:
            operand = xp.full(1000, 1)
            xp.evaluate(operand + operand)  # loading a kernel may wait for the device
        first.synchronize()
        with second:
            delay(second)
            result = operand + operand
        del operand
        with first:
            others = [xp.full(1000, 9) for _ in range(3)]
        first.synchronize()
    assert (result.get() == 2).all() and (others[0].get() == 9).all()


@pytest.mark.parametrize("size", [100, 100_000])
@pytest.mark.parametrize("pinned", [False, True])
def test_host_memory_may_change_as_soon_as_it_is_uploaded(first, size, pinned):
    host = np.frombuffer(cuda.alloc_pinned_memory(size) if pinned else bytearray(size), np.uint8)
    host[:] = 1
    with first:
        array = xp.empty(size, np.uint8)
        delay(first)
        array.set(host)
    host[:] = 2
    assert (array.get() == 1).all()


def test_a_download_on_another_stream_raises_the_writer_s_fault(first):
    with pytest.raises(ValueError, match="negative integer powers"):
        with first:
            result = xp.arange(3) ** (xp.arange(3) - 1)
        result.get()
    cuda.Device().synchronize()
