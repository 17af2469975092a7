"""Waits that Ctrl-C must end. test_interrupts.py runs them on a GPU or the lagging back end."""

import ctypes
import gc
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpuarray as xp
from gpuarray import cuda
from gpuarray._runtime import pinned_slots
from support.interrupting import busy, ctrl_c

MIB = 1 << 20
VALUES = np.arange(1 << 18, dtype="f4") % 7


@pytest.fixture
def stream():
    with cuda.Stream(non_blocking=True) as made:
        yield made
    cuda.Device().synchronize()


def interrupt(stream, wait, before=lambda: None):
    """Loading a kernel and allocating may block, so both functions must have been rehearsed."""
    gc.collect(1)  # a destructor's wait would outlast the hold
    with busy(stream):
        kept = before()
        end = stream.record()
        with pytest.raises(KeyboardInterrupt), ctrl_c():
            wait()
        assert not end.done, "the interrupt was raised only after the work"
    return kept


def record(stream, **options):
    return stream.record(cuda.Event(**options))


def capture(stream):
    stream.begin_capture()
    stream.end_capture()


def on_another_stream(action):
    with cuda.Stream(non_blocking=True):
        return action()


def on_null_stream(action):
    with cuda.Stream.null:
        return action()


WAITS = {
    "stream": lambda stream, a: stream.synchronize(),
    "stream by handle": lambda stream, a: cuda.runtime.streamSynchronize(stream.ptr),
    "external stream": lambda stream, a: cuda.ExternalStream(stream.ptr).synchronize(),
    "event": lambda stream, a: stream.record().synchronize(),
    "sleeping event": lambda stream, a: record(stream, block=True).synchronize(),
    "elapsed time": lambda stream, a: cuda.get_elapsed_time(record(stream), record(stream)),
    "device": lambda stream, a: cuda.Device().synchronize(),
    "device from elsewhere": lambda stream, a: on_null_stream(cuda.Device().synchronize),
    "scalar": lambda stream, a: float(a.sum()),
    "text": lambda stream, a: repr(a),
    "download": lambda stream, a: a[:5000].get(),
    "large download": lambda stream, a: a.get(),
    "download that need not block": lambda stream, a: a.get(blocking=False),
    "download from elsewhere": lambda stream, a: on_another_stream(a[:4].get),
    "size of a selection": lambda stream, a: a[a > 3],
    "address after a kernel that may fault": lambda stream, a: a[xp.arange(3)].data.ptr,
    "status of a solver": lambda stream, a: xp.linalg.inv(xp.eye(3)),
    "status of a library's solver": lambda stream, a: xp.linalg.cholesky(xp.eye(300)),
    "eigenvalues": lambda stream, a: xp.linalg.eigvalsh(xp.eye(70)),
    "singular values": lambda stream, a: xp.linalg.svdvals(xp.eye(70)),
    "capture": lambda stream, a: capture(stream),
}


@pytest.mark.parametrize("name", WAITS)
def test_a_wait_ends_and_the_work_goes_on(stream, name):
    a = xp.asarray(VALUES)
    a += 1
    WAITS[name](stream, a)
    interrupt(stream, lambda: WAITS[name](stream, a), lambda: a.__iadd__(1))
    WAITS[name](stream, a)
    assert np.array_equal(a.get(), VALUES + 2)


@pytest.mark.parametrize("default", [cuda.Stream.null, cuda.Stream.ptds])
def test_a_wait_for_a_default_stream_ends(default):
    with default:
        interrupt(default, default.synchronize)
        assert int(xp.arange(5).sum()) == 10


@pytest.mark.parametrize("size", [2, 5000, VALUES.size])
def test_an_interrupted_download_never_writes_to_pageable_memory(stream, size):
    a, host = xp.ones(size, "f4"), np.empty(size, "f4")
    a.get(out=host)
    host[:] = -1
    interrupt(stream, lambda: a.get(out=host))
    stream.synchronize()
    assert (host == -1).all()


@pytest.mark.parametrize("upward", [False, True])
def test_pinned_memory_is_not_reused_before_an_interrupted_copy_has_run(stream, upward):
    a, hosts = xp.zeros(MIB, "u1"), [cuda.zeros_pinned(MIB, "u1") for _ in range(2)]
    del hosts[0]  # so that the pool has another
    with busy(stream):
        with pytest.raises(KeyboardInterrupt), ctrl_c(0.2):
            a.set(hosts[0]) if upward else a.get(out=hosts[0])
        hosts.clear()
        later = cuda.empty_pinned(MIB, "u1")
        later.fill(1)
    assert not a.get().any() and later.all()


def test_an_interrupted_copy_between_addresses_never_writes_its_destination():
    a, host, null = xp.ones(8), cuda.zeros_pinned(8), cuda.Stream.null
    copy = (host.ctypes.data, a.data.ptr, 64, cuda.runtime.memcpyDeviceToHost)
    interrupt(null, lambda: cuda.runtime.memcpy(*copy))
    null.synchronize()
    assert not host.any()


def test_the_slot_of_an_interrupted_download_is_kept_until_its_copy_has_run(stream):
    a = xp.ones(1)
    float(a[0])
    before = pinned_slots.take(0)
    pinned_slots.give_back(0, before)
    with busy(stream):
        with pytest.raises(KeyboardInterrupt), ctrl_c(0.2):
            a.get()
        slot = pinned_slots.take(0)
        ctypes.memset(slot, 7, 8)
    stream.synchronize()
    assert ctypes.string_at(slot, 8) == b"\7" * 8
    assert pinned_slots.take(0) == before


@pytest.mark.parametrize("size", [34 * MIB, 65 * MIB])  # before the ring is there, and after
def test_an_interrupted_upload_leaves_its_destination_as_it_was(stream, size):
    a, host = xp.empty(size, "u1"), np.zeros(size, "u1")
    a.fill(1)
    interrupt(stream, lambda: a.set(host))
    assert a.get().all()


@pytest.mark.parametrize("delay", [0.003, 0.02])
def test_an_upload_that_starts_behind_brief_work_arrives_whole(stream, delay):
    source = np.arange(9 * MIB, dtype="i4")
    a = xp.zeros(source.size, "i4")
    with busy(stream, delay):
        a.set(source)
    assert np.array_equal(a.get(), source)


@pytest.mark.skipif(cuda.Device().attributes["MultiProcessorCount"] < 2, reason="has no ring")
def test_an_upload_that_waits_for_room_ends_and_spoils_no_earlier_one(stream):
    xp.asarray(np.zeros(64 * MIB, "u1")).get()  # which brings the ring
    first, second = xp.zeros((2, 20 * MIB), "u1")
    ones, twos = np.full((2, 20 * MIB), [[1], [2]], "u1")
    stream.synchronize()
    interrupt(stream, lambda: second.set(twos), lambda: first.set(ones))
    assert not second.get().any()
    second.set(twos)
    assert (first.get() == 1).all() and (second.get() == 2).all()


@pytest.mark.parametrize("wait", ["stream", "device", "scalar"])
def test_an_error_that_a_kernel_finds_outlasts_the_interrupt(stream, wait):
    a, inside, outside = xp.ones(5), xp.asarray([1]), xp.asarray([9])
    WAITS[wait](stream, a[inside])
    picked = interrupt(stream, lambda: WAITS[wait](stream, a), lambda: a[outside])
    with pytest.raises(IndexError, match="index 9"):
        picked.data.ptr  # noqa: B018
    stream.synchronize()


@pytest.mark.parametrize("pressed", [False, True])
def test_a_pool_s_wait_ends_and_the_block_stays_out_of_use(stream, pressed):
    pool, other = cuda.MemoryPool(), cuda.Stream(non_blocking=True)
    pool.set_limit(MIB)
    with other:
        blocks = [pool.malloc(MIB)]

    def wait():
        with other:
            return pool.malloc(MIB) if pressed else pool.free_all_blocks()

    interrupt(stream, wait, lambda: blocks.pop().memset_async(1, MIB, stream))
    assert (pool.used_bytes(), pool.total_bytes()) == (0, MIB)
    wait()
    assert pool.total_bytes() == MIB * pressed


@pytest.mark.parametrize("make", [cuda.MemoryPool, cuda.MemoryAsyncPool])
def test_releasing_a_cache_behind_another_stream_s_work_ends(stream, make):
    pool = make()
    on_another_stream(lambda: pool.malloc(MIB))
    cuda.Device().synchronize()
    interrupt(stream, pool.free_all_blocks)
    pool.free_all_blocks()


def test_a_wait_to_load_a_kernel_ends(stream):
    kernel = xp.RawKernel('extern "C" __global__ void one(int* a) { *a = 1; }', "one")
    a = xp.zeros(1, "i4")
    a.get()
    with busy(stream):
        end = stream.record()
        with pytest.raises(KeyboardInterrupt), ctrl_c(1):
            kernel.compile()
        assert not end.done
    kernel((1,), (1,), (a,))
    assert a.item() == 1


def test_loading_a_kernel_spoils_no_capture_beside_another_thread_s_own_stream():
    kernel = xp.RawKernel('extern "C" __global__ void two(int* a) { *a = 2; }', "two")
    a = xp.zeros(1, "i4")
    with ThreadPoolExecutor(1) as other, cuda.Stream() as stream, busy(stream, 1e-3):
        other.submit(cuda.Stream.ptds.synchronize).result()
        stream.begin_capture()
        kernel((1,), (1,), (a,))
        stream.end_capture().launch()
    assert a.item() == 2


def test_a_handler_that_raises_nothing_runs_during_the_wait_and_does_not_end_it(stream):
    a = xp.zeros(3)
    a += 1
    a.get()
    hold, seen = busy(stream), []

    def handler(*_):
        seen.append(end.done)
        if cuda.is_available():
            hold.__exit__(None, None, None)
        else:
            from support.lagging_backend import stall

            stall(1e-6)

    previous = signal.signal(signal.SIGALRM, handler)
    hold.__enter__()
    try:
        a += 1
        end = stream.record()
        signal.setitimer(signal.ITIMER_REAL, 0.03)
        assert a.tolist() == [2, 2, 2] and seen == [False]
    finally:
        signal.signal(signal.SIGALRM, previous)
        hold.__exit__(None, None, None)


def test_a_wait_is_for_the_work_so_far_though_another_thread_adds_more():
    if not cuda.is_available():
        pytest.skip("needs a stream that is never idle")
    a, stop = xp.zeros(64 * MIB, "u1"), threading.Event()

    def feed():
        for _ in range(50_000):
            if stop.is_set():
                return
            a.data.memset_async(1, a.nbytes)

    feeder = threading.Thread(target=feed)
    for _ in range(200):
        a.data.memset_async(1, a.nbytes)
    feeder.start()
    cuda.Stream.null.synchronize()
    was_feeding = feeder.is_alive()
    stop.set()
    feeder.join()
    assert was_feeding
