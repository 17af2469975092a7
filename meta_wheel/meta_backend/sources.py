"""The files that the meta-wheel takes from the rest of the project, and how it imports them."""

from __future__ import annotations

import sys
import types
from collections.abc import Sequence
from pathlib import Path

__all__ = ["CHECKOUT", "PROJECT", "mount_core", "offered", "sdist_files"]

PROJECT = Path(__file__).resolve().parents[1]
CHECKOUT = None if (PROJECT / "PKG-INFO").exists() else PROJECT.parent
"""The top of the project's sources, or None in the sdist."""

_CORE = CHECKOUT / "core/src/gpuarray" if CHECKOUT else PROJECT / "shared"
_OFFERED = "toolkits.txt"


def mount_core() -> None:
    """Make the shared modules importable without `gpuarray/__init__.py`, which needs a build."""
    package = types.ModuleType("gpuarray")
    package.__path__ = [str(_CORE)]
    sys.modules["gpuarray"] = package


def offered() -> list[str] | None:
    """The only toolkit wheels that can be had, or None if all can."""
    if CHECKOUT:
        return sorted(path.parent.name for path in CHECKOUT.glob("wheels/*/pyproject.toml"))
    listing = PROJECT / _OFFERED
    return listing.read_text().split() if listing.exists() else None


def sdist_files(toolkits: Sequence[str] | None) -> dict[str, bytes]:
    """The contents by path, apart from `PKG-INFO`, of an sdist that is limited to `toolkits`."""
    own = [PROJECT / "pyproject.toml", PROJECT / "README.md", *PROJECT.glob("meta_backend/*.py")]
    own += PROJECT.glob(_OFFERED)
    paths = {path.relative_to(PROJECT).as_posix(): path for path in own}
    shared = [_CORE / f"_{name}.py" for name in ("matrix", "settings", "version")]
    for path in [*shared, *_CORE.glob("_machine/*.py")]:
        paths[f"shared/{path.relative_to(_CORE).as_posix()}"] = path
    paths["LICENSE"] = (CHECKOUT or PROJECT) / "LICENSE"
    files = {name: path.read_bytes() for name, path in paths.items()}
    if toolkits is not None:
        files[_OFFERED] = "".join(f"{name}\n" for name in toolkits).encode()
    return files
