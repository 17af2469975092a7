"""An array dies while another stream still has to read it. runtime/test_races.py has raw memory.

Each test gets wrong values if the memory is reused early, on a GPU or on the lagging back end.
"""

import numpy
import pytest

import gpuarray as xp
from gpuarray import cuda
from gpuarray._runtime.ordered import finish_frees
from support.device_bytes import delay, in_thread
from support.tiers import needs_compiler

N = 48
HOST = numpy.random.default_rng(0).integers(1, 9, (N, N)) + 99.0 * numpy.eye(N)
_negate = xp.ElementwiseKernel("T x", "T y", "y = -x", "negate")
_copy = xp.RawKernel(
    """
    extern "C" __global__ void copy(const double* x, double* y) {
      y[blockIdx.x * blockDim.x + threadIdx.x] = x[blockIdx.x * blockDim.x + threadIdx.x];
    }
    """,
    "copy",
)


def _raw_kernel(a):
    result = xp.empty_like(a)
    _copy((N,), (N,), (a, result))
    return result


def _download(a):
    return a.get(out=cuda.empty_like_pinned(a), blocking=False)


def _assign(a):
    result = xp.zeros((N, N))
    result[xp.arange(N)] = a
    return result


# What the reader does, and what NumPy does for it if that differs. None of them waits.
READS = {
    "copy": (lambda a: a.copy(),),
    "view": (lambda a: a[3:, ::-2].T.copy(),),
    "other dtype": (lambda a: a.view("i8") >> 40,),
    "chain": (lambda a: a * a[0] + 1,),
    "reduction of a chain": (lambda a: (a * a).sum(0),),
    "scan": (lambda a: a.cumsum(1),),
    "sort": (lambda a: numpy.sort(a, 0),),
    "join": (lambda a: numpy.concatenate([a, a]),),
    "gather": (lambda a: a[[4, 1, 4]],),
    "scatter": (_assign, numpy.copy),
    "product": (lambda a: a @ a,),
    "transform": (numpy.fft.rfft,),
    "download": (_download, numpy.copy),
    "elementwise kernel": (_negate, numpy.negative),
    "raw kernel": (_raw_kernel, numpy.copy),
}


@pytest.fixture(params=["MemoryPool", "MemoryAsyncPool"])
def allocator(request):
    try:
        pool = getattr(cuda, request.param)()
        pool.malloc(1)
    except cuda.runtime.CUDARuntimeError as error:
        pytest.skip(str(error))
    return pool.malloc


@pytest.fixture
def home():
    return cuda.Stream(non_blocking=True)


@pytest.fixture
def reader():
    return cuda.Stream(non_blocking=True)


def made_on(stream, allocator):
    """In a list, so that whoever empties that frees it."""
    with stream, cuda.using_allocator(allocator):
        box = [xp.array(HOST)]
    stream.synchronize()
    return box


def overwrite_free_memory(stream, allocator):
    finish_frees(cuda.get_device_id())  # the driver's pool reuses a block once its free has run
    with stream, cuda.using_allocator(allocator):
        blocks = [xp.full((N, N), -1.0) for _ in range(4)]
    stream.synchronize()
    return blocks


def check(result, reader, desired):
    reader.synchronize()
    numpy.testing.assert_allclose(xp.asnumpy(result), desired, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("name", READS)
def test_the_reader_sees_the_values_of_an_array_that_was_freed(name, allocator, home, reader):
    if "kernel" in name:
        needs_compiler()
    read, model = READS[name][0], READS[name][-1]
    for _ in range(2):  # the first turn loads kernels and makes plans, which may wait
        box = made_on(home, allocator)
        with reader:
            delay(reader)
            result = read(box.pop())
        overwrite_free_memory(home, allocator)
        check(result, reader, model(HOST))


def test_a_result_that_is_computed_only_after_the_free_sees_them(allocator, home, reader):
    box = made_on(home, allocator)
    with reader:
        delay(reader)
        result = box.pop() * 2 + 1
        in_thread(lambda: overwrite_free_memory(home, allocator))
        xp.evaluate(result)
        in_thread(lambda: overwrite_free_memory(home, allocator))
    check(result, reader, HOST * 2 + 1)


@pytest.mark.parametrize("last_use", [lambda a: a + 1, lambda a: a.astype("i8")])
def test_the_last_use_at_home_does_not_take_over_the_memory(allocator, home, reader, last_use):
    box = made_on(home, allocator)
    with reader:
        delay(reader)
        result = box[0].copy()
    with home, cuda.using_allocator(allocator):
        kept = last_use(box.pop())
    check(kept, home, last_use(HOST))
    check(result, reader, HOST)


def test_a_result_that_was_pending_in_another_thread_outlives_its_array(allocator, home, reader):
    def read():
        with reader:
            delay(reader)
            return box.pop().copy()

    with home, cuda.using_allocator(allocator):
        box = [xp.array(HOST) * 2]
        result = in_thread(read)
    overwrite_free_memory(home, allocator)
    check(result, reader, HOST * 2)


@pytest.mark.parametrize("elsewhere", ["made", "read", "freed"])
def test_a_thread_that_has_ended_may_have_done_any_part(allocator, home, reader, elsewhere):
    def do(part, function):
        return in_thread(function) if part == elsewhere else function()

    def read():
        with reader:
            delay(reader)
            return box[0][::-1].copy()

    box = do("made", lambda: made_on(home, allocator))
    result = do("read", read)
    do("freed", box.clear)
    overwrite_free_memory(home, allocator)
    check(result, reader, HOST[::-1])


@pytest.mark.parametrize("release", ["free_all_blocks", "growth"])
def test_a_pool_releases_no_memory_that_is_still_read(home, reader, release):
    """Its source hands the memory out again at once, where the driver would wait."""
    source = cuda.MemoryPool()
    pool = cuda.MemoryPool(source.malloc)
    with home, cuda.using_allocator(pool.malloc):
        box = [xp.empty(8 << 20)[: N * N].reshape(N, N)]
        box[0].set(HOST)
    home.synchronize()
    with reader:
        delay(reader)
        result = box.pop().copy()
    with home:
        pool.free_all_blocks() if release == "free_all_blocks" else pool.malloc(65 << 20)
    assert source.used_bytes() in (0, 65 << 20)
    with home:
        source.malloc(64 << 20).memset(255, HOST.nbytes)
    check(result, reader, HOST)
