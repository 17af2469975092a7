"""Runs SciPy's tests with our functions in place of its own."""

import os
from pathlib import Path

import pytest
import scipy

from upstream import running
from upstream.evidence import SEEN
from upstream.suite import suite_in
from upstream_scipy.imports import PACKAGES, load

INSTALLED = {
    f"{package}/{path.name}": path
    for package in PACKAGES
    for path in sorted(Path(scipy.__path__[0], *package.split(".")).rglob("test_*.py"))
}


@pytest.hookimpl(trylast=True)  # after SciPy's, which sets up hypothesis too
def pytest_configure(config):
    os.environ["GPUARRAY_SYNC"] = "1"
    suite = suite_in(Path(__file__).resolve().parent, "SciPy", scipy.__version__, INSTALLED)
    running.start(config, suite, load)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except (AssertionError, pytest.fail.Exception):
        SEEN.refused_dtype = ""  # a refusal that the test survived does not excuse a wrong result
        raise
