"""The threads that compile while the program goes on."""

import atexit
import contextlib
import os
import threading
from collections import deque
from collections.abc import Callable

from gpuarray._backends.interrupts import ended_by_interrupt
from gpuarray._runtime import backend

__all__ = ["backlog", "submit", "wait_until_idle"]

_MOST_THREADS = 8
_LONGEST_PAUSE = 10  # seconds


class _Workers:
    def __init__(self, jobs: deque[Callable[[], None]]) -> None:
        self.changed = threading.Condition()
        self.jobs = jobs
        self.running = 0
        self.pauses = 0
        self.limit = max(1, min(_MOST_THREADS, len(os.sched_getaffinity(0)) // 2))

    def start(self) -> None:
        """The caller holds the condition."""
        for _ in range(0 if self.pauses else min(self.limit - self.running, len(self.jobs))):
            thread = threading.Thread(target=self.run, name="gpuarray-compiler", daemon=True)
            self.running += 1
            try:
                thread.start()
            except RuntimeError:  # no more threads, or the interpreter is shutting down
                self.running -= 1
                if not self.running:
                    self.jobs.clear()
                return

    def run(self) -> None:
        while True:
            with self.changed:
                if self.pauses or not self.jobs:
                    self.running -= 1
                    self.changed.notify_all()
                    return
                job = self.jobs.popleft()
            job()

    def pause(self, timeout: float | None) -> None:
        with self.changed:
            self.pauses += 1
            self.changed.wait_for(lambda: not self.running, timeout)

    def resume(self) -> None:
        with self.changed:
            self.pauses -= 1
            self.start()


_workers = _Workers(deque())


def submit(job: Callable[[], None], first: bool = False) -> None:
    """Run `job`, which must not raise, after the waiting jobs or ahead of them."""
    if backend.is_lost():  # nothing could load what it compiles
        return
    with _workers.changed:
        (_workers.jobs.appendleft if first else _workers.jobs.append)(job)
        _workers.start()


def backlog() -> int:
    """The number of jobs that have not started."""
    return len(_workers.jobs)


def wait_until_idle() -> None:
    """Return once every submitted job has finished."""
    with _workers.changed:
        _workers.start()
        _workers.changed.wait_for(lambda: not _workers.running)


@atexit.register
def _close() -> None:
    if ended_by_interrupt():  # then no library is torn down
        _workers.pause(0)
        return
    # A compiler that is still running when its library is torn down crashes the process. The wait
    # is short, so the first Ctrl-C does not end it.
    with contextlib.suppress(KeyboardInterrupt):
        _workers.pause(None)
    _workers.pause(None)


def _start_afresh() -> None:
    global _workers
    _workers = _Workers(_workers.jobs)


# A job holds locks of the importer, the loader and the compiler, which a child would never get.
os.register_at_fork(
    before=lambda: _workers.pause(_LONGEST_PAUSE),
    after_in_parent=lambda: _workers.resume(),
    after_in_child=_start_afresh,
)
