"""The sessions that run the tests: for this machine, for each toolkit, and for each NumPy."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import nox
from packaging.requirements import Requirement

from ci.matrix import Cuda, Entry
from ci.sessions.building import (
    MATRIX,
    PYPROJECT,
    build_wheelhouse,
    check_wheels,
    conda_environment,
    install_group,
    rocm_path,
)
from gpuarray import _settings
from gpuarray._machine.decision import decide
from gpuarray._machine.facts import Facts
from gpuarray._machine.probe import probe
from gpuarray._machine.support import native_architectures, wheel_architectures
from gpuarray._matrix import WHEELS

__all__ = ["install_for_this_machine", "run_pytest"]

_NO_TESTS_SELECTED = 5
_DECLARATIONS = [f"tests/providers/test_{each}declarations.py" for each in ("", "nccl_")]
# The workers fill the cores already, and the tests start hundreds of Pythons that share bytecode.
_QUICKER = {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": None}
# The slow tests lie together, so a worker that runs out takes over some of them.
_WORKERS = ("-n", "auto", "--maxprocesses=8", "--dist=worksteal")
_ECOSYSTEM = "tests/ecosystem"
_OWN_SESSIONS = (f"--ignore={_ECOSYSTEM}", "--ignore=tests/docs")
_KERNELS = ("-m", "kernels")
# The first two never reach a device, so they are the same under every toolkit.
_ON_THE_DEVICE = ("--ignore=tests/install", "--ignore=tests/ci", "--ignore=tests/docs")
_WITH_THOROUGH_TESTS = ("tests/scipy", "tests/nn", "tests/kernels/test_math_coefficients.py")
# The releases that docs/*_test_counts.md count, and the Python that they need.
_COUNTED_NUMPY, _COUNTED_SCIPY = "2.5.5", "1.18.1"
_ITS_PYTHON = (3, 12)


@nox.session(venv_backend="virtualenv", reuse_venv=False)
def demo(session: nox.Session) -> None:
    """Build what this machine needs, install it through the meta-wheel and run an example."""
    install_for_this_machine(session)
    session.run("python", "examples/demo.py")


@nox.session(venv_backend="virtualenv", reuse_venv=False)
def test(session: nox.Session) -> None:
    """Build and install as `demo` does, then run the tests. Arguments after -- go to pytest."""
    backend = install_for_this_machine(session)
    install_group(session, "test")
    run_pytest(session, backend, "off", _OWN_SESSIONS)
    run_pytest(session, backend, "blocking", _KERNELS)
    if backend == "cpu":
        run_pytest(session, backend, "off", _KERNELS, GPUARRAY_CPU_WARP_SIZE="64")
    if not session.posargs:
        lint = PYPROJECT["dependency-groups"]["lint"]
        session.install(*(each for each in lint if Requirement(each).name == "mypy"))
        session.run("python", "ci/check_stubs.py")


@nox.session(venv_backend="virtualenv", reuse_venv=False)
def ecosystem(session: nox.Session) -> None:
    """Test with other libraries: PyTorch, JAX, Dask, MPI... Arguments after -- go to pytest."""
    backend = install_for_this_machine(session)
    install_group(session, "ecosystem")
    extras = PYPROJECT["project"]["optional-dependencies"]
    session.install("--no-compile", *extras["dask"], *extras["mpi"])
    toolkit = WHEELS.get(decide(_probe(session)).variant if backend == "cuda" else backend)
    if toolkit and toolkit.cuda and toolkit.cuda >= 12:
        builds = (f"cupy-cuda{toolkit.cuda}x", f"jax[cuda{toolkit.cuda}]", "numba-cuda")
        session.install(*builds, toolkit.nccl)
    selection = ["-rsfE", _ECOSYSTEM]
    run_pytest(session, backend, "off", selection, XLA_PYTHON_CLIENT_PREALLOCATE="false")


@nox.session(venv_backend="virtualenv", reuse_venv=False)
def sanitize(session: nox.Session) -> None:
    """Test under ASan and UBSan and, with an NVIDIA GPU, under compute-sanitizer.

    `host` or `device` after -- picks one half. Other arguments go to `python -m ci.sanitizers`.
    """
    arguments = list(session.posargs)
    half = arguments.pop(0) if arguments[:1] in (["host"], ["device"]) else None
    decision = decide(_probe(session))
    has_nvidia = bool(decision.served) and decision.variant.startswith("cuda")
    if half == "device" and not has_nvidia:
        session.error("compute-sanitizer needs an NVIDIA GPU")
    install_group(session, "test")
    with tempfile.TemporaryDirectory() as cache:
        settings = {**_QUICKER, "GPUARRAY_CACHE_DIR": cache}
        if half != "device":
            _install(session, "core", [], {}, sanitized=True)
            session.run("pytest", *_WORKERS, "tests/sanitizers", "--sanitizers=host", env=settings)
            session.run(
                "python", "-m", "ci.sanitizers", "host", *_WORKERS, *arguments, env=settings
            )
        if half != "host" and has_nvidia:
            # pip would keep the sanitized core, which has the same version.
            session.run("python", "-m", "pip", "uninstall", "--yes", "gpuarray-core")
            install_for_this_machine(session)
            session.run("bash", "ci/sanitize.sh", *arguments, env=settings, external=True)
    if not half and not has_nvidia:
        session.warn("compute-sanitizer DID NOT RUN: it needs an NVIDIA GPU.")


@nox.session(venv_backend="virtualenv", reuse_venv=False)
def faults(session: nox.Session) -> None:
    """Run the tests of faults, with the thorough ones. Arguments after -- go to pytest."""
    backend = install_for_this_machine(session)
    install_group(session, "test")
    run_pytest(session, backend, "off", ["--thorough", "tests/faults"])


@nox.session(venv_backend="virtualenv", reuse_venv=False)
def numpy_tests(session: nox.Session) -> None:
    """Run NumPy's own tests against gpuarray. Arguments after -- go to pytest."""
    run_pytest(session, _install_beside_numpy(session), "off", ["tests/upstream"])


@nox.session(venv_backend="virtualenv", reuse_venv=False)
def scipy_tests(session: nox.Session) -> None:
    """Run SciPy's own tests against gpuarray.scipy, and then our thorough ones."""
    backend = _install_beside_numpy(session, f"scipy=={_COUNTED_SCIPY}", "ml_dtypes", "mpmath")
    run_pytest(session, backend, "off", ["tests/upstream_scipy"])
    if not session.posargs:
        run_pytest(session, backend, "off", ["--thorough", "-m", "thorough", *_WITH_THOROUGH_TESTS])


def _install_beside_numpy(session: nox.Session, *requirements: str) -> str:
    """Install for this machine, with the NumPy whose tests are counted. Return the back end."""
    if sys.version_info < _ITS_PYTHON:
        wanted = "python={}.{}".format(*_ITS_PYTHON)
        python = conda_environment(session, "python", [wanted]) / "bin" / "python"
        virtualenv = (sys.executable, "-m", "virtualenv", "--quiet", "--clear", "--python", python)
        session.run(*virtualenv, session.virtualenv.location, external=True)
    session.install(f"numpy=={_COUNTED_NUMPY}", "hypothesis", "pytest>=8.4", "pytest-xdist")
    if requirements:
        session.install(*requirements)
    return install_for_this_machine(session)


def _add_cpu_session(pair: str, python: str, numpy: str) -> None:
    @nox.session(name=f"test-{pair}", python=python, tags=["cpu"], reuse_venv=False)
    def run(session: nox.Session) -> None:
        """Run the tests on the CPU back end, with this Python and this NumPy."""
        session.install(f"numpy=={numpy}.*")
        _install(session, "core", [], {})
        install_group(session, "test")
        session.run(
            "python", "-c", f"import numpy; assert numpy.__version__.startswith('{numpy}.')"
        )
        run_pytest(session, "cpu", "off", ["--ignore=tests/docs"])


def _add_toolkit_session(entry: Entry) -> None:
    @nox.session(name=entry.session, tags=["toolkits"], venv_backend="virtualenv", reuse_venv=False)
    def run(session: nox.Session) -> None:
        """Build and install this toolkit's wheel, and test it: on the GPU, if there is one."""
        _test_toolkit(session, entry)


for _entry in MATRIX.toolkits.values():
    _add_toolkit_session(_entry)
for _pair, _versions in MATRIX.cpu_suites.items():
    _add_cpu_session(_pair, *_versions)


def _test_toolkit(session: nox.Session, entry: Entry) -> None:
    toolkit, facts = WHEELS[entry.name], _probe(session)
    decision = decide(facts, [toolkit])
    every = wheel_architectures(toolkit, facts.host.platform)
    ends = [every[0], every[-1]]
    settings = _limit(entry.name, native_architectures(toolkit, decision.served) or ends)
    check_wheels(session, _install(session, entry.name, [entry.name], settings), settings)
    install_group(session, "test")

    compilers = list(filter(_applies, entry.test_compilers)) if isinstance(entry, Cuda) else [""]
    if entry.family == "rocm":
        session.env["ROCM_PATH"] = str(home := rocm_path(session))
        # conda-forge's HIP needs a newer one than the system's, which NumPy would load first.
        if (standard_library := home / "lib" / "libstdc++.so.6").exists():
            session.env["LD_PRELOAD"] = str(standard_library)
    if isinstance(entry, Cuda):
        session.env["VENDOR_HEADERS"] = headers = session.create_tmp()
        session.run("python", "-m", "ci.vendor_headers", entry.name, f"{headers}/{entry.name}")
        session.install("--no-deps", *entry.header_packages.values())
    run_pytest(session, "cpu", "off", [*_DECLARATIONS, f"--toolkit={entry.name}"])
    if decision.served and isinstance(entry, Cuda):
        session.install(*entry.libraries.values())
        # First with no compiler, as far as this environment goes.
        session.run("python", "-m", "pip", "uninstall", "--yes", Requirement(compilers[0]).name)
        run_pytest(session, entry.name, "off", _ON_THE_DEVICE)
    for compiler in compilers:
        if compiler:
            session.install(compiler)
        run_pytest(session, "cpu", "off", ["tests/toolkits", f"--toolkit={entry.name}"])
        if decision.served:
            run_pytest(session, entry.name, "off", _ON_THE_DEVICE)
            run_pytest(session, entry.name, "blocking", _KERNELS)
    if not decision.served:
        why = decision.passed_over.get(entry.name, decision.reason)
        session.warn(f"NOTHING RAN ON A DEVICE. gpuarray-{entry.name} was only compiled: {why}.")


def _applies(requirement: str) -> bool:
    marker = Requirement(requirement).marker
    return not marker or marker.evaluate()


def _probe(session: nox.Session) -> Facts:
    return probe(visible_only=False, prefix=session.virtualenv.location, site=[])


def _limit(name: str, architectures: Sequence[int | str]) -> dict[str, str]:
    """The setting for a build of these architectures, unless the user has named others."""
    variable = _settings.architectures_variable(WHEELS[name])
    return {variable: os.environ.get(variable) or ",".join(map(str, architectures))}


def install_for_this_machine(session: nox.Session) -> str:
    """Build and install what this machine needs. Return the back end that will run."""
    decision = decide(facts := _probe(session))
    # The meta-wheel takes a toolkit with no GPU for an image build. Here nothing could run that.
    variant = _settings.variant() or (decision.variant if decision.served else "cpu")
    session.log(f"Building the {variant} variant. The probe says: {decision.reason}.")
    if variant == "cpu":
        _install(session, "wheel", [], {})
        return _settings.backend() or "cpu"
    toolkit = WHEELS[variant]
    native = native_architectures(toolkit, facts.driver(toolkit.family).gpus)
    if toolkit.libraries:
        session.install(*(requirement for _, requirement in toolkit.libraries))
    _install(session, "wheel", [variant], _limit(variant, native))
    return _settings.backend() or (variant if native else "cpu")


def _install(
    session: nox.Session,
    name: str,
    toolkits: list[str],
    settings: dict[str, str],
    sanitized: bool = False,
) -> list[Path]:
    """Build the checkout with these toolkits, and install `name` from that. Return the wheels."""
    folder = Path(session.create_tmp(), "wheelhouse").resolve()
    shutil.rmtree(folder, ignore_errors=True)
    wheels = build_wheelhouse(session, folder, toolkits, settings, sanitized)
    session.install("--no-compile", *PYPROJECT["project"]["dependencies"])
    # No index, so that only this build can be installed.
    session.install("--no-index", "--find-links", str(folder), f"gpuarray-{name}")
    return wheels


def run_pytest(
    session: nox.Session, backend: str, jit: str, selection: Sequence[str] = (), **more: str
) -> None:
    """Run `selection` with an empty kernel cache. `more` are environment variables."""
    settings = {"GPUARRAY_BACKEND": backend, "GPUARRAY_JIT": jit, "GPUARRAY_CPU_WARP_SIZE": "32"}
    settings |= more
    session.log(" ".join(f"{name}={value}" for name, value in settings.items()))
    with tempfile.TemporaryDirectory() as cache:
        session.run(
            *("pytest", *_WORKERS, *selection, *session.posargs),
            env={**settings, **_QUICKER, "GPUARRAY_CACHE_DIR": cache},
            success_codes=[0, _NO_TESTS_SELECTED] if selection and session.posargs else [0],
        )
