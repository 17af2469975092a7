"""The meta-wheel's sdist under real pip, offline, with stand-ins for the wheels it requires."""

import email
import os
import subprocess
import sys
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest

from gpuarray._version import __version__
from support.fake_machine import PASCAL

META_WHEEL = Path(__file__).parents[2] / "meta_wheel"
STEM = f"gpuarray_wheel-{__version__}"
CPU = {"gpuarray_wheel", "gpuarray_core"}
CUDA = CPU | {"gpuarray_cuda13x"}


def call_hook(project, call):
    """Run a hook with the standard library only, and return what it does."""
    script = f"import meta_backend; print(meta_backend.{call})"
    command = [sys.executable, "-E", "-S", "-c", script]
    return subprocess.check_output(command, cwd=project, text=True).strip()


def write_stand_in(folder, name, version, *lines):
    info = f"gpuarray_{name}-{version}.dist-info"
    metadata = ["Metadata-Version: 2.1", f"Name: gpuarray-{name}", f"Version: {version}", *lines]
    with zipfile.ZipFile(folder / f"gpuarray_{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{info}/METADATA", "\n".join(metadata))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture(scope="module")
def wheelhouse(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheelhouse")
    # The later version must never be chosen.
    for version in (__version__, "999"):
        write_stand_in(folder, "core", version)
        write_stand_in(folder, "cuda13x", version, f"Requires-Dist: gpuarray-core=={version}")
    call_hook(META_WHEEL, f"build_sdist({str(folder)!r})")
    return folder


@pytest.fixture
def install(machine, wheelhouse, tmp_path):
    """Install the meta-wheel into a new environment. Returns the packages and pip's output."""
    pytest.importorskip("pip")
    target = tmp_path / "target"
    venv.create(target, symlinks=True)

    def run(*options):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PIP_")}
        command = [sys.executable, "-m", "pip", "--python", target / "bin/python", "install", "-v"]
        command += ["--no-index", "--no-cache-dir", "--find-links", wheelhouse, *options]
        result = subprocess.run(
            [*command, "gpuarray-wheel"],
            env={**environment, "PIP_CONFIG_FILE": os.devnull},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        found = target.glob(f"lib/*/site-packages/*-{__version__}.dist-info")
        packages = {path.name.partition("-")[0] for path in found}
        assert bool(packages) == (result.returncode == 0), result.stdout
        return packages, result.stdout

    return run


def test_a_gpu_gets_its_wheel_after_one_probe_even_when_hidden(machine, install, monkeypatch):
    machine.install_driver()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    packages, output = install()
    assert packages == CUDA
    assert output.count("chose gpuarray-cuda13x: found Fake 90") == 1


def test_a_bare_machine_gets_the_core(install):
    assert install()[0] == CPU


def test_an_old_driver_gets_the_core_and_the_reason(machine, install):
    machine.install_driver(12020)
    packages, output = install()
    assert packages == CPU
    assert "update the NVIDIA driver to 580" in output


def test_a_crashing_driver_does_not_fail_the_install(machine, install):
    machine.install_driver(init="crash")
    assert install()[0] == CPU


def test_the_targets_nvrtc_is_seen_through_build_isolation(machine, install, tmp_path):
    (site_packages,) = tmp_path.glob("target/lib/*/site-packages")
    machine.install_nvrtc("13", site_packages / "nvidia/cu13/lib")
    assert install()[0] == CUDA


def test_the_environment_variable_overrides_the_probe(machine, install, monkeypatch):
    machine.install_driver(gpus=[PASCAL])
    monkeypatch.setenv("GPUARRAY_VARIANT", "cu13")
    assert install()[0] == CUDA


def test_the_config_setting_overrides_the_probe(machine, install):
    machine.install_driver()
    assert install("--config-settings=variant=cpu")[0] == CPU


def test_an_unknown_variant_fails_and_lists_the_valid_ones(install, monkeypatch):
    monkeypatch.setenv("GPUARRAY_VARIANT", "cuda9x")
    packages, output = install()
    assert not packages
    assert "GPUARRAY_VARIANT='cuda9x' is not valid: use one of cpu, cuda13x" in output


def test_the_sdist_leaves_its_requirement_open(wheelhouse):
    with tarfile.open(wheelhouse / f"{STEM}.tar.gz") as sdist:
        metadata = email.message_from_binary_file(sdist.extractfile(f"{STEM}/PKG-INFO"))
    assert metadata["Dynamic"] == "Requires-Dist"
    assert "Requires-Dist" not in metadata


def test_the_sdist_rebuilds_itself_exactly(wheelhouse, tmp_path):
    original = wheelhouse / f"{STEM}.tar.gz"
    subprocess.run(["tar", "-xf", original], cwd=tmp_path, check=True)
    name = call_hook(tmp_path / STEM, f"build_sdist({str(tmp_path)!r})")
    assert (tmp_path / name).read_bytes() == original.read_bytes()


def test_a_wheel_builds_with_no_prepared_metadata(machine, tmp_path):
    machine.install_driver()
    name = call_hook(META_WHEEL, f"build_wheel({str(tmp_path)!r})")
    with zipfile.ZipFile(tmp_path / name) as wheel:
        metadata = email.message_from_bytes(wheel.read(f"{STEM}.dist-info/METADATA"))
    assert metadata.get_all("Requires-Dist") == [f"gpuarray-cuda13x=={__version__}"]
