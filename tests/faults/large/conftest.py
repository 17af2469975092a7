import fcntl
import gc
import zlib

import pytest

import gpuarray as xp
from support import large
from support.large import PERIOD, SIDE, WRAP, Sawtooth
from support.tiers import jit_mode, needs_compiler


@pytest.fixture
def turn(tmp_path_factory):
    """The workers of a parallel run take turns, or each would see the same memory as free."""
    with open(tmp_path_factory.getbasetemp().parent / "large.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
        gc.collect(1)
        xp.get_default_memory_pool().free_all_blocks()


@pytest.fixture
def room(request):
    """`room(n)` skips the test unless a GPU has `n` times 4 GiB free."""
    if not large.is_feasible():
        pytest.skip("on the CPU it takes minutes")
    request.getfixturevalue("turn")

    def require(copies):
        free = xp.cuda.Device().mem_info[0] + xp.get_default_memory_pool().total_bytes()
        if free < copies * WRAP * 1.02:
            pytest.skip(f"needs {4 * copies:.0f} GiB of free memory")

    return require


@pytest.fixture(params=["tier0", "tier1"])
def tier(request):
    if request.param == "tier1":
        needs_compiler()
    with jit_mode("off" if request.param == "tier0" else "blocking"):
        yield


@pytest.fixture(
    params=[
        pytest.param(WRAP + WRAP // 256, id="past_u32"),
        pytest.param(WRAP // 2 + WRAP // 256, id="past_i32", marks=pytest.mark.thorough),
        # The most that the kernels with 32-bit indices are given.
        pytest.param(WRAP // 2 - 17 * SIDE, id="within_i32", marks=pytest.mark.thorough),
    ]
)
def size(request):
    return request.param


@pytest.fixture
def saw(room, size, request):
    """Its phase differs between tests, so that what one leaves in memory fails the next."""
    room(1.5)
    made = Sawtooth(size, zlib.crc32(request.node.nodeid.encode()) % PERIOD)
    yield made
    del made.array  # pytest holds a fixture's value until all have ended
