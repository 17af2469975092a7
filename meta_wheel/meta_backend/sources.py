"""The files that the meta-wheel takes from the rest of the project, and how it imports them."""

from __future__ import annotations

import sys
import types
from collections.abc import Sequence
from pathlib import Path

__all__ = ["CHECKOUT", "PROJECT", "list_toolkits", "offered", "sdist_files"]

PROJECT = Path(__file__).resolve().parents[1]
CHECKOUT = None if (PROJECT / "PKG-INFO").exists() else PROJECT.parent
"""The top of the project's sources, or None in the sdist."""

_CORE = CHECKOUT / "core/src/gpuarray" if CHECKOUT else PROJECT / "shared"


# The shared modules become importable without `gpuarray/__init__.py`, which needs a build.
sys.modules["gpuarray"] = types.ModuleType("gpuarray")
sys.modules["gpuarray"].__path__ = [str(_CORE)]

from gpuarray._machine.installer import OFFERED_FILE  # noqa: E402


def offered() -> list[str] | None:
    """The only toolkit wheels that can be had, or None if all can."""
    if CHECKOUT:
        return sorted(path.parent.name for path in CHECKOUT.glob("wheels/*/pyproject.toml"))
    listing = PROJECT / OFFERED_FILE
    return listing.read_text().split() if listing.exists() else None


def sdist_files(toolkits: Sequence[str] | None) -> dict[str, bytes]:
    """The contents by path, apart from `PKG-INFO`, of an sdist that is limited to `toolkits`."""
    own = [PROJECT / "pyproject.toml", PROJECT / "README.md", *PROJECT.glob("meta_backend/*.py")]
    own += PROJECT.glob(OFFERED_FILE)
    paths = {path.relative_to(PROJECT).as_posix(): path for path in own}
    shared = [_CORE / f"_{name}.py" for name in ("matrix", "settings", "version")]
    for path in [*shared, *_CORE.glob("_machine/*.py")]:
        paths[f"shared/{path.relative_to(_CORE).as_posix()}"] = path
    paths["LICENSE"] = (CHECKOUT or PROJECT) / "LICENSE"
    return {name: path.read_bytes() for name, path in paths.items()} | list_toolkits(toolkits)


def list_toolkits(toolkits: Sequence[str] | None) -> dict[str, bytes]:
    """The file that says which toolkit wheels can be had. There is none if all can."""
    return {} if toolkits is None else {OFFERED_FILE: " ".join(toolkits).encode()}
