"""The exception for each `FaultCode` of core/cuda/fault.cuh."""

from __future__ import annotations

import sys

__all__ = ["exception", "report_unraised"]

_FAULTS: dict[int, tuple[type[Exception], str]] = {
    1: (ValueError, "Integers to negative integer powers are not allowed."),
    2: (ValueError, "All-NaN slice encountered"),
}


def exception(code: int) -> Exception:
    """What to raise for a code that a kernel recorded."""
    kind, message = _FAULTS.get(code, (RuntimeError, f"A kernel recorded unknown fault {code}"))
    error = kind(message)
    error.add_note("An earlier kernel found this. Set GPUARRAY_SYNC=1 to have it raised there.")
    return error


def report_unraised(error: Exception) -> None:
    """Print a fault that the program never waited for."""
    print(
        "gpuarray: a kernel failed, and the program ended without waiting for it: "
        f"{type(error).__name__}: {error}",
        file=sys.stderr,
    )
