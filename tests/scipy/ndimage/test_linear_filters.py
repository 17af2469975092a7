"""Correlations, smoothing and derivatives against SciPy's."""

import numpy
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray
from gpuarray.scipy import ndimage
from gpuarray.scipy.ndimage import _steps
from support.filtering import COLOUR, IMAGE, LINE, MODES, VOLUME, check, holes, image, windows

SINGLE = 2e-4  # of sums in float32, for values of the order of 100


@pytest.mark.parametrize("mode", [*MODES, "grid-mirror", "grid-wrap", "grid-constant"])
@pytest.mark.parametrize("name", ["correlate1d", "convolve1d"])
def test_sums_along_an_axis_have_scipys_bits(name, mode):
    x = image((5, 7, 4))
    for size in (1, 2, 5, 16, 19):
        w = image((size,), seed=size)
        for weights in (w, w + w[::-1], w - w[::-1]):
            for axis, origin in ((0, 0), (1, -(size // 2)), (-1, (size - 1) // 2)):
                check(name, x, weights, axis, mode=mode, cval=2.5, origin=origin)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", ["correlate", "convolve"])
def test_sums_over_a_window_have_scipys_bits(name, mode):
    x, w = image((5, 7, 4, 3)), image((3, 4, 1, 2)) * holes((3, 4, 1, 2))
    check(name, x, w, mode=mode, cval=2.5, origin=(1, -1, 0, 0))
    check(name, x, w[:, :, 0, 0], mode=mode, axes=(0, 2), origin=(1, 1), on_device=True)


@pytest.mark.parametrize("mode", MODES)
def test_a_window_may_be_many_times_the_array(mode):
    x, w = image((3, 1)), image((23, 5))
    assert_allclose(ndimage.correlate(x, w, mode=mode).get(), windows(x, w.shape, mode) @ w.ravel())
    check("correlate1d", x, image((301,)), 0, mode=mode)


@pytest.mark.parametrize(
    ("name", "args", "options"),
    [
        ("gaussian_filter", ((1, 0, 2.5),), {"order": (2, 0, 1), "mode": MODES[:3]}),
        ("gaussian_filter", (2,), {"radius": (1, 3), "axes": (2, 0)}),
        ("gaussian_filter", (0,), {}),
        ("gaussian_filter1d", (1.5, 1), {"truncate": 2.2}),
        ("uniform_filter", ((2, 1, 5),), {"origin": (-1, 0, 2), "mode": "constant", "cval": 3}),
        ("uniform_filter1d", (4, 0), {}),
        ("prewitt", (), {}),
        ("sobel", (1,), {"mode": MODES[2:], "cval": 3}),
        ("laplace", (), {"axes": (0, 2)}),
        ("gaussian_laplace", (1,), {"axes": 1, "truncate": 3}),
        ("gaussian_gradient_magnitude", (1,), {}),
    ],
)
@pytest.mark.parametrize("dtype", "dD")
def test_derived_filters_match(name, args, options, dtype):
    check(name, image((6, 7, 8), dtype), *args, **options, atol=1e-12)
    check(name, image((6, 7, 8), "B"), *args, **options, output=int)


@pytest.mark.parametrize("name", ["generic_laplace", "generic_gradient_magnitude"])
def test_generic_derivatives_pass_their_extras(name):
    def run(module, x):
        def derivative(x, axis, output, mode, cval, a, b):
            return module.correlate1d(x, [a, b, 1], axis, output, mode, cval)

        return getattr(module, name)(x, derivative, None, "constant", 2, (3,), {"b": -4})

    x = image((5, 6))
    assert_array_equal(run(ndimage, x).get(), run(scipy.ndimage, x))


@pytest.mark.parametrize("name", ["correlate", "convolve", "correlate1d", "convolve1d"])
@pytest.mark.parametrize(
    ("dtype", "of_weights", "cval"), [("D", "d", 2j), ("d", "D", 2), ("D", "D", 1 + 2j)]
)
def test_complex_arrays_and_weights_match(name, dtype, of_weights, cval):
    check(name, image((9,), dtype), image((4,), of_weights), mode="constant", cval=cval)


def test_an_integer_image_that_is_flat_truncates_as_in_scipy():
    for value in range(1, 256, 7):
        check("gaussian_filter", numpy.full((4, 4), value, "B"), 1.3, output="i")


def test_a_window_may_span_many_axes():
    check("correlate", image((2, 3, 1, 2, 3, 2, 2)), image((2, 1, 2, 2, 3, 1, 2)), mode="wrap")


def test_weights_of_zero_pass_no_nan_on():
    check("correlate", numpy.array([1, 2, numpy.nan, 4, numpy.inf, 6]), [1, 0, 1e-17])


def test_a_nan_stays_within_the_uniform_filters_reach():
    x = numpy.array([3, numpy.nan, 3, 3, 3, 3])
    assert_array_equal(ndimage.uniform_filter(x).get(), [numpy.nan] * 3 + [3] * 3)


@pytest.mark.parametrize("mode", MODES)
def test_large_arrays_match(mode):
    options = {"mode": mode, "cval": 7, "atol": SINGLE}
    check("gaussian_filter", image(VOLUME, "f"), 0.5, **options)
    check("gaussian_filter", image(IMAGE, "f"), (4.5, 5.2), **options)
    check("gaussian_filter1d", image(LINE, "f"), 40, **options)
    check("gaussian_filter", image(IMAGE, "B"), 0.5, **options)
    check("convolve", image(COLOUR, "f"), image((2, 3)) / 99, axes=(0, 1), **options)


def test_a_large_mean_of_the_lowest_float32_is_finite():
    x = numpy.full(IMAGE, numpy.finfo("f").min)
    assert_allclose(ndimage.uniform_filter(x).get(), x, rtol=1e-6)


def test_a_long_sum_keeps_the_precision_of_float32():
    check("uniform_filter1d", numpy.full((2, 33_000), 0.1, "f"), 1100)


@pytest.mark.parametrize("name", ["correlate", "correlate1d"])
def test_weights_and_constants_may_lie_beyond_float32(name):
    check(name, image(LINE, "f") * 1e-30, [1e50, 1])
    check(name, image(LINE, "f") * 1e30, [1e-50, 0])
    check(name, image(LINE, "f"), [1e-3, 1e-3], mode="constant", cval=1e40)


def test_a_large_flat_image_has_a_gradient_of_zero():
    assert not ndimage.gaussian_filter1d(gpuarray.full(IMAGE, 0.7, "f"), 1, 0, order=1).any()


@pytest.mark.thorough
@pytest.mark.parametrize("shape", [LINE, IMAGE, VOLUME, COLOUR, (2000, 40), (3, 2, 120, 100)])
@pytest.mark.parametrize(("dtype", "output"), ["ff", "dd", "BB", "Bf", "hl", "??"])
def test_every_kernel_matches(shape, dtype, output):
    x, seed = image(shape, dtype), len(shape) + ord(dtype)
    options = {"mode": MODES[seed % 5], "cval": 2.5, "output": numpy.dtype(output)}
    options["atol"] = SINGLE if output == "f" else 0
    check("gaussian_filter", x, 1, **options)
    check("gaussian_filter", x, 5, **options)
    check("uniform_filter", x, 4, origin=1, **options | {"atol": SINGLE})
    for axis in (0, -1):
        check("correlate1d", x, abs(image((150,))) / 9e3, axis, on_device=True, **options)
    weights = abs(image((3,) * x.ndim)) / (60 * 3**x.ndim)
    check("correlate", x, weights, on_device=seed % 2, **options)


@pytest.mark.thorough
def test_64_bit_indices_give_the_same(monkeypatch):
    monkeypatch.setattr(_steps, "_WIDE_FROM", 0)
    x = image((38, 42, 71))  # no other test has left a plan for this shape
    check("gaussian_filter", x, 0.5)
    check("sobel", x, mode="constant", cval=1)
    check("correlate", x, image((2, 3, 2)), mode="mirror")


@pytest.mark.thorough
@pytest.mark.parametrize("dtype", "?bBhHiIlLfd")
@pytest.mark.parametrize("output", "bBhHiIlfd")
def test_small_arrays_of_every_dtype_have_scipys_bits(dtype, output):
    x = image((6, 7), dtype)
    check("sobel", x, output=output)
    check("correlate", x, image((2, 3)) / 50, output=output, mode="constant", cval=-2.5)
