"""Runs SciPy's tests with our functions in place of its own."""

import os
from pathlib import Path

import pytest
import scipy

from upstream import running
from upstream.suite import suite_in
from upstream_scipy.imports import PACKAGES, load


@pytest.hookimpl(trylast=True)  # after SciPy's, which sets up hypothesis too
def pytest_configure(config):
    os.environ["GPUARRAY_SYNC"] = "1"
    installed = {
        f"{package}/{path.name}": path
        for package in PACKAGES
        for path in sorted(Path(scipy.__path__[0], *package.split(".")).rglob("test_*.py"))
    }
    suite = suite_in(Path(__file__).resolve().parent, "SciPy", scipy.__version__, installed)
    running.start(config, suite, load)
