"""Ctrl-C, for calls that cannot be stopped and for the exit."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from typing import TypeVar

__all__ = ["call_interruptibly", "ended_by_interrupt"]

_Result = TypeVar("_Result")
_BETWEEN_SIGNALS = 0.05  # seconds; a signal that reaches another thread wakes no lock


def ended_by_interrupt() -> bool:
    """For an exit handler: whether nothing caught a `KeyboardInterrupt`.

    Python then ends the process with SIGINT, so that no library's own destructors run.
    """
    is_interactive = hasattr(sys, "ps1")  # where it outlives what it reports
    return not is_interactive and isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)


def call_interruptibly(function: Callable[[], _Result]) -> _Result:
    """The result of `function`. After Ctrl-C it runs on in another thread, and that is dropped."""
    main = threading.main_thread()
    if threading.current_thread() is not main or not main.is_alive():
        return function()
    results: list[_Result] = []
    errors: list[BaseException] = []
    finished = threading.Event()

    def run() -> None:
        try:
            results.append(function())
        except BaseException as error:
            errors.append(error)
        finished.set()

    try:
        threading.Thread(target=run, name="gpuarray-call", daemon=True).start()
    except RuntimeError:  # there are no more threads
        return function()
    while not finished.wait(_BETWEEN_SIGNALS):
        pass
    if errors:
        raise errors.pop()
    return results[0]
