"""Deferral stays within bounds of memory, stack and compile work."""

import os
import random
import subprocess
import sys
import textwrap
import threading

import numpy as np
import pytest

import gpuarray as xp
from gpuarray import cuda
from gpuarray._core.fusion.sites import census
from gpuarray._kernels import tiers
from support.tiers import jit_mode, needs_compiler

MIB = 1 << 20


def run(script, folder):
    settings = {"GPUARRAY_JIT": "background", "GPUARRAY_CACHE_DIR": str(folder)}
    return subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        timeout=120,
        start_new_session=True,
    )


def test_a_million_steps_take_bounded_memory_and_few_kernels(tmp_path):
    script = """
        import resource, gpuarray as xp
        from gpuarray._core.fusion.sites import census
        x, peaks = xp.zeros(4), []
        for _ in range(10):
            for _ in range(100_000):
                x = x + 1
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
            xp._kernels.background.wait_until_idle()
        print(x[0], peaks[-1] - peaks[2] < 4096, census()[1] < 4)
    """
    assert run(script, tmp_path).stdout == "1000000.0 True True\n"


def test_a_long_chain_needs_little_stack(uncompiled):
    def work():
        x = xp.zeros(3)
        for _ in range(5000):
            x = x + 1
        results.append(x.tolist())
        for _ in range(500):
            x = x + 1

    results, before = [], threading.stack_size(512 << 10)
    try:
        thread = threading.Thread(target=work)
        thread.start()
    finally:
        threading.stack_size(before)
    thread.join()
    assert results == [[5000] * 3]


@pytest.mark.parametrize(("length", "most_compiles"), [(30, 0), (6, 400)])
def test_ever_new_expressions_cause_bounded_compile_work(monkeypatch, length, most_compiles):
    monkeypatch.setattr(tiers, "fuse_later", lambda *arguments: None)
    pick, a = random.Random(0).choice, xp.asarray([1.0, 2.0])
    with jit_mode("background"):
        for _ in range(6000):
            x = a
            for _ in range(length):
                x = pick((xp.add, xp.subtract, xp.multiply, xp.maximum))(x, a)
            xp.evaluate(x)
        remembered, compiles = census()
    assert compiles <= most_compiles and remembered <= 2048 + compiles


def test_dropped_inputs_do_not_pile_up(either):
    pool, block = cuda.MemoryPool(), np.ones(MIB // 8)
    with cuda.using_allocator(pool.malloc):
        total = xp.zeros(MIB // 8)
        for _ in range(200):
            total = total + xp.asarray(block)
        assert total[0] == 200 and pool.total_bytes() <= 24 * MIB


def upload(mebibytes):
    return xp.asarray(np.ones(mebibytes * MIB // 8))


def drops_an_input_and_allocates():
    y = upload(2)[::-1] * 2
    z = upload(2)
    return y[0] + z[0]


def widens_and_drops():
    parts = [upload(1).view("f4").astype("f8") for _ in range(3)]
    return parts[0][1] + parts[2][1] - 0.75


def updates_in_place():
    x = upload(4)
    x += 1
    x[1:] *= 1.5
    return x[1]


def runs_a_stencil():
    u = upload(1)
    for _ in range(20):
        u[1:-1] = (u[2:] + u[:-2]) / 2
    return u[5] + 2


def keeps_a_slice_of_each():
    return sum([upload(2)[:4] * 0.5 for _ in range(6)])[0]


@pytest.mark.parametrize(
    "program",
    [
        drops_an_input_and_allocates,
        widens_and_drops,
        updates_in_place,
        runs_a_stencil,
        keeps_a_slice_of_each,
    ],
)
def test_a_program_that_fits_unfused_fits_fused(monkeypatch, either, program):
    def peak_under(limit):
        pool = cuda.MemoryPool()
        pool.set_limit(limit)
        with cuda.using_allocator(pool.malloc):
            assert program() == 3
            return pool.total_bytes()

    with monkeypatch.context() as patch:
        patch.setenv("GPUARRAY_FUSION", "0")
        with jit_mode("off"):
            needed = peak_under(0)
    peak_under(needed)


def test_a_result_that_does_not_fit_stays_pending_until_it_does(compiled):
    pool = cuda.MemoryPool()
    pool.set_limit(3 * MIB)
    with cuda.using_allocator(pool.malloc):
        first, second = xp.ones(MIB // 4) * 2, xp.ones(MIB // 4) * 3
        with pytest.raises(cuda.OutOfMemoryError):
            xp.evaluate(first, second)
        del first
        assert second[-1] == 3


def test_an_array_that_cannot_be_allocated_fails_at_its_call(uncompiled):
    pool = cuda.MemoryPool()
    pool.set_limit(3 * MIB)
    with cuda.using_allocator(pool.malloc):
        first = xp.ones(MIB // 4)
        with pytest.raises(cuda.OutOfMemoryError):
            first + 1
        assert first[0] == 1


COMPILING = """
    import os, signal, sys, time, gpuarray as xp
    from gpuarray._kernels import background
    a = xp.asarray([1.0, 2.0])
    def work(steps):
        x = a
        for _ in range(steps):
            x = xp.sin(x) + x
        return x.tolist()
    want = [work(steps) for steps in (2, 3, 4, 5) * 2]
    time.sleep(0.05)
"""
ENDINGS = {
    "exit": "print('done')",
    "interrupt": """
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        os.killpg(0, signal.SIGINT)
        time.sleep(60)
        sys.exit('not interrupted')
    except KeyboardInterrupt:
        background.wait_until_idle()
    with xp.explain(show=False) as report:
        assert work(5) == want[3]
    print('done' if len(report.launches) == 1 else report)
    """,
    "fork": """
    pending, on_cpu = a * 2 + 1, not xp.cuda.is_available()
    if (child := os.fork()) == 0:
        sys.exit(on_cpu and (pending.tolist(), work(3)) != ([3, 5], want[1]))
    background.wait_until_idle()
    print('done' if os.waitpid(child, 0)[1] == 0 and work(5) == want[3] else 'failed')
    """,
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_program_can_end_fork_or_be_interrupted_during_a_compile(tmp_path, ending):
    needs_compiler()
    script = textwrap.dedent(COMPILING) + textwrap.dedent(ENDINGS[ending])
    done = run(
        "import warnings\nwarnings.simplefilter('ignore', DeprecationWarning)" + script, tmp_path
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "done\n", "")
