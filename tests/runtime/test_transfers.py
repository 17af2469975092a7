"""Large pageable copies, which pass through a ring of pinned memory, and uploads left in the queue.

The ring is used on a GPU and on the lagging back end, where a missing wait gives wrong bytes.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpuarray as xp
from gpuarray import cuda
from gpuarray._runtime import backend
from support.backend_table import Table
from support.device_bytes import delay

MIB = 1 << 20
RING = 32 * MIB
NOISE = np.frombuffer(np.random.default_rng(0).bytes(1_000_003), np.uint8)


def noise(size, shift=0):
    """Bytes whose period divides no piece of a transfer."""
    return np.resize(np.roll(NOISE, shift), size)


def pinned(values):
    memory = cuda.alloc_pinned_memory(values.nbytes)
    host = np.frombuffer(memory, values.dtype, values.size)
    host = host.reshape(values.shape, order="F" if values.flags.fnc else "C")
    host[...] = values
    return host


@pytest.fixture(scope="module")
def with_ring():
    xp.asarray(np.zeros(2 * RING, np.uint8))
    cuda.Device().synchronize()
    yield
    xp.get_default_memory_pool().free_all_blocks()


@pytest.mark.parametrize("size", [MIB - 1, 3 * MIB + 5, RING, RING + 1, 2 * RING + 70_001])
def test_a_large_copy_arrives_whole_and_its_source_may_change_at_once(with_ring, size, first):
    source = noise(size + 1)[1:]
    expected = source.copy()
    with first:
        delay(first)
        a = xp.asarray(source)
        source[:] = 0
        assert np.array_equal(a.get(), expected)
        assert np.array_equal(a[::4099].get(), expected[::4099])


def test_a_download_writes_nothing_outside_its_destination(with_ring):
    host = np.zeros(5 * MIB + 9, np.uint8)
    xp.ones(host.size - 6, np.uint8).get(out=host[3:-3])
    assert host[3:-3].all() and not host[:3].any() and not host[-3:].any()


def test_uploads_that_have_not_run_yet_are_not_overwritten(with_ring, first):
    sizes = [7 * MIB + 1, 11 * MIB, MIB + 77, 13 * MIB + 4097, 9 * MIB, 5 * MIB]
    with first:
        delay(first)
        arrays = [xp.asarray(noise(size, shift)) for shift, size in enumerate(sizes)]
        for shift, a in reversed(list(enumerate(arrays))):
            assert np.array_equal(a.get(), noise(a.size, shift))


def test_a_ring_that_is_full_to_the_byte_is_not_taken_for_empty(with_ring, first):
    # The second starts at the next multiple of 64 KiB, and ends a whole ring after the first.
    sources = [noise(size, size) for size in (MIB + 1, RING - (64 << 10) + 1, MIB)]
    with first:
        delay(first)
        arrays = [xp.asarray(each) for each in sources]
        assert all(np.array_equal(a.get(), each) for a, each in zip(arrays, sources, strict=True))


def test_another_stream_does_not_spoil_pending_uploads(with_ring, first, second):
    with second:
        ones = xp.ones(20 * MIB, np.uint8)
        second.synchronize()
    with first:
        delay(first)
        pending = xp.asarray(noise(20 * MIB))
    with second:
        assert ones[: 2 * MIB].get().all() and ones.get().all()
        assert np.array_equal(xp.asarray(noise(20 * MIB, 1)).get(), noise(20 * MIB, 1))
    assert np.array_equal(pending.get(), noise(20 * MIB))


def test_a_stream_may_go_before_its_upload_has_run(with_ring):
    with cuda.Stream(non_blocking=True) as stream:
        delay(stream)
        a = xp.asarray(noise(3 * MIB))
    del stream
    assert np.array_equal(xp.asarray(noise(RING, 1)).get(), noise(RING, 1))
    assert np.array_equal(a.get(), noise(3 * MIB))


def test_another_library_may_destroy_its_stream_after_an_upload(with_ring):
    table = Table(backend.active().table)
    handle = table.make("stream_create", 1, 0)
    with cuda.ExternalStream(handle):
        a = xp.asarray(noise(MIB))
    table.call("stream_destroy", handle)
    assert np.array_equal(a.get(), noise(MIB))


def test_threads_copy_at_the_same_time(with_ring):
    def round_trips(shift):
        with cuda.Stream.ptds if shift % 2 else cuda.Stream(non_blocking=True):
            sources = [noise(n * MIB + shift, shift) for n in (1, 6, 2)]
            return all(np.array_equal(xp.asarray(each).get(), each) for each in sources)

    with ThreadPoolExecutor(4) as executor:
        assert all(executor.map(round_trips, range(8)))


def test_a_bare_address_that_a_device_writes_is_read_in_the_stream_s_order(with_ring, first):
    source, a = cuda.MemoryPointer(cuda.Memory(MIB), 0), xp.empty(MIB, np.uint8)
    source.memset(1, MIB)
    with first:
        delay(first)
        source.memset_async(2, MIB)
        a.data.copy_from_host_async(source.ptr, MIB)
        assert (a.get() == 2).all()


def test_a_graph_keeps_a_large_upload_for_itself(with_ring, first):
    with first:
        a = xp.zeros(2 * MIB, np.uint8)
        first.begin_capture()
        a.set(noise(a.size))
        graph = first.end_capture()
        xp.asarray(noise(RING, 1)).get()
        graph.launch()
        assert np.array_equal(a.get(), noise(a.size))


def set_into_new(host, blocking):
    a = xp.empty(host.shape, host.dtype, "F" if host.flags.fnc else "C")
    a.set(host, blocking=blocking)
    return a


UPLOADS = [xp.array, xp.asarray, xp.asanyarray, set_into_new]


@pytest.mark.parametrize("upload", UPLOADS)
@pytest.mark.parametrize("size", [8, 2000, 100_000])
def test_pinned_data_may_change_at_once_after_a_blocking_upload(upload, size, first):
    host = pinned(np.arange(size))
    with first:
        delay(first)
        a = upload(host, blocking=True)
        host[:] = 0
        assert np.array_equal(a.get(), np.arange(size))


@pytest.mark.parametrize("upload", UPLOADS)
@pytest.mark.parametrize("order", "CF")
def test_pinned_memory_is_not_reused_before_a_queued_upload_has_read_it(upload, order, first):
    values = np.arange(30_000.0).reshape(100, 300).copy(order)
    with first:
        delay(first)
        a = upload(pinned(values), blocking=False)
        pinned(-values)
        assert a.strides == values.strides and np.array_equal(a.get(), values)


@pytest.mark.parametrize("upload", UPLOADS)
def test_pageable_data_is_always_read_at_the_call(upload, first):
    host = np.arange(100_000)
    with first:
        delay(first)
        a = upload(host, blocking=False)
        host[:] = 0
        assert np.array_equal(a.get(), np.arange(100_000))


@pytest.mark.parametrize("options", [{"dtype": "f4"}, {"order": "F"}, {"ndmin": 3}, {}])
@pytest.mark.parametrize("key", [np.s_[:], np.s_[1:], np.s_[:, ::2], np.s_[::-1], np.s_[:0]])
def test_a_queued_upload_converts_as_any_other(options, key):
    host = pinned(np.arange(12).reshape(3, 4))[key]
    a, expected = xp.array(host, **options, blocking=False), np.array(host, **options)
    assert a.dtype == expected.dtype and expected.flags.fnc == a.flags.fnc
    assert np.array_equal(a.get(), expected)


@pytest.mark.parametrize("place", [np.asarray, pinned])
def test_an_upload_that_need_not_block_still_casts_what_no_device_holds(place):
    host = place(np.array(["1", "2"]))
    assert xp.asarray(host, float, blocking=False).tolist() == [1, 2]
    with pytest.raises(TypeError, match="the source has dtype"):
        xp.empty(2).set(host, blocking=False)


def test_a_queued_upload_is_checked_as_any_other():
    host = pinned(np.arange(4))
    with pytest.raises(ValueError, match="copy=False"):
        xp.asarray(host, copy=False, blocking=False)
    with pytest.raises(ValueError, match="shape"):
        xp.empty(5, int).set(host, blocking=False)
    with pytest.raises(TypeError, match="dtype"):
        xp.empty(4, float).set(host, blocking=False)
    locked = xp.empty(4, int)
    locked.setflags(write=False)
    with pytest.raises(ValueError, match="read-only"):
        locked.set(host, blocking=False)
