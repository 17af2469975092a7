"""The doctor: it observes (`report`), judges (`findings`) and tells (`text`, `saved`)."""

from __future__ import annotations

from typing import Any, Literal

__all__ = ["show_config"]


def show_config(mode: Literal["stdout", "dicts"] = "stdout") -> dict[str, Any] | None:
    """Print the machine's GPUs and libraries, the back end and any problems, in short.

    With `mode="dicts"` it returns what `gpuarray doctor --json` prints, less the self-test. The
    drivers are asked in child processes, so this is no first use, except in a frozen application.
    """
    if mode not in ("stdout", "dicts"):
        raise ValueError(f"mode must be 'stdout' or 'dicts', not {mode!r}")
    from gpuarray._doctor import findings, report, saved, text

    observed = report.collect(self_test=False)
    found = findings.examine(observed)
    if mode == "dicts":
        return saved.as_dict(observed, found)
    print(text.short(observed, found))
    return None
