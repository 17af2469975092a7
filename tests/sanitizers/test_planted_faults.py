"""Each sanitizer fails a run that has a fault in it. These need --sanitizers=host or device."""

import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ci import ROOT

OVERRUN = r"heap-buffer-overflow.*located 0 bytes (to the right of|after) {}-byte region"
OVERFLOW = "UndefinedBehaviorSanitizer: signed-integer-overflow"
ON_THE_HOST = [
    ("precompiled_overrun", OVERRUN.format(512)),
    ("run_time_overrun", OVERRUN.format(20)),
    ("user_overrun", OVERRUN.format(5)),
    ("use_after_free", "heap-use-after-free"),
    ("run_time_overflow", OVERFLOW),
    ("user_overflow", OVERFLOW),
    ("overflow_in_a_child", OVERFLOW),
    ("overrun_in_a_child", OVERRUN.format(512)),
]
ON_THE_DEVICE = [
    ("memcheck", "precompiled_overrun", "Invalid __global__ read.*of size 512 bytes"),
    ("memcheck", "run_time_overrun", "Invalid __global__ .*Planted.*of size 20 bytes"),
    ("memcheck", "user_overrun", "Invalid __global__ write.*of size 5 bytes"),
    ("memcheck", "use_after_free", "Invalid __global__ write"),
    ("racecheck", "race", "Race reported.*planted_race"),
    ("synccheck", "divergence", "Barrier error.*planted_divergence"),
]


@pytest.fixture
def run(request, tmp_path):
    def run(side, name, case, *arguments):
        if side != request.config.getoption("sanitizers"):
            pytest.skip(f"needs --sanitizers={side}")
        command = [sys.executable, "-m", "ci.sanitizers", side, f"--run={name}", *arguments]
        command += [f"--folder={tmp_path}", f"tests/sanitizers/planted.py::test_{case}"]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)

    return run


def assert_reported(done, pattern):
    assert re.search(rf"/report\.[.\w]+:\n.*{pattern}", done.stdout, re.DOTALL), done.stdout
    assert done.returncode == 1


@pytest.mark.parametrize(("side", "name"), [("host", "suite"), ("device", "memcheck")])
def test_a_run_without_a_fault_passes(run, side, name):
    done = run(side, name, "nothing", *["--processes=1"] * (side == "device"))
    assert f"{name}: 1 passed" in done.stdout
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(("case", "pattern"), ON_THE_HOST, ids=[case for case, _ in ON_THE_HOST])
def test_a_fault_on_the_host_fails_the_run(run, case, pattern):
    assert_reported(run("host", "suite", case), pattern)


def test_a_fault_in_a_worker_fails_the_run(run):
    assert_reported(run("host", "suite", "precompiled_overrun", "-n1"), OVERRUN.format(512))


@pytest.mark.parametrize(
    ("tool", "case", "pattern"), ON_THE_DEVICE, ids=[case for _, case, _ in ON_THE_DEVICE]
)
def test_a_fault_on_the_device_fails_the_run(run, tool, case, pattern):
    assert_reported(run("device", tool, case, "--processes=1"), pattern)


def test_every_binary_has_both_sanitizers(request):
    if request.config.getoption("sanitizers") != "host":
        pytest.skip("needs --sanitizers=host")
    # Not imported: that needs ASan's library to be loaded already.
    binaries = list(Path(importlib.util.find_spec("gpuarray").origin).parent.rglob("*.so"))
    assert {path.parent.name for path in binaries} >= {"_backends", "_core", "modules"}
    for path in binaries:
        assert b"__asan_report_" in path.read_bytes(), path
        assert b"__ubsan_handle_" in path.read_bytes(), path
