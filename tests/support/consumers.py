"""Runs another library on NumPy's arrays and on ours, and checks that ours stay on the device."""

import concurrent.futures
import contextlib
import importlib.metadata
import multiprocessing
import os
import warnings

import numpy
import pytest
from packaging.version import Version

import gpuarray
from gpuarray._core import dlpack
from support.statements import evaluate
from support.traffic import watching


def needs_release(library, first, feature):
    """Skip if `library` is older than the `first` release that has `feature`."""
    if Version(importlib.metadata.version(library)).release < Version(first).release:
        pytest.skip(f"{library} has {feature} from {first}")


@contextlib.contextmanager
def departures():
    """`watching`, plus DLPack's exports, through which NumPy shares the CPU back end's memory."""
    export = dlpack.export
    with watching() as traffic, pytest.MonkeyPatch.context() as patch:

        def counted(array, *arguments):
            traffic.downloaded += array.nbytes
            return export(array, *arguments)

        patch.setattr(dlpack, "export", counted)
        yield traffic


def assert_alike(ours, theirs, tolerance):
    """Where NumPy's run has an array, ours has a device array of that dtype, shape and values."""
    if isinstance(theirs, dict):
        for key, value in theirs.items():
            assert_alike(ours[key], value, tolerance)
    elif isinstance(theirs, (tuple, list)):
        for mine, value in zip(ours, theirs, strict=True):
            assert_alike(mine, value, tolerance)
    elif isinstance(theirs, (numpy.ndarray, numpy.generic, float)):
        if isinstance(theirs, numpy.ndarray):
            assert isinstance(ours, gpuarray.ndarray), f"a result is a {type(ours)}"
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        sizes = numpy.abs(numpy.asarray(theirs) + 0.0)
        floor = tolerance * sizes.max(initial=0, where=numpy.isfinite(sizes))
        numpy.testing.assert_allclose(gpuarray.asnumpy(ours), theirs, tolerance, floor)
    else:
        assert ours == theirs


def assert_stays(source, inputs, allowance=0, tolerance=1e-9, contents=lambda x: x):
    """`source` gives the same with `inputs(gpuarray)` as with `inputs(numpy)`, on the device.

    At most `allowance` bytes may reach the host. `contents` takes a result apart into arrays.
    """
    theirs = contents(evaluate(source, {"xp": numpy, **inputs(numpy)}))
    names = {"xp": gpuarray, **inputs(gpuarray)}
    with departures() as traffic:
        ours = contents(evaluate(source, names))
    assert_alike(ours, theirs, tolerance)
    assert traffic.downloaded <= allowance, f"{traffic.downloaded} bytes reached the host"


def _switch_on():
    os.environ["SCIPY_ARRAY_API"] = "1"
    importlib.import_module("scipy._lib._array_api")  # which reads it


def _call(function, *arguments):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return function(*arguments)


@contextlib.contextmanager
def array_api_process():
    """Gives `run(function, *arguments)`, which calls it in a process in SciPy's array API mode.

    SciPy reads the switch once, at its import, and the other tests need it off.
    """
    context = multiprocessing.get_context("spawn")
    with concurrent.futures.ProcessPoolExecutor(1, context, _switch_on) as pool:
        yield lambda function, *arguments: pool.submit(_call, function, *arguments).result()
