"""Locks that a forked child finds open, whichever of the parent's other threads held them."""

from __future__ import annotations

import os
import weakref
from typing import Any, TypeVar

__all__ = ["fork_safe"]

_Lock = TypeVar("_Lock")
_locks: weakref.WeakSet[Any] = weakref.WeakSet()


def fork_safe(lock: _Lock) -> _Lock:
    """Returns this `Lock` or `RLock`. What it guards must be whole whenever threads can switch."""
    _locks.add(lock)
    return lock


def _open_all() -> None:
    for lock in list(_locks):
        # The thread that forked lives on, and will release its own.
        if not (hasattr(lock, "_is_owned") and lock._is_owned()):
            lock._at_fork_reinit()


os.register_at_fork(after_in_child=_open_all)
