"""Programs of many threads, for a process of their own. Each prints its findings as JSON."""

import gc
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import gpuarray as xp
from gpuarray import cuda
from gpuarray._backends import selection
from gpuarray._runtime import stream as queues
from support.wrapped_tables import build, wrapped

THREADS = 16
HOST = np.arange(4096.0).reshape(64, 64) % 13 + 40 * np.eye(64)


def own_stream(number):
    return cuda.Stream.ptds if number % 3 == 0 else cuda.Stream(non_blocking=number % 3 == 1)


JOBS = [
    lambda m, a, n: m.sqrt(a * n + 1) - a,
    lambda m, a, n: (a.astype("i2") * 3 + n).sum(axis=0),
    lambda m, a, n: (a * a + n).mean(),
    lambda m, a, n: m.cumsum(a.T + n, axis=1),
    lambda m, a, n: m.sort(a - n, axis=None),
    lambda m, a, n: a[a > n],
    lambda m, a, n: a[m.arange(n + 1) * 2],
    lambda m, a, n: m.concatenate([a, a + n]),
    lambda m, a, n: m.tile(a, (3, 3)) @ m.tile(a + n, (3, 3)),
    lambda m, a, n: m.linalg.inv(m.kron(m.eye(3), a + n)),
    lambda m, a, n: m.linalg.eigvalsh(a + a.T + n),
    lambda m, a, n: m.fft.fft(a + n),
    lambda m, a, n: m.fft.rfft(a, 41 + n),  # more plans than the cache keeps
    lambda m, a, n: m.fft.rfft(a, 71 + n),
    lambda m, a, n: m.asarray(np.full(70_000, float(n))) + a[0, 0],
]


def share(rounds, with_kernels):
    """Nothing has touched a device when the threads start."""
    sys.setswitchinterval(1e-5)
    together = threading.Barrier(THREADS, timeout=150)
    rng, inputs, draws = xp.random.default_rng(0), {}, []
    scale = xp.ElementwiseKernel("T x, T n", "T y", "y = x * n", "scale")

    def one_round(number, turn):
        stream = cuda.get_current_stream()
        own = xp.asarray(HOST + number)
        # Still pending, and so computed by whichever reader comes first.
        inputs[number] = own * 2 + turn
        together.wait()
        sources = [(number + 1) % THREADS, 0]
        theirs = [inputs[source] for source in sources]
        hosts = [(HOST + source) * 2 + turn for source in sources]
        for a, host in zip(theirs, hosts, strict=True):
            assert np.array_equal(a.get(), host)  # which also orders this stream after its writer
        together.wait()
        del inputs[number]
        order = [JOBS[(n + number // 4) % len(JOBS)] for n in range(len(JOBS))]
        results = [job(xp, theirs[n % 2], number) for n, job in enumerate(order)]
        draws.append(rng.random(50).get())
        draws.append(xp.random.random(50).get())
        if with_kernels:
            assert np.array_equal(scale(theirs[0], number).get(), hosts[0] * number)
        del theirs, a
        if number == turn:
            xp.get_default_memory_pool().free_all_blocks()
        for n, (job, result) in enumerate(zip(order, results, strict=True)):
            expected = job(np, hosts[n % 2], number)
            np.testing.assert_allclose(result.get(), expected, rtol=1e-9, atol=1e-8)
        assert cuda.get_current_stream() is stream

    def work(number):
        try:
            together.wait()
            with own_stream(number):
                for turn in range(rounds):
                    one_round(number, turn)
        except threading.BrokenBarrierError:
            pass  # another thread has the error
        except BaseException:
            together.abort()
            raise

    xp.random.seed(1)
    with ThreadPoolExecutor(THREADS) as executor:
        list(executor.map(work, range(THREADS)))
    cuda.Device().synchronize()
    count = rounds * THREADS
    alone = xp.random.default_rng(0), xp.random.RandomState(1)
    expected = [source.random(50).get() for source in alone for _ in range(count)]
    same_draws = sorted(map(bytes, draws)) == sorted(map(bytes, expected))
    gc.collect()
    print(json.dumps({"draws": same_draws, "used": xp.get_default_memory_pool().used_bytes()}))


def _library_handles():
    if not cuda.is_available():
        return 0
    from gpuarray._providers.vendor.handles import _Handle

    return sum(type(each) is _Handle for each in gc.get_objects())


def come_and_go(count, at_once=4):
    """What exists after a tenth of the threads have ended, and after all the others."""
    table, select = build("counting_table"), selection.select
    selection.select = lambda: wrapped(select(), table.counting_table)
    a, square = xp.asarray(HOST), xp.eye(160)
    large, errors, left = np.ones(1 << 17), [], {}
    xp.asarray(np.zeros(64 << 20, "u1"))  # which brings the staging ring
    pinned = cuda.zeros_pinned(8)
    cuda.Device().synchronize()
    with cuda.Stream(non_blocking=True) as recorder:
        recorder.begin_capture()
        a.copy()
        graph = recorder.end_capture()
    cuda.Device().synchronize()

    def work(number):
        # Leaving the thread inside a block is what a generator that is never finished does.
        own_stream(number).__enter__() if number % 2 else own_stream(number).use()
        a[xp.arange(3)]
        job = number // 6 % 5
        if job == 0:
            square @ square
        elif job == 1:
            xp.linalg.cholesky(square)
        elif job == 2:
            xp.fft.rfft(a, 82)
        elif job == 3:
            xp.asarray(large)
        else:
            xp.asarray(pinned, blocking=False)
            graph.launch()
            cuda.get_current_stream().record()
            float(a.sum())
        left[number] = xp.sqrt(a * 2 + number)  # still pending

    def run(numbers):
        for start in numbers[::at_once]:
            batch = range(start, start + at_once)
            threads = [threading.Thread(target=work, args=[number]) for number in batch]
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
            for number in batch:
                assert np.array_equal(left.pop(number).get(), np.sqrt(HOST * 2 + number))
        assert not errors, errors[0]
        cuda.Device().synchronize()
        gc.collect()
        kinds = [type(each) for each in gc.get_objects()]
        names = ["streams", "events", "allocations", "pinned"]
        return {name: table.count_of(kind) for kind, name in enumerate(names)} | {
            "library handles": _library_handles(),
            "queues": kinds.count(queues.Stream),
            "thread states": kinds.count(queues.ThreadState),
            "used bytes": xp.get_default_memory_pool().used_bytes(),
            "cached bytes": xp.get_default_memory_pool().total_bytes(),
            "python blocks": sys.getallocatedblocks(),
        }

    threading.excepthook = sys.unraisablehook = errors.append
    print(json.dumps([run(range(count // 10)), run(range(count))]))
