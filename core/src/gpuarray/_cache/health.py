"""What keeps the cache from working, found without writing to it."""

from __future__ import annotations

import os
import shlex
import stat

from gpuarray import _settings
from gpuarray._cache.folders import KERNELS, is_own, is_trusted
from gpuarray._machine.problems import Problem

__all__ = ["problems"]

_LEAST_ROOM = 1 << 20
_ELSEWHERE = "Until that is mended, or GPUARRAY_CACHE_DIR names another folder, "


def problems() -> list[Problem]:
    """Why kernels will not be stored, and which stored ones will not be used."""
    try:
        paths = KERNELS.paths()
    except OSError:
        return [_not_kept("GPUARRAY_CACHE_DIR is relative to a working directory that is gone")]
    found = {path: status for path in paths if (status := _status(path))}
    # Where a writer would settle: the first that is the user's own, or that it can try to make.
    usable = [p for p in paths if (is_own(found[p]) if p in found else not os.path.lexists(p))]
    if not usable:
        return [_not_own(path, found.get(path)) for path in paths]
    unread = [p for p in found if not (is_trusted(found[p]) and os.access(p, os.R_OK | os.X_OK))]
    if obstacle := _obstacle(usable[0]):
        return [_not_kept(obstacle), *(_not_own(p, found[p]) for p in unread if p != usable[0])]
    # Once the second folder serves, the first is no news.
    return [] if usable[0] in found else [_not_own(path, found[path]) for path in unread]


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None


def _not_kept(obstacle: str) -> Problem:
    advice = f"{_ELSEWHERE}each process compiles those that it lacks."
    return Problem(f"The kernel cache cannot take new kernels: {obstacle}.", advice)


def _not_own(path: str, found: os.stat_result | None) -> Problem:
    cause = f"The kernel cache does not store kernels in {path}"
    if found is None or not stat.S_ISDIR(found.st_mode):
        return Problem(f"{cause}, which is not a folder.", "Move it away.")
    if found.st_uid != os.geteuid():
        shared = "Only root can fill a cache for others, and must let them read but not write it."
        return Problem(f"{cause}, which belongs to user {found.st_uid}.", shared)
    return Problem(
        f"{cause} or load them from it, since other users can write to it.",
        "If its file system has no permissions, set GPUARRAY_CACHE_DIR to a folder on another.",
        f"chmod go-w {shlex.quote(path)}",
    )


def _obstacle(path: str) -> str:
    """What would stop a new file in `path`, or the making of that folder."""
    try:
        if not _settings.cache_size():
            return ""
    except ValueError:
        pass  # first use reports it
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    if not os.path.isdir(path):
        return f"{path} is not a folder"
    if not os.access(path, os.W_OK | os.X_OK):
        return f"{path} is read-only"
    try:
        disk = os.statvfs(path)
    except OSError as error:
        return f"{path} cannot be examined ({error.strerror})"
    # Some file systems count no blocks or no files.
    no_room = disk.f_blocks and disk.f_bavail * disk.f_frsize < _LEAST_ROOM
    return f"the disk of {path} is full" if no_room or (disk.f_files and not disk.f_favail) else ""
