"""Installs from a checkout and from git, with no index.

The meta-wheel is the real one. The core and the toolkit wheel "build" their stand-ins, which takes
no compiler; `nox -s from_source` does the same with the real builds.
"""

import shutil
import subprocess

import pytest

from gpuarray._version import __version__
from support.installers import META_WHEEL
from support.stand_ins import write_wheel

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "copier"\nbackend-path = ["."]\n'
COPIER = """import os, shutil
def build_wheel(folder, config_settings=None, metadata_directory=None):
    return os.path.basename(shutil.copy({!r}, folder))
"""

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.fixture(scope="module")
def sources(tmp_path_factory, wheelhouse):
    """Each way to name the meta-wheel's sources."""
    root, checkout = META_WHEEL.parent, tmp_path_factory.mktemp("checkout")
    package = root / "core/src/gpuarray"
    shared = [*package.glob("*.py"), *package.glob("_machine/*.py")]
    for path in [*META_WHEEL.glob("*.*"), *META_WHEEL.glob("*/*.py"), *shared]:
        (copy := checkout / path.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    for name in ("core", "cuda13x", "rocm"):
        folder = checkout if name == "core" else checkout / "wheels" / name
        (wheel,) = wheelhouse.glob(f"gpuarray_{name}-{__version__}-*.whl")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "pyproject.toml").write_text(PYPROJECT)
        (folder / "copier.py").write_text(COPIER.format(str(wheel)))
    git = [
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        "-c",
        "commit.gpgsign=0",
    ]
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"], ["rev-parse", "HEAD"]):
        output = subprocess.check_output([*git, *command], cwd=checkout, text=True)
    pinned = f"git+file://localhost{checkout}@{output.strip()}"
    return {
        "path": checkout / "meta_wheel",
        "git": f"git+{checkout.as_uri()}#subdirectory=meta_wheel",
        "commit": f"gpuarray-wheel @ {pinned}#subdirectory=meta_wheel",
    }


@pytest.mark.parametrize("installer", ["pip", "bundled pip", "uv"])
@pytest.mark.parametrize("way", ["path", "git", "commit"])
def test_installs_the_core_and_the_wheel_again_and_again(
    machine, new_environment, sources, installer, way, tmp_path
):
    machine.install_driver()
    machine.install_nvrtc(13)
    first, second = new_environment(installer), new_environment(installer)
    for environment in (first, first, second):
        environment.install("--no-index", sources[way])
        assert environment.packages() == {"wheel", "core", "cuda13x"}
        assert environment.first_use() == ("cuda13x", "")
    second.install(
        "--no-index", write_wheel(tmp_path, "downstream", "1", requires=["gpuarray-wheel"])
    )
    second.run(*second.tool, "check", VIRTUAL_ENV=str(second.folder))


@pytest.mark.parametrize("installer", ["pip", "bundled pip", "uv"])
@pytest.mark.parametrize("way", ["path", "git"])
def test_the_command_for_a_later_gpu_builds_from_the_same_sources(
    machine, new_environment, sources, installer, way
):
    (environment := new_environment(installer)).install("--no-index", sources[way])
    assert environment.packages() == {"wheel", "core"}
    machine.install_driver()
    command = environment.first_use().command
    assert "wheels/cuda13x" in command
    environment.shell(command)
    assert "nvidia-cuda-nvrtc" in environment.packages()
    assert environment.first_use() == ("cuda13x", "")

    package = environment.site / "gpuarray_cuda13x/__init__.py"
    package.unlink()  # uv's cache has a hard link to it
    package.write_text('__version__ = "0"')
    environment.shell(f"{environment.first_use().command} --no-index")
    assert environment.first_use() == ("cuda13x", "")


def test_a_wheel_that_the_checkout_cannot_build_is_not_chosen(machine, new_environment, sources):
    machine.install_driver(535)
    output = (environment := new_environment("pip")).install("-v", "--no-index", sources["path"])
    assert environment.packages() == {"wheel", "core"}
    for said in (output, environment.first_use().warning):
        assert "but is not in this build of gpuarray. Install NVIDIA driver 580" in said
        assert "wheels/cuda12x" not in said


def test_the_rocm_wheel_is_chosen_only_where_there_is_a_hiprtc_to_build_it(
    machine, new_environment, sources
):
    machine.plug_in_amd_gpu(90402)
    output = (without := new_environment("pip")).install("-v", "--no-index", sources["path"])
    assert without.packages() == {"wheel", "core"}
    assert "Install ROCm 6 or 7" in output
    machine.install_rocm()
    machine.write("opt/rocm/lib/libhiprtc.so.6", "a library")
    (with_it := new_environment("pip")).install("--no-index", sources["path"])
    assert with_it.packages() == {"wheel", "core", "rocm"}


def test_pip_wheel_yields_a_wheelhouse_that_needs_no_sources(machine, new_environment, sources):
    machine.install_driver()
    (builder := new_environment("pip")).run(*builder.tool, "wheel", "-w", "built", sources["git"])
    (environment := new_environment()).install("--no-index", "-f", "built", "gpuarray-wheel")
    assert environment.first_use() == ("cuda13x", "")
