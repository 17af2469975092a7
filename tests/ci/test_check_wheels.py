"""The checks of built wheels, on made-up ones that each have one thing wrong."""

import os
import struct
import subprocess
import sys
import zipfile

import pytest

from ci import ROOT
from gpuarray._backends.sources import sources_hash
from gpuarray._kernels.catalogue import module_sources
from gpuarray._version import __version__
from support.bundles import MACHINES, bundle, code_object

DESKTOP, ARM = (35, 50, 60, 70, 75, 80, 90), (35, 50, 60, 70, 72, 75, 80, 87, 90)
CUDA, ROCM = "gpuarray_cuda11x", "gpuarray_rocm"
LZ4, ZSTD = 0x2000, 0x8000


def fatbin(cubins=DESKTOP, ptx=(90,), flags=LZ4):
    entries = [(2, capability) for capability in cubins] + [(1, capability) for capability in ptx]
    body = b"".join(
        struct.pack("<H2xIQ12xI8xQ24x", kind, 64, 8, capability, flags)
        for kind, capability in entries
    )
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body


def wheel(folder, package=CUDA, architectures=DESKTOP, machine="x86_64", changes=()):
    if package == CUDA:
        module, ptx = fatbin(architectures), 90
    else:
        module, ptx = bundle({gfx: code_object(gfx) for gfx in architectures}), None
    stated = f'SOURCES_HASH = "{sources_hash()}"\nARCHITECTURES = {architectures}\nPTX = {ptx}\n'
    files = {"__init__.py": stated, "_table.abi3.so": b"\x7fELF libc.so.6"}
    files |= {f"modules/{name}.fatbin": module for name in module_sources()}
    path = folder / f"{package}-{__version__}-cp311-abi3-manylinux_2_28_{machine}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (files | dict(changes)).items():
            if content is not None:
                archive.writestr(os.path.normpath(f"{package}/{name}"), content)
    return path


def check(*wheels, limit=""):
    settings = {"GPUARRAY_CUDA_ARCHS": limit, "GPUARRAY_ROCM_ARCHS": ""}
    command = [sys.executable, "-m", "ci.check_wheels", *wheels]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | settings, capture_output=True, text=True
    )
    assert done.returncode == bool(done.stderr) and "Traceback" not in done.stderr
    return done.stderr


def test_whole_wheels_pass(tmp_path):
    wheels = [wheel(tmp_path), wheel(tmp_path, CUDA, ARM, "aarch64")]
    assert check(*wheels, wheel(tmp_path, ROCM, tuple(MACHINES))) == ""


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("modules/copy.fatbin", fatbin(DESKTOP[1:]), "copy.fatbin has no cubin for 35"),
        ("modules/copy.fatbin", fatbin(ptx=()), "copy.fatbin has no ptx for 90"),
        ("modules/copy.fatbin", fatbin(flags=0), "must be compressed with lz4"),
        ("modules/copy.fatbin", fatbin(flags=ZSTD), "must be compressed with lz4"),
        ("modules/copy.fatbin", fatbin()[:-1], "not of the length"),
        ("modules/copy.fatbin", None, "copy.fatbin: it is missing"),
        ("libnvrtc.so.11.2", b"", "is a vendor's library"),
        ("../gpuarray_cuda11x.libs/libcudart-1a2b.so.11.0", b"", "is a vendor's library"),
        ("_table.abi3.so", b"\x7fELF\0libcuda.so.1\0", "refers to libcuda.so"),
        ("_table.abi3.so", None, "no abi3 extension"),
        ("../gpuarray/__init__.py", b"", "is outside gpuarray_cuda11x/"),
        ("__init__.py", 'SOURCES_HASH = "old"', "not built from this checkout's kernel sources"),
        ("padding", bytes(25_000_000), "must stay under 25"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_found(tmp_path, name, content, complaint):
    assert complaint in check(wheel(tmp_path, changes={name: content}))


def test_the_arm_wheel_must_have_jetsons_code(tmp_path):
    assert "has no cubin for 87" in check(wheel(tmp_path, machine="aarch64"))


def test_a_limited_build_passes_only_as_one(tmp_path):
    limited = wheel(tmp_path, architectures=(35, 90))
    assert check(limited, limit="35,90") == ""
    assert "has no cubin for 50" in check(limited)


def test_a_code_object_must_be_for_the_target_that_it_is_filed_under(tmp_path):
    mixed = bundle(dict.fromkeys(MACHINES, code_object("gfx90a")))
    made = wheel(tmp_path, ROCM, tuple(MACHINES), changes={"modules/copy.fatbin": mixed})
    assert "its entry for gfx942 is no code object" in check(made)


def test_a_file_in_two_wheels_is_found(tmp_path):
    stray = {f"../{CUDA}/__init__.py": ""}
    complaints = check(wheel(tmp_path), wheel(tmp_path, ROCM, tuple(MACHINES), changes=stray))
    assert f"both hold {CUDA}/__init__.py" in complaints


@pytest.mark.parametrize("name", ["notes.txt", "numpy-2.0-py3-none-any.whl"])
def test_another_kind_of_file_is_refused(tmp_path, name):
    (tmp_path / name).write_text("")
    assert name.partition(".txt")[0] in check(tmp_path / name)
