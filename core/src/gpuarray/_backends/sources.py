"""The kernel sources that travel with the package.

The toolkit wheels' build runs this file by itself, so it imports nothing from the package.
"""

from __future__ import annotations

import functools
import os

__all__ = ["directory_hash", "include_directory", "sources_hash"]

_SUFFIXES = (".cuh", ".cu", ".h")


def include_directory() -> str:
    """The directory that kernels include from: a copy of `core/cuda`."""
    return os.path.join(os.path.dirname(os.path.abspath(__file__)), "include")


@functools.cache
def sources_hash() -> str:
    """The hash of the installed kernel sources."""
    return directory_hash(include_directory())


def directory_hash(directory: str) -> str:
    """A hash of the names and contents of the kernel sources under `directory`."""
    try:
        # The same function as hashlib's, without the 5 ms that hashlib spends loading OpenSSL.
        from _blake2 import blake2b
    except ImportError:
        from hashlib import blake2b

    names = [
        os.path.join(folder, name)[len(directory) :].lstrip(os.sep)
        for folder, _, files in os.walk(directory)
        for name in files
        if name.endswith(_SUFFIXES) and not name.startswith(".")
    ]
    if not names:
        raise FileNotFoundError(f"There are no kernel sources in {directory}. Reinstall gpuarray.")
    digest = blake2b(digest_size=16)
    for name in sorted(names):
        with open(os.path.join(directory, name), "rb", buffering=0) as file:
            content = file.read()
        digest.update(f"{name}\0{len(content)}\0".encode())
        digest.update(content)
    return digest.hexdigest()
