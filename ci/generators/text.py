"""What the generators share."""

from __future__ import annotations

import re

__all__ = ["NOTICE", "replace_once"]

NOTICE = "Generated from compat_matrix.yaml by ci/generate_matrix.py: do not edit."


def replace_once(text: str, pattern: str, new: str) -> str:
    """`text` with `new` in place of the one match of `pattern`. Raises `LookupError` otherwise."""
    result, count = re.subn(pattern, lambda _: new, text, flags=re.MULTILINE | re.DOTALL)
    if count != 1:
        raise LookupError(f"it must match {pattern!r} once, and does {count} times")
    return result
