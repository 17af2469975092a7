"""The CUDA back end's compiler, NVRTC. The toolkit wheels are built with this file too."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from typing import NamedTuple

from gpuarray._backends.interface import CompileError
from gpuarray._backends.sources import include_directory
from gpuarray._machine.driver_query import file_of
from gpuarray._machine.libraries import find_libraries

__all__ = ["OPTIONS", "Nvrtc", "Output", "attempts", "find"]

OPTIONS = ("--std=c++17", "--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true")


class Output(NamedTuple):
    """What a compilation gives. `cubin` is empty for a virtual architecture."""

    cubin: bytes
    ptx: bytes
    log: str


class _ExitGate:
    """Holds up the exit while a thread is inside NVRTC, whose destructors would crash it."""

    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(after_in_child=self._reset)
        atexit.register(self._close)

    def _reset(self) -> None:
        self._changed = threading.Condition()
        self._inside = 0
        self._closed = False

    def _close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._inside)

    @contextlib.contextmanager
    def passing(self) -> Iterator[None]:
        with self._changed:
            # The main thread runs the other exit handlers, and the exit waits for it anyway.
            if self._closed and threading.current_thread() is not threading.main_thread():
                raise CompileError("The interpreter is exiting.")
            self._inside += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._changed.notify_all()


_gate = _ExitGate()


class Nvrtc:
    """One copy of the library. Raises `OSError` if it cannot be loaded."""

    def __init__(self, path: str) -> None:
        with _gate.passing():
            self._library = _open(path)
            self._library.nvrtcGetErrorString.restype = ctypes.c_char_p
            major, minor, count = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
            self._call("Version", ctypes.byref(major), ctypes.byref(minor))
            self._call("GetNumSupportedArchs", ctypes.byref(count))
            architectures = (ctypes.c_int * count.value)()
            self._call("GetSupportedArchs", architectures)
            path = file_of(self._library.nvrtcVersion)
            # NVRTC opens this by its bare name, which fails outside the library path.
            builtins = f"libnvrtc-builtins.so.{major.value}.{minor.value}"
            sibling = os.path.join(os.path.dirname(os.path.realpath(path)), builtins)
            _open(sibling if os.path.exists(sibling) else builtins)
        self.path = path
        self.version = (major.value, minor.value)
        self.architectures: list[int] = sorted(architectures)
        # Its own cache would start the driver, and repeat ours.
        self._options = [*OPTIONS, *(["--no-cache"] if self.version >= (12, 9) else [])]
        # The size stands in for the patch level, which the library does not tell.
        size = os.path.getsize(path)
        self.identity = f"NVRTC {major.value}.{minor.value} ({size} bytes) {' '.join(OPTIONS)}"

    def compile(self, source: str, target: str) -> bytes:
        """A cubin that runs on `target` (`sm_90`), or PTX if that GPU is too new for this NVRTC."""
        number = target.removeprefix("sm_")
        usable = [a for a in self.architectures if number.isdecimal() and a <= int(number)]
        if not usable:
            raise CompileError(f"NVRTC cannot compile for {target}: it knows {self.architectures}.")
        kind = "sm" if usable[-1] // 10 == int(number) // 10 else "compute"
        output = self.build(source, f"{kind}_{usable[-1]}", include_directory())
        return output.cubin or output.ptx

    def build(
        self, source: str, target: str, include: str, name: str = "kernel.cu", verbose: bool = False
    ) -> Output:
        """Compile for exactly `target`. With `verbose` the log has each kernel's resources."""
        words = [*self._options, f"--gpu-architecture={target}", f"--include-path={include}"]
        if verbose:
            words.append("--ptxas-options=-v")
        options = (ctypes.c_char_p * len(words))(*map(os.fsencode, words))
        program = ctypes.c_void_p()
        with _gate.passing():
            # Headers are sought beside the source first. That must not be the working directory.
            text, label = source.encode(), f"<gpuarray>/{name}".encode()
            self._call("CreateProgram", ctypes.byref(program), text, label, 0, None, None)
            try:
                result = self._library.nvrtcCompileProgram(program, len(options), options)
                log = self._fetch(program, "ProgramLog").rstrip(b"\0").decode(errors="replace")
                if result:
                    raise CompileError(f"{self._describe(result)}:\n{log}")
                return Output(self._fetch(program, "CUBIN"), self._fetch(program, "PTX"), log)
            finally:
                self._call("DestroyProgram", ctypes.byref(program))

    def _fetch(self, program: ctypes.c_void_p, part: str) -> bytes:
        size = ctypes.c_size_t()
        self._call(f"Get{part}Size", program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        if size.value:
            self._call(f"Get{part}", program, buffer)
        return buffer.raw

    def _call(self, function: str, *arguments: object) -> None:
        if result := getattr(self._library, f"nvrtc{function}")(*arguments):
            raise CompileError(f"nvrtc{function} failed: {self._describe(result)}")

    def _describe(self, result: int) -> str:
        return str(self._library.nvrtcGetErrorString(result).decode())


def find(major: int) -> Nvrtc | None:
    """An NVRTC of this major version, if the machine has one that loads."""
    return next((found for _, found in attempts(major) if isinstance(found, Nvrtc)), None)


def attempts(major: int) -> Iterator[tuple[str, Nvrtc | Exception]]:
    """Load each copy of this major version in turn. Yields its path, and what came of it."""
    for path in _candidates(major):
        try:
            found = Nvrtc(path)
        # A copy from before 11.2 lacks some of the functions.
        except (OSError, AttributeError, CompileError) as error:
            yield path, error
        else:
            if found.version[0] == major:
                yield path, found


def _candidates(major: int) -> Iterator[str]:
    soname = f"libnvrtc.so.{major}" if major > 11 else "libnvrtc.so.11.2"
    # The probe's search first, since the install relied on what that finds. It is also quicker:
    # importing the pathfinder holds the GIL for tens of milliseconds.
    found = find_libraries(sys.prefix, sys.path)
    yield from (library.path for library in found if library.soname == soname)
    try:
        from cuda.pathfinder import load_nvidia_dynamic_lib  # type: ignore[import-untyped]

        with _gate.passing():
            path = load_nvidia_dynamic_lib("nvrtc").abs_path
    except (ImportError, RuntimeError, OSError):
        path = None
    if path:
        yield path
    # The pathfinder stops at the first NVRTC that it meets, whatever its version.
    yield soname


def _open(path: str) -> ctypes.CDLL:
    # ctypes would hold the GIL while it loads these 100 MB. A foreign call does not.
    process = ctypes.CDLL(None)
    process.dlopen.restype = ctypes.c_void_p
    process.dlopen(os.fsencode(path), os.RTLD_NOW)
    return ctypes.CDLL(path)
