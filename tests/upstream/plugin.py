"""Runs NumPy's tests with gpuarray in its place."""

import os
from pathlib import Path

import numpy

from upstream import running
from upstream.loading import load
from upstream.namespace import mention
from upstream.suite import suite_in

_MARKERS = ("slow", "valgrind_error", "leaks_references", "thread_unsafe", "parallel_threads")
INSTALLED = {
    f"{package}/{path.name}": path
    for package in ("_core", "fft", "lib", "linalg")
    for path in sorted(Path(numpy.__path__[0], package, "tests").glob("test_*.py"))
}


def pytest_configure(config):
    os.environ["GPUARRAY_SYNC"] = "1"
    for marker in _MARKERS:
        config.addinivalue_line("markers", f"{marker}: one of NumPy's markers")
    suite = suite_in(Path(__file__).resolve().parent, "NumPy", numpy.__version__, INSTALLED)
    running.start(config, suite, load, mention)
