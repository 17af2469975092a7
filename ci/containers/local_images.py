"""Images that are made on this machine, so that the sessions need no registry."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ci import ROOT, toolchain
from ci.containers.engine import Engine
from ci.matrix import Platform

__all__ = ["debian", "manylinux_stand_in"]

_SUITE = "bookworm"


def debian(engine: Engine) -> str:
    """The name of a minimal Debian, which is made the first time."""
    image = f"localhost/gpuarray-debian:{_SUITE}"
    if not engine.has(image):
        program = _program(engine, "mmdebstrap")
        with tempfile.TemporaryDirectory() as folder:
            archive = Path(folder, "root.tar")
            command = (program, "--variant=apt", "--include=ca-certificates", _SUITE, archive)
            engine.session.run(*command, external=True, silent=True)
            engine.call("import", archive, image)
    return image


def manylinux_stand_in(engine: Engine, platform: Platform, pythons: Sequence[str]) -> str:
    """The name of an image that cibuildwheel can use. The engine's cache spares a second build."""
    image = f"localhost/gpuarray-{platform.manylinux}-stand-in:{platform.machine}"
    micromamba = _program(engine, "micromamba")
    values = {
        "BASE_IMAGE": debian(engine),
        "COMPILER_PACKAGES": " ".join(toolchain.packages(platform)),
        "PYTHONS": " ".join(pythons),
        "TRIPLE": toolchain.triple(platform),
        "LINK_FLAGS": toolchain.LINK_FLAGS,
    }
    with tempfile.TemporaryDirectory() as context:
        shutil.copy2(micromamba, Path(context, "micromamba"))
        engine.build(image, ROOT / "docker" / "stand-in.Dockerfile", Path(context), values)
    return image


def _program(engine: Engine, name: str) -> str:
    if path := shutil.which(name):
        return path
    engine.session.error(f"Install {name} to make an image here, or add --pull to fetch one.")
