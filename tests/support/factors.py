"""Matrices that are easy to factor, and the comparison of what comes of them."""

import numpy

import gpuarray
from gpuarray.testing import assert_same

TYPES = ("float32", "float64", "complex64", "complex128")
# A stack for the kernel, one matrix and a few for a library's routines, and a batch for those.
STACKS = ((3, 5, 5), (40, 40), (2, 260, 260), (5, 35, 35))


def normal(shape, dtype="float64", seed=0):
    random = numpy.random.default_rng(seed)
    values = random.normal(size=shape)
    if numpy.dtype(dtype).kind == "c":
        values = values + 1j * random.normal(size=shape)
    return values.astype(dtype)


def dominant(shape, dtype="float64"):
    """Well conditioned, as is each of its triangles."""
    n = shape[-1]
    return (normal(shape, dtype) / (6 * n**0.5) + numpy.eye(n)).astype(dtype)


def regular(shape, dtype="float64"):
    """Well conditioned, but only with pivoting."""
    return dominant(shape, dtype)[..., numpy.random.default_rng(1).permutation(shape[-1]), :].copy()


def definite(shape, dtype="float64"):
    a = dominant(shape, dtype)
    return a @ a.conj().mT


def assert_close(ours, theirs):
    """The same dtype and shape, and values that differ by rounding relative to the largest."""
    __tracebackhide__ = True
    if isinstance(theirs, tuple):
        for each in zip(ours, theirs, strict=True):
            assert_close(*each)
        return
    theirs = numpy.asarray(theirs)
    if theirs.dtype.kind in "biu":
        assert_same(ours, theirs)
        return
    assert isinstance(ours, gpuarray.ndarray)
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    tolerance = 1000 * numpy.finfo(theirs.dtype).eps * abs(theirs).max(initial=0)
    numpy.testing.assert_allclose(ours.get(), theirs, rtol=0, atol=tolerance)
