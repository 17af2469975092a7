"""What can be proven of a toolkit with no GPU: its real wheel, compiler and libraries.

`nox -s test-cuda11` and its kin install those, and name the toolkit with `--toolkit`.
"""

import sys

import pytest

from gpuarray._backends import hiprtc, nvrtc
from gpuarray._machine.libraries import find_hiprtc, find_libraries
from gpuarray._matrix import WHEELS


def pytest_ignore_collect(collection_path, config):
    name = config.getoption("toolkit")
    if name not in WHEELS:
        raise pytest.UsageError(f"these tests need --toolkit, with one of {', '.join(WHEELS)}")
    if collection_path.name == "test_rocm.py" and not WHEELS[name].hip:
        return True


@pytest.fixture(scope="session")
def toolkit(pytestconfig):
    return WHEELS[pytestconfig.getoption("toolkit")]


@pytest.fixture(scope="session")
def compiler(toolkit):
    if toolkit.cuda:
        return nvrtc.find(toolkit.cuda) or pytest.fail(f"there is no NVRTC {toolkit.cuda}")
    library = find_hiprtc(toolkit, find_libraries(sys.prefix, sys.path))
    return hiprtc.Hiprtc(library.path) if library else pytest.fail("there is no hipRTC")


@pytest.fixture
def target(toolkit, compiler):
    """The oldest architecture."""
    return f"sm_{compiler.architectures[0]}" if toolkit.cuda else toolkit.gfx[0]
