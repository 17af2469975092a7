"""Runs a compiler that is a program."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator

from gpuarray._backends.interface import CompileError

__all__ = ["run", "scratch_folder"]

_PREFIX = "gpuarray-compiling-"
_ABANDONED_SECONDS = 24 * 3600


@functools.cache
def _remove_abandoned(parent: str) -> None:
    """Those of this user's processes that were killed while they compiled."""
    with contextlib.suppress(OSError):
        for name in filter(re.compile(_PREFIX + r"\w{8}").fullmatch, os.listdir(parent)):
            with contextlib.suppress(OSError):
                found = os.lstat(folder := os.path.join(parent, name))
                is_old = time.time() - found.st_mtime > _ABANDONED_SECONDS
                if is_old and found.st_uid == os.geteuid():
                    shutil.rmtree(folder)


@contextlib.contextmanager
def scratch_folder() -> Iterator[str]:
    """Not a TemporaryDirectory, which the exit of a forked child would remove."""
    try:
        _remove_abandoned(tempfile.gettempdir())
        folder = tempfile.mkdtemp(prefix=_PREFIX)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    except OSError as error:
        if error.errno is None:  # such as the TimeoutError of a signal's handler
            raise
        raise CompileError(
            f"The compiler has nowhere to work ({error}). Set TMPDIR to a writable folder."
        ) from error


def run(
    command: list[str], variable: str, folder: str | None = None
) -> subprocess.CompletedProcess[str]:
    """Raises `CompileError` unless it succeeds. `variable` is the setting that names it."""
    try:
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            encoding="utf-8",
            errors="replace",
            process_group=0,  # Ctrl-C is for the program, which may well go on
        )
    except OSError as error:
        raise CompileError(f"Cannot run {command[0]}: {error}. Set {variable}.") from error
    with child:
        try:
            output, log = child.communicate()
        except BaseException:
            if child.returncode is None:  # the whole group, since a driver starts other programs
                os.killpg(child.pid, signal.SIGTERM)
                child.wait()
            raise
    if child.returncode != 0:
        raise CompileError(f"{command[0]} exited with status {child.returncode}:\n{log}")
    return subprocess.CompletedProcess(command, 0, output, log)
