"""The check on every count of bytes that a user passes."""

from __future__ import annotations

import operator
from typing import SupportsIndex

__all__ = ["LARGEST", "byte_count"]

LARGEST = 1 << 62


def byte_count(size: SupportsIndex) -> int:
    """`size` as an int, which must not be negative."""
    count = operator.index(size)
    if count < 0:
        raise ValueError(f"size must not be negative, but it is {count}")
    return count
