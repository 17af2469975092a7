"""The wheels that may be published, as cibuildwheel builds, repairs and tests them."""

from __future__ import annotations

import os
import platform
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import nox

from ci import wheel_folder
from ci.containers import local_images
from ci.containers.engine import Engine, certificates
from ci.containers.request import parse
from ci.generators.cibuildwheel import identifier, package_folder
from ci.matrix import Platform, Rocm, version
from ci.sessions.building import DIST, MATRIX, ROOT, check_wheels, conda_environment
from gpuarray import _settings

__all__ = ["Builder", "in_dist", "this_platform"]


@nox.session
def cibuildwheel(session: nox.Session) -> None:
    """Build, repair and test manylinux wheels into dist/. `-- --help` lists the options."""
    target, toolkits = this_platform(session)
    request = parse(session, ["core", *toolkits], MATRIX.pythons)
    builder = Builder(Engine(session, request.engine), request.image, request.pull)
    # A toolkit wheel is tested beside the core for each Python.
    cores = [
        p for p in request.pythons if "core" in request.names or not in_dist("core", p, target)
    ]
    wheels = builder.build("core", cores) if cores else []
    for name in toolkits:
        if name in request.names:
            wheels += builder.build(name, request.pythons)
    for wheel in wheels:
        session.log(f"dist/{wheel.name}: {wheel.stat().st_size / 1e6:.1f} MB")
    if not (request.image or request.pull):
        session.log(f"These come from a stand-in image. --pull uses {target.manylinux} itself.")


def this_platform(session: nox.Session) -> tuple[Platform, list[str]]:
    """The platform whose containers this machine runs, and the toolkits that have wheels for it."""
    name = f"{platform.system().lower()}-{platform.machine()}"
    if name not in MATRIX.platforms:
        session.error(f"This runs on {' or '.join(MATRIX.platforms)}, not on {name}.")
    return MATRIX.platforms[name], MATRIX.toolkits_on(name)


def in_dist(name: str, python: str, target: Platform) -> list[Path]:
    """The wheels in dist/ of `core` or of a toolkit, at this version, that this Python takes."""
    return wheel_folder.find(DIST, name, version(), python, target.machine)


class Builder:
    """cibuildwheel, on a named image, on the real one if it may pull, or else on a stand-in."""

    def __init__(self, engine: Engine, image: str | None, pull: bool) -> None:
        self._engine, self._session = engine, engine.session
        self._target, _ = this_platform(engine.session)
        if image:
            image = engine.obtain(image, pull)
        elif not pull:
            image = local_images.manylinux_stand_in(engine, self._target, MATRIX.pythons)
        self._image = {f"CIBW_MANYLINUX_{self._target.machine.upper()}_IMAGE": image or None}
        self._session.install("cibuildwheel==4.4.*", "abi3audit")

    def build(self, name: str, pythons: Sequence[str]) -> list[Path]:
        """Build `core` or a toolkit. Its wheels go to dist/ only if they pass every check."""
        session, package = self._session, package_folder(name)
        settings = self._image | {
            "CIBW_BUILD": " ".join(identifier(python, self._target) for python in pythons),
            "CIBW_CONTAINER_ENGINE": self._engine_setting(name),
            # abi3audit runs below. cibuildwheel would fetch a tool for it from outside PyPI.
            "CIBW_AUDIT_COMMAND": "",
        }
        with tempfile.TemporaryDirectory() as temporary:
            project, output = Path(temporary, "project"), Path(temporary, "output")
            _copy_sources(session, project)
            cores = [w for p in pythons for w in in_dist("core", p, self._target) if name != "core"]
            for core in cores:
                wheel_folder.put(core, project / "dist", self._target.machine)
            with session.chdir(project):
                session.run(
                    *("cibuildwheel", package, "--platform=linux", "--output-dir", output),
                    f"--archs={self._target.machine}",
                    f"--config-file={package}/cibuildwheel.toml",
                    env=settings,
                )
            built = sorted(output.iterdir())
            if name != "core":
                session.run("abi3audit", "--strict", *built)
            check_wheels(session, [*built, *cores[:1]])
            return [wheel_folder.put(wheel, DIST, self._target.machine) for wheel in built]

    def _engine_setting(self, name: str) -> str:
        """The container gets the few paths that it needs, and not cibuildwheel's mount of `/`."""
        shared: list[tuple[str, Path, str]] = []
        if bundle := certificates():
            shared.append(("PIP_CERT", bundle, "ro"))
        if toolkit := MATRIX.toolkits.get(name):
            # Never this machine's ROCm, which may need a newer glibc than the container has.
            if isinstance(toolkit, Rocm):
                prefix = conda_environment(self._session, "rocm", toolkit.conda)
                shared.append(("ROCM_PATH", prefix, "ro"))
            # Docker's containers would leave root's files in another user's cache.
            if self._engine.name == "podman" or os.geteuid() == 0:
                cache = Path(_settings.cache_dir()).resolve()
                cache.mkdir(parents=True, exist_ok=True)
                shared.append(("GPUARRAY_CACHE_DIR", cache, "rw"))
        options = ["--network=host", "--security-opt=label=disable", *self._engine.limits]
        options += ["--env=PIP_INDEX_URL"]
        for variable, path, mode in shared:
            options += [f"--volume={path}:{path}:{mode}", f"--env={variable}={path}"]
        return f"{self._engine.name}; disable_host_mount: true; create_args: {shlex.join(options)}"


def _copy_sources(session: nox.Session, folder: Path) -> None:
    """Copy what git does not ignore, since cibuildwheel sends the container its whole folder."""
    listing = ("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in str(session.run(*listing, external=True, silent=True, stderr=None)).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
