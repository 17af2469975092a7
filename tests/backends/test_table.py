"""The table's contract, on the CPU at both warp widths and on a GPU where there is one."""

import ctypes
import functools
import os
import signal
import struct
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from gpuarray._backends import _cpu_table, cpu
from gpuarray._backends.interface import CompileError
from gpuarray._runtime import backend
from support.backend_table import FAILED, OUT_OF_MEMORY, Table, TableError

SOURCE = Path(__file__).with_name("blocks.cu").read_text()
NO_TIMING = 2

cpu_only = pytest.mark.parametrize("device", ["cpu32", "cpu64"], indirect=True)


@functools.cache
def compiled(compiler, target):
    return compiler.compile(SOURCE, target)


@functools.cache
def backend_named(name):
    if name == "cpu":
        return cpu.load()
    if (active := backend.active()).name == "cpu":
        pytest.skip("the tests are not running on a GPU")
    return active


class Device(Table):
    def __init__(self, name):
        on_cpu = name.startswith("cpu")
        self.backend = backend_named("cpu" if on_cpu else name)
        super().__init__(_cpu_table.table(int(name[3:])) if on_cpu else self.backend.table)
        self.width = self.properties().warp_size
        self.target = self.properties().target.decode()
        assert self.width == (64 if name == "cpu64" or self.target.startswith("gfx9") else 32)

    @property
    def compiler(self):
        return self.backend.compiler() or pytest.skip("there is no compiler")

    @property
    def image(self):
        return compiled(self.compiler, self.target)

    @functools.cached_property
    def module(self):
        return self.load(self.image)

    def run(self, kernel, blocks, module=None, stream=0):
        function = self.make("module_function", module or self.module, kernel.encode())
        result = np.empty(blocks * 256, np.uint64)
        address = self.make("memory_allocate", result.nbytes)
        try:
            self.call("fill_bytes", address, 0, result.nbytes, stream)
            self.launch(function, blocks, 256, struct.pack("P", address), stream=stream)
            self.call("copy_to_host", result.ctypes.data, address, result.nbytes, stream)
            self.call("stream_synchronize", stream)
        finally:
            self.call("memory_free", address)
        return result.astype(np.int64).reshape(blocks, 256)


@pytest.fixture(scope="module", params=["cpu32", "cpu64", "gpu"])
def device(request):
    return Device(request.param)


def positions(blocks):
    return np.arange(blocks * 256).reshape(blocks, 256)


def check_rotation(device, blocks, stream=0):
    expected = np.roll(positions(blocks), -5, axis=1)
    np.testing.assert_array_equal(device.run("rotate", blocks, stream=stream), expected)


@pytest.mark.parametrize("blocks", [1, 2, 3, 2000])
def test_every_thread_runs_once(device, blocks):
    expected = blocks * 10**6 + positions(blocks)
    np.testing.assert_array_equal(device.run("positions", blocks), expected)


@pytest.mark.parametrize("blocks", [1, 100])
def test_a_barrier_orders_shared_memory(device, blocks):
    check_rotation(device, blocks)


def test_shuffles_stay_within_a_warp(device):
    sums = positions(50).reshape(-1, device.width).sum(axis=1)
    np.testing.assert_array_equal(device.run("warp_sums", 50).ravel(), sums.repeat(device.width))


def test_warps_may_shuffle_different_numbers_of_times(device):
    warps = np.arange(256).reshape(-1, device.width)
    expected = np.concatenate([np.roll(warp, -turns) for turns, warp in enumerate(warps)])[::-1]
    np.testing.assert_array_equal(device.run("uneven", 3), [expected] * 3)


def test_nobody_waits_for_a_finished_thread(device):
    expected = np.pad((np.arange(100) ^ 3)[::-1], (0, 156))
    np.testing.assert_array_equal(device.run("leavers", 3), [expected] * 3)


def test_fma_rounds_once_and_nothing_else_is_fused(device):
    np.testing.assert_array_equal(device.run("fused", 1), [[0, 2] * 128])


def test_a_block_may_wait_for_an_earlier_one(device):
    np.testing.assert_array_equal(device.run("chain", 300), positions(300) // 256 + 1)


@cpu_only
def test_a_deadlock_is_an_error_and_later_launches_work(device):
    for _ in range(3):
        with pytest.raises(TableError, match="deadlock"):
            device.run("stuck", 500)
    check_rotation(device, 20)


def test_threads_may_launch_at_once(device):
    def work(blocks):
        stream = device.make("stream_create", 1, 0)
        for _ in range(5):
            check_rotation(device, blocks, stream)
        device.call("stream_destroy", stream)

    check_rotation(device, 1)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [1, 30, 50, 70]))


@cpu_only
def test_a_forked_child_can_launch(device):
    check_rotation(device, 100)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        try:
            signal.alarm(60)
            check_rotation(device, 100)
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize(
    ("grid", "block", "shared_bytes"),
    [
        (0, 256, 0),
        (2**31, 256, 0),
        ((1, 65536, 1), 256, 0),
        (1, 0, 0),
        (1, 1025, 0),
        (1, 256, 2**20),
    ],
)
def test_an_impossible_launch_is_refused(device, grid, block, shared_bytes):
    function = device.make("module_function", device.module, b"positions")
    with pytest.raises(TableError) as caught:
        device.launch(function, grid, block, bytes(8), shared_bytes)
    assert caught.value.status == FAILED
    check_rotation(device, 1)


def test_copies_carry_bytes_there_and_back(device):
    data = np.arange(1000, dtype=np.uint16)
    first, second = (device.make("memory_allocate", data.nbytes) for _ in range(2))
    assert first % 256 == second % 256 == 0
    device.call("copy_to_device", first, data.ctypes.data, data.nbytes, 0)
    device.call("fill_bytes", first + 2, 0xFF, 4, 0)
    device.call("copy_on_device", second, first, data.nbytes, 0)
    result = np.zeros_like(data)
    device.call("copy_to_host", result.ctypes.data, second, data.nbytes, 0)
    device.call("device_synchronize")
    data[1:3] = 0xFFFF
    np.testing.assert_array_equal(result, data)
    device.call("memory_free", first)
    device.call("memory_free", second)


def test_more_memory_than_there_is_is_refused_and_later_calls_work(device):
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    device.call("memory_info", ctypes.byref(free), ctypes.byref(total))
    assert 0 < free.value <= total.value
    for size in (total.value + 2**21, 2**50):
        with pytest.raises(TableError, match=str(size)) as caught:
            device.make("memory_allocate", size)
        assert caught.value.status == OUT_OF_MEMORY
    check_rotation(device, 1)


@cpu_only
def test_allocations_count_together_although_they_are_untouched(device):
    size = device.properties().total_memory * 6 // 10
    for _ in range(2):
        address = device.make("memory_allocate", size)
        with pytest.raises(TableError, match="may use"):
            device.make("memory_allocate", size)
        device.call("memory_free", address)


def test_pinned_memory_is_told_from_other_memory(device):
    pinned, plain = device.make("pinned_allocate", 4096), device.make("memory_allocate", 4096)
    pageable = np.zeros(8)
    addresses = [pinned, pinned + 4095, plain, pageable.ctypes.data]
    assert [device.output(ctypes.c_int, "is_pinned", a) for a in addresses] == [1, 1, 0, 0]
    device.call("pinned_free", pinned)
    device.call("memory_free", plain)


def test_only_recorded_timing_events_have_a_time(device):
    start, end, untimed = (device.make("event_create", flags) for flags in (0, 1, NO_TIMING))
    assert device.call("event_query", start) == 0
    device.call("event_record", start, 0)
    with pytest.raises(TableError, match="recorded"):
        device.output(ctypes.c_float, "event_elapsed", start, end)
    check_rotation(device, 10)
    for event in (untimed, end):
        device.call("event_record", event, 0)
    device.call("stream_wait_event", 2, end)
    device.call("event_synchronize", end)
    assert device.output(ctypes.c_float, "event_elapsed", start, end) > 0
    with pytest.raises(TableError, match="without timing"):
        device.output(ctypes.c_float, "event_elapsed", start, untimed)
    for event in (start, end, untimed):
        device.call("event_destroy", event)


@cpu_only
@pytest.mark.parametrize(
    ("create", "destroy", "uses"),
    [
        (("stream_create", 0, 0), "stream_destroy", ["stream_synchronize", "stream_query"]),
        (("event_create", 0), "event_destroy", ["event_synchronize", "event_query"]),
        (("memory_allocate", 8), "memory_free", ["pinned_free"]),
    ],
)
def test_a_destroyed_handle_is_refused(device, create, destroy, uses):
    handle = device.make(*create)
    device.call(destroy, handle)
    for use in [destroy, *uses]:
        with pytest.raises(TableError, match="live"):
            device.call(use, handle)


@pytest.mark.parametrize("ordinal", [-1, 1000])
def test_a_device_that_does_not_exist_is_refused(device, ordinal):
    with pytest.raises(TableError, match=f"no device {ordinal}"):
        device.call("device_synchronize", device=ordinal)


def test_images_loaded_one_after_another_stay_distinct(device):
    changed = device.compiler.compile(SOURCE.replace("1000000ull", "7ull"), device.target)
    modules = [device.load(image) for image in [device.image, changed] * 3]
    assert [device.run("positions", 1, module)[0, 0] for module in modules] == [10**6, 7] * 3


@cpu_only
def test_loading_keeps_no_file_open(device):
    image = device.image
    before = len(os.listdir("/proc/self/fd"))
    for _ in range(20):
        device.load(image)
    assert len(os.listdir("/proc/self/fd")) < before + 10


def test_a_module_opens_from_a_file(device, tmp_path):
    path = tmp_path / "module"
    with pytest.raises(TableError, match=str(path)):
        device.make("module_open", bytes(path))
    path.write_bytes(device.image)
    assert device.run("positions", 1, device.make("module_open", bytes(path)))[0, 0] == 10**6


def test_a_damaged_image_is_refused(device):
    if not (image := device.image).startswith(b"\x7fELF"):
        pytest.skip("an NVRTC that is older than the GPU gives PTX, which states no length")
    for damaged in (b"", b"not an image" * 20, image[:40], image[: len(image) // 2], image[:-1]):
        with pytest.raises(TableError, match="image"):
            device.load(damaged)


@pytest.mark.parametrize("name", ["absent", "malloc"])
def test_an_unknown_kernel_is_named(device, name):
    with pytest.raises(TableError, match=name):
        device.make("module_function", device.module, name.encode())


def test_a_compile_error_carries_the_log(device):
    with pytest.raises(CompileError, match="never_declared"):
        device.compiler.compile("int x = never_declared;", device.target)
