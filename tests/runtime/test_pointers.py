import ctypes
import gc
import weakref

import numpy as np
import pytest

from gpuarray import cuda
from support.device_bytes import filled, read


@pytest.mark.parametrize("size", [0, 1, 4096, 4097, 100_000])
def test_bytes_survive_a_round_trip(size):
    host = np.random.default_rng(size).integers(0, 256, size, np.uint8)
    there, back = cuda.alloc(size), cuda.MemoryPointer(cuda.Memory(size), 0)
    there.copy_from(ctypes.c_void_p(host.ctypes.data), size)
    back.copy_from(there, size)
    np.testing.assert_array_equal(read(back, size), host)


def test_arithmetic_makes_new_pointers_into_the_same_memory(pool):
    start = moved = filled(pool, 0, 8)
    moved += 5
    (1 + moved - 2).memset(0x1FF, 2)
    assert read(start, 8).tolist() == [0, 0, 0, 0, 255, 255, 0, 0]
    assert moved.mem is start.mem
    assert int(moved) == start.ptr + 5 == start.mem.ptr + 5
    assert moved.device == start.mem.device == cuda.Device()


@pytest.mark.parametrize(("offset", "size"), [(0, 513), (512, 1), (-1, 1), (0, -1), (8, 2**64)])
def test_a_range_outside_the_memory_is_refused_before_anything_is_written(pool, offset, size):
    block, other = filled(pool, 1, 512), filled(pool, 2, 1024)
    host = np.full(1024, 3, np.uint8)
    pointer = block + offset
    for call, argument in [
        (pointer.memset, 0),
        (pointer.memset_async, 0),
        (pointer.copy_from, other),
        (pointer.copy_from_async, other),
        (other.copy_from_device, pointer),
        (pointer.copy_from_host, host.ctypes.data),
        (pointer.copy_from_host_async, host.ctypes.data),
        (pointer.copy_to_host, host.ctypes.data),
        (pointer.copy_to_host_async, host.ctypes.data),
    ]:
        with pytest.raises(ValueError, match=str(size)):
            call(argument, size)
    assert (read(block, 512) == 1).all() and (read(other, 1024) == 2).all() and (host == 3).all()


def test_an_overlapping_copy_is_refused(pool):
    block = pool.malloc(512)
    with pytest.raises(ValueError, match="overlap"):
        block.copy_from_device(block + 8, 9)


def test_host_memory_must_be_an_address(pool):
    with pytest.raises(TypeError, match=r"ctypes\.data"):
        pool.malloc(8).copy_to_host(np.zeros(1, int), 8)
    with pytest.raises(ValueError, match="not the address"):
        pool.malloc(8).copy_from_host(ctypes.c_void_p(), 8)


def test_unowned_memory_keeps_its_owner_alive_and_may_have_no_size():
    owner = cuda.Memory(64)
    watch = weakref.ref(owner)
    pointer = cuda.MemoryPointer(cuda.UnownedMemory(owner.ptr, 0, owner), 16)
    del owner
    gc.collect()
    pointer.memset(4, 48)
    assert (read(pointer, 48) == 4).all()
    assert watch() is not None
    del pointer
    assert watch() is None


@pytest.mark.parametrize("size", [2**50, 2**64, 2**80])
def test_memory_that_cannot_fit_raises(size):
    with pytest.raises(cuda.OutOfMemoryError, match=f"{size:,} bytes"):
        cuda.Memory(size)
