"""The files that the meta-wheel takes from the rest of the project, and how it imports them."""

from __future__ import annotations

import sys
import types
from pathlib import Path

__all__ = ["PROJECT", "mount_core", "sdist_files"]

PROJECT = Path(__file__).resolve().parents[1]

_IN_SDIST = (PROJECT / "PKG-INFO").exists()
_CORE = PROJECT / "shared" if _IN_SDIST else PROJECT.parent / "core/src/gpuarray"
_LICENSE = (PROJECT if _IN_SDIST else PROJECT.parent) / "LICENSE"
_SHARED = [
    "_matrix.py",
    "_settings.py",
    "_version.py",
    "_backends/__init__.py",
    "_backends/decision.py",
    "_backends/driver_query.py",
    "_backends/facts.py",
    "_backends/probe.py",
]


def mount_core() -> None:
    """Make the shared modules importable without `gpuarray/__init__.py`, which needs a build."""
    package = types.ModuleType("gpuarray")
    package.__path__ = [str(_CORE)]
    sys.modules["gpuarray"] = package


def sdist_files() -> dict[str, bytes]:
    """The contents of the sdist by path, apart from `PKG-INFO`."""
    own = [PROJECT / "pyproject.toml", PROJECT / "README.md", *PROJECT.glob("meta_backend/*.py")]
    paths = {path.relative_to(PROJECT).as_posix(): path for path in own}
    paths |= {f"shared/{name}": _CORE / name for name in _SHARED}
    paths["LICENSE"] = _LICENSE
    return {name: path.read_bytes() for name, path in paths.items()}
