"""The Fourier filters against SciPy's."""

import numpy
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose

import gpuarray
from gpuarray.scipy import ndimage

NAMES = ("fourier_gaussian", "fourier_uniform", "fourier_ellipsoid", "fourier_shift")


def spectrum(shape, dtype="D"):
    values = numpy.random.default_rng(0).random((*shape, 2)) * 9 @ [1, 1j]
    return (values if dtype in "FD" else values.real).astype(dtype)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(9,), (8, 7), (4, 1, 6), (5, 6, 7), (1, 1), (0, 3)])
@pytest.mark.parametrize("dtype", "fdFDi")
def test_filters_match(name, shape, dtype):
    x = spectrum(shape, dtype)
    for args in [(1.5,), (0,), ((2.5, 0.7, 4)[: len(shape)], 11, 0), (0.4, 12)]:
        expected = getattr(scipy.ndimage, name)(x, *args)
        result = getattr(ndimage, name)(gpuarray.asarray(x), *args)
        assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
        assert_allclose(result.get(), expected, atol=2e-13 if result.dtype.char in "dD" else 5e-6)


def test_a_tiny_ball_leaves_the_transform_alone():
    x = spectrum((4, 5, 6))
    assert_allclose(ndimage.fourier_ellipsoid(x, 1e-8).get(), x, rtol=1e-15)


@pytest.mark.parametrize("name", NAMES)
def test_the_output_may_be_the_input_or_a_dtype(name):
    host = spectrum((4, 5, 6))
    x = gpuarray.asarray(host)
    assert getattr(ndimage, name)(x.real, 2, output=numpy.complex64).dtype == "F"
    assert getattr(ndimage, name)(x, 2, output=x) is x
    assert_allclose(x.get(), getattr(scipy.ndimage, name)(host, 2), atol=1e-13)


@pytest.mark.parametrize("name", NAMES)
def test_bad_arguments_raise(name):
    function, x = getattr(ndimage, name), spectrum((4, 5))
    for options in ({"output": numpy.float64}, {"output": gpuarray.empty(3, "D")}):
        with pytest.raises(RuntimeError, match="output"):
            function(x, 1, **options)
    with pytest.raises(RuntimeError, match="3 values"):
        function(x, (1, 2, 3))
    with pytest.raises(numpy.exceptions.AxisError):
        function(x, 1, axis=2)


def test_an_ellipsoid_has_at_most_three_axes():
    with pytest.raises(NotImplementedError):
        ndimage.fourier_ellipsoid(numpy.ones((2, 2, 2, 2)), 1)
