"""Keeps the cache within its limit, and knows which files in it are ours to remove.

To list a full cache takes a tenth of a second or more, so a writer only adds to a *tally*: a file
that is one byte longer for each block stored, and that starts with the time of the last listing.
Appending needs no lock, and an entry that is removed while it is read stays readable. So nothing
here can block, and processes that prune at once choose the same entries.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import stat
import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

from gpuarray._cache.folders import BUILDS, KERNELS, Section, make_private, opened

__all__ = ["SUFFIX", "Stored", "clear", "is_ours", "listing", "make_room", "on_disk"]

SUFFIX = ".gpuarray"
_TALLY = "tally" + SUFFIX
_BLOCK = 4096
_TIME_BYTES = 8
_LISTING_SECONDS = 24 * 3600
_DRAFT_SECONDS = 3600  # its writer must be dead by then
_SLACK = 5  # pruning frees a fifth of the limit, so that it is seldom needed

_Kind = Literal["entry", "draft", "old kernel", "old build"]
_NAMES: dict[_Kind, str] = {
    "entry": r"[0-9a-f]{64}\.gpuarray",
    "draft": r"[0-9a-f]{64}\.[0-9a-f]{16}\.partial",
}
# What each section held before entries had a suffix. In the other, such a name is someone else's.
_OLD_NAMES: dict[Section, dict[_Kind, str]] = {
    KERNELS: {"old kernel": r"[0-9a-f]{64}"},
    BUILDS: {"old build": r"[0-9a-f]{32}-(\d+|gfx\w+)\.zip"},
}


class Stored(NamedTuple):
    """A file of this user's that is named as one of ours."""

    path: str
    kind: _Kind
    size: int
    used: float


def on_disk(size: int) -> int:
    """The room that a file of this many bytes takes."""
    return -(-size // _BLOCK) * _BLOCK


def listing(section: Section) -> Iterator[Stored]:
    """The files in both of a section's folders, and in none below them."""
    names = [(kind, re.compile(text)) for kind, text in (_NAMES | _OLD_NAMES[section]).items()]
    user = os.geteuid()
    for path in section.paths():
        with contextlib.suppress(OSError), os.scandir(path) as files:
            for file in files:
                if not (kinds := [kind for kind, name in names if name.fullmatch(file.name)]):
                    continue
                try:
                    found = file.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                if stat.S_ISREG(found.st_mode) and found.st_uid == user:
                    yield Stored(file.path, kinds[0], on_disk(found.st_size), found.st_mtime)


def is_ours(file: Stored) -> bool:
    """Other programs name files by a hash too, so an old kernel must show its checksum."""
    if file.kind != "old kernel":
        return True
    with contextlib.suppress(OSError), open(file.path, "rb") as stream:
        return stream.read(32) == hashlib.file_digest(stream, "sha256").digest()
    return False


def make_room(section: Section, folder: int, size: int, limit: int) -> None:
    """Count an entry that is about to go into `folder`, and prune if that is due."""
    try:
        _count(section, folder, size, limit)
    except OSError:
        os.unlink(_TALLY, dir_fd=folder)  # the next writer starts afresh
        raise


def _count(section: Section, folder: int, size: int, limit: int) -> None:
    with opened(_TALLY, os.O_RDWR | os.O_CREAT | os.O_APPEND, folder) as tally:
        if not os.fstat(tally).st_size:
            make_private(tally)
        os.write(tally, bytes(size // _BLOCK))
        listed = int.from_bytes(os.pread(tally, _TIME_BYTES, 0), "little")
        length = os.fstat(tally).st_size
    is_over = (length - _TIME_BYTES) * _BLOCK > limit
    if not is_over and abs(time.time() - listed) < _LISTING_SECONDS:
        return
    with opened(_TALLY, os.O_WRONLY, folder) as tally:
        os.pwrite(tally, int(time.time()).to_bytes(_TIME_BYTES, "little"), 0)
        total = _prune(section, size, limit)
        meanwhile = max(0, os.fstat(tally).st_size - max(length, _TIME_BYTES))
        os.ftruncate(tally, _TIME_BYTES + total // _BLOCK + meanwhile)


def _prune(section: Section, coming: int, limit: int) -> int:
    """Remove dead writers' drafts, and the least recently used. Returns the size to count from."""
    now, total, entries = time.time(), coming, []
    for file in listing(section):
        if file.kind == "draft" and now - file.used > _DRAFT_SECONDS:
            with contextlib.suppress(OSError):
                os.unlink(file.path)
            continue
        total += file.size
        if file.kind != "draft":
            entries.append(file)
    goal = limit - limit // _SLACK
    if total <= goal:
        return total
    for file in sorted(entries, key=lambda file: (file.kind == "entry", file.used)):
        if total <= goal:
            break
        if abs(now - file.used) >= section.spared_seconds:
            total -= file.size  # even if it stays, or it would crowd out every later entry
            with contextlib.suppress(OSError):
                if is_ours(file):
                    os.unlink(file.path)
    return total


def clear(section: Section) -> tuple[list[Stored], list[OSError]]:
    """Remove this user's entries. Returns those that went, and an error for each that did not."""
    removed, errors = [], []
    for file in filter(is_ours, listing(section)):
        try:
            os.unlink(file.path)
            removed.append(file)
        except FileNotFoundError:
            pass
        except OSError as error:
            errors.append(error)
    for path in section.paths():
        with contextlib.suppress(OSError):
            if os.lstat(tally := os.path.join(path, _TALLY)).st_uid == os.geteuid():
                os.unlink(tally)
    return removed, errors
