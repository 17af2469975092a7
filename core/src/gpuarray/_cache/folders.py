"""The cache's folders: which may be read, and which is this user's to write.

A folder is judged, and then used, through one descriptor, so it cannot be swapped in between. That
is why the folders above it need no checks.
"""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

from gpuarray import _settings

__all__ = [
    "BUILDS",
    "KERNELS",
    "Section",
    "is_own",
    "is_trusted",
    "make_private",
    "opened",
    "own_folder",
]


class Section(NamedTuple):
    """A part of the cache that has the size limit to itself."""

    name: str
    spared_seconds: int
    """An entry that was used this recently stays, even over the limit."""

    def paths(self) -> tuple[str, str]:
        """Its usual folder, and the one for a user who does not have that to themselves."""
        usual = os.path.join(_settings.cache_dir(), self.name)
        return usual, f"{usual}-{os.geteuid()}"


KERNELS = Section("kernels", 0)
# A build reads every entry in turn, so with too little room it would find none of them.
BUILDS = Section("toolkit-build", 24 * 3600)


def is_trusted(found: os.stat_result) -> bool:
    """Whether only this user and root can write to it. An access list shows in the group's bits."""
    return found.st_uid in (0, os.geteuid()) and not found.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def is_own(found: os.stat_result) -> bool:
    """Whether it is a folder that this user has to themselves."""
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid() and is_trusted(found)


@contextlib.contextmanager
def opened(path: str, flags: int = os.O_DIRECTORY, folder: int | None = None) -> Iterator[int]:
    """A descriptor of a folder or, given one, of a file in it."""
    if folder is not None:
        flags |= os.O_NOFOLLOW | os.O_NONBLOCK  # a pipe would wait for ever
    descriptor = os.open(path, flags, 0o600, dir_fd=folder)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def make_private(descriptor: int) -> None:
    """Give a new file back the owner's bits, if the umask took them. It never had any others."""
    with contextlib.suppress(OSError):  # some file systems fix the modes when they are mounted
        os.fchmod(descriptor, 0o600)


def _create(path: str, mode: int) -> None:
    """Make a folder and those above it. One that exists stays as it is."""
    if not os.path.lexists(above := os.path.dirname(path)):
        _create(above, 0o755)
    with contextlib.suppress(FileExistsError):
        os.mkdir(path, mode)
        made = os.stat(path).st_mode
        if ~made & stat.S_IRWXU:  # the umask took the owner's own bits
            os.chmod(path, stat.S_IMODE(made) | stat.S_IRWXU)


@contextlib.contextmanager
def own_folder(section: Section) -> Iterator[int]:
    """The folder to write to, made if need be. Raises `OSError` if there is none."""
    paths = section.paths()
    for path in paths:
        with contextlib.ExitStack() as stack:
            try:
                if not os.path.lexists(path):
                    _create(os.path.dirname(path), 0o700)
                    _create(path, 0o700)
                folder = stack.enter_context(opened(path))
            except OSError:
                continue
            if is_own(os.fstat(folder)):
                yield folder
                return
    raise PermissionError(f"neither {paths[0]} nor {paths[1]} is a folder of this user's alone")
