"""A user's kernel faults: one error explains it, later ones recall it, and the exit is quiet."""

import ctypes
import shutil
import signal

import pytest

from support.breakable import BELONGINGS, machine_for
from support.tiers import needs_compiler

FAULTY = '''
SOURCE = """extern "C" __global__ void faulty(int kind, int* x) {
  if (kind == 0) x[threadIdx.x] = 1;
  if (kind == 1) *(volatile int*)((char*)x + 1) = 1;
  if (kind == 2) __trap();
  assert(kind != 3);
  if (kind == 4) __syncthreads(), x[0] = x[1] / x[2];
  for (volatile int* p = x; kind == 6; ++p) *p = 1;
  if (kind == 5) printf("<%s>", (char*)x);
}"""
module = xp.RawModule(path="kernels.ptx") if IS_MOCK else xp.RawModule(code=SOURCE)
faulty = module.get_function("faulty")

def fault(kind=0, x=np.uintp(64), blocks=1):
    faulty((blocks,), (1,), (np.int32(kind), x))
'''
NO_CORE = "import ctypes, resource, signal; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))"
SENT = "os.kill(os.getpid(), signal.SIGSEGV)"
WAIT = "cuda.Device().synchronize()"
# C's and Python's buffered files, and a native handler that runs after the driver's.
UNFINISHED = """
    import atexit, ctypes
    libc = ctypes.CDLL(None)
    libc.strdup.restype = libc.fopen.restype = words = ctypes.c_void_p
    libc["__cxa_atexit"](libc.puts, words(libc.strdup(b"native handler")), None)
    libc.fputs(b"from C", words(libc.fopen(b"c.txt", b"w")))
    (unclosed := open("python.txt", "w")).write("from Python")
    warnings.filterwarnings("ignore", category=ResourceWarning)
    atexit.register(print, "Python's handler")
"""


@pytest.fixture(params=["native", "mock"])
def machine(request, tmp_path, tmp_path_factory):
    machine = machine_for(request.param, tmp_path, tmp_path_factory)
    if machine.kind == "rocm":
        pytest.skip("ROCm's runtime may end the process itself")
    if machine.kind != "mock":
        needs_compiler()
    if machine.kind == "cpu" and hasattr(ctypes.CDLL(None), "__asan_init"):
        pytest.skip("the sanitizer reports the fault instead")
    return machine


def only(*kinds):
    """Narrows `machine`, without building a mock that would not be used."""

    def decorate(test):
        which = {"mock" if kind == "mock" else "native" for kind in kinds}
        marked = pytest.mark.usefixtures("of_its_kind")(test)
        marked.kinds = kinds
        return pytest.mark.parametrize("machine", sorted(which), indirect=True)(marked)

    return decorate


@pytest.fixture
def of_its_kind(request, machine):
    if machine.kind not in request.function.kinds:
        pytest.skip(f"does not apply to {machine.kind}")


def thorough(*values, **options):
    return pytest.param(*values, marks=pytest.mark.thorough, **options)


def explains(text):
    words = ("A kernel faulted:", "must restart", "GPUARRAY_SYNC=1", "-lineinfo", "sanitizer")
    return all(word in text for word in words)


def recalls(text):
    return "faulted earlier" in text and "must restart" in text and len(text) < 220


def is_quiet(machine, errors):
    """NVIDIA's driver can hang the exit if a thread ends after the fault. One line says so."""
    gave_up = errors.startswith("gpuarray: the exit") and errors.count("\n") == 1
    return errors == "" or (machine.kind == "cuda" and gave_up)


@pytest.mark.parametrize("ending", [thorough(""), "drop_everything()"])
def test_one_error_explains_then_every_route_fails_and_the_exit_is_quiet(machine, ending):
    script = f"""
        print(attempt(lambda: (fault(), {WAIT})))
        for name, route in ROUTES.items():
            print(attempt(route), name)
        {ending}
    """
    (first, *later), errors = machine.run(BELONGINGS, FAULTY, script)
    assert explains(first) and first.startswith("700 ")
    assert len(later) > 20
    assert not [line for line in later if not (recalls(line) and line.startswith("700 "))]
    assert is_quiet(machine, errors), errors


def has_finished_its_files(machine):
    texts = [(machine.folder / name).read_text() for name in ("c.txt", "python.txt")]
    return texts == ["from C", "from Python"]


def test_the_exit_after_a_fault_runs_every_handler_and_keeps_its_status(machine):
    script = f"attempt(lambda: (fault(), {WAIT})); sys.exit(7)"
    lines, errors = machine.run(UNFINISHED, FAULTY, script, status=7)
    assert (lines, errors) == (["Python's handler", "native handler"], "")
    assert has_finished_its_files(machine)


@only("mock")
@pytest.mark.thorough
def test_an_exit_that_the_driver_hangs_is_given_up_with_its_status_and_files(machine):
    script = f"attempt(lambda: (fault(), {WAIT})); sys.exit(7)"
    lines, errors = machine.run(UNFINISHED, FAULTY, script, status=7, MOCK_HANGS_AT_EXIT="1")
    assert lines == ["Python's handler"] and has_finished_its_files(machine)
    assert errors.startswith("gpuarray: the exit") and errors.count("\n") == 1


def test_an_uncaught_fault_is_one_traceback_which_under_sync_shows_the_launch(machine):
    script = "with cuda.Stream():\n    fault()\nprint('not reached')"
    lines, errors = machine.run(BELONGINGS, FAULTY, script, status=1, GPUARRAY_SYNC="1")
    assert not lines and explains(errors) and "faulty((blocks,)" in errors
    assert errors.count("Traceback") == errors.count("faulted") == 1


@only("cuda", "mock")
def test_a_fault_in_a_stream_block_is_one_traceback_though_work_is_deferred(machine):
    script = """
        with cuda.Stream():
            a = xp.asarray([1.0])
            pending = a + 1
            fault()
            a.get()
    """
    _, errors = machine.run(FAULTY, script, status=1)
    assert explains(errors) and errors.count("Traceback") == 1


@only("cuda", "mock")
@pytest.mark.parametrize(
    "finder",
    [
        "drop_everything(); xp.asarray([1]).get()",
        "BLAS.failed('cublasSgemm', 13, 0, False) if IS_MOCK else square @ square",
        "BLAS.failed('cublasCreate', 3, 0, False) if IS_MOCK else xp.fft.fft(a[:77])",
        "module.get_function('idle') if IS_MOCK else xp.linalg.inv(square)",
        "tiers.compile_later(COPY_KERNEL, 0, print); background.wait_until_idle(); a.get()",
    ],
    ids=["destructor", "library", "library's memory", "module or solver", "background"],
)
def test_a_fault_is_neither_lost_nor_mislabelled_by_whatever_meets_it_first(machine, finder):
    script = f"""
        import time, types
        from gpuarray._kernels import background, tiers
        from gpuarray._providers.vendor.library import BLAS

        COPY_KERNEL = types.SimpleNamespace(name="a copy")
        tiers.compile_now = lambda signature, device: cuda.Memory(8) and None

        def find():
            {finder}

        fault()
        time.sleep(0 if IS_MOCK else 1)
        print(attempt(lambda: (find(), {WAIT})))
    """
    (line,), errors = machine.run(BELONGINGS, FAULTY, script)
    assert explains(line) and is_quiet(machine, errors), errors


@only("cuda", "mock")
def test_a_fault_that_nobody_waited_for_is_printed_once_at_exit(machine):
    _, errors = machine.run(BELONGINGS, FAULTY, "with queues[1]: fault()")
    assert explains(errors) and len(errors.splitlines()) == 1


@only("cuda", "mock")
@pytest.mark.parametrize(("kind", "status"), [thorough(1, 716), thorough(2, 719), (3, 710)])
def test_a_misaligned_address_a_trap_and_an_assert_are_faults_too(machine, kind, status):
    script = f"print(attempt(lambda: (fault({kind}, xp.empty(9, 'i')), {WAIT})))"
    (line,), _ = machine.run(FAULTY, script, MOCK_FAULT=str(status))
    assert explains(line) and line.split()[0] in (str(status), "715")


def test_a_pool_hears_of_a_fault_in_its_worker(machine):
    script = """
        import multiprocessing

        def work():
            x = xp.asarray([1])
            exec(KERNEL, globals())
            fault()
            return x

        with multiprocessing.get_context("fork").Pool(1) as pool:
            try:
                pool.apply_async(work).get(60)
            except Exception as error:
                print(error)
    """
    (line,), errors = machine.run(f"KERNEL = {FAULTY!r}", script)
    assert "A kernel faulted: " in line and errors == ""


@only("cuda")
def test_the_sanitizer_names_the_line_of_the_kernel(machine):
    if not (tool := shutil.which("compute-sanitizer")):
        pytest.skip("needs compute-sanitizer")
    source = FAULTY.replace("code=SOURCE", "code=SOURCE, options=('-lineinfo',)")
    lines, _ = machine.run(source, f"fault(); {WAIT}", command=[tool], status=None)
    assert any("faulty" in line and line.endswith("kernel.cu:2") for line in lines), lines


@only("cpu")
@pytest.mark.parametrize(
    "launch",
    [
        "fault(blocks=100_000)",
        thorough("xp.RawKernel(SOURCE, 'faulty', enable_cooperative_groups=True)(5, 40, (4, 64))"),
        thorough("xp.ElementwiseKernel('int64 p', 'int32 y', 'y = *(int*)p')(xp.full(9, 64))"),
    ],
)
def test_on_the_cpu_a_fault_is_caught_on_any_thread_and_skeleton(machine, launch):
    (line,), errors = machine.run(FAULTY, f"print(attempt(lambda: {launch}))")
    assert explains(line) and "at 0x4" in line and errors == ""


@only("cpu")
@pytest.mark.thorough
def test_on_the_cpu_a_kernel_that_overwrites_the_heap_is_still_blamed(machine):
    _, errors = machine.run(FAULTY, NO_CORE, "fault(6, xp.zeros(9, 'i'))", status=None)
    assert "kernel faulted" in errors


@only("cpu")
def test_on_the_cpu_a_division_that_overflows_fails_only_its_launch(machine):
    script = """
        x = xp.asarray([0, -(2**31), -1], "i")
        print(attempt(lambda: fault(4, x)), x.get()[2])
    """
    (line,), _ = machine.run(FAULTY, script)
    # AArch64 gives a result instead.
    assert line.endswith(("division overflowed -1", "worked -1"))


@only("cpu")
@pytest.mark.parametrize(
    ("crash", "handler"),
    [
        *(("ctypes.string_at(8)", "1"), thorough("ctypes.string_at(8)", "")),
        *((SENT, ""), thorough(SENT, "1")),
        *(("fault(5)", ""), thorough("fault(5)", "1")),
    ],
)
def test_on_the_cpu_other_crashes_still_end_the_process_and_reach_faulthandler(
    machine, crash, handler
):
    parts = FAULTY, NO_CORE, crash
    _, errors = machine.run(*parts, status=-signal.SIGSEGV, PYTHONFAULTHANDLER=handler)
    assert ("Fatal Python error" in errors) == bool(handler)
    assert ("inside the C library" in errors) == (crash == "fault(5)")
