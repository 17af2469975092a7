"""Reads and writes entries. Any entry can be rebuilt, so a fault here is only a miss."""

from __future__ import annotations

import contextlib
import hashlib
import os
import stat
import time

from gpuarray import _settings
from gpuarray._cache import pruning
from gpuarray._cache.folders import KERNELS, Section, is_trusted, make_private, opened, own_folder

__all__ = ["key_for", "read", "write"]

_FORMAT = b"gpuarray cache 1\n"
# A thousand ranks that start together should not each tell a file server that they used an entry.
_STAMP_SECONDS = 600


def key_for(*parts: str) -> str:
    """A key that changes with any of `parts`."""
    return hashlib.sha256("\0".join(parts).encode(errors="surrogateescape")).hexdigest()


def _opening(size: int) -> bytes:
    return _FORMAT + size.to_bytes(8, "little")


def _header(key: str, content: bytes) -> bytes:
    """The checksum covers the key, so that an entry is worth nothing under another's name."""
    digest = hashlib.sha256(key.encode())
    digest.update(content)
    return _opening(len(content)) + digest.digest()


_HEADER_BYTES = len(_header("", b""))


def read(key: str, section: Section = KERNELS) -> bytes | None:
    """What is stored under `key`, unless it is damaged or another user could have written it."""
    _settings.cache_size()  # a bad value must not wait for a miss
    with contextlib.suppress(OSError):
        for path in reversed(section.paths()):
            with contextlib.suppress(OSError), opened(path) as folder:
                if is_trusted(os.fstat(folder)) and (content := _read(folder, key)) is not None:
                    return content
    return None


def _read(folder: int, key: str) -> bytes | None:
    with opened(key + pruning.SUFFIX, os.O_RDONLY, folder) as descriptor:
        found = os.fstat(descriptor)
        size = found.st_size - _HEADER_BYTES
        if not (stat.S_ISREG(found.st_mode) and is_trusted(found) and size >= 0):
            return None
        with open(descriptor, "rb", closefd=False) as file:
            header = file.read(_HEADER_BYTES)
            if not header.startswith(_opening(size)):  # before a wrong size can exhaust memory
                return None
            content = file.read(size)
        if header != _header(key, content):
            return None
        if abs(time.time() - found.st_mtime) > _STAMP_SECONDS:
            with contextlib.suppress(OSError):
                os.utime(descriptor)
        return content


def write(key: str, content: bytes, section: Section = KERNELS) -> None:
    """Store an entry so that another process sees all of it or none, if the folder allows."""
    limit, size = _settings.cache_size(), pruning.on_disk(_HEADER_BYTES + len(content))
    if size > limit and not (limit and section.spared_seconds):
        return
    name = key + pruning.SUFFIX
    # Not by tempfile, whose import takes a tenth as long as a small compile.
    draft = f"{key}.{os.urandom(8).hex()}.partial"
    with contextlib.suppress(OSError), own_folder(section) as folder:
        pruning.make_room(section, folder, size, limit)
        try:
            with opened(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, folder) as descriptor:
                make_private(descriptor)
                with open(descriptor, "wb", closefd=False) as file:
                    file.write(_header(key, content) + content)
            os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
        except BaseException:
            with contextlib.suppress(OSError):
                os.unlink(draft, dir_fd=folder)
            raise
