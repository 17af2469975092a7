"""A toolkit wheel with one small module, built for real and run against a mock driver."""

import json
import os
import shutil
import struct
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

from gpuarray._version import __version__

HERE = Path(__file__).parent
BACKEND = HERE.parents[1] / "core" / "backends" / "cuda"
PACKAGE = "gpuarray_cuda13x"
CXX = shutil.which("c++")
NEEDS = ["include/cuda.h", "lib/libnvrtc.so.13", "lib/libnvfatbin.so.13"]

pytestmark = pytest.mark.skipif(
    not CXX
    or not all(any(Path(p, "nvidia/cu13", need).exists() for p in sys.path) for need in NEEDS),
    reason="needs the build requirements of wheels/cuda13x",
)

PRELUDE = """
import ctypes, os, sys
from support.backend_table import Table, TableError
from gpuarray._backends.selection import Selection
from gpuarray._backends.interface import BackendUnavailable

try:
    backend = Selection("cuda13x").load()
except BackendUnavailable as error:
    print(error)
    sys.exit()
table = Table(backend.table)
mock = ctypes.CDLL("libcuda.so.1")
mock.mock_log.restype = ctypes.c_char_p

def log():
    print(mock.mock_log().decode(), end="")

def attempt(function, *arguments, **keywords):
    try:
        print(function(*arguments, **keywords))
    except TableError as error:
        print(error.status, error)
"""


def tool(folder, *arguments, architectures="", sources=HERE):
    settings = {"GPUARRAY_CACHE_DIR": str(folder / "cache"), "GPUARRAY_CUDA_ARCHS": architectures}
    options = ["--toolkit", "cuda13x", "--sources", sources, "--jobs", "2"]
    command = [sys.executable, "-B", BACKEND / "toolkit_build", *options, *arguments]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    built = tool(folder, "package", folder / PACKAGE, architectures="80,120")
    assert built.returncode == 0, built.stderr
    includes = [tool(folder, "headers").stdout.strip(), sysconfig.get_path("include")]
    command = [CXX, "-std=c++17", "-shared", "-fPIC", *(f"-I{path}" for path in includes)]
    extension = [f"-I{BACKEND.parent}", *BACKEND.glob("*.cpp"), "-o", f"{PACKAGE}/_table.abi3.so"]
    driver = [HERE / "mock_driver.cpp", "-Wl,-soname,libcuda.so.1", "-o", "libcuda.so.1"]
    for arguments in (extension, driver):
        subprocess.run([*command, *arguments], cwd=folder, check=True)
    return folder


def python(site, *arguments, **mock):
    settings = {f"MOCK_{name.upper()}": str(value) for name, value in mock.items()}
    settings.setdefault("MOCK_CAPABILITY", "86")
    settings |= {"LD_LIBRARY_PATH": str(site), "GPUARRAY_BACKEND": ""}
    settings["PYTHONPATH"] = os.pathsep.join([str(site), str(HERE.parent), *filter(None, sys.path)])
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


def run(site, script="print('loaded')", before="", **mock):
    done = python(site, "-c", before + PRELUDE + textwrap.dedent(script), **mock)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_a_fatbin_has_compressed_code_for_each_architecture_and_ptx_for_the_last(site):
    fatbin = (site / PACKAGE / "modules" / "blocks.fatbin").read_bytes()
    position, found = 16, set()
    while position < len(fatbin):
        kind, header, size, packed, architecture = struct.unpack_from(
            "<HxxIQI8xI", fatbin, position
        )
        assert packed
        found.add(({1: "ptx", 2: "cubin"}[kind], architecture))
        position += header + size
    assert found == {("cubin", 80), ("cubin", 120), ("ptx", 120)}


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
    for entry in (tmp_path / "cache").rglob("*.zip"):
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
def test_a_mismatched_wheel_is_refused(site, before, message):
    (line,) = run(site, before=before)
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
def test_the_machine_is_checked(site, mock, message):
    (line,) = run(site, **mock)
    assert message in line


def test_the_doctor_loads_nvrtc_and_notices_that_no_kernel_runs(site):
    done = python(site, "-m", "gpuarray", "doctor", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["backend"]) == (1, "cuda13x")
    (library,) = report["trial"]["libraries"]
    assert (library["name"][:8], library["error"]) == ("NVRTC 13", "")
    assert "run precompiled kernels" in report["problems"][0]["cause"]


def test_loading_makes_no_context_and_loads_no_compiler(site):
    script = """
        print(table.properties().target.decode(), "nvrtc" in open("/proc/self/maps").read())
        log()
    """
    assert run(site, script) == ["sm_86 False"]


def test_each_entry_passes_its_arguments_on(site):
    script = """
        table.call("device_synchronize")
        table.launch(9, (1, 2, 3), (4, 5, 6), b"A" * 24, shared_bytes=7, stream=2)
        for entry in ("copy_to_device", "copy_to_host", "copy_on_device", "fill_bytes"):
            table.call(entry, 11, 12, 2**33, 14)
            table.call(entry, 0, 0, 0, 0)
        table.call("memory_free", table.make("memory_allocate", 2**33))
        table.make("stream_create", 1, -2)
        table.call("stream_wait_event", 5, 6)
        table.call("event_record", 6, 5)
        table.make("event_elapsed", 6, 7)
        table.make("module_open", backend.module_path("blocks").encode())
        table.load(backend.compiler().compile("__global__ void f() {}", "sm_86"))
        table.make("module_function", 8, b"kernel")
        log()
        print([table.output(ctypes.c_int, "is_pinned", kind) for kind in (0, 1, 2)])
    """
    calls = ["synchronize", "launch 9 1 2 3 4 5 6 7 2 65 24"]
    calls += [f"{name} 11 12 {2**33} 14" for name in ("upload", "download", "copy", "fill")]
    calls += [f"allocate {2**33}", "synchronize", "free 4096", "stream 1 2", "wait 5 6 0"]
    calls += ["record 6 5", "time 6 7", "load 80", "load 127", "kernel 8"]
    expected = ["retain 0 in 0", "set 100 in 0", *(f"{call} in 100" for call in calls), "[0, 1, 0]"]
    assert run(site, script) == expected


def test_another_librarys_context_is_put_back(site):
    script = """
        table.call("device_synchronize")
        mock.cuCtxSetCurrent(ctypes.c_void_p(777))
        mock.mock_log()
        table.call("device_synchronize")
        table.call("device_synchronize", device=1)
        log()
    """
    assert run(site, script) == [
        *("set 100 in 777", "synchronize in 100", "set 777 in 100"),
        *("retain 1 in 777", "set 101 in 777", "synchronize in 101", "set 777 in 101"),
    ]


def test_failures_have_their_status_and_their_values(site):
    script = """
        mock.mock_fail(2); attempt(table.make, "memory_allocate", 12345)
        mock.mock_fail(0); attempt(table.make, "memory_allocate", 1)
        mock.mock_fail(600); attempt(table.call, "stream_query", 0)
        mock.mock_fail(700); attempt(table.call, "stream_synchronize", 0)
        mock.mock_fail(4); attempt(table.call, "memory_free", 4096)
        mock.mock_fail(0); attempt(table.call, "device_synchronize", device=2)
        attempt(table.load, open(backend.module_path("blocks"), "rb").read()[:-1])
        attempt(table.load, backend.compiler().compile("__global__ void f() {}", "sm_86")[:-1])
    """
    full, later, busy, fault, at_exit, absent, *short = run(site, script)
    assert full.startswith("2 ") and "12345 bytes" in full
    assert (later, busy, at_exit) == ("4096", "1", "0")
    assert fault.startswith("3 ") and "GPUARRAY_SYNC=1" in fault
    assert "no device 2" in absent
    assert ["not a whole" in line for line in short] == [True, True]


def test_a_forked_child_gets_an_error_and_leaves_the_driver_alone(site):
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
    used, freed, parent = run(site, script)
    assert "forked" in used and "spawn" in used
    assert (freed, parent) == ("0", "0 0")
