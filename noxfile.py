"""Build, test and check gpuarray. `nox --list` shows the sessions."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import nox

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT / "meta_wheel"))

# This import comes first: it makes the next ones work before anything is built.
import meta_backend  # noqa: E402

# isort: split
from gpuarray import _settings  # noqa: E402
from gpuarray._backends.decision import decide, native_architectures  # noqa: E402
from gpuarray._backends.probe import probe  # noqa: E402
from gpuarray._matrix import TOOLKITS  # noqa: E402

nox.needs_version = ">=2025.2.9"
nox.options.sessions = ["test", "lint"]

PYPROJECT = nox.project.load_toml(ROOT / "pyproject.toml")
BUILD = ROOT / "build" / sys.implementation.cache_tag
WHEELHOUSE = BUILD / "wheelhouse"
NO_TESTS_SELECTED = 5


@nox.session(venv_backend="virtualenv", reuse_venv=False)
def demo(session: nox.Session) -> None:
    """Build what this machine needs, install it through the meta-wheel and run an example."""
    _build_and_install(session)
    session.run("python", "examples/demo.py")


@nox.session(venv_backend="virtualenv", reuse_venv=False)
def test(session: nox.Session) -> None:
    """Build and install as `demo` does, then run the tests. Arguments after -- go to pytest."""
    backend = _build_and_install(session)
    session.install(*nox.project.dependency_groups(PYPROJECT, "test"))
    # The selection of tests, GPUARRAY_JIT and GPUARRAY_CPU_WARP_SIZE.
    passes = [([], "off", "32"), (["-m", "kernels"], "blocking", "32")]
    if backend == "cpu":
        passes.append((["-m", "kernels"], "off", "64"))
    with tempfile.TemporaryDirectory() as cache:
        for selection, jit, warp_size in passes:
            settings = {
                "GPUARRAY_BACKEND": backend,
                "GPUARRAY_CACHE_DIR": cache,
                "GPUARRAY_JIT": jit,
                "GPUARRAY_CPU_WARP_SIZE": warp_size,
            }
            session.log(" ".join(f"{name}={value}" for name, value in settings.items()))
            session.run(
                *("pytest", "-n", "auto", "--maxprocesses=8", *selection, *session.posargs),
                env=settings,
                success_codes=[0, NO_TESTS_SELECTED] if selection and session.posargs else [0],
            )


@nox.session(venv_backend="virtualenv", reuse_venv=False)
def sanitize(session: nox.Session) -> None:
    """Run the kernel tests under compute-sanitizer, which needs a GPU and the CUDA toolkit."""
    backend = _build_and_install(session)
    if backend == "cpu":
        session.error("compute-sanitizer needs a GPU")
    session.install(*nox.project.dependency_groups(PYPROJECT, "test"))
    session.run("bash", "ci/sanitize.sh", *session.posargs, external=True)


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, types, the layers and the generated files. Nothing is compiled."""
    session.install(*PYPROJECT["project"]["dependencies"])
    session.install(*nox.project.dependency_groups(PYPROJECT, "lint"))
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    cython = [path for top in ("core", "wheels") for path in Path(top).rglob("*.p[xy][dix]")]
    session.run("cython-lint", *sorted(path for path in cython if path.suffix != ".pyi"))
    session.run("python", "ci/check_layers.py")
    session.run("python", "ci/generate_matrix.py", "--check")
    session.run("python", "core/tools/generate_math_coefficients.py", "--check")


@nox.session(venv_backend="virtualenv")
@nox.parametrize("toolkit", [nox.param(t.name, id=t.name) for t in TOOLKITS])
def toolkit_wheel(session: nox.Session, toolkit: str) -> None:
    """Compile the GPU kernels into a wheel in dist/, with packages from PyPI and no GPU."""
    architectures = os.environ.get("GPUARRAY_CUDA_ARCHS") or "90"
    with tempfile.TemporaryDirectory() as folder:
        session.run(
            *("python", "-m", "pip", "wheel", "--no-deps", "-w", folder, f"./wheels/{toolkit}"),
            env={"GPUARRAY_CUDA_ARCHS": architectures},
        )
        (wheel,) = Path(folder).glob("*.whl")
        with zipfile.ZipFile(wheel) as archive:
            modules = [name for name in archive.namelist() if name.endswith(".fatbin")]
        if not modules:
            session.error(f"{wheel.name} holds no compiled kernels")
        Path("dist").mkdir(exist_ok=True)
        shutil.copy(wheel, "dist")
    session.log(f"dist/{wheel.name} holds {len(modules)} modules for {architectures}")


def _build_and_install(session: nox.Session) -> str:
    """Install a build of the checkout into the session. Return the back end that will run."""
    facts = probe(visible_only=False)
    decision = decide(facts)
    # The meta-wheel takes a toolkit with no GPU for an image build. Here nothing could run that.
    variant = _settings.variant() or (decision.variant if facts.driver.gpus else "cpu")
    session.log(f"Building the {variant} variant. The probe says: {decision.reason}.")

    shutil.rmtree(WHEELHOUSE, ignore_errors=True)
    _build_wheel(session, ROOT, "core", {})
    requirements = list(PYPROJECT["project"]["dependencies"])
    backend = "cpu"
    if variant != "cpu":
        (toolkit,) = (t for t in TOOLKITS if t.name == variant)
        native = native_architectures(toolkit, facts.driver.gpus)
        listed = ",".join(map(str, native or toolkit.architectures))
        architectures = os.environ.get("GPUARRAY_CUDA_ARCHS") or listed
        source = ROOT / "wheels" / variant
        _build_wheel(session, source, variant, {"GPUARRAY_CUDA_ARCHS": architectures})
        project = nox.project.load_toml(source / "pyproject.toml")["project"]
        requirements += project["optional-dependencies"]["nvrtc"]
        backend = variant if native else "cpu"
    meta_backend.build_sdist(str(WHEELHOUSE))

    session.install(*requirements)
    # No index, so that only this build can be installed; no cache, so that the probe runs.
    session.install(
        *("--no-index", "--no-cache-dir", "--find-links", str(WHEELHOUSE), "gpuarray-wheel"),
        env={} if variant == decision.variant else {"GPUARRAY_VARIANT": variant},
    )
    return _settings.backend() or backend


def _build_wheel(session: nox.Session, source: Path, name: str, settings: dict[str, str]) -> None:
    """Build a wheel, recompiling only what changed since any session last did.

    That takes tools that stay at one path, so they get an environment that all sessions share.
    """
    tools = BUILD / "tools" / "bin"
    if not (tools / "pip").exists():
        session.run(sys.executable, "-m", "virtualenv", "--quiet", tools.parent, external=True)
    pip = (tools / "python", "-m", "pip")
    requires = nox.project.load_toml(source / "pyproject.toml")["build-system"]["requires"]
    session.run(*pip, "install", "--quiet", "cmake", "ninja", *requires, external=True)
    session.log(f"Compiling {name}. The first time takes a few minutes.")
    session.run(
        *(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", WHEELHOUSE, source),
        f"--config-settings=build-dir={BUILD / name}",
        env={**settings, "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"},
        external=True,
    )
