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
from gpuarray._machine.decision import decide  # noqa: E402
from gpuarray._machine.probe import probe  # noqa: E402
from gpuarray._machine.support import native_architectures  # noqa: E402
from gpuarray._matrix import TOOLKITS, Toolkit  # noqa: E402

nox.needs_version = ">=2025.2.9"
nox.options.sessions = ["test", "lint"]

PYPROJECT = nox.project.load_toml(ROOT / "pyproject.toml")
BUILD = ROOT / "build" / sys.implementation.cache_tag
WHEELHOUSE = BUILD / "wheelhouse"
DIST = ROOT / "dist"
BUILDABLE = {t.name: t for t in TOOLKITS if (ROOT / "wheels" / t.name).is_dir()}
SOURCES = {
    "meta": str(ROOT / "meta_wheel"),
    "meta-git": f"git+{ROOT.as_uri()}#subdirectory=meta_wheel",
    "core": str(ROOT),
    "core-git": f"git+{ROOT.as_uri()}",
}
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
@nox.parametrize("toolkit", [nox.param(name, id=name) for name in BUILDABLE])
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
        DIST.mkdir(exist_ok=True)
        shutil.copy(wheel, DIST)
    session.log(f"dist/{wheel.name} holds {len(modules)} modules for {architectures}")


@nox.session(venv_backend="virtualenv", reuse_venv=False)
def wheelhouse(session: nox.Session) -> None:
    """Build the core, the toolkit wheels (all, or those after --) and the meta-wheel into dist/."""
    try:
        variants = [_settings.variant(word) for word in session.posargs] or list(BUILDABLE)
    except ValueError as error:
        session.error(str(error))
    architectures = os.environ.get("GPUARRAY_CUDA_ARCHS", "")
    _build(session, DIST, {name: architectures for name in variants if name and name != "cpu"})
    # As a user would get it: through a project that depends on the meta-wheel alone.
    session.install("--no-cache-dir", "--find-links", str(DIST), "./examples/downstream")
    with session.chdir(session.create_tmp()):
        session.run("heatflow")
    session.log(f"Install it with: pip install --find-links {DIST} gpuarray-wheel")


@nox.session(venv_backend="virtualenv", reuse_venv=False)
@nox.parametrize("source", [nox.param(source, id=name) for name, source in SOURCES.items()])
def from_source(session: nox.Session, source: str) -> None:
    """Install from the checkout or its last commit, twice, and run it from elsewhere each time."""
    with tempfile.TemporaryDirectory() as elsewhere, session.chdir(elsewhere):
        for _ in range(2):
            session.install(source)
            session.run("python", ROOT / "examples" / "demo.py")
            session.run("python", "-m", "pip", "check")


def _build_and_install(session: nox.Session) -> str:
    """Install a build of the checkout into the session. Return the back end that will run."""
    facts = probe(visible_only=False, prefix=session.virtualenv.location, site=[])
    decision = decide(facts, list(BUILDABLE.values()))
    # The meta-wheel takes a toolkit with no GPU for an image build. Here nothing could run that.
    variant = _settings.variant() or (decision.variant if decision.served else "cpu")
    session.log(f"Building the {variant} variant. The probe says: {decision.reason}.")

    toolkits, native = {}, []
    if variant != "cpu":
        toolkit = _buildable(session, variant)
        native = native_architectures(toolkit, facts.cuda.gpus)
        toolkits[variant] = os.environ.get("GPUARRAY_CUDA_ARCHS") or ",".join(map(str, native))
        session.install(*(requirement for _, requirement in toolkit.libraries))
    shutil.rmtree(WHEELHOUSE, ignore_errors=True)
    _build(session, WHEELHOUSE, toolkits)
    session.install(*PYPROJECT["project"]["dependencies"])
    # No index, so that only this build can be installed.
    session.install("--no-index", "--find-links", str(WHEELHOUSE), "gpuarray-wheel")
    return _settings.backend() or (variant if native else "cpu")


def _buildable(session: nox.Session, name: str) -> Toolkit:
    if name not in BUILDABLE:
        session.error(f"wheels/ has no {name}. It has {', '.join(BUILDABLE)}.")
    return BUILDABLE[name]


def _build(session: nox.Session, folder: Path, toolkits: dict[str, str]) -> None:
    """Put in `folder` the core, these toolkits for these architectures, and their meta-wheel."""
    for name in toolkits:
        _buildable(session, name)
    with tempfile.TemporaryDirectory() as built:
        _build_wheel(session, ROOT, "core", built, {})
        for name, architectures in toolkits.items():
            settings = {"GPUARRAY_CUDA_ARCHS": architectures}
            _build_wheel(session, ROOT / "wheels" / name, name, built, settings)
        # It must not choose a wheel that is not beside it.
        complete = len(toolkits) == len(TOOLKITS)
        meta_backend.build_sdist(built, None if complete else {"toolkits": ",".join(toolkits)})
        # A toolkit wheel from other sources would be refused. Other Pythons' cores can stay.
        folder.mkdir(parents=True, exist_ok=True)
        for old in [path for t in TOOLKITS for path in folder.glob(f"gpuarray_{t.name}-*.whl")]:
            old.unlink()
        for new in Path(built).iterdir():
            shutil.copyfile(new, folder / new.name)


def _build_wheel(
    session: nox.Session, source: Path, name: str, folder: str, settings: dict[str, str]
) -> None:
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
        *(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, source),
        f"--config-settings=build-dir={BUILD / name}",
        env={**settings, "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"},
        external=True,
    )
