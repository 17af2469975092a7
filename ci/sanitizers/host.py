"""The CPU back end's suite under AddressSanitizer and UndefinedBehaviorSanitizer."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ci import ROOT
from ci.sanitizers.run import Run, empty_folder

__all__ = ["RUNS", "execute"]

_LEFT_OUT = (
    # These have sessions of their own, with other packages.
    "tests/docs",
    "tests/ecosystem",
    # These test scripts and installers, and wheels that they build without the sanitizers.
    "tests/ci",
    "tests/install",
    "tests/backends/test_cuda_wheel.py",
    "tests/backends/test_hip_wheel.py",
)
_SUITE = [f"--ignore={path}" for path in _LEFT_OUT]
_KERNELS = [*_SUITE, "-m", "kernels"]
_CPU = {"GPUARRAY_BACKEND": "cpu", "GPUARRAY_JIT": "off", "GPUARRAY_CPU_WARP_SIZE": "32"}

RUNS = {
    "suite": Run(_CPU, _SUITE),
    "tier1": Run(_CPU | {"GPUARRAY_JIT": "blocking"}, _KERNELS),
    "warp64": Run(_CPU | {"GPUARRAY_CPU_WARP_SIZE": "64"}, _KERNELS),
}

_ASAN = (
    "halt_on_error=0",
    "allocator_may_return_null=1",  # the back end turns that into MemoryError
    "detect_leaks=0",  # CPython and NumPy free little at exit
    "detect_stack_use_after_return=0",  # it would map a second stack for every fiber
    "malloc_context_size=12",
)
# Beside ASan, GCC's UBSan writes its report to stderr, and only the summary to the log.
_UBSAN = ("print_stacktrace=1", "print_summary=1", "report_error_type=1")


def execute(names: Sequence[str], root: Path, arguments: Sequence[str]) -> dict[str, bool]:
    """Do these runs, one after another. Return whether pytest passed in each."""
    passed = {}
    for name in names:
        run, folder = RUNS[name], empty_folder(root / name)
        print(f"ASan and UBSan: {name}", flush=True)
        environment = run.environment() | _sanitized(folder)
        status = subprocess.call(run.pytest(folder, *arguments), cwd=ROOT, env=environment)
        passed[name] = status == 0 or (status == 5 and bool(arguments))  # 5: none was selected
    return passed


def _sanitized(folder: Path) -> dict[str, str]:
    """What a Python that was built without the sanitizers needs. Its children inherit it."""
    compiler = shlex.split(os.environ.get("CXX", "")) or ["c++"]
    # ASan must come first, and looks for the C++ library's `throw` as it starts.
    libraries = [
        subprocess.check_output([*compiler, f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    ]
    # The compiler would run under ASan too, slowly and to no purpose.
    plain = folder.parent / "c++"
    plain.write_text(f'#!/bin/sh\nunset LD_PRELOAD\nexec {shlex.join(compiler)} "$@"\n')
    plain.chmod(0o755)
    return {
        "ASAN_OPTIONS": _options("ASAN_OPTIONS", _ASAN, folder / "report"),
        # UBSan opens its log at its first report, which would empty ASan's if they had one name.
        "UBSAN_OPTIONS": _options("UBSAN_OPTIONS", _UBSAN, folder / "report.ubsan"),
        "LD_PRELOAD": " ".join(libraries),
        "CXX": shlex.quote(str(plain)),
    }


def _options(variable: str, ours: Sequence[str], log: Path) -> str:
    """The last of two values holds, so the caller's can change any but the log."""
    return ":".join(filter(None, [*ours, os.environ.get(variable), f'log_path="{log}"']))
