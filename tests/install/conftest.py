import compileall
import ensurepip
import itertools
import sysconfig
import zipfile
from pathlib import Path

import pytest

from gpuarray._version import __version__
from support import stand_ins
from support.fake_machine import FakeMachine, build_libraries
from support.installers import META_WHEEL, Environment, call_hook, serve_index


@pytest.fixture(scope="session")
def fake_libraries(tmp_path_factory):
    return build_libraries(tmp_path_factory.mktemp("libraries"))


@pytest.fixture
def machine(tmp_path, monkeypatch, fake_libraries):
    return FakeMachine(tmp_path, monkeypatch, fake_libraries)


@pytest.fixture(scope="session")
def wheelhouse(tmp_path_factory, fake_libraries):
    """The meta-wheel's real sdist, and stand-ins for all that it may require."""
    folder = stand_ins.write_all(tmp_path_factory.mktemp("stand_ins"), fake_libraries)
    call_hook(META_WHEEL, f"build_sdist({str(folder)!r})")
    return folder


@pytest.fixture(scope="session")
def index(wheelhouse, tmp_path_factory):
    with serve_index(wheelhouse, tmp_path_factory.mktemp("index")) as url:
        yield url


@pytest.fixture(scope="session")
def own_pip():
    """Without its bytecode, which virtualenv leaves out, each run of pip takes twice as long."""
    folder = Path(pytest.importorskip("pip").__file__).parent
    compileall.compile_dir(folder, quiet=2)
    return folder


@pytest.fixture(scope="session")
def bundled_pip(tmp_path_factory):
    """The pip that a new virtual environment starts with, which is years old on some Pythons."""
    bundled = Path(ensurepip.__file__).with_name("_bundled")
    folder = Path(sysconfig.get_config_var("WHEEL_PKG_DIR") or bundled)
    wheel = next(folder.glob("pip-*.whl"), None) or pytest.skip("this Python bundles no pip")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path_factory.mktemp("bundled"))
    compileall.compile_dir(site, quiet=2)
    return site / "pip"


@pytest.fixture
def new_environment(request, machine, index, tmp_path):
    """Makes environments for `pip`, `bundled pip` or `uv`. Those of one test share their caches."""
    numbers = itertools.count()

    def make(installer="uv", name=None):
        fixture = {"pip": "own_pip", "bundled pip": "bundled_pip", "uv": None}[installer]
        pip = fixture and request.getfixturevalue(fixture)
        # With a space, which commands must quote.
        folder = tmp_path / (name or f"environment {next(numbers)}")
        return Environment(folder, pip, index, tmp_path / "cache")

    return make


@pytest.fixture
def with_wheels(new_environment):
    """Makes an environment with the core and these toolkit wheels."""

    def make(*names):
        environment = new_environment()
        environment.install(*(f"gpuarray-{name}=={__version__}" for name in ("core", *names)))
        return environment

    return make
