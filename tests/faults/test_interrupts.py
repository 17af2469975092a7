"""Ctrl-C. The CPU back end never has queued work, so its waits are tested on the lagging one."""

import gc
import inspect
import itertools
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import gpuarray as xp
from gpuarray import cuda
from gpuarray._core import dlpack, kernel
from support.breakable import machine_for
from support.tiers import needs_compiler

PRESSING = "from support.interrupting import busy, ctrl_c"


@pytest.fixture
def machine(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TABLES_FOLDER", str(tmp_path_factory.getbasetemp()))
    needs_compiler()
    if dlpack.device_kind() == dlpack.ROCM:
        pytest.skip("only an NVIDIA GPU's stream can be held")
    return machine_for("native", tmp_path, tmp_path_factory)


def lagging():
    return "" if cuda.is_available() else "import support.lagging_backend"


def test_every_wait_ends_and_leaves_the_library_sound(machine):
    cases = Path(__file__).with_name("interrupt_cases.py")
    arguments = ["-q", "-x", "-p", "no:cacheprovider", str(cases)]
    script = f"import pytest\nsys.exit(pytest.main({arguments}))"
    # A driver holds up launches while another thread loads a kernel.
    lines, _ = machine.run(lagging(), script, GPUARRAY_JIT="off")
    assert " passed" in lines[-1]


def is_interrupted(action, calls):
    """Raises `KeyboardInterrupt` at the entry of a Python function, after so many others."""
    left = itertools.count(calls, -1)

    def watch(frame, event, _):
        if event == "call" and not frame.f_code.co_flags & inspect.CO_GENERATOR and not next(left):
            raise KeyboardInterrupt

    gc.disable()  # a destructor would swallow it
    sys.setprofile(watch)
    try:
        action()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
        gc.enable()
    return False


@pytest.mark.parametrize(
    "write",
    [
        lambda np, a: np.add(a[1:], a[:-1], out=a[1:]),
        lambda np, a: np.cumsum(a, out=a),
        lambda np, a: a.sort(),
    ],
    ids=["deferred", "scan", "sort"],
)
def test_a_write_happens_once_or_not_at_all_and_deferred_work_stays_right(write):
    old = np.arange(600, 0, -1) % 97 * 2
    write(np, new := old.copy())
    write(xp, a := xp.asarray(old))  # so that no import is interrupted
    xp.evaluate(a * 3)
    for calls in itertools.count():
        kernel.forget_kernels()  # finding one is where deferred work can be interrupted
        a = xp.asarray(old // 2) * 2
        reader = a * 3
        if not is_interrupted(lambda a=a: (write(xp, a), xp.evaluate(a)), calls):
            break
        assert a.tolist() in (old.tolist(), new.tolist())
        assert np.array_equal(reader.get(), old * 3)
    assert calls > 3 and np.array_equal(a.get(), new)


def test_a_kernel_that_has_started_gives_its_whole_result(machine):
    script = '''
        wait_and_count = xp.RawKernel("""
            extern "C" __global__ void count(volatile int* go, int* out) {
              for (long long start = clock64(); !*go && clock64() - start < 5000000000;) {}
              out[blockIdx.x] = blockIdx.x + 1;
            }""", "count")
        go, out = cuda.zeros_pinned(1, "i4"), xp.zeros(64, "i4")
        wait_and_count.compile()
        try:
            with ctrl_c(0.3, then=lambda: go.fill(1)):
                wait_and_count((64,), (1,), (go.ctypes.data, out))
                cuda.Device().synchronize()
        except KeyboardInterrupt:
            print(out.tolist() == list(range(1, 65)))
    '''
    assert machine.run(PRESSING, script) == (["True"], "")


def test_what_a_kernel_prints_appears_by_the_end_of_a_wait(machine):
    if not cuda.is_available():
        pytest.skip("a kernel on the CPU prints at once")
    script = """
        import ctypes
        say = xp.RawKernel('extern "C" __global__ void say() { printf("kernel"); }', "say")
        a, stream = xp.ones(1), cuda.get_current_stream()
        for wait in stream.synchronize, a.get, lambda: stream.record().synchronize():
            say((1,), (1,), ())
            wait()
            ctypes.CDLL(None).fflush(None)
            print(flush=True)
    """
    assert machine.run(script) == (["kernel"] * 3, "")


def test_an_interrupt_that_nothing_catches_ends_the_process_before_the_kernel(machine):
    script = """
        import time
        a, index = xp.ones(1000), xp.asarray([1])
        float(a[index].sum())
        kept = [cuda.Memory(64), cuda.MemoryPool().malloc(64), cuda.empty_pinned(1000)]
        hold = busy(cuda.Stream.null)
        hold.__enter__()
        import ctypes
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(hold))  # so that it is never released
        kept[1].memset_async(0, 64)
        a.get(out=kept[2], blocking=False)
        print(time.time(), flush=True)
        with ctrl_c():
            float(a[index].sum())
    """
    lines, errors = machine.run(
        lagging(), PRESSING, script, status=-signal.SIGINT, GPUARRAY_JIT="off"
    )
    assert time.time() - float(lines[0]) < (4 if cuda.is_available() else 9)
    assert errors.count("Traceback") == 1 and errors.endswith("KeyboardInterrupt\n")


def test_a_compile_ends_and_the_next_one_works(machine):
    script = """
        from gpuarray._backends import rtc
        def kernel(name, terms):
            body = "".join(f"x = x * x + {n}; if (x < a[{n}]) a[1] += x;" for n in range(terms))
            source = 'extern "C" __global__ void %s(float* a) { float x = 2; %s *a = x; }'
            return xp.RawKernel(source % (name, body), name)
        a, slow = xp.zeros(2, "f4"), kernel("slow", 20000)
        kernel("first", 0)((1,), (1,), (a,))
        try:
            with ctrl_c(0.5):
                slow.compile()
        except KeyboardInterrupt:
            kernel("next", 1)((1,), (1,), (a,))
            print(a.tolist(), rtc.gate._inside == cuda.is_available())
            raise
    """
    lines, _ = machine.run(PRESSING, script, status=-signal.SIGINT)
    assert lines == ["[4.0, 0.0] True"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a shell")
def test_an_interrupted_compiler_leaves_none_of_its_programs_running(machine):
    script = """
        import select
        from gpuarray._backends import commands
        os.mkfifo("held")
        reader = os.open("held", os.O_RDONLY | os.O_NONBLOCK)
        await_reader = "head -c 2000000 /dev/zero"  # more than a pipe holds
        program = f"{await_reader}; (kill -INT $PPID; exec sleep 30) > held & wait"
        try:
            commands.run(["sh", "-c", program], "CXX")
        except KeyboardInterrupt:
            print(select.select([reader], [], [], 20)[0] == [reader])
    """
    handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    assert machine.run(handler, script) == (["True"], "")
