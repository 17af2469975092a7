"""Keeps a `MemoryError` one when it passes through code that rewords every error."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

__all__ = ["with_memory_errors"]

_Result = TypeVar("_Result")


def with_memory_errors(function: Callable[..., _Result], *args: Any, **kwargs: Any) -> _Result:
    """Calls a function of NumPy's that calls us in turn."""
    try:
        return function(*args, **kwargs)
    except Exception as error:
        if not isinstance(error.__cause__, MemoryError):
            raise
        causes, error.__cause__ = [error.__cause__], None
    raise causes.pop()  # a name for it would make a cycle, and keep the caller's arrays alive
