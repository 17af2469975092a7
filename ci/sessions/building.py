"""How the sessions build wheels, and get the programs that PyPI does not have."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import nox

from ci import ROOT
from ci.matrix import MatrixError, Rocm, load
from ci.unbuilt import meta_backend
from gpuarray._machine.libraries import find_hiprtc, find_libraries
from gpuarray._matrix import WHEELS

__all__ = [
    "BUILD",
    "DIST",
    "MATRIX",
    "PYPROJECT",
    "ROOT",
    "build_toolkit",
    "build_wheelhouse",
    "can_build",
    "check_wheels",
    "conda_environment",
    "install_group",
    "rocm_path",
]

try:
    MATRIX = load()
except MatrixError as error:
    sys.exit(str(error))
PYPROJECT = nox.project.load_toml(ROOT / "pyproject.toml")
BUILD = ROOT / "build"
DIST = ROOT / "dist"


def install_group(session: nox.Session, name: str) -> None:
    """Install one of the dependency groups of `pyproject.toml`."""
    # Bytecode for all of SciPy takes longer to write than the packages do to install.
    session.install("--no-compile", *nox.project.dependency_groups(PYPROJECT, name))


def conda_environment(
    session: nox.Session, name: str, specs: Sequence[str], platform: str | None = None
) -> Path:
    """A prefix under build/ with these packages from conda-forge, made only if it lacks them."""
    prefix = BUILD / "conda" / name
    receipt, wanted = prefix / "conda-meta" / "asked-for", " ".join([*specs, platform or ""])
    if receipt.exists() and receipt.read_text() == wanted:
        return prefix
    if not (program := _conda()):
        session.error(f"Install micromamba, mamba or conda: {' '.join(specs)} is on conda-forge.")
    shutil.rmtree(prefix, ignore_errors=True)
    session.run(
        *(program, "create", "--yes", "--quiet", "--prefix", prefix),
        *("--override-channels", "--channel", "conda-forge", *specs),
        *(["--platform", platform] if platform else []),
        external=True,
        silent=True,
    )
    receipt.write_text(wanted)
    return prefix


def can_build(name: str) -> bool:
    """Whether a toolkit's compiler can be had: PyPI has all but hipRTC."""
    return MATRIX.toolkits[name].family == "cuda" or bool(_own_rocm() or _conda())


def _conda() -> str | None:
    return next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)


def _own_rocm() -> Path | None:
    library = find_hiprtc(WHEELS["rocm"], find_libraries(sys.prefix, []))
    return Path(library.path).parents[1] if library else None


def rocm_path(session: nox.Session) -> Path:
    """A prefix with hipRTC and the HIP runtime: the machine's, or else the matrix's packages."""
    (toolkit,) = (t for t in MATRIX.toolkits.values() if isinstance(t, Rocm))
    return _own_rocm() or conda_environment(session, "rocm", toolkit.conda)


def build_wheelhouse(
    session: nox.Session,
    folder: Path,
    toolkit_names: Sequence[str],
    settings: Mapping[str, str] | None = None,
    sanitized: bool = False,
) -> list[Path]:
    """Put in `folder` the core, these toolkits and their meta-wheel. Return the new wheels.

    `settings` are environment variables for the toolkits' builds. A `sanitized` core has ASan and
    UBSan, and is for tests only.
    """
    for name in toolkit_names:
        if not can_build(name):
            session.error(f"{name} needs hipRTC: install ROCm, or micromamba, mamba or conda.")
    with tempfile.TemporaryDirectory() as built:
        _build_core(session, built, sanitized)
        for name in toolkit_names:
            build_toolkit(session, name, Path(built), settings)
        # It must not choose a wheel that is not beside it.
        complete = set(toolkit_names) == set(MATRIX.toolkits)
        meta_backend.build_sdist(built, None if complete else {"toolkits": ",".join(toolkit_names)})
        # A toolkit wheel from other sources would be refused. Other Pythons' cores can stay.
        folder.mkdir(parents=True, exist_ok=True)
        for name in MATRIX.toolkits:
            for old in folder.glob(f"gpuarray_{name}-*.whl"):
                old.unlink()
        shutil.copytree(built, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        return [folder / wheel.name for wheel in sorted(Path(built).glob("*.whl"))]


def check_wheels(
    session: nox.Session, wheels: Sequence[Path], settings: Mapping[str, str] | None = None
) -> None:
    """Fail unless the wheels hold what they should, given the settings of their build."""
    with session.chdir(ROOT):
        command = (sys.executable, "-m", "ci.check_wheels")
        session.run(*command, *wheels, env=dict(settings or {}), external=True)


def build_toolkit(
    session: nox.Session, name: str, folder: Path, settings: Mapping[str, str] | None = None
) -> Path:
    """Build a toolkit wheel from its declared requirements alone. The kernel cache spares most."""
    environment = dict(settings or {})
    if MATRIX.toolkits[name].family == "rocm":
        environment["ROCM_PATH"] = str(rocm_path(session))
    session.log(f"Compiling {name}. The first time takes a few minutes.")
    with tempfile.TemporaryDirectory() as built:
        command = ("python", "-m", "pip", "wheel", "--no-deps", "-w", built, ROOT / "wheels" / name)
        session.run(*command, env=environment)
        (wheel,) = Path(built).iterdir()
        folder.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copy(wheel, folder))


def _build_core(session: nox.Session, folder: str, sanitized: bool) -> None:
    """Recompile only what changed since any session last built the core for this Python.

    That takes tools that stay at one path, so they get an environment that those sessions share.
    """
    python = Path(session.bin, "python")
    tag = session.run(python, "-c", "import sys; print(sys.implementation.cache_tag)", silent=True)
    build = BUILD / str(tag).strip()
    tools = build / "tools" / "bin"
    if not (tools / "pip").exists():
        virtualenv = (sys.executable, "-m", "virtualenv", "--quiet", "--python", python)
        session.run(*virtualenv, tools.parent, external=True)
    pip = (tools / "python", "-m", "pip")
    requires = PYPROJECT["build-system"]["requires"]
    session.run(*pip, "install", "--quiet", "cmake", "ninja", *requires, external=True)
    options = [f"build-dir={build / ('sanitized' if sanitized else 'core')}"]
    if sanitized:
        options += ["cmake.define.GPUARRAY_SANITIZE=ON", "install.strip=false"]
    session.log("Compiling the core. The first time takes a few minutes.")
    session.run(
        *(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, ROOT),
        *(f"--config-settings={option}" for option in options),
        env={"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"},
        external=True,
    )
