"""What every filter does with its input, its output and bad arguments."""

import numpy
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray
from gpuarray.scipy import ndimage
from support.filtering import check, image

CALLS = [
    ("correlate", numpy.arange(6.0).reshape(2, 3)),
    ("convolve1d", [1, 2, 4]),
    ("gaussian_filter", 1),
    ("gaussian_laplace", 1),
    ("median_filter", 3),
    ("minimum_filter", 3),
    ("white_tophat", 3),
]


@pytest.mark.parametrize(("name", "argument"), CALLS)
def test_any_output_gets_the_result_even_if_it_overlaps(name, argument):
    x = image((6, 6))
    expected = getattr(scipy.ndimage, name)(x, argument)
    for view in (lambda a: a, lambda a: a.T, lambda a: a[::-1], lambda a: a.repeat(2, 1)[:, ::2]):
        a = gpuarray.asarray(x)
        output = view(a)
        assert getattr(ndimage, name)(a, argument, output=output) is output
        assert_array_equal(output.get(), expected)


@pytest.mark.parametrize(("name", "argument"), CALLS)
def test_any_input_is_taken(name, argument):
    x, function = image((6, 12)), getattr(ndimage, name)
    expected = getattr(scipy.ndimage, name)(x.T[::-2], argument)
    assert_array_equal(function(gpuarray.asarray(x).T[::-2], argument).get(), expected)
    assert_array_equal(function(x.T[::-2].tolist(), argument).get(), expected)
    assert function(gpuarray.empty((0, 3)), argument).shape == (0, 3)


def test_an_array_with_no_axes_is_filtered():
    check("correlate", numpy.array(3.0), 2)
    for name in ("gaussian_filter", "median_filter", "maximum_filter"):
        check(name, numpy.array(3.0), 1)


def test_float16_is_filtered_in_float32():
    x = image((5, 6), "e")
    result = ndimage.gaussian_filter(x, 1)
    assert result.dtype == "e"
    assert_allclose(result.get(), scipy.ndimage.gaussian_filter(x.astype("f"), 1), rtol=1e-3)


def test_the_squares_of_a_float16_gradient_do_not_overflow():
    x = (image((5, 6)) * 50).astype("e")
    expected = scipy.ndimage.gaussian_gradient_magnitude(x.astype("f"), 1)
    assert_allclose(ndimage.gaussian_gradient_magnitude(x, 1).get(), expected, rtol=1e-3)


def test_a_result_beyond_uint64_is_converted_as_by_astype():
    x = gpuarray.array([-1.5, -1e19, 1e19, 2e19, numpy.inf, -numpy.inf])
    assert ndimage.correlate(x, [1], "L").tolist() == x.astype("L").tolist()


def test_weights_may_be_the_output():
    x, weights = image((9,)), gpuarray.arange(9.0)
    expected = scipy.ndimage.correlate(x, weights.get())
    assert_array_equal(ndimage.correlate(x, weights, weights).get(), expected)


def test_a_real_output_dtype_is_promoted_with_a_warning():
    with pytest.warns(UserWarning, match="to complex"):
        assert ndimage.correlate1d([1j, 2], [1], output=float).dtype == complex


def test_a_footprint_overrides_a_size_with_a_warning():
    with pytest.warns(UserWarning, match="ignoring size") as caught:
        result = ndimage.median_filter([3.0, 1, 2], 9, [1, 1, 1])
    assert (result.tolist(), caught[0].filename) == ([3, 2, 2], __file__)


def test_an_output_on_the_host_is_refused():
    with pytest.raises(TypeError, match="device array"):
        ndimage.laplace(numpy.ones(3), numpy.ones(3))


@pytest.mark.parametrize(
    "call",
    [
        "correlate1d(x, [])",
        "correlate1d(x, [[1]])",
        "correlate1d(x, [1], axis=2)",
        "correlate1d(x, [1, 1], origin=1)",
        "correlate1d(x, [1], mode='torus')",
        "correlate1d(x, [1], output=xp.zeros(3))",
        "correlate1d(x, [1], output=xp.broadcast_to(x[0], x.shape))",
        "correlate1d(x + 1j, [1], output=x)",
        "correlate1d(x, [1j], mode='constant', cval=1j)",
        "correlate(x, [1])",
        "correlate(x, [[1]], mode=['wrap', 'wrap'])",
        "gaussian_filter(x, [1, 2, 3])",
        "gaussian_filter(x, 1, order=-1)",
        "gaussian_filter(x, 1, radius=1.5)",
        "gaussian_filter(x, 1, axes=(0, -2))",
        "gaussian_filter(x, 1, axes=2)",
        "uniform_filter1d(x, 0)",
        "minimum_filter(x)",
        "minimum_filter(x + 1j, 3)",
        "minimum_filter(x, footprint=[[0]])",
        "median_filter(x, 3, origin=2)",
        "median_filter(x, footprint=[1, 1, 1])",
        "rank_filter(x, 9, 3)",
        "rank_filter(x, 0.5, 3)",
        "percentile_filter(x, 101, 3)",
        "grey_opening(x)",
        "morphological_gradient(x > 0, 3)",
        "generic_filter(x, 1, 3)",
        "generic_filter1d(x, print, 0)",
    ],
)
def test_bad_arguments_raise_scipys_exception(call):
    with pytest.raises((RuntimeError, TypeError, ValueError)) as expected:
        eval(call, vars(scipy.ndimage) | {"x": numpy.ones((3, 4)), "xp": numpy})
    with pytest.raises(TypeError if issubclass(expected.type, TypeError) else expected.type):
        eval(call, vars(ndimage) | {"x": gpuarray.ones((3, 4)), "xp": gpuarray})
