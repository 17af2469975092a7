"""A child process that may crash or hang, and that answers in lines of JSON."""

from __future__ import annotations

import json
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Any, Literal

__all__ = ["Child"]


class Child:
    """Starts at once. Its answers are merged, and the one that has the key `last` ends them."""

    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], last: str, time_limit: float
    ) -> None:
        self.answers: dict[str, Any] = {}
        self.ending = ""
        """How the process ended, if that was before its last answer."""
        self._last = last
        self._deadline = time.monotonic() + time_limit
        self._finished = threading.Event()
        self._process = None
        try:
            self._process = subprocess.Popen(
                command,
                env=environment,
                bufsize=0,  # a buffer's lock, held by the reader, could block this process's exit
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except OSError as error:
            self.ending = f"it could not start: {error}"
            self._finished.set()
        else:
            threading.Thread(target=self._read, args=[self._process], daemon=True).start()

    def wait(self) -> Literal["answered", "crashed", "hung"]:
        """Wait for the last answer until the time limit, then kill the process."""
        try:
            finished = self._finished.wait(self._deadline - time.monotonic())
        finally:
            # A process that is stuck inside the kernel outlives the signal, so nothing waits here.
            if self._process:
                self._process.kill()
        if not finished:
            return "hung"
        return "answered" if self._last in self.answers else "crashed"

    def _read(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout is not None
        with process.stdout as lines:
            for line in lines:
                try:
                    answer = json.loads(line)
                except ValueError:
                    continue  # whatever else the process prints
                if isinstance(answer, dict):
                    self.answers = self.answers | answer
                if self._last in self.answers:
                    self._finished.set()
                    break
        status = process.wait()
        if self._last not in self.answers:
            self.ending = (status < 0 and signal.strsignal(-status)) or f"exit status {status}"
        self._finished.set()
