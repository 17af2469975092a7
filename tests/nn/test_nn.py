import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray as ga
from gpuarray import nn

special = pytest.importorskip("scipy.special")
bfloat16 = pytest.importorskip("ml_dtypes").bfloat16

EPSILONS = {"float16": 2.0**-10, "bfloat16": 2.0**-7, "float32": 2.0**-23, "float64": 2.0**-52}
LENGTHS = [1, 3, 8, 10, 64, 100, 129, 768, 1000, 4096, 5001, 16384, 32768, 50257, 65536]


def normal(shape, dtype, seed=0):
    return (numpy.random.default_rng(seed).standard_normal(shape) * 3 + 1).astype(dtype)


def normalized(x, weight, bias, eps, centred):
    x = x - x.mean(-1, keepdims=True) if centred else x
    return x / numpy.sqrt((x * x).mean(-1, keepdims=True) + eps) * weight + bias


def quantized(x, axis):
    x = x.astype("d" if x.itemsize == 8 else "f")
    scales = abs(x).max(axis, keepdims=True) / 127
    return numpy.rint(x / scales).astype("b"), scales


def check(name, rows, length, dtype):
    x, weight, bias = normal((rows, length), dtype), *normal((2, length), dtype, 1)
    exact, w, b = (each.astype("d") for each in (x, weight, bias))
    if name == "quantize_symmetric":
        for found, expected in zip(nn.quantize_symmetric(x), quantized(x, -1), strict=True):
            assert_array_equal(found.get(), expected, strict=True)
        return
    if name == "layer_norm":
        found, expected = nn.layer_norm(x, weight, bias), normalized(exact, w, b, 1e-5, True)
    elif name == "rms_norm":
        found, expected = nn.rms_norm(x, weight), normalized(exact, w, 0, 1e-6, False)
    else:
        found, expected = getattr(nn, name)(x), getattr(special, name)(exact, axis=-1)
    assert found.dtype == x.dtype
    # A 16-bit result is the wide one, rounded once.
    inner = 32 * EPSILONS["float64" if x.itemsize == 8 else "float32"]
    least = 6e-8 * (x.dtype == "e") if name == "softmax" else 8 * inner
    assert_allclose(found.get().astype("d"), expected, EPSILONS[x.dtype.name] / 2 + inner, least)


@pytest.mark.parametrize(
    ("name", "length", "dtype"),
    [
        ("softmax", 10, "f"),
        ("softmax", 40001, "e"),
        ("log_softmax", 1000, "d"),
        pytest.param("layer_norm", 2048, bfloat16, marks=pytest.mark.kernels),
        ("rms_norm", 129, "f"),
        ("quantize_symmetric", 10, "f"),
    ],
)
def test_each_operation_gives_the_answer_of_its_formula(name, length, dtype):
    check(name, 5 if length > 1000 else 37, length, dtype)


@pytest.mark.thorough
@pytest.mark.parametrize("dtype", ["e", bfloat16, "f", "d"])
@pytest.mark.parametrize("name", nn.__all__)
def test_rows_of_every_length_and_type_are_right(name, dtype):
    # Every length for one operation. The others share its walk, and each has a few of them.
    for length in LENGTHS if name == "layer_norm" else LENGTHS[nn.__all__.index(name) % 3 :: 3]:
        check(name, 3 if length > 1000 else 131, length, dtype)


@pytest.mark.parametrize("length", [10, 40001])
@pytest.mark.parametrize("name", ["softmax", "log_softmax"])
def test_softmax_takes_large_values_and_masks_and_marks_rows_without_an_answer(name, length):
    x = numpy.zeros((6, length), "f")
    x[0], x[1], x[2, :-1] = 1e30, numpy.finfo("f").min, -numpy.inf
    x[3], x[4, 4], x[5, 9] = -numpy.inf, numpy.inf, numpy.nan
    found = getattr(nn, name)(x).get()
    shares = found if name == "softmax" else numpy.exp(found.astype("d"))
    assert_allclose(shares[:2], 1 / length, 2e-6)
    assert_array_equal(shares[2], numpy.arange(length) == length - 1)
    assert numpy.isnan(found[3:]).all()


def test_log_softmax_stays_finite_where_softmax_underflows():
    x = -2000.0 * numpy.arange(1000)
    assert_array_equal(nn.log_softmax(x).get(), x)


def test_any_layout_gives_the_bits_of_a_contiguous_copy():
    a = ga.asarray(normal((4, 6, 10, 10), "f"))
    for view in (a.transpose(1, 0, 3, 2), a[::2, ::-1], a.ravel()[1:41].reshape(4, 10)):
        assert_array_equal(nn.softmax(view).get(), nn.softmax(view.get().copy()).get())


def test_layer_norm_of_16_bits_takes_wide_weights_and_a_large_mean():
    x, weight = normal((3, 64), "e") + numpy.float16(2000), 1 + normal(64, "d") / 1e4
    found = nn.layer_norm(x, weight, eps=0.5)
    assert found.dtype == "e"
    assert_allclose(found.get(), normalized(x.astype("d"), weight, 0, 0.5, True), 6e-4, 1e-6)


def test_a_constant_row_normalises_to_zeros():
    x = numpy.repeat(normal((50, 1), "f") * 1000, 100, 1)
    assert not nn.layer_norm(x).any()


def test_squares_that_overflow_give_nan_and_not_zeros():
    assert numpy.isnan(nn.rms_norm(numpy.full(129, 1e30, "f")).get()).all()


def test_integers_become_float64():
    assert_allclose(nn.log_softmax([0] * 1000).get(), [-numpy.log(1000)] * 1000, strict=True)


@pytest.mark.parametrize("axis", [0, None])
def test_quantization_along_other_axes_follows_the_same_formula(axis):
    x = normal((7, 10, 3), "e").T
    for found, expected in zip(nn.quantize_symmetric(x, axis), quantized(x, axis), strict=True):
        assert found.flags.c_contiguous
        assert_array_equal(found.get(), expected, strict=True)


def test_lines_of_zeros_and_of_extremes_quantize_alike_along_either_axis():
    x = numpy.ones((5, 10), "f")
    x[0], x[1, 3], x[2, 9], x[3] = 0, numpy.nan, -numpy.inf, -(2.0**-149) * 190
    for values, scales in (nn.quantize_symmetric(x), nn.quantize_symmetric(x.T, 0)):
        assert_array_equal(scales.get().ravel()[:4], [1, numpy.nan, numpy.inf, 2.0**-149])
        lines = values.get() if values.shape == x.shape else values.get().T
        assert_array_equal(lines, numpy.repeat([[0], [0], [0], [-127], [127]], 10, 1))


@pytest.mark.parametrize("shape", [(0, 4), (4, 0)])
def test_empty_arrays_keep_their_shapes(shape):
    x = ga.empty(shape, "f")
    assert nn.softmax(x).shape == nn.layer_norm(x).shape == shape
    assert [each.shape for each in nn.quantize_symmetric(x)] == [shape, (shape[0], 1)]


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (TypeError, "real numbers", lambda: nn.softmax([1j])),
        (ValueError, "has none", lambda: nn.rms_norm(1.0)),
        (ValueError, r"shape \(2,\), but has \(3,\)", lambda: nn.layer_norm([1, 2], [1, 2, 3])),
        (TypeError, "bias must be real", lambda: nn.layer_norm([1], None, [1j])),
        (ValueError, "eps", lambda: nn.rms_norm([1.0], eps=-1)),
        (numpy.exceptions.AxisError, "axis 1", lambda: nn.quantize_symmetric([1.0], 1)),
    ],
)
def test_bad_input_is_refused(error, words, call):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize("name", ["softmax", "rms_norm"])
def test_rounding_does_not_build_up_along_a_very_long_row(name):
    pattern, turns = numpy.array([1.1, 1.1, 1.1, 1.1, 0.3], "f"), 2**21
    exact = pattern.astype("d")
    expected = (
        special.softmax(exact) / turns if name == "softmax" else normalized(exact, 1, 0, 1e-6, 0)
    )
    found = getattr(nn, name)(ga.tile(ga.asarray(pattern), turns))
    assert_allclose(found[-5:].get(), expected, 1e-6)
