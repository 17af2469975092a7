"""Capturing a stream's work and replaying it."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpuarray as xp
from gpuarray import cuda
from gpuarray._runtime.graph import finish_set_up, outside_capture
from gpuarray._runtime.stream import Stream as Queue
from gpuarray.cuda.runtime import CUDARuntimeError
from support.tiers import jit_mode, needs_compiler


@pytest.fixture(params=[False, True], ids=["blocking", "non_blocking"])
def stream(request):
    with cuda.Stream(non_blocking=request.param) as stream:
        yield stream
        if stream.is_capturing():
            stream.end_capture()
        stream.synchronize()


def captured(stream, function):
    stream.begin_capture()
    result = function()
    return stream.end_capture(), result


def test_nothing_runs_until_the_launch_and_each_launch_runs_it_all(stream):
    counter = xp.zeros(5)
    assert not stream.is_capturing()
    stream.begin_capture()
    assert stream.is_capturing()
    counter += 1
    counter[1:] *= 2
    graph = stream.end_capture()
    assert counter.tolist() == [0] * 5 and not stream.is_capturing()
    for _ in range(3):
        graph.launch()
    assert counter.tolist() == [3, 14, 14, 14, 14]


def test_a_launch_reads_the_inputs_as_they_are_then(stream):
    x = xp.arange(6.0)
    graph, (y, total) = captured(stream, lambda: (x * 2 + 1, (x * x).sum()))
    for start in (0, 10):
        x[...] = xp.arange(6.0) + start
        graph.launch()
        values = np.arange(6.0) + start
        assert y.tolist() == (values * 2 + 1).tolist() and total == (values**2).sum()


def test_deferred_readers_of_a_result_see_the_launch_before_them(stream):
    x = xp.ones(4)
    graph, _ = captured(stream, lambda: xp.multiply(x, 2, out=x))
    seen = []
    for _ in range(3):
        graph.launch()
        seen.append(x + 0.5)
    assert [each[0] for each in seen] == [2.5, 4.5, 8.5]


def test_a_capture_holds_fused_kernels(stream):
    needs_compiler()
    x = xp.arange(8.0)
    with jit_mode("background"), xp.explain(show=False) as report:
        graph, y = captured(stream, lambda: xp.sqrt(x * x + 9))
    graph.launch()
    assert [each.operations for each in report.launches] == [("multiply", "add", "sqrt")]
    assert y[4] == 5


def test_its_temporaries_are_reused_within_it_and_by_nothing_else(stream, pool):
    x = xp.arange(1000.0)

    def chain():
        y = x
        for _ in range(30):
            y = y[::-1].cumsum() / 1000
        return y

    with cuda.using_allocator(pool.malloc):
        graph, y = captured(stream, chain)
        assert pool.total_bytes() < 8 * x.nbytes
        others = [xp.full(1000, 7.0) for _ in range(10)]
        xp.evaluate(*others)
        pool.free_all_blocks()
        graph.launch()
        assert all((each == 7).all() for each in others)
        assert y.tobytes() == chain().tobytes()
    del graph, y, others
    gc.collect()
    pool.free_all_blocks()
    assert pool.total_bytes() == 0


def test_it_keeps_its_inputs_and_its_results_outlive_it(stream):
    inputs = [xp.asarray(np.arange(500.0))]
    graph, y = captured(stream, lambda: inputs[0] + 1)
    inputs.clear()
    filler = xp.asarray(np.zeros(500))
    graph.launch()
    watch = weakref.ref(graph)
    del graph
    assert watch() is None
    assert y.tolist() == list(range(1, 501)) and not filler.any()


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
def test_it_replays_calls_of_blas(stream, dtype):
    host = np.random.default_rng(0).normal(size=(3, 200, 200)).astype(dtype)
    a, b = xp.asarray(host[0]), xp.asarray(host[1])
    graph, c = captured(stream, lambda: (a + 1) @ b * 2)
    for left in host[0], host[2]:
        a.set(left)
        graph.launch()
        np.testing.assert_allclose(c.get(), (left + 1) @ host[1] * 2, atol=2e-3)


def test_a_capture_survives_the_wait_for_a_librarys_set_up(stream):
    def work():
        with outside_capture():
            finish_set_up()
        with ThreadPoolExecutor(1) as executor:  # whose stream is not being captured
            executor.submit(finish_set_up).result()
        return x + 1

    x = xp.arange(4.0)
    graph, result = captured(stream, work)
    graph.launch()
    assert result.tolist() == [1, 2, 3, 4]


def test_it_replays_level_one_routines_and_ffts(stream):
    pytest.importorskip("scipy")
    x, y = xp.arange(64.0), xp.zeros(64)

    def work():
        xp.blas.axpy(2, x, y)
        return xp.fft.fft(y)

    graph, spectrum = captured(stream, work)
    xp.fft.config.get_plan_cache().clear()
    graph.launch()
    graph.launch()
    np.testing.assert_allclose(spectrum.get(), np.fft.fft(4 * np.arange(64.0)), atol=1e-9)


def test_host_inputs_are_copied_at_the_capture_but_pinned_ones_at_each_launch(stream):
    x, pageable = xp.zeros(3), np.ones(3)
    pinned, result = (np.frombuffer(cuda.alloc_pinned_memory(24), count=3) for _ in range(2))

    def work():
        x.set(pinned)
        (x + pageable).get(out=result, blocking=False)

    graph, _ = captured(stream, work)
    pageable[:], pinned[:] = 100, 5
    graph.launch()
    stream.synchronize()
    assert result.tolist() == [6, 6, 6]


WAITS = {
    "float": lambda a, stream: float(a.sum()),
    "get": lambda a, stream: a.get(),
    "get without blocking": lambda a, stream: a.get(blocking=False),
    "repr": lambda a, stream: repr(a),
    "mask": lambda a, stream: a[a > 0],
    "stream": lambda a, stream: stream.synchronize(),
    "query": lambda a, stream: stream.done,
    "device": lambda a, stream: cuda.Device().synchronize(),
    "event": lambda a, stream: stream.record(),
    "solver": lambda a, stream: xp.linalg.cholesky(xp.eye(300)),
}


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_waiting_during_a_capture_raises_and_the_capture_goes_on(stream, wait):
    a = xp.ones(4)
    stream.begin_capture()
    a += 1
    with pytest.raises(CUDARuntimeError, match="being captured"):
        wait(a, stream)
    a *= 3
    stream.end_capture().launch()
    assert a.tolist() == [6] * 4


def test_memory_that_is_freed_during_a_capture_does_not_spoil_it(stream):
    shared = xp.ones(9)
    with cuda.Stream.null:
        assert shared.sum() == 9
    things, a = [cuda.Memory(64), cuda.PinnedMemory(64), shared], xp.ones(2)
    del shared
    stream.begin_capture()
    things.clear()
    xp.get_default_memory_pool().free_all_blocks()
    a += 1
    stream.end_capture().launch()
    assert a.tolist() == [2, 2]


def test_it_runs_on_another_stream_and_reports_its_faults_there(stream, second):
    values, index = xp.arange(5), xp.asarray([1])
    graph, picked = captured(stream, lambda: values[index])
    with second:
        graph.launch()
        assert picked.tolist() == [1]
        index[0] = 9
        graph.launch(second)
        with pytest.raises(IndexError, match="index 9"):
            second.synchronize()


def test_misuse_is_refused(stream):
    with pytest.raises(CUDARuntimeError, match="not being captured"):
        stream.end_capture()
    with pytest.raises(CUDARuntimeError, match="default stream"):
        cuda.Stream.null.begin_capture()
    with pytest.raises(TypeError, match="end_capture"):
        cuda.Graph()
    empty, _ = captured(stream, lambda: None)
    stream.begin_capture()
    with pytest.raises(CUDARuntimeError, match="already"):
        stream.begin_capture()
    with pytest.raises(CUDARuntimeError, match="cannot be launched"):
        empty.launch()
    stream.end_capture()
    empty.launch()


@pytest.mark.parametrize("non_blocking", [False, True])
def test_dropping_the_stream_discards_its_capture(non_blocking):
    x = xp.arange(4.0)
    with cuda.Stream(non_blocking=non_blocking) as stream:
        stream.begin_capture()
        x += 1
    del stream
    cuda.Device().synchronize()
    assert x.tolist() == [0, 1, 2, 3]


def test_random_numbers_are_drawn_between_launches_and_not_in_them(stream):
    rng, same = xp.random.default_rng(0), xp.random.default_rng(0)
    noise = xp.empty(4)
    stream.begin_capture()
    with pytest.raises(CUDARuntimeError, match="repeat"):
        rng.random(4)
    doubled = noise * 2
    graph = stream.end_capture()
    for _ in range(2):
        rng.random(out=noise)
        graph.launch()
        assert doubled.tolist() == (same.random(4) * 2).tolist()


def test_a_stream_forgets_the_graphs_that_were_launched_on_it():
    def queues():
        gc.collect()
        return sum(type(each) is Queue for each in gc.get_objects())

    x, index, before = xp.arange(4.0), xp.arange(2), queues()
    for _ in range(100):
        with cuda.Stream() as stream:
            graph, _ = captured(stream, lambda: x[index])
        graph.launch()
        cuda.Device().synchronize()
    assert queues() - before < 40
