"""The errors of a process that has lost its devices for good: to a kernel's fault, or by a fork.

A fault is explained once, and later calls only recall it. So code that drops an error must hand it
to `put_off`, or the explanation would go with it.
"""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator

from gpuarray._runtime.errors import CUDARuntimeError

__all__ = ["fault_error", "fork_error", "ignored", "is_loss", "put_off", "report_unraised"]

_unexplained = [True]  # a list, since of two threads only one can pop it


def fault_error(description: str, status: int) -> CUDARuntimeError:
    """`description` is the back end's: what happened, and on a second line its advice."""
    try:
        explains = _unexplained.pop()
    except IndexError:
        what = description.partition("\n")[0]
        return _marked(f"A kernel faulted earlier, so this process must restart: {what}.", status)
    return _marked(_explanation(description), status, explains)


def fork_error(description: str, status: int) -> CUDARuntimeError:
    """`description` is the back end's, and says all."""
    return _marked(description, status)


def is_loss(error: BaseException | None) -> bool:
    """Whether it is one of these errors, which no caller may take for a failure of its own."""
    return hasattr(error, "_explains")


def put_off(error: BaseException) -> bool:
    """Whether it is one of these errors. If so the caller may drop it: the next call repeats it."""
    if getattr(error, "_explains", False):
        _unexplained[:] = [True]
    return is_loss(error)


@contextlib.contextmanager
def ignored() -> Iterator[None]:
    """For a destructor, an exit hook or a background thread, which has nobody to tell."""
    try:
        yield
    except CUDARuntimeError as error:
        if not put_off(error):
            raise


def report_unraised(description: str) -> None:
    """Print a fault, unless a call has raised it."""
    if _unexplained:
        _unexplained.clear()
        opening = "gpuarray: the program ended before a call could raise this."
        print(opening, _explanation(description), file=sys.stderr)


def _explanation(description: str) -> str:
    what, _, advice = description.partition("\n")
    return (
        f"A kernel faulted: {what}. This process cannot use the device again and must restart. "
        "With GPUARRAY_SYNC=1, the traceback shows the Python line that launched the kernel. "
        f"{advice}"
    )


def _marked(message: str, status: int, explains: bool = False) -> CUDARuntimeError:
    error = CUDARuntimeError(message, status=status)
    vars(error)["_explains"] = explains
    return error
