"""The parts of the toolkit that the build uses.

CUDA's are taken from NVIDIA's Python packages alone, so that a system CUDA can neither hide a
missing build requirement nor change the result. PyPI has no hipRTC, so that is the machine's.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

from gpuarray._machine.libraries import find_hiprtc, find_libraries
from gpuarray._matrix import Toolkit

__all__ = ["BuildError", "find_compiler", "find_file"]


class BuildError(Exception):
    """The build cannot go on. The message is all that the user needs to see."""


def find_compiler(toolkit: Toolkit) -> Path:
    """The library of NVRTC or hipRTC."""
    if toolkit.cuda:
        return find_file(toolkit, f"libnvrtc.so.{toolkit.cuda}*")
    if library := find_hiprtc(toolkit, find_libraries(sys.prefix, sys.path)):
        return Path(library.path)
    raise BuildError(
        f"building gpuarray-{toolkit.name} needs hipRTC {' or '.join(map(str, toolkit.hip))}. "
        "Install ROCm or conda-forge's hip-runtime-amd, and set ROCM_PATH to where it is."
    )


def find_file(toolkit: Toolkit, name: str) -> Path:
    """The toolkit's `cuda.h`, or the library whose file name matches the pattern `name`."""
    header = name == "cuda.h"
    pattern = f"nvidia/*/{'include' if header else 'lib'}/{name}"
    for path in (
        path for entry in sys.path for path in sorted(Path(entry).absolute().glob(pattern))
    ):
        if not header or re.search(rf"#define CUDA_VERSION {toolkit.cuda}\d\d\d", path.read_text()):
            return path
    raise BuildError(
        f"no Python package provides {name} for CUDA {toolkit.cuda}. Install what "
        f"build-system.requires lists in wheels/{toolkit.name}/pyproject.toml."
    )
