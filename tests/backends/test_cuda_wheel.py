"""A toolkit wheel with one small module, built for real and run against a mock driver."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ci.fatbins import read_module
from gpuarray._version import __version__
from support.mock_wheel import BACKEND, EACH_CALL, EACH_ENTRY, MockWheel

HERE = Path(__file__).parent
PACKAGE = "gpuarray_cuda13x"
CXX = shutil.which("c++")
NEEDS = ["include/cuda.h", "lib/libnvrtc.so.13", "lib/libnvfatbin.so.13"]

pytestmark = pytest.mark.skipif(
    not CXX
    or not all(any(Path(p, "nvidia/cu13", need).exists() for p in sys.path) for need in NEEDS),
    reason="needs the build requirements of wheels/cuda13x",
)


def tool(folder, *arguments, architectures="", sources=HERE, backend=BACKEND):
    settings = {"GPUARRAY_CACHE_DIR": str(folder / "cache"), "GPUARRAY_CUDA_ARCHS": architectures}
    options = ["--toolkit", "cuda13x", "--sources", sources, "--jobs", "2"]
    command = [sys.executable, "-B", backend / "toolkit_build", *options, *arguments]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    built = tool(folder, "package", folder / PACKAGE, architectures="80,120")
    assert built.returncode == 0, built.stderr
    headers = [tool(folder, "headers").stdout.strip()]
    return MockWheel(folder, "cuda13x", "cuda", "mock_driver.cpp", "libcuda.so.1", headers)


def test_a_fatbin_has_compressed_code_for_each_architecture_and_ptx_for_the_last(wheel):
    codes = read_module((wheel.package / "modules" / "blocks.fatbin").read_bytes())
    assert sorted(codes) == [("cubin", 80, "zstd"), ("cubin", 120, "zstd"), ("ptx", 120, "zstd")]


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        ("linux-x86_64", [75, 80, 90, 100, 120]),
        ("linux-aarch64", [75, 80, 87, 88, 90, 100, 110, 120]),
    ],
)
def test_only_the_arm_wheel_has_jetsons_code(tmp_path, platform, expected):
    (tmp_path / "a.cu").write_text('extern "C" __global__ void f() {}')
    done = tool(tmp_path, "package", "--platform", platform, tmp_path / "out", sources=tmp_path)
    assert done.returncode == 0, done.stderr
    codes = read_module((tmp_path / "out/modules/a.fatbin").read_bytes())
    assert sorted(code.architecture for code in codes if code.kind == "cubin") == expected


def test_a_matrix_that_leaves_a_gpu_of_the_toolkit_without_code_does_not_build(tmp_path):
    shutil.copytree(
        BACKEND.parents[1], core := tmp_path / "core", ignore=shutil.ignore_patterns("*.so")
    )
    matrix = core / "src/gpuarray/_matrix.py"
    matrix.write_text(matrix.read_text().replace("90, 100, 110", "90, 110"))
    done = tool(tmp_path, "package", tmp_path / "out", backend=core / "backends/gpu")
    assert "toolkits.cuda13x.architectures: NVRTC 13." in done.stderr
    assert "supports [100, 103" in done.stderr


def test_only_modules_whose_headers_changed_are_compiled_again(tmp_path):
    sources = tmp_path / "sources"
    sources.mkdir()
    for name in "ab":
        (sources / f"{name}.cu").write_text(f'#include "{sources / name}.cuh"')
        (sources / f"{name}.cuh").write_text(f'extern "C" __global__ void old_{name}() {{}}')
    assert "0 cached, 2 to compile" in tool(tmp_path, "report", sources=sources).stderr
    (sources / "b.cuh").write_text('extern "C" __global__ void new_b() {}')
    second = tool(tmp_path, "report", sources=sources)
    assert "1 cached, 1 to compile" in second.stderr
    assert "old_a" in second.stdout and "new_b" in second.stdout
    for entry in (tmp_path / "cache").rglob("*.gpuarray"):
        entry.write_bytes(entry.read_bytes()[:-30])
    assert "0 cached, 2 to compile" in tool(tmp_path, "report", sources=sources).stderr


@pytest.mark.parametrize(
    ("architectures", "source", "message"),
    [("hopper", "", "GPUARRAY_CUDA_ARCHS='hopper'"), ("35", "", "[35]"), ("90", "?", "a.cu(1)")],
)
def test_a_build_that_cannot_succeed_says_why(tmp_path, architectures, source, message):
    (sources := tmp_path / "sources").mkdir()
    (sources / "a.cu").write_text(source)
    done = tool(tmp_path, "package", tmp_path, architectures=architectures, sources=sources)
    assert done.returncode == 1
    assert message in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("before", "message"),
    [
        (f"import {PACKAGE} as p; p.__version__ = '0.0.1'", "is version 0.0.1"),
        (f"import {PACKAGE} as p; p.SOURCES_HASH = 'abc'", "kernel sources (abc and"),
        (f"import {PACKAGE}._table as t; t.abi = lambda: 0", "back-end table (0 and"),
        (f"import sys; sys.modules['{PACKAGE}._table'] = None", "is damaged"),
    ],
)
def test_a_mismatched_wheel_is_refused(wheel, before, message):
    (line,) = wheel.run(before=before)
    assert message in line
    assert f"gpuarray-cuda13x=={__version__}" in line or "wheels/cuda13x" in line


@pytest.mark.parametrize(
    ("mock", "message"),
    [
        ({"init": 100}, "no GPU"),
        ({"devices": 0}, "no GPU"),
        ({"init": 34}, "stub"),
        ({"init": 803}, "803"),
        ({"version": 12080}, "supports CUDA 12.8"),
        ({"capability": 70}, "no code for compute capability 7.0"),
        ({"capability": 90}, "GPUARRAY_CUDA_ARCHS"),
        ({"capability": 130}, "loaded"),
    ],
)
def test_the_machine_is_checked(wheel, mock, message):
    (line,) = wheel.run(**mock)
    assert message in line


def test_the_doctor_loads_nvrtc_and_notices_that_no_kernel_runs(wheel):
    done = wheel.python("-m", "gpuarray", "doctor", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["backend"]) == (1, "cuda13x")
    (library,) = report["trial"]["libraries"]
    assert (library["name"][:8], library["error"]) == ("NVRTC 13", "")
    assert "run precompiled kernels" in report["problems"][0]["cause"]


def test_loading_makes_no_context_and_loads_no_compiler(wheel):
    script = """
        print(table.properties().target.decode(), "nvrtc" in open("/proc/self/maps").read())
        log()
    """
    assert wheel.run(script) == ["sm_86 False"]


def test_each_entry_passes_its_arguments_on(wheel):
    calls = [f"{call} in 100" for call in EACH_CALL]
    assert wheel.run(EACH_ENTRY) == ["retain 0 in 0", "set 100 in 0", *calls]


def test_images_reach_the_driver_and_pinned_memory_is_told_from_any_other(wheel):
    script = """
        table.make("module_open", backend.module_path("blocks").encode())
        table.load(backend.compiler().compile("__global__ void f() {}", "sm_86"))
        table.make("pinned_allocate", 7)
        log()
        print([table.output(ctypes.c_int, "is_pinned", kind) for kind in (0, 1, 2)])
    """
    assert wheel.run(script)[2:] == [
        "load 80 in 100",
        "load 127 in 100",
        "pin 7 3 in 100",
        "[0, 1, 0]",
    ]


def test_another_librarys_context_is_put_back(wheel):
    script = """
        table.call("device_synchronize")
        mock.cuCtxSetCurrent(ctypes.c_void_p(777))
        mock.mock_log()
        table.call("device_synchronize")
        table.call("device_synchronize", device=1)
        log()
    """
    assert wheel.run(script) == [
        *("set 100 in 777", "synchronize in 100", "set 777 in 100"),
        *("retain 1 in 777", "set 101 in 777", "synchronize in 101", "set 777 in 101"),
    ]


def test_failures_have_their_status_and_their_values(wheel):
    script = """
        mock.mock_fail(2); attempt(table.make, "memory_allocate", 12345)
        mock.mock_fail(0); attempt(table.make, "memory_allocate", 1)
        mock.mock_fail(600); attempt(table.call, "stream_query", 0)
        mock.mock_fail(4); attempt(table.call, "memory_free", 4096)
        mock.mock_fail(0); attempt(table.call, "device_synchronize", device=2)
        attempt(table.load, open(backend.module_path("blocks"), "rb").read()[:-1])
        attempt(table.load, backend.compiler().compile("__global__ void f() {}", "sm_86")[:-1])
        mock.mock_fail(700); attempt(table.call, "stream_synchronize", 0)
    """
    full, later, busy, at_exit, absent, *short, fault, advice = wheel.run(script)
    assert full.startswith("2 ") and "12345 bytes" in full
    assert (later, busy, at_exit) == ("4096", "1", "0")
    assert fault.startswith("3 ") and "700" in fault and "compute-sanitizer" in advice
    assert "no device 2" in absent
    assert ["not a whole" in line for line in short] == [True, True]


def test_a_forked_child_gets_an_error_and_leaves_the_driver_alone(wheel):
    script = """
        address = table.make("memory_allocate", 1)
        mock.mock_log()
        if os.fork() == 0:
            attempt(table.call, "device_synchronize")
            attempt(table.call, "memory_free", address)
            log()
            sys.exit()
        print(os.wait()[1], table.call("device_synchronize"))
    """
    used, freed, parent = wheel.run(script)
    assert "forked" in used and "spawn" in used
    assert (freed, parent) == ("0", "0 0")
