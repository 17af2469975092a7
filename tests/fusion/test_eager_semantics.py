"""Nothing that a program can see tells deferred work from work that ran at once."""

import gc
import threading

import numpy as np
import pytest

import gpuarray as xp
from gpuarray import cuda
from support.tiers import jit_mode

pytestmark = pytest.mark.usefixtures("either")


def on_device(values):
    return xp.asarray(np.asarray(values, float))


WRITES = {
    "element": lambda a: a.__setitem__(0, 9),
    "in place": lambda a: a.__imul__(3),
    "upload": lambda a: a.set(np.zeros(4)),
    "sort": lambda a: a.sort(),
    "scatter": lambda a: a.put([0], [9]),
    "memset": lambda a: a.data.memset(0, 32),
    "other type": lambda a: a.view("i8").fill(0),
    "resize": lambda a: a.resize(8, refcheck=False),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_a_result_has_the_values_that_its_input_had_at_the_call(write):
    a = on_device([4, 3, 2, 1])
    result = a * 2 + 1
    write(a)
    assert result.tolist() == [9, 7, 5, 3]


def test_a_host_input_is_copied_at_the_call():
    host = np.ones(3)
    result = on_device([1, 2, 3]) * 2 + host
    host[:] = 0
    assert result.tolist() == [3, 5, 7]


def test_an_exported_array_is_read_and_written_at_once_and_never_moves():
    a = on_device([1, 2, 3, 4])
    address = a.data.ptr
    alias = xp.ndarray(4, float, cuda.MemoryPointer(cuda.UnownedMemory(address, 32, a), 0))
    before = a * 2 + 1
    alias[...] = 5
    a[1:] += a[:-1] * 2 + 1
    assert before.tolist() == [3, 5, 7, 9] and alias.tolist() == [5, 16, 16, 16]
    assert a.data.ptr == address


def test_pending_arrays_share_memory_with_their_views_alone():
    a = on_device([1, 2])
    first, second = a * 2 + 1, a * 2 + 1
    assert xp.shares_memory(first, first[1:]) and not xp.may_share_memory(first, second)
    first[0] = 0
    assert second.tolist() == [3, 5]


def test_a_copy_keeps_the_bytes_of_a_bool():
    flags = xp.asarray(np.array([0, 2, 255], "u1")).view(bool).copy()
    flags[0] = True
    assert flags.view("u1").tolist() == [1, 2, 255]


def test_every_node_is_rounded_to_its_own_type():
    host = np.linspace(1, 3, 999).astype("f2")
    a = xp.asarray(host)
    assert ((a * a + a) * a / 3).tobytes() == ((host * host + host) * host / 3).tobytes()


@pytest.mark.parametrize(
    "wait",
    [
        lambda: cuda.Device().synchronize(),
        lambda: cuda.get_current_stream().synchronize(),
        lambda: cuda.get_current_stream().done,
        lambda: cuda.Event().record(),
        lambda: cuda.Stream.null.use(),
        lambda: xp.get_default_memory_pool().used_bytes(),
    ],
)
def test_pending_work_is_queued_before_it_could_be_timed_or_measured(wait):
    a = on_device([1, 2])
    with xp.explain(show=False) as report:
        result = a * 2 + 1
        wait()
        del result
    assert report.launches


@pytest.mark.parametrize("stream", [cuda.Stream, lambda: cuda.Stream.ptds])
def test_another_thread_can_read_what_one_has_left_pending(stream):
    a, results, recorded, read = on_device([1, 2]), [], threading.Event(), threading.Event()

    def work():
        with stream():
            results.append(a * 2 + 1)
            recorded.set()
            read.wait()

    thread = threading.Thread(target=work)
    thread.start()
    recorded.wait()
    try:
        a[...] = 0
        assert results[0].tolist() == [3, 5]
    finally:
        read.set()
        thread.join()


def test_threads_that_share_a_stream_and_the_rows_of_an_array_lose_no_update():
    table, step = xp.zeros((4, 2000)), xp.ones(2000)

    def work(row):
        own = xp.zeros(2000)
        for turn in range(150):
            table[row] += step * 2 - 1
            own = own + step
            if turn % 10 == 0:
                xp.evaluate(own)
        table[row] += own

    threads = [threading.Thread(target=work, args=(row,)) for row in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (table.get() == 300).all()


def test_an_allocator_may_fail_or_use_the_arrays_that_it_is_called_for():
    pool, a, pending = cuda.MemoryPool(), on_device([1, 2]), []

    def allocator(size):
        if pending and (action := pending.pop()):
            action()
        return pool.malloc(size)

    def interrupt():
        raise KeyboardInterrupt

    with cuda.using_allocator(allocator):
        result = a * 2 + 1
        pending.append(interrupt)
        with pytest.raises(KeyboardInterrupt):
            result.get()
        pending.append(lambda: (result.get(), a.fill(0), gc.collect()))
        assert result.tolist() == [3, 5] and a.tolist() == [0, 0]


def test_a_result_comes_from_the_pool_that_was_current_at_its_call():
    pool, a = cuda.MemoryPool(), on_device([1, 2])
    with cuda.using_allocator(pool.malloc):
        inside = a * 2 + 1
    outside = inside * 2
    assert outside.tolist() == [6, 10] and pool.used_bytes() == 512


@pytest.mark.parametrize("setting", ["GPUARRAY_FUSION=0", "GPUARRAY_SYNC=1"])
def test_a_setting_runs_every_operation_at_once(monkeypatch, setting):
    a = on_device([1, 2])
    monkeypatch.setenv(*setting.split("="))
    with jit_mode("off"), xp.explain(show=False) as report:
        a * 2 + 1
    assert [each.operations for each in report.launches] == [(), ()]


@pytest.mark.parametrize("pooled", [False, True])
def test_an_allocator_may_measure_memory_and_synchronise(either, pooled):
    pool, a = cuda.MemoryPool(), on_device([1, 2])

    def allocator(size):
        assert pool.used_bytes() < cuda.Device().mem_info[1]
        cuda.get_current_stream().synchronize()
        return pool.malloc(size)

    with cuda.using_allocator(cuda.MemoryPool(allocator).malloc if pooled else allocator):
        assert (a * 2 + 1).tolist() == [3, 5]


def test_an_allocator_that_needs_its_own_result_raises(either):
    pool, a, watched = cuda.MemoryPool(), on_device([1, 2]), []

    def allocator(size):
        xp.evaluate(*watched)
        return pool.malloc(size)

    with cuda.using_allocator(allocator):
        watched.append(a * 2 + 1)
        with pytest.raises(RecursionError, match="allocator"):
            watched[0].get()
        assert watched.pop().tolist() == [3, 5]


def test_an_allocator_that_fails_is_not_called_after_its_block():
    a, calls = on_device([1, 2]), []

    def allocator(size):
        calls.append(size)
        raise MemoryError

    with pytest.raises(MemoryError), cuda.using_allocator(allocator):
        result = a + 1
    cuda.Device().synchronize()
    assert (result * 2).tolist() == [4, 6] and len(calls) == 1


def test_a_result_that_does_not_fit_holds_up_no_other_and_changes_no_stream():
    a, stream, room = on_device([1, 2]), cuda.Stream(), []

    def source(size):
        if not room:
            raise MemoryError
        return cuda.MemoryPointer(cuda.Memory(size), 0)

    with cuda.using_allocator(cuda.MemoryPool(source).malloc):
        result = a + 1
    assert (a * 3).tolist() == [3, 6]
    with pytest.raises(MemoryError), stream:
        pytest.fail("the stream was entered")
    assert cuda.get_current_stream() == cuda.Stream.null
    room.append(True)
    assert result.tolist() == [2, 3]
