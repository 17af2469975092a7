import numpy as np
import pytest

from gpuarray import cuda
from support.device_bytes import delay, filled, read


def as_array(pointer):
    return np.frombuffer(pointer, np.uint8)


def test_a_pointer_is_a_writable_buffer_from_its_offset_on():
    pointer = cuda.alloc_pinned_memory(10)
    as_array(pointer)[:] = range(10)
    assert bytes(memoryview(pointer + 8 - 1)) == bytes([7, 8, 9])
    assert (pointer + 3).size() == 7 and (pointer + 3).ptr == pointer.ptr + 3
    assert len(memoryview(cuda.alloc_pinned_memory(0))) == 0
    with pytest.raises(ValueError, match="11"):
        pointer + 11


def test_a_block_returns_to_the_pool_when_its_last_array_dies():
    pool = cuda.PinnedMemoryPool()
    array = as_array(pool.malloc(1000))
    address = array.ctypes.data
    assert pool.n_free_blocks() == 0
    del array
    assert pool.malloc(1001).ptr == address
    assert pool.n_free_blocks() == 1
    pool.free_all_blocks()
    assert pool.n_free_blocks() == 0


def test_a_block_is_not_reused_while_an_upload_reads_it(pool, first):
    pinned, target = cuda.PinnedMemoryPool(), filled(pool, 0, 512)
    source = pinned.malloc(512)
    as_array(source)[:] = 1
    delay(first)
    target.copy_from_host_async(source.ptr + 8, 504, first)
    del source
    as_array(pinned.malloc(512))[:] = 255
    assert (read(target, 504) == 1).all()


def test_a_block_is_not_reused_while_a_download_writes_it(pool, first):
    pinned, source = cuda.PinnedMemoryPool(), filled(pool, 1, 512)
    target = pinned.malloc(512)
    delay(first)
    source.copy_to_host_async(target.ptr, 512, first)
    del target
    mine = as_array(pinned.malloc(512))
    mine[:] = 2
    first.synchronize()
    assert (mine == 2).all()


def test_a_download_to_pageable_memory_has_ended_when_it_returns(pool, first):
    source, host = filled(pool, 1, 512), np.zeros(512, np.uint8)
    delay(first)
    source.copy_to_host_async(host.ctypes.data, 512, first)
    assert (host == 1).all()


def test_the_allocator_can_be_replaced():
    pool = cuda.PinnedMemoryPool()
    cuda.set_pinned_memory_allocator(pool.malloc)
    try:
        cuda.alloc_pinned_memory(1)
        cuda.set_pinned_memory_allocator(None)
        assert type(cuda.alloc_pinned_memory(1).mem) is cuda.PinnedMemory
    finally:
        cuda.set_pinned_memory_allocator(cuda.get_default_pinned_memory_pool().malloc)
    assert pool.n_free_blocks() == 1


@pytest.mark.parametrize(("size", "error"), [(-1, ValueError), (2**70, MemoryError)])
def test_an_impossible_size_is_refused(size, error):
    with pytest.raises(error):
        cuda.alloc_pinned_memory(size)
