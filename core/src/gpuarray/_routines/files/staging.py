"""Keeps a file from being destroyed by a write that fails on its arguments."""

from __future__ import annotations

import contextlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Iterator

__all__ = ["staged"]


@contextlib.contextmanager
def staged(file: Any) -> Iterator[Any]:
    """Where to write in place of `file`. An existing file changes only if the block succeeds.

    NumPy empties a file before it looks at the format, and a format can fail on the last element.
    """
    if not isinstance(file, (str, bytes, os.PathLike)) or not os.path.isfile(file):
        yield file
        return
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        draft = os.path.join(folder, os.path.basename(os.fsdecode(file)))  # .gz means compress
        yield draft
        shutil.copyfile(draft, file)  # a rename would break links and lose the owner and mode
