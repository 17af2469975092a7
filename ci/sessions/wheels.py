"""The sessions that build for users, or install as users do."""

from __future__ import annotations

import sys
import tempfile

import nox

from ci.sessions.building import (
    DIST,
    MATRIX,
    ROOT,
    build_toolkit,
    build_wheelhouse,
    can_build,
    check_wheels,
)
from gpuarray import _settings
from gpuarray._machine.system import describe_host
from gpuarray._matrix import TOOLKITS

__all__: list[str] = []

_SOURCES = {
    "meta": str(ROOT / "meta_wheel"),
    "meta-git": f"git+{ROOT.as_uri()}#subdirectory=meta_wheel",
    "core": str(ROOT),
    "core-git": f"git+{ROOT.as_uri()}",
}


@nox.session(venv_backend="virtualenv")
@nox.parametrize("toolkit", [nox.param(name, id=name) for name in MATRIX.toolkits])
def toolkit_wheel(session: nox.Session, toolkit: str) -> None:
    """Compile the GPU kernels into a wheel in dist/, with no GPU, and check its contents."""
    check_wheels(session, [build_toolkit(session, toolkit, DIST)])


@nox.session(venv_backend="virtualenv", reuse_venv=False)
def wheelhouse(session: nox.Session) -> None:
    """Build the core, the toolkit wheels (all, or those after --) and the meta-wheel into dist/."""
    every = MATRIX.toolkits_on(describe_host().platform)
    if not session.posargs and (left := [name for name in every if not can_build(name)]):
        session.warn(f"Leaving out {left[0]}, which needs ROCm, or micromamba, mamba or conda.")
        every = [name for name in every if name not in left]
    try:
        variants = [_settings.variant(word) for word in session.posargs] or every
    except ValueError as error:
        session.error(str(error))
    wheels = build_wheelhouse(session, DIST, [name for name in variants if name and name != "cpu"])
    check_wheels(session, wheels)
    # As a user would get it: through a project that depends on the meta-wheel alone.
    session.install("--no-cache-dir", "--find-links", str(DIST), "./examples/downstream")
    with session.chdir(session.create_tmp()):
        session.run("heatflow")
    session.log(f"Install it with: pip install --find-links {DIST} gpuarray-wheel")


@nox.session
def release(session: nox.Session) -> None:
    """Add the two sdists to the wheels in dist/, and check that it then holds a whole release."""
    session.install("build")
    for project in (ROOT, ROOT / "meta_wheel"):
        session.run("python", "-m", "build", "--sdist", "--outdir", DIST, project)
    session.run(sys.executable, "-m", "ci.check_release", DIST, external=True)
    everything = {_settings.architectures_variable(toolkit): "all" for toolkit in TOOLKITS}
    check_wheels(session, sorted(DIST.glob("*.whl")), everything)


@nox.session(venv_backend="virtualenv", reuse_venv=False)
@nox.parametrize("source", [nox.param(source, id=name) for name, source in _SOURCES.items()])
def from_source(session: nox.Session, source: str) -> None:
    """Install from the checkout or its last commit, twice, and run it from elsewhere each time."""
    with tempfile.TemporaryDirectory() as elsewhere, session.chdir(elsewhere):
        for _ in range(2):
            session.install(source)
            session.run("python", ROOT / "examples" / "demo.py")
            session.run("python", "-m", "pip", "check")
