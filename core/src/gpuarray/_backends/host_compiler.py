"""The CPU back end's run-time compiler: the machine's C++ compiler."""

from __future__ import annotations

import functools
import os
import shlex
import shutil
from pathlib import Path

from gpuarray._backends import host_programs
from gpuarray._backends.commands import run, scratch_folder
from gpuarray._backends.programs import Folders, Image, Program
from gpuarray._backends.sources import include_directory

__all__ = ["OPTIONS", "HostCompiler", "find", "sanitizer_options"]

OPTIONS = (
    "-std=c++17",
    "-O2",
    "-fpeel-loops",  # keeps a thread's few elements in registers
    "-shared",
    "-fPIC",
    "-fvisibility=hidden",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-strict-aliasing",
    "-fwrapv",
    "-fno-tree-vectorize",  # with vectors, GCC 12 drops the rounding from (double)(float)x
)

# Kernels use nothing of the C++ library, and reading it takes most of the linker's time.
_SHORTCUTS = ("-pipe", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-nodefaultlibs")
_LIBRARIES = ("-lm", "-lc", "-lgcc")
_SANITIZER_LIBRARIES = ("-lasan", "-lubsan")


def sanitizer_options() -> list[str]:
    """What core/sanitizers.cmake added for the precompiled kernels. An ordinary build has none."""
    try:
        return Path(__file__).with_name("sanitizers.txt").read_text("utf-8").split()
    except FileNotFoundError:
        return []


class HostCompiler:
    """Compiles a kernel to a shared object."""

    name = "C++ compiler"

    def __init__(self, command: list[str]) -> None:
        self.path = command[0]
        sanitizers = sanitizer_options()
        self._command = [*command, *OPTIONS, *_SHORTCUTS, *sanitizers]
        self._libraries = [*(_SANITIZER_LIBRARIES if sanitizers else ()), *_LIBRARIES]

    @functools.cached_property
    def identity(self) -> str:
        """The compiler's version, its target and its options."""
        version = run([*self._command, "--version"], "CXX").stdout.partition("\n")[0]
        system = f"{os.uname().machine} {os.confstr('CS_GNU_LIBC_VERSION')}"
        return f"{version} {system} {shlex.join(self._command)}"

    def compile(self, source: str, target: str) -> bytes:
        """The shared object for `source`. The only target is `host`."""
        _check_target(target)
        with scratch_folder() as folder:
            # From a file: for standard input, headers are sought in the working directory first.
            path, output = os.path.join(folder, "kernel.cpp"), os.path.join(folder, "kernel.so")
            with open(path, "w", encoding="utf-8") as text:
                text.write(source)
            files = [path, *self._libraries, "-o", output]
            run([*self._command, "-I", include_directory(), *files], "CXX")
            with open(output, "rb") as file:
                return file.read()

    @property
    def folders(self) -> Folders:
        return host_programs.folders()

    def compile_program(self, program: Program, target: str) -> Image:
        """The shared object for a user's CUDA C++."""
        _check_target(target)
        # NVIDIA's compiler lets a function lack its `return`, and so does the dialect.
        lenience = ["-fno-sanitize=return"] if sanitizer_options() else []
        return host_programs.compile_program([*self._command, *lenience], self._libraries, program)


def _check_target(target: str) -> None:
    if target != "host":
        raise ValueError(f"The host compiler builds for 'host', not for {target!r}.")


def find() -> HostCompiler | None:
    """The compiler that `CXX` names or, if that is not set, the first usual one on the path."""
    named = shlex.split(os.environ.get("CXX", ""))
    for program, *options in [named] if named else [["c++"], ["g++"], ["clang++"]]:
        if path := shutil.which(program):
            return HostCompiler([os.path.abspath(path), *options])
    return None
