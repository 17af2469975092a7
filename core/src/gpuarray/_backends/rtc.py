"""What NVRTC and hipRTC share. Their functions differ in little but their prefix."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import functools
import os
import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpuarray._backends.interface import CompileError
from gpuarray._backends.interrupts import call_interruptibly, ended_by_interrupt
from gpuarray._machine.system import open_library

__all__ = ["Output", "Rtc", "gate"]


class Output(NamedTuple):
    """What a compilation gives. Only NVRTC gives PTX, and no `code` for a virtual architecture."""

    code: bytes
    ptx: bytes
    log: str
    lowered: tuple[str, ...] = ()
    """The symbol of each name expression."""


class _ExitGate:
    """Holds up the exit while a thread is inside a compiler, whose destructors would crash it."""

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
            if not ended_by_interrupt():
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


gate = _ExitGate()


class Rtc:
    """One copy of a compiler's library. Raises `OSError` if it cannot be loaded."""

    def __init__(self, path: str, prefix: str) -> None:
        self._prefix = prefix
        with gate.passing():
            self._library = open_library(path)
        self._function("GetErrorString").restype = ctypes.c_char_p

    def _run(
        self,
        source: str,
        name: str,
        words: Sequence[str],
        code: str,
        ptx: str,
        expressions: Sequence[str] = (),
    ) -> Output:
        """`_compile`, as a wait that Ctrl-C ends."""
        job = (source, name, words, code, ptx, expressions)
        return call_interruptibly(functools.partial(self._compile, *job))

    def _compile(
        self,
        source: str,
        name: str,
        words: Sequence[str],
        code: str,
        ptx: str,
        expressions: Sequence[str] = (),
    ) -> Output:
        """Compile with these options. `code` and `ptx` name the parts to fetch, if any."""
        options = (ctypes.c_char_p * len(words))(*map(os.fsencode, words))
        program = ctypes.c_void_p()
        with gate.passing():
            text, label = source.encode(), name.encode()
            self._call("CreateProgram", ctypes.byref(program), text, label, 0, None, None)
            try:
                for expression in expressions:
                    self._call("AddNameExpression", program, expression.encode())
                result = self._function("CompileProgram")(program, len(options), options)
                log = self._fetch(program, "ProgramLog").rstrip(b"\0").decode(errors="replace")
                if result:
                    raise CompileError(f"{self._describe(result)}:\n{log}")
                lowered = tuple(self._lower(program, each) for each in expressions)
                return Output(self._fetch(program, code), self._fetch(program, ptx), log, lowered)
            finally:
                self._call("DestroyProgram", ctypes.byref(program))

    def _lower(self, program: ctypes.c_void_p, expression: str) -> str:
        symbol = ctypes.c_char_p()
        self._call("GetLoweredName", program, expression.encode(), ctypes.byref(symbol))
        return (symbol.value or b"").decode()

    def _fetch(self, program: ctypes.c_void_p, part: str) -> bytes:
        size = ctypes.c_size_t()
        if part:
            self._call(f"Get{part}Size", program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value + 1)
        if size.value:
            self._call(f"Get{part}", program, buffer)
        return buffer.raw[:-1]

    def _function(self, name: str) -> ctypes._NamedFuncPointer:
        function: ctypes._NamedFuncPointer = getattr(self._library, self._prefix + name)
        return function

    def _call(self, function: str, *arguments: object) -> None:
        if result := self._function(function)(*arguments):
            raise CompileError(f"{self._prefix}{function} failed: {self._describe(result)}")

    def _describe(self, result: int) -> str:
        return str(self._function("GetErrorString")(result).decode())
