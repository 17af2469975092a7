"""The CUDA back end's compiler, NVRTC. The toolkit wheels are built with this file too."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import re
import signal
import sys
from collections.abc import Iterator

from gpuarray._backends.interface import CompileError
from gpuarray._backends.programs import (
    Folders,
    Image,
    Program,
    dialect_folders,
    image_of,
    with_probes,
)
from gpuarray._backends.rtc import Output, Rtc, gate
from gpuarray._backends.sources import include_directory
from gpuarray._machine.driver_query import file_of
from gpuarray._machine.facts import dotted
from gpuarray._machine.libraries import NVRTC, each_library, runtime_sonames
from gpuarray._machine.support import code_for
from gpuarray._machine.system import open_library, signals_restored
from gpuarray._matrix import TEGRA, TOOLKITS

__all__ = ["OPTIONS", "Nvrtc", "attempts", "find"]

OPTIONS = ("--std=c++17", "--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true")
# Options that leave out declarations, which saves a fifth of a small compile, and the signs of a
# source that may need those.
_OMISSIONS = (
    ("--minimal", r"\b(tex|surf|cuda|CU)|<<<"),
    ("--builtin-move-forward=false", "std"),
    ("--builtin-initializer-list=false", r"std|[:=]\s*\{"),
)


class Nvrtc(Rtc):
    """One copy of NVRTC."""

    def __init__(self, path: str) -> None:
        super().__init__(path, "nvrtc")
        with gate.passing():
            major, minor, count = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
            self._call("Version", ctypes.byref(major), ctypes.byref(minor))
            self._call("GetNumSupportedArchs", ctypes.byref(count))
            architectures = (ctypes.c_int * count.value)()
            self._call("GetSupportedArchs", architectures)
            path = file_of(self._function("Version"))
            # NVRTC opens this by its bare name, which fails outside the library path.
            builtins = f"libnvrtc-builtins.so.{major.value}.{minor.value}"
            sibling = os.path.join(os.path.dirname(os.path.realpath(path)), builtins)
            open_library(sibling if os.path.exists(sibling) else builtins)
        self.path = path
        self.version = (major.value, minor.value)
        self.name = f"NVRTC {major.value}.{minor.value}"
        self.architectures: list[int] = sorted(architectures)
        # Its own cache would start the driver, and repeat ours.
        self._uncached = ["--no-cache"] if self.version >= (12, 9) else []
        self._options = [*OPTIONS, *self._uncached]
        # The size stands in for the patch level, which the library does not tell.
        self.identity = f"{self.name} ({os.path.getsize(path)} bytes) {' '.join(OPTIONS)}"
        self._get_past_its_signal_handlers()

    def _get_past_its_signal_handlers(self) -> None:
        """During NVRTC's first compile, and no other, Ctrl-C and SIGTERM end the process at once.

        So the first is one that fails in its options, which takes a fraction of a millisecond.
        NVRTC then puts the program's handlers back, but with flags under which they would no longer
        interrupt a blocking read. Seen with 11.8, 12.9 and 13.0.
        """
        with signals_restored(signal.SIGINT, signal.SIGTERM), contextlib.suppress(CompileError):
            self._compile("", "nothing.cu", [*self._options, "--diag-suppress=99999999"], "", "")

    def compile(self, source: str, target: str) -> bytes:
        """A cubin that runs on `target` (`sm_90`), or PTX if that GPU is too new for this NVRTC."""
        output = self.build(source, self._architecture_for(target), include_directory())
        return output.code or output.ptx

    @functools.cached_property
    def folders(self) -> Folders:
        from gpuarray._backends.toolkit_headers import include_folders

        return Folders(include_folders(self.path, self.version), dialect_folders("cuda"))

    def compile_program(self, program: Program, target: str) -> Image:
        """Likewise for a user's source, with NVRTC's own defaults for arithmetic."""
        words = [f"--std=c++{program.standard}", *self._uncached]
        words += [flag.replace(" ", "=", 1) for flag in program.flags]
        if not any(re.match(r"--?(arch|gpu-architecture)=", word) for word in words):
            words.append(f"--gpu-architecture={self._architecture_for(target)}")
        if not {"-default-device", "--device-as-default-execution-space"} & set(words):
            words.append("-default-device")
        if not program.self_contained:
            paths = (*program.folders, *self.folders.toolkit, *self.folders.ours)
            words += [f"--include-path={path}" for path in paths]
        else:
            words.append(f"--include-path={include_directory()}")
            if self.version >= (12, 4) and not any("minimal" in w or "builtin" in w for w in words):
                words += [
                    option for option, needs in _OMISSIONS if not re.search(needs, program.source)
                ]
        source, expressions = with_probes(program), program.expressions
        try:
            output = self._run(source, "<gpuarray>/kernel.cu", words, "CUBIN", "PTX", expressions)
        except CompileError as error:
            from gpuarray._backends.toolkit_headers import advice

            raise CompileError(f"{error}\n{advice(str(error), self.version[0])}".rstrip()) from None
        return image_of(program, output.code or output.ptx, output.log, output.lowered)

    def _architecture_for(self, target: str) -> str:
        number = target.removeprefix("sm_")
        capability = int(number) if number.isdecimal() else 0
        if fitting := code_for(capability, self.architectures, None):
            return f"sm_{fitting}"
        if older := [a for a in self.architectures if a < capability and a not in TEGRA]:
            return f"compute_{older[-1]}"
        raise CompileError(f"NVRTC cannot compile for {target}: it knows {self.architectures}.")

    def build(
        self, source: str, target: str, include: str, name: str = "kernel.cu", verbose: bool = False
    ) -> Output:
        """Compile for exactly `target`. With `verbose` the log has each kernel's resources."""
        words = [*self._options, f"--gpu-architecture={target}", f"--include-path={include}"]
        if verbose:
            words.append("--ptxas-options=-v")
        # Headers are sought beside the source first. That must not be the working directory.
        return self._run(source, f"<gpuarray>/{name}", words, "CUBIN", "PTX")


def find(major: int) -> Nvrtc | None:
    """An NVRTC of this major version, if the machine has one that loads."""
    return next((found for _, found in attempts(major) if isinstance(found, Nvrtc)), None)


def attempts(major: int) -> Iterator[tuple[str, Nvrtc | Exception]]:
    """Load each copy of this major version in turn. Yields its path, and what came of it."""
    minimum = max((t.minimum_nvrtc for t in TOOLKITS if t.cuda == major), default=())
    for path in _candidates(major):
        try:
            found = Nvrtc(path)
        # A copy from before 11.2 lacks some of the functions.
        except (OSError, AttributeError, CompileError) as error:
            yield path, error
            continue
        if found.version[0] != major:
            continue
        if found.version < minimum:
            yield path, CompileError(f"{found.name} miscompiles, and {dotted(minimum)} does not")
        else:
            yield path, found


def _candidates(major: int) -> Iterator[str]:
    sonames = [name for t in TOOLKITS if t.cuda == major for name in runtime_sonames(t)]
    # The probe's search first, since the install relied on what that finds. It is also quicker:
    # importing the pathfinder holds the GIL for tens of milliseconds.
    found = each_library(sys.prefix, sys.path, (NVRTC,))
    yield from (library.path for library in found if library.soname in sonames)
    try:
        from cuda.pathfinder import load_nvidia_dynamic_lib  # type: ignore[import-untyped]

        with gate.passing():
            path = load_nvidia_dynamic_lib("nvrtc").abs_path
    except (ImportError, RuntimeError, OSError):
        path = None
    if path:
        yield path
    # The pathfinder stops at the first NVRTC that it meets, whatever its version.
    yield from sonames
