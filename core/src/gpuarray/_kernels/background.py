"""The one thread that compiles while the program goes on."""

import atexit
import os
import threading
from collections import deque
from collections.abc import Callable

__all__ = ["submit", "wait_until_idle"]


class _Worker:
    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.jobs: deque[Callable[[], None]] = deque()
        self.running = False
        self.closed = False

    def submit(self, job: Callable[[], None]) -> None:
        with self.changed:
            if self.closed:
                return
            self.jobs.append(job)
            if not self.running:
                thread = threading.Thread(target=self.run, name="gpuarray-compiler", daemon=True)
                try:
                    thread.start()
                except RuntimeError:  # no more threads, or the interpreter is shutting down
                    self.jobs.clear()
                else:
                    self.running = True

    def run(self) -> None:
        while True:
            with self.changed:
                if not self.jobs:
                    self.running = False
                    self.changed.notify_all()
                    return
                job = self.jobs.popleft()
            job()

    def wait_until_idle(self) -> None:
        with self.changed:
            self.changed.wait_for(lambda: not self.running)


_worker = _Worker()


def submit(job: Callable[[], None]) -> None:
    """Run `job`, which must not raise, after the jobs before it."""
    _worker.submit(job)


def wait_until_idle() -> None:
    """Return once every submitted job has finished."""
    _worker.wait_until_idle()


@atexit.register
def _close() -> None:
    # A compiler that is still running when its library is torn down crashes the process.
    with _worker.changed:
        _worker.closed = True
        _worker.jobs.clear()
    _worker.wait_until_idle()


def _forget_thread() -> None:
    global _worker
    _worker = _Worker()


os.register_at_fork(after_in_child=_forget_thread)
