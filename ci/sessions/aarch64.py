"""Cross-build wheels for aarch64, and run them under qemu."""

from __future__ import annotations

import argparse
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import nox

from ci import toolchain
from ci.generators.cibuildwheel import package_folder
from ci.sessions.building import BUILD, MATRIX, ROOT, check_wheels, conda_environment

__all__: list[str] = []

_PLATFORM = "linux-aarch64"
_EMULATORS = ("qemu-aarch64-static", "qemu-aarch64")
_TEST_REQUIREMENTS = ("pytest", "hypothesis", "ml_dtypes", "mpmath")
# The build runs in this Python, and takes its headers and settings from the same one for aarch64.
_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_FOLDER = BUILD / "aarch64" / _PYTHON


# Its environment is kept, since a build is incremental only while its tools stay as they are.
@nox.session(venv_backend="virtualenv", reuse_venv=True)
def aarch64(session: nox.Session) -> None:
    """Cross-build the core and a CUDA wheel, and test them under qemu. `-- --help` says more."""
    toolkit, tests = _arguments(session)
    target = MATRIX.platforms[_PLATFORM]
    if not (emulator := next(filter(None, map(shutil.which, _EMULATORS)), None)):
        session.error(f"Install {' or '.join(_EMULATORS)} (on Debian, qemu-user-static)")
    tools = conda_environment(session, "aarch64-compiler", toolchain.packages(target))
    compiler = tools / "bin" / f"{toolchain.triple(target)}-g++"
    prefix = conda_environment(
        session, f"aarch64-{_PYTHON}", [f"python={_PYTHON}"], toolchain.conda_platform(target)
    )

    repaired = _FOLDER / "wheels"
    shutil.rmtree(repaired, ignore_errors=True)
    for name in ("core", toolkit):
        _build(session, name, compiler, prefix, repaired)
    wheels = sorted(repaired.iterdir())
    check_wheels(session, wheels)

    # The sysroot is the oldest glibc that the wheels must run on.
    sysroot = tools / toolchain.triple(target) / "sysroot"
    python = _emulated_python([emulator, "-L", str(sysroot)], prefix)
    install = ("python", "-m", "pip", "--python", python, "install", "--no-compile")
    session.run(*install, *wheels, *(_TEST_REQUIREMENTS if tests else ()))
    session.run(python, ROOT / "ci" / "smoke_test.py", toolkit, external=True)
    if tests:
        # Tests that compile kernels get the cross compiler, which runs unemulated.
        jit = os.environ.get("GPUARRAY_JIT") or "off"
        settings = {
            "GPUARRAY_BACKEND": "cpu",
            "GPUARRAY_JIT": jit,
            "CXX": shlex.quote(str(compiler)),
        }
        session.run(python, "-m", "pytest", *tests, env=settings, external=True)
    session.log(f"The wheels are in {repaired.relative_to(ROOT)}. They ran under emulation only.")


def _arguments(session: nox.Session) -> tuple[str, list[str]]:
    toolkits = MATRIX.toolkits_on(_PLATFORM)
    if not toolkits:
        session.error(f"No toolkit of the matrix has the platform {_PLATFORM}.")
    parser = argparse.ArgumentParser(prog=f"nox -s {session.name} --", allow_abbrev=False)
    parser.add_argument("toolkit", nargs="?", choices=toolkits, default=toolkits[-1])
    parser.add_argument("--pytest", nargs=argparse.REMAINDER, help="also run pytest on the rest")
    options = parser.parse_args(session.posargs)
    if options.pytest == []:
        parser.error("--pytest needs the tests to run, such as tests/routines/test_scans.py")
    return options.toolkit, options.pytest or []


def _build(session: nox.Session, name: str, compiler: Path, prefix: Path, folder: Path) -> None:
    """Cross-build `core` or a toolkit for the Python in `prefix`, and repair it into `folder`."""
    source = ROOT / package_folder(name)
    requires = nox.project.load_toml(source / "pyproject.toml")["build-system"]["requires"]
    session.install("auditwheel>=6.8", "build", "cmake", "ninja", "patchelf", *requires)
    defines = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "CMAKE_CXX_COMPILER": compiler,
        "CMAKE_MODULE_LINKER_FLAGS": toolchain.LINK_FLAGS,
        "Python_INCLUDE_DIR": prefix / "include" / f"python{_PYTHON}",
    }
    # CPython's own way to cross-build: `sysconfig` then answers for the target.
    data = "_sysconfigdata__linux_aarch64-linux-gnu"
    (_FOLDER / "sysconfig").mkdir(parents=True, exist_ok=True)
    shutil.copy(prefix / "lib" / f"python{_PYTHON}" / f"{data}.py", _FOLDER / "sysconfig")
    settings = {
        "_PYTHON_HOST_PLATFORM": _PLATFORM,
        "_PYTHON_SYSCONFIGDATA_NAME": data,
        "PYTHONPATH": str(_FOLDER / "sysconfig"),
    }
    with tempfile.TemporaryDirectory() as built:
        session.run(
            *("pyproject-build", "--wheel", "--no-isolation", "--outdir", built, source),
            f"-Cbuild-dir={_FOLDER / name}",
            *(f"-Ccmake.define.{variable}={value}" for variable, value in defines.items()),
            env=settings,
        )
        # auditwheel takes the name of a policy only for this machine's processor. Left to choose,
        # it names the oldest glibc that the wheel runs on, and the install under qemu checks that.
        session.run("auditwheel", "repair", "--plat=auto", "-w", folder, *Path(built).iterdir())


def _emulated_python(emulator: list[str], prefix: Path) -> Path:
    """A new virtual environment's `python`: a script, so that its child processes start too."""
    environment = _FOLDER / "environment"
    shutil.rmtree(environment, ignore_errors=True)
    python = environment / "bin" / "python"
    python.parent.mkdir(parents=True)
    home = f"home = {prefix / 'bin'}\ninclude-system-site-packages = false\n"
    (environment / "pyvenv.cfg").write_text(home)
    command = [*emulator, "-0", str(python), str(prefix / "bin" / f"python{_PYTHON}")]
    python.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    python.chmod(0o755)
    return python
