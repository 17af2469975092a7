"""The kernels of the GPU suite under NVIDIA's compute-sanitizer."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ci import ROOT
from ci.sanitizers.run import Run, empty_folder

__all__ = ["DEFAULT_RUNS", "RUNS", "execute"]

# These test the runtime, the tools and other libraries. They bring no kernel of ours that the rest
# lack, and some fault or keep the GPU busy on purpose.
_LEFT_OUT = (
    *("backends", "ci", "compat", "devices", "distributed", "docs", "ecosystem", "faults"),
    *("install", "profiler", "providers", "runtime"),
)
_SUITE = [f"--ignore=tests/{folder}" for folder in _LEFT_OUT]
_TIER_0 = Run({"GPUARRAY_BACKEND": "cuda", "GPUARRAY_JIT": "off"}, [*_SUITE, "-m", "not large"])
_TIER_1 = Run(
    {"GPUARRAY_BACKEND": "cuda", "GPUARRAY_JIT": "blocking"},
    [*_SUITE, "-m", "kernels and not large"],
)

_COMMON = (
    *("--target-processes", "application-only"),
    *("--report-api-errors", "no"),  # each status is checked, and tests ask for refusals
    *("--destroy-on-device-error", "kernel"),  # so that one run finds every fault
    *("--show-backtrace", "device"),
    *("--print-limit", "20"),
)
# NVIDIA's libraries draw reports about their own shared memory and barriers, which no caller
# affects. Their kernels' names are mangled or end in "cublas", and ours are neither.
_SPARED = "--kernel-name-exclude"
_OURS = (_SPARED, "regex=^_Z", _SPARED, "kns=cublas")
# The threads that label a tile race by design; core/cuda/regions/forest.cuh says why that is safe.
_RACES = ("--tool", "racecheck", *_OURS, _SPARED, "kns=JoinWithinTiles")
# Without padding, the element after an array of 512 bytes is the first of the next array.
_MEMORY = ("--tool", "memcheck", "--padding", "256")
_GRACE_SECONDS = 5


class _Check(NamedTuple):
    options: Sequence[str]
    run: Run
    survey: str  # the run of host.py that launches the same kernels
    share: int  # of the processes


RUNS = {
    "memcheck": _Check(_MEMORY, _TIER_0, "suite", 7),
    "memcheck-tier1": _Check(_MEMORY, _TIER_1, "tier1", 2),
    "racecheck": _Check(_RACES, _TIER_0, "suite", 4),
    "racecheck-tier1": _Check(_RACES, _TIER_1, "tier1", 1),
    "synccheck": _Check(("--tool", "synccheck", *_OURS), _TIER_0, "suite", 2),
    "initcheck": _Check(("--tool", "initcheck"), _TIER_0, "suite", 1),
}
# A test may read from an `empty` array on purpose, so each report of initcheck needs judging.
DEFAULT_RUNS = [name for name in RUNS if name != "initcheck"]


def execute(
    names: Sequence[str],
    root: Path,
    arguments: Sequence[str],
    processes: int,
    seconds: float | None,
) -> dict[str, bool]:
    """Do these runs side by side, for at most `seconds`. Return whether pytest passed in each."""
    deadline = None if seconds is None else time.time() + seconds
    shares = sum(RUNS[name].share for name in names)
    started: dict[str, list[subprocess.Popen[bytes]]] = {name: [] for name in names}
    try:
        for name in names:
            check, folder = RUNS[name], empty_folder(root / name)
            queue = ["-p", "support.shared_queue", f"--survey={root / check.survey}"]
            if deadline:
                queue.append(f"--until={deadline - _GRACE_SECONDS}")
            for number in range(max(1, processes * check.share // shares)):
                started[name].append(_start(check, folder, number, [*queue, *arguments]))
        everyone = [process for group in started.values() for process in group]
        _wait(everyone, deadline)
        # None: it still runs, and is cut off. 5: the arguments selected no test of this run.
        fine = (0, None, 5) if arguments else (0, None)
        return {name: all(p.poll() in fine for p in started[name]) for name in names}
    finally:
        _stop([process for group in started.values() for process in group])


def _start(
    check: _Check, folder: Path, number: int, arguments: Sequence[str]
) -> subprocess.Popen[bytes]:
    tool = ["compute-sanitizer", *check.options, *_COMMON, f"--log-file={folder}/report.{number}"]
    with (folder / f"output.{number}").open("wb") as output:
        return subprocess.Popen(
            [*tool, *check.run.pytest(folder, *arguments)],
            stdout=output,
            stderr=output,
            cwd=ROOT,
            env=check.run.environment() | {"PYTHONUNBUFFERED": "1"},
            process_group=0,
        )


def _wait(processes: Sequence[subprocess.Popen[bytes]], deadline: float | None) -> None:
    for process in processes:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(deadline and max(0, deadline - time.time()))


def _stop(processes: Sequence[subprocess.Popen[bytes]]) -> None:
    """The tool writes out what it has found when its Python ends, so that goes first."""
    running = [process for process in processes if process.poll() is None]
    for process in running:
        with contextlib.suppress(OSError):
            for path in Path(f"/proc/{process.pid}/task").glob("*/children"):
                for child in path.read_text().split():
                    os.kill(int(child), signal.SIGKILL)
    _wait(running, time.time() + 2)
    for process in running:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
