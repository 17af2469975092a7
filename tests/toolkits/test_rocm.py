"""The installed ROCm wheel, against AMD's real libraries. No GPU is used, even if there is one."""

import ctypes
import json
import os
import re
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from gpuarray._backends import hiprtc, toolkit_wheel
from support.elf import sections
from support.hip_api import CONSTANTS, FUNCTIONS


@pytest.fixture(scope="module")
def folder(compiler):
    return Path(compiler.path).parent


@pytest.fixture(scope="module")
def runtime(folder):
    return str(min(folder.glob("libamdhip64.so.*"), key=lambda path: len(path.name)))


def python(*arguments, backend=""):
    settings = {"GPUARRAY_BACKEND": backend, "HIP_VISIBLE_DEVICES": "-1"}
    settings["CUDA_VISIBLE_DEVICES"] = "-1"
    command = [sys.executable, "-W", "error", *arguments]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


def test_every_function_is_in_the_runtime(runtime):
    library = ctypes.CDLL(runtime)
    assert [name for name in FUNCTIONS if not hasattr(library, name)] == []


def test_the_runtime_names_each_error_as_we_do(runtime):
    name_of = ctypes.CDLL(runtime).hipGetErrorName
    name_of.restype = ctypes.c_char_p
    errors = {name: n for name, n in CONSTANTS.items() if name.startswith("hipError")}
    assert len(errors) > 5
    assert [name_of(number).decode() for number in errors.values()] == list(errors)


def test_the_back_end_finds_all_its_functions_and_then_no_device(runtime):
    script = "import sys; from gpuarray_rocm import _table; print(_table.start(sys.argv[1]))"
    # A missing function would be named after the code.
    assert python("-c", script, runtime).stdout.endswith("(hipErrorNoDevice, 100)\n")


def test_with_no_device_programs_run_on_the_cpu_in_silence():
    done = python("-c", "import gpuarray as xp; print(xp.arange(4).sum())")
    assert (done.stdout, done.stderr) == ("6\n", "")


def test_with_no_device_a_program_that_asks_for_rocm_is_told_so():
    done = python("-c", "import gpuarray as xp; xp.arange(4)", backend="rocm")
    assert done.returncode == 1
    assert re.search(r"GPUARRAY_BACKEND=rocm cannot be used.*no GPU", done.stderr)


def test_the_doctor_sees_the_runtime_and_the_wheel():
    report = json.loads(python("-m", "gpuarray", "doctor", "--json").stdout)
    assert report["backend"] == "cpu"
    assert "rocm" in report["facts"]["wheels"] and report["trial"]["failures"] == {}
    assert "libamdhip64" in report["facts"]["rocm"]["path"]


def test_the_compiler_is_the_one_beside_the_runtime(runtime, compiler, tmp_path):
    ((_, found),) = hiprtc.attempts(runtime)
    assert found.identity == compiler.identity
    assert re.fullmatch(r"hipRTC \d+\.\d+", found.name)
    assert list(hiprtc.attempts(str(tmp_path / "libamdhip64.so.6"))) == []


class Lookup(ctypes.Structure):
    _fields_ = (("isa", ctypes.c_char_p), ("size", ctypes.c_size_t), ("offset", ctypes.c_uint64))


def code_objects(folder, bundle, targets):
    """As AMD's own library picks them from a bundle."""
    comgr, data = ctypes.CDLL(str(next(folder.glob("libamd_comgr.so.*")))), ctypes.c_uint64()
    queries = (Lookup * len(targets))(*((f"amdgcn-amd-amdhsa--{t}".encode(),) for t in targets))
    fatbin_kind = 0x10
    assert comgr.amd_comgr_create_data(fatbin_kind, ctypes.byref(data)) == 0
    assert comgr.amd_comgr_set_data(data, ctypes.c_size_t(len(bundle)), bundle) == 0
    assert comgr.amd_comgr_lookup_code_object(data, queries, ctypes.c_size_t(len(targets))) == 0
    return [bundle[query.offset : query.offset + query.size] for query in queries]


def test_amds_library_finds_each_targets_code_in_each_bundle(toolkit, folder):
    package = toolkit_wheel.check(toolkit)[0]
    bundles = list(Path(package.__path__[0], "modules").iterdir())
    assert bundles
    for bundle in bundles:
        for code in code_objects(folder, bundle.read_bytes(), package.ARCHITECTURES):
            # AMD's ABI, in the version that stands for code object 5.
            assert code[:9] == b"\x7fELF\x02\x01\x01\x40\x03"


@pytest.mark.parametrize("target", ["gfx90a", "gfx942", "gfx1100", "gfx1200"])
def test_kernels_keep_subnormals_round_to_nearest_and_know_their_warp_width(compiler, target):
    source = """#include "portability.cuh"
        extern "C" __global__ void f(unsigned* x) { *x = 0x5eed0000 + ga::Thread{}.warp_size(); }"""
    image = compiler.compile(source, target)
    (descriptor,) = sections(image, ".rodata")
    resources, properties = struct.unpack_from("<48xI4xH", descriptor)
    # Two bits each: the rounding of float32 and of the others, then their subnormals.
    assert resources >> 12 & 0xFF == 0b11_11_00_00
    width = 32 if properties >> 10 & 1 else 64
    assert width == (64 if target.startswith("gfx9") else 32)
    assert struct.pack("<I", 0x5EED0000 + width) in b"".join(sections(image, ".text"))
