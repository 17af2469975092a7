"""One pass over the tests under a sanitizer, and the folder in which it leaves its findings."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ci import ROOT

__all__ = ["Run", "empty_folder", "faults_in", "findings"]

# What the tools write when nothing is wrong, or when pytest's own status says it already.
_HARMLESS = re.compile(
    r"=+ (COMPUTE-SANITIZER|\w+ SUMMARY: 0 .*|Target application returned an error"
    r"|Error: couldn't find exit code\."
    r"|Error: process didn't terminate successfully|The application may have hit an error .*)"
    r"|==\d+==WARNING: AddressSanitizer failed to allocate .*"  # a request that tests the refusal
    r"|=*"
)


class Run(NamedTuple):
    """Settings, and the tests that run with them."""

    settings: Mapping[str, str]
    selection: Sequence[str] = ()

    def environment(self) -> dict[str, str]:
        """For the process that runs `pytest`."""
        path = os.pathsep.join(filter(None, [str(ROOT / "tests"), os.environ.get("PYTHONPATH")]))
        return {**os.environ, "PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1", **self.settings}

    def pytest(self, folder: Path, *arguments: str) -> list[str]:
        """The command."""
        plugin = ["-p", "support.sanitized", f"--records={folder}"]
        return [sys.executable, "-m", "pytest", "-q", *plugin, *self.selection, *arguments]


def empty_folder(folder: Path) -> Path:
    """Make `folder` anew."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def findings(folder: Path) -> list[str]:
    """The reports of every process of a run, whatever became of its output and its status."""
    found = []
    for path in sorted(folder.glob("report.*")):
        if faults := faults_in(path):
            found.append(f"{path}:\n{faults}")
    return found


def faults_in(log: Path) -> str:
    """The lines of a sanitizer's log that tell of a fault."""
    lines = log.read_text(errors="replace").splitlines()
    return "".join(f"{line}\n" for line in lines if not _HARMLESS.fullmatch(line.strip()))
