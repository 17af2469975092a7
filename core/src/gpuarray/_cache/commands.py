"""`gpuarray cache info` and `gpuarray cache clear`. Each prints, and returns its exit status."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from gpuarray import _settings
from gpuarray._cache import health, pruning
from gpuarray._cache.folders import BUILDS, KERNELS

__all__ = ["clear", "info"]


def _size(count: float) -> str:
    for unit in ("bytes", "KiB", "MiB", "GiB"):
        if count < 1024:
            return f"{round(count, 1):g} {unit}"
        count /= 1024
    return f"{round(count, 1):g} TiB"


def _amount(files: Sequence[pruning.Stored]) -> str:
    noun = "entry" if len(files) == 1 else "entries"
    return f"{len(files):,} {noun}, {_size(sum(file.size for file in files))}"


def info() -> int:
    """Show where the cache is, what this user has in it, and its problems."""
    limit = _settings.cache_size()
    words = {0: "0, so nothing is stored", _settings.UNLIMITED: "none"}
    rows = [("folder", _settings.cache_dir()), ("limit", words.get(limit) or _size(limit))]
    for label, section in (("kernels", KERNELS), ("wheel builds", BUILDS)):
        rows.append((label, _amount([*filter(pruning.is_ours, pruning.listing(section))])))
    rows += [("problem", str(problem)) for problem in health.problems()]
    print("\n".join(f"{label:12}  {value}" for label, value in rows))
    return 0


def clear() -> int:
    """Remove this user's entries, and nothing else."""
    outcomes = [pruning.clear(section) for section in (KERNELS, BUILDS)]
    removed = [file for files, _ in outcomes for file in files]
    print(f"Removed {_amount(removed)}, from {_settings.cache_dir()}")
    if errors := [error for _, failed in outcomes for error in failed]:
        print(f"gpuarray cache: {len(errors):,} could not be removed: {errors[0]}", file=sys.stderr)
    return 1 if errors else 0
