"""Forked and spawned processes. A GPU's child gets an error, and the CPU's just works."""

import pytest

from support.breakable import BELONGINGS, machine_for
from support.tiers import needs_compiler

IN_CHILD = """
def in_child(action, ending=lambda: os._exit(0), expected=0):
    sys.stdout.flush()
    if (child := os.fork()) == 0:
        print(attempt(action), flush=True)
        ending()
    assert (status := os.waitpid(child, 0)[1]) == expected << 8, status
"""


@pytest.fixture(params=["native", "mock"])
def machine(request, tmp_path, tmp_path_factory):
    return machine_for(request.param, tmp_path, tmp_path_factory)


def is_expected(machine, line):
    if machine.kind == "cpu":
        return line.endswith("worked")
    return all(word in line for word in ("was forked", "spawn", "forkserver", "first use"))


def test_a_child_fails_clearly_by_every_route_or_ends_quietly_and_the_parent_goes_on(machine):
    if machine.kind != "mock":
        needs_compiler()
    script = """
        source_kernel()((1,), (1,), (np.int32(0),))
        for name, route in ROUTES.items():
            print(name, end=": ")
            in_child(route)
        in_child(lambda: None, sys.exit)
        in_child(drop_everything, sys.exit)
        in_child(lambda: attempt(deferred.get), lambda: sys.exit(7), 7)
        assert {attempt(route) for route in ROUTES.values()} == {"worked"}
        assert (a.get() == np.arange(1000)).all()
        assert IS_MOCK or (deferred.get() == np.arange(1000) * 2 + 1).all()
    """
    lines, errors = machine.run(BELONGINGS, IN_CHILD, script)
    assert len(lines) > 20 and not [line for line in lines[:-3] if not is_expected(machine, line)]
    assert (lines[-3:], errors) == (["worked"] * 3, "")


def test_a_child_does_not_write_to_the_pinned_memory_of_its_parent_s_next_download(machine):
    script = """
        import ctypes
        from gpuarray._runtime import pinned_slots

        a, index = xp.asarray([1.0, 2.0]), xp.asarray([1])
        a[index].get()
        ctypes.memset(slot := pinned_slots.take(0), 7, 8)
        pinned_slots.give_back(0, slot)
        in_child(lambda: a[index])
        assert set(ctypes.string_at(slot, 8)) == {7}
    """
    (line,), errors = machine.run(IN_CHILD, script)
    assert is_expected(machine, line) and errors == ""


def test_on_the_cpu_a_child_hears_of_its_own_kernels_errors_and_not_of_its_parent_s(machine):
    if machine.kind != "cpu":
        pytest.skip("only the CPU back end works in a child")
    script = """
        def is_raised():
            a[outside]
            try:
                cuda.Device().synchronize()
            except IndexError:
                print("raised")

        a, outside = xp.ones(3), xp.asarray([9])
        is_raised()
        in_child(is_raised)
        in_child(lambda: a[outside], sys.exit)
        a[outside]
        in_child(lambda: None, sys.exit)
    """
    lines, errors = machine.run(IN_CHILD, script)
    assert lines == ["raised", "raised", *["worked"] * 3]
    assert errors.count("IndexError") == 2  # the second child's, and the parent's


def test_imports_are_no_use_of_the_device_but_a_query_is(machine):
    script = """
        import importlib
        for name in "fft linalg random jit profiler scipy.sparse scipy.ndimage nn".split():
            importlib.import_module(f"gpuarray.{name}")
        xp.RawKernel("", "unused"), xp.ElementwiseKernel("T x", "T y", "y = x"), cuda.Device(0)
        xp.random.seed(1), xp.get_default_memory_pool()

        def use():
            assert xp.asarray([1, 2]).get().tolist() == [1, 2]

        in_child(use)
        cuda.runtime.getDeviceCount()
        in_child(use)
    """
    (before, after), errors = machine.run(IN_CHILD, script)
    assert (before, errors) == ("worked", "") and is_expected(machine, after)


POOLS = """
    import multiprocessing, subprocess

    def echo(x):
        return x, x * 2

    def inherited(_):
        return [a]

    def check(pool):
        for x, doubled in pool.map_async(echo, [a, a[:2]]).get(60):
            assert type(x) is xp.ndarray and x.get().tolist() == [1, 2, 3][: len(x)]
            assert IS_MOCK or (doubled.get() == 2 * x.get()).all()
"""


def test_pools_pass_arrays_both_ways_and_never_hang(machine):
    script = """
        if __name__ == "__main__":
            with multiprocessing.get_context("fork").Pool(1) as early:
                a = xp.asarray([1, 2, 3])
                check(early)
            for method in "spawn", "forkserver":
                with multiprocessing.get_context(method).Pool(1) as pool:
                    check(pool)
            with multiprocessing.get_context("fork").Pool(1) as late:
                print(attempt(lambda: check(late)))
                try:
                    late.apply_async(inherited, [0]).get(60)
                    print("worked")
                except multiprocessing.pool.MaybeEncodingError as error:
                    print(error)
            subprocess.run([sys.executable, "-S", "-c", ""], preexec_fn=os.getpid, check=True)
            assert a.get().tolist() == [1, 2, 3]
    """
    lines, errors = machine.run(POOLS, script)
    assert [is_expected(machine, line) for line in lines] == [True, True], lines
    assert errors == ""


def test_a_child_does_not_hang_on_what_other_threads_held(machine):
    script = """
        import signal, threading, time
        from gpuarray._backends import selection
        from gpuarray.fft.config import get_plan_cache

        def select(original=selection.select):
            is_held.set()
            time.sleep(0.2)
            return original()

        def hold():
            with rng.bit_generator.lock, cache._lock, cache._making:
                is_held.set()
                threading.Event().wait()

        def briefly(action):
            in_child(lambda: (signal.alarm(60), action()))

        selection.select, is_held = select, threading.Event()
        threading.Thread(target=cuda.runtime.getDeviceCount).start()
        is_held.wait()
        briefly(lambda: xp.asarray([1]))
        rng, cache, is_held = xp.random.default_rng(1), get_plan_cache(), threading.Event()
        x = xp.asarray(np.ones(8, "D"))
        threading.Thread(target=hold, daemon=True).start()
        is_held.wait()
        briefly(lambda: rng.random(3))
        briefly(lambda: (cache.clear(), x.get() if IS_MOCK else xp.fft.fft(x)))
    """
    lines, errors = machine.run(IN_CHILD, script)
    assert [is_expected(machine, line) for line in lines] == [True] * 3, lines
    assert errors == ""
