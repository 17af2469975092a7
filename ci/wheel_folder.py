"""Find and replace the wheels in a folder such as dist/."""

from __future__ import annotations

import shutil
from pathlib import Path

from packaging.utils import parse_wheel_filename

from ci.matrix import python_tag

__all__ = ["find", "put"]


def find(folder: Path, name: str, version: str, python: str, machine: str) -> list[Path]:
    """The wheels of `core` or of a toolkit that this Python takes on this processor."""
    return [
        path
        for path in sorted(folder.glob(f"gpuarray_{name}-{version}-*.whl"))
        if _slot(path)[1] in (python_tag(python), "abi3") and path.stem.endswith(f"_{machine}")
    ]


def put(wheel: Path, folder: Path, machine: str) -> Path:
    """Copy a wheel in, and remove those that an installer could take in its place."""
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob(f"gpuarray_*_{machine}.whl"):
        if _slot(old) == _slot(wheel):
            old.unlink()
    return Path(shutil.copyfile(wheel, folder / wheel.name))


def _slot(wheel: Path) -> tuple[str, str]:
    name, _, _, tags = parse_wheel_filename(wheel.name)
    return name, next(iter(tags)).abi
