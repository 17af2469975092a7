"""What each module costs to compile, and what each kernel needs of a multiprocessor."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from compilation import Job, compile_all, staged_sources
from packing import packer_for
from requirements import BuildError

from gpuarray._matrix import Toolkit

__all__ = ["show"]

# Each column, and where the compiler's log has its figure.
_NVRTC = {
    "registers": r"Used (\d+) registers",
    "stack": r"(\d+) bytes (?:stack frame|cumulative stack size)",
    "spill st": r"(\d+) bytes spill stores",
    "spill ld": r"(\d+) bytes spill loads",
    "shared": r"(\d+) bytes smem",
}
_HIPRTC = {
    "registers": r" VGPRs: (\d+)",
    "stack": r"ScratchSize \[bytes/lane\]: (\d+)",
    "spills": r"VGPRs Spill: (\d+)",
    "shared": r"LDS Size \[bytes/block\]: (\d+)",
}
_KERNEL = r"(?:Compiling entry function '|Function Name: )(\w+)"


def show(
    toolkit: Toolkit,
    modules: Path | None,
    processes: int,
    architecture: int | str,
    patterns: Sequence[str],
    brief: bool,
) -> None:
    """Print the table for the modules that match `patterns`, or for all if there are none."""
    pack, columns = packer_for(toolkit), _NVRTC if toolkit.cuda else _HIPRTC
    with staged_sources(modules) as sources:
        chosen = [m for m in sources.modules if any(fnmatch(m.stem, p) for p in patterns or "*")]
        if not chosen:
            names = ", ".join(module.stem for module in sources.modules)
            raise BuildError(f"no module matches {' '.join(patterns)}: there are {names}.")
        jobs = [Job(module, architecture) for module in chosen]
        compiled = compile_all(toolkit, sources.include, jobs, processes)

    print(" " * 50 + "".join(f"{column:>10}" for column in columns))
    total = 0
    for job in jobs:
        code, _, log, seconds = compiled[job]
        packed = len(pack(job.module.stem, {architecture: code}, {}))
        total += packed
        kernels = _kernels(log, columns)
        print(
            f"{job.module.stem}: {len(kernels)} kernels, {seconds:.1f} s, "
            f"{len(code) >> 10} KiB, {packed >> 10} KiB packed"
        )
        for name, figures in sorted(kernels.items()):
            if figures["stack"] or not brief:
                print(f"  {name:48}" + "".join(f"{figure:10}" for figure in figures.values()))
        for warning in re.findall(r"^.*\bwarning\b.*$", log, re.MULTILINE):
            print(f"  {warning}")
    seconds = sum(result.seconds for result in compiled.values())
    print(f"{jobs[0].target}: {len(jobs)} modules, {seconds:.1f} s, {total >> 10} KiB packed")


def _kernels(log: str, columns: dict[str, str]) -> dict[str, dict[str, int]]:
    """Each figure is the largest among a kernel and the functions that it calls."""
    _, *parts = re.split(_KERNEL, log)
    return {
        name: {
            column: max(map(int, re.findall(pattern, text)), default=0)
            for column, pattern in columns.items()
        }
        for name, text in zip(parts[::2], parts[1::2], strict=True)
    }
