"""Try an installed wheel with no GPU and no test framework: `python smoke_test.py [TOOLKIT]`.

It runs the core's precompiled kernels on the CPU back end. A toolkit wheel must also load, go with
that core, and hold every module of kernels.
"""

from __future__ import annotations

import argparse
import os
import platform
import sys
from pathlib import Path

import numpy
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray as xp
from gpuarray._backends import toolkit_wheel
from gpuarray._backends.interface import BackendUnavailable
from gpuarray._kernels.catalogue import module_sources
from gpuarray._matrix import WHEELS


def _run_kernels() -> None:
    host = numpy.random.default_rng(0).uniform(0.5, 2, (70, 300))
    counts = (host * 100).astype(numpy.int32)
    a, n = xp.asarray(host), xp.asarray(counts)
    assert_array_equal((a * a + a).get(), host * host + host)
    assert_array_equal((n.T // 7).get(), counts.T // 7)
    assert_array_equal(a.astype(xp.float16).get(), host.astype(numpy.float16))
    assert_allclose(xp.exp(a * 1j).get(), numpy.exp(host * 1j), rtol=1e-14)
    # The threads of these wait for each other, which takes each processor's own fiber switch.
    for axis in (None, 0, 1):
        assert_allclose(a.std(axis=axis).get(), host.std(axis=axis), rtol=1e-12)
        assert_array_equal(a.argmax(axis=axis).get(), host.argmax(axis=axis))
        assert_array_equal(n.cumsum(axis=axis).get(), counts.cumsum(axis=axis))


def _check_toolkit(name: str) -> None:
    try:
        package, _ = toolkit_wheel.check(WHEELS[name])
    except BackendUnavailable as failure:
        sys.exit(failure.problem.cause)
    present = {path.stem for path in Path(package.__path__[0], "modules").iterdir()}
    if missing := sorted(module_sources().keys() - present):
        sys.exit(f"gpuarray-{name} lacks the modules {', '.join(missing)}.")
    print(f"gpuarray-{name} loads and goes with the core. Nothing ran on a device.")


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", nargs="?", choices=WHEELS)
    toolkit = parser.parse_args().toolkit
    os.environ.update(GPUARRAY_BACKEND="cpu", GPUARRAY_JIT="off")
    _run_kernels()
    system = f"Python {platform.python_version()}, {platform.machine()}"
    print(
        f"gpuarray {xp.__version__} agrees with NumPy ({system}, glibc {platform.libc_ver()[1]})."
    )
    if toolkit:
        _check_toolkit(toolkit)


if __name__ == "__main__":
    main()
