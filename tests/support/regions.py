"""Compares the functions of `ndimage` that return nested results with SciPy's."""

import numpy
import scipy.ndimage

import gpuarray
from gpuarray.scipy import ndimage


def noise(shape, density, seed=0):
    return numpy.asarray(numpy.random.default_rng(seed).random(shape) < density)


def blobs(shape, width=2, seed=0):
    return (
        scipy.ndimage.gaussian_filter(numpy.random.default_rng(seed).normal(size=shape), width) > 0
    )


def assert_same(result, expected, rtol=0):
    if isinstance(expected, dict):
        assert [*result] == [*expected]
        assert_same([*result.values()], [*expected.values()])
    elif isinstance(expected, tuple | list) or getattr(expected, "dtype", None) == "O":
        assert type(result) is type(expected)
        for ours, theirs in zip(result, expected, strict=True):
            assert_same(ours, theirs, rtol)
    elif isinstance(result, gpuarray.ndarray):
        assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
        if rtol and expected.dtype.kind in "fc":
            numpy.testing.assert_allclose(result.get(), expected, rtol=rtol)
        else:
            numpy.testing.assert_array_equal(result.get(), expected)
    elif isinstance(expected, float):
        numpy.testing.assert_allclose(result, expected, rtol=rtol)
    else:
        assert not isinstance(expected, numpy.ndarray)
        assert result == expected


def check(name, *args, rtol=0, **options):
    """Both libraries give the same for these arguments, of which ours gets the first uploaded."""
    with numpy.errstate(all="ignore"):
        expected = getattr(scipy.ndimage, name)(*args, **options)
    first = gpuarray.array(args[0]) if isinstance(args[0], numpy.ndarray) else args[0]
    assert_same(getattr(ndimage, name)(first, *args[1:], **options), expected, rtol)
    if isinstance(first, gpuarray.ndarray):
        numpy.testing.assert_array_equal(first.get(), args[0])
