"""The CPU back end's run-time compiler: the machine's C++ compiler."""

from __future__ import annotations

import functools
import os
import shlex
import shutil
import subprocess
import tempfile

from gpuarray._backends.interface import CompileError
from gpuarray._backends.sources import include_directory

__all__ = ["OPTIONS", "HostCompiler", "find"]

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


class HostCompiler:
    """Compiles a kernel to a shared object."""

    name = "C++ compiler"

    def __init__(self, command: list[str]) -> None:
        self.path = command[0]
        self._command = [*command, *OPTIONS, *_SHORTCUTS]

    @functools.cached_property
    def identity(self) -> str:
        """The compiler's version, its target and its options."""
        version = self._run([*self._command, "--version"]).partition("\n")[0]
        system = f"{os.uname().machine} {os.confstr('CS_GNU_LIBC_VERSION')}"
        return f"{version} {system} {shlex.join(self._command)}"

    def compile(self, source: str, target: str) -> bytes:
        """The shared object for `source`. The only target is `host`."""
        if target != "host":
            raise ValueError(f"The host compiler builds for 'host', not for {target!r}.")
        # Not a TemporaryDirectory, which the exit of a forked child would remove.
        folder = tempfile.mkdtemp(prefix="gpuarray-")
        try:
            # From a file: for standard input, headers are sought in the working directory first.
            path, output = os.path.join(folder, "kernel.cpp"), os.path.join(folder, "kernel.so")
            with open(path, "w", encoding="utf-8") as text:
                text.write(source)
            self._run([*self._command, "-I", include_directory(), path, *_LIBRARIES, "-o", output])
            with open(output, "rb") as file:
                return file.read()
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _run(self, command: list[str]) -> str:
        try:
            done = subprocess.run(
                command,
                input="",
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                process_group=0,  # Ctrl-C is for the program, which may well go on
            )
        except OSError as error:
            raise CompileError(f"Cannot run {command[0]}: {error}. Set CXX.") from error
        if done.returncode != 0:
            raise CompileError(f"{command[0]} exited with status {done.returncode}:\n{done.stderr}")
        return done.stdout


def find() -> HostCompiler | None:
    """The compiler that `CXX` names or, if that is not set, the first usual one on the path."""
    named = shlex.split(os.environ.get("CXX", ""))
    for program, *options in [named] if named else [["c++"], ["g++"], ["clang++"]]:
        if path := shutil.which(program):
            return HostCompiler([os.path.abspath(path), *options])
    return None
