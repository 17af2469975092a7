"""Means, variances and standard deviations against NumPy's."""

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ml_dtypes import bfloat16
from numpy import inf, nan
from numpy.exceptions import AxisError, ComplexWarning

import gpuarray
from support.arrays import DTYPES, Pair, assert_like_numpy, assert_same, pair, pairs, sample
from support.folds import LAYOUTS, any_axes, both, misaligned, numpy_may_warn, with_nans

SPREADS = ("var", "std", "nanvar", "nanstd")
ALL = ("mean", "nanmean", *SPREADS)


def tolerance(*dtypes):
    """Room for NumPy's rounding in the narrowest of these types."""
    inexact = [numpy.dtype(each) for each in (*dtypes, "float64") if numpy.dtype(each).kind in "fc"]
    return 30 * max(float(numpy.finfo(each).eps) for each in inexact)


def check(name, a, *, strides=True, **options):
    def call(xp, x, *values):
        return getattr(xp, name)(x, **dict(zip(options, values, strict=True)))

    arrays = [each.host.dtype for each in (a, *options.values()) if isinstance(each, Pair)]
    rtol = tolerance(*arrays, options.get("dtype", "float64"))
    return assert_like_numpy(call, a, *options.values(), rtol=rtol, strides=strides)


def values_for(name):
    return with_nans(sample) if name.startswith("nan") else sample


@numpy_may_warn
@pytest.mark.parametrize("name", ALL)
@settings(max_examples=120)
@given(data=st.data())
def test_any_view_over_any_axes(name, data):
    a = data.draw(pairs(values=values_for(name)))
    options = {"axis": data.draw(any_axes(a.host.ndim)), "keepdims": data.draw(st.booleans())}
    if data.draw(st.booleans()):
        shape = a.host.shape[data.draw(st.integers(0, a.host.ndim)) :]
        options["where"] = data.draw(pairs(shape, "bool"))
    if name in SPREADS:
        options["ddof"] = data.draw(st.sampled_from([0, 0, 1, 0.5, -1, 3]))
    # NumPy takes the order from temporaries, which place broadcast and empty axes their own way.
    plain = a.host.size > 0 and 0 not in a.host.strides
    check(name, a, strides=plain or name == "mean", **options)


def check_in_every_layout(name, dtype):
    for shape, axis in LAYOUTS:
        host = values_for(name)(shape, dtype)
        wide = host.astype("complex128" if host.dtype.kind == "c" else "float64")
        expected = getattr(numpy, name)(wide, axis)
        expected = expected.astype(getattr(numpy, name)(numpy.ones(1, dtype)).dtype)
        rtol = 1e-3 if dtype == "float16" else max(tolerance(dtype), 1e-11)
        assert_same(getattr(gpuarray, name)(host, axis), expected, rtol=rtol)


@numpy_may_warn
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["mean", "nanmean", "var", "nanstd"])
def test_every_dtype_in_every_layout(name, dtype):
    check_in_every_layout(name, dtype)


@numpy_may_warn
@pytest.mark.kernels
@pytest.mark.parametrize(
    ("name", "dtype"),
    [("mean", "int32"), ("nanmean", "float32"), ("std", "float32"), ("nanvar", "complex128")],
)
def test_each_reducer_in_every_layout(name, dtype):
    check_in_every_layout(name, dtype)


@pytest.mark.parametrize("name", ["mean", "var", "std"])
def test_methods_take_numpys_arguments(name):
    a, mask = pair((3, 4)), numpy.array([True, False, True, True])
    options = {} if name == "mean" else {"ddof": 1}
    assert_like_numpy(lambda xp, x: getattr(x, name)(), a, rtol=1e-6)
    assert_like_numpy(
        lambda xp, x: getattr(x, name)(1, "float64", keepdims=True, where=mask, **options),
        a,
        rtol=1e-14,
    )


@numpy_may_warn
@pytest.mark.parametrize("name", ALL)
def test_empty_and_zero_dimensional_arrays(name):
    for shape in [(), (0,), (0, 3), (3, 0), (0, 0)]:
        for axis in (None, 0, -1, 1, ()):
            check(name, pair(shape), axis=axis)


@pytest.mark.parametrize("name", ALL)
def test_32_axes_and_misaligned_input(name):
    check(name, pair((2, 1, 1, 1) * 8), axis=tuple(range(16, 32)), keepdims=True)
    host = sample((70, 90), "float64")
    for axis in (0, 1):
        expected = getattr(numpy, name)(host, axis)
        assert_same(getattr(gpuarray, name)(misaligned(host), axis), expected, rtol=1e-14)


@pytest.mark.parametrize("name", ALL)
def test_no_elements_give_nan_without_a_warning(name):
    function = getattr(gpuarray, name)
    for result in (function([]), function([1.0], where=False), function([nan])):
        assert numpy.isnan(float(result))


@numpy_may_warn
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", ALL)
def test_special_values(name, dtype):
    special = [nan, inf, -inf, 0.0, -0.0, 2 * numpy.finfo(dtype).smallest_subnormal, -1]
    check(name, both([(x, y) for x in special for y in special], dtype), axis=1)


@numpy_may_warn
@pytest.mark.parametrize("name", SPREADS)
@pytest.mark.parametrize("mean", [{}, {"mean": 1.5}])
def test_degrees_of_freedom(name, mean):
    a = both([[1, 2, 4], [1.5, 1.5, 1.5], [1, nan, 2]])
    for ddof in (1, 2, 3, 4, 2.5, -2, nan, numpy.uint8(5)):
        check(name, a, axis=1, ddof=ddof, **mean)
    check(name, a, axis=1, correction=1, **mean)
    with pytest.raises(ValueError, match="not both"):
        getattr(gpuarray, name)(a.device, ddof=1, correction=1, **mean)


@numpy_may_warn
@pytest.mark.parametrize("dtype", ["int16", "float16", "float32", "complex64"])
@pytest.mark.parametrize("name", SPREADS)
def test_a_given_mean_is_used_even_if_it_is_not_the_mean(name, dtype):
    a = both(values_for(name)((4, 9), dtype))
    for mean in (1, 0.5, pair((4, 1), dtype), pair((4, 1), "float64")):
        check(name, a, axis=1, mean=mean)
        check(name, a, axis=1, mean=mean, where=pair((9,), "bool"), keepdims=True, ddof=1)
        check(name, a, axis=1, mean=mean, out=pair((4,), "float64"))


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@pytest.mark.parametrize("source", ["bool", "int16", "float32", "float64", "complex64"])
@pytest.mark.parametrize("name", ALL)
def test_dtype(name, source):
    a = pair((3, 7), source)
    for dtype in ("int32", "float16", "float32", "float64", "complex64", "complex128"):
        check(name, a, dtype=dtype)
        check(name, a, dtype=dtype, axis=1)


@pytest.mark.parametrize("name", ALL)
def test_a_given_mean_or_an_integer_dtype_keeps_the_memory_order(name):
    a = both(sample((3, 4, 5), "int16").T)
    check(name, a, axis=1, dtype="int64")
    if name in SPREADS:
        check(name, a, axis=1, mean=0.5)


def test_a_nan_in_the_imaginary_part_is_skipped_under_a_real_dtype():
    with pytest.warns(ComplexWarning):
        assert_same(gpuarray.nanmean([complex(5, nan), 3 + 1j], dtype="float64"), 3.0)


def test_a_narrower_dtype_does_not_round_the_input_of_a_variance():
    host = 1e9 + numpy.arange(5)
    assert_same(gpuarray.var(host, dtype="float32"), numpy.float32(2))


@pytest.mark.parametrize("name", ALL)
def test_a_wider_dtype_or_out_widens_the_arithmetic(name):
    host = numpy.random.default_rng(0).random(1000, "float32")
    function, expected = getattr(gpuarray, name), getattr(numpy, name)(host.astype("float64"))
    assert_same(function(host, dtype="float64"), expected, rtol=1e-14)
    assert_same(function(host, out=gpuarray.empty(())), expected, rtol=1e-14)


@pytest.mark.parametrize("name", ALL)
def test_out_is_returned_and_may_overlap_the_input(name):
    a = pair((200, 200), "float64")
    a.host[::-1, 1] = getattr(numpy, name)(a.host, 0)
    out = a.device[::-1, 1]
    assert getattr(gpuarray, name)(a.device, 0, out=out) is out
    assert_same(a.device, a.host, rtol=1e-13)


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("source", ["int16", "float64"])
def test_an_integer_out_truncates_or_raises_as_in_numpy(name, source):
    check(name, both([[1, 2, 8], [3, 3, 5]], source), axis=1, out=pair((2,), "int64"))


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize(
    ("error", "options"),
    [
        (AxisError, {"axis": 2}),
        (ValueError, {"axis": (0, 0)}),
        (TypeError, {"axis": 0.0}),
        (ValueError, {"axis": 1}),
        (TypeError, {"axis": 0, "where": numpy.ones(3)}),
        (ValueError, {"axis": 0, "where": numpy.ones(2, bool)}),
    ],
)
def test_bad_options_raise_before_out_is_written(name, error, options):
    for extra in [{}, *([{"mean": 1.0}] if name in SPREADS else [])]:
        for xp in (numpy, gpuarray):
            out = xp.full(3, 7.0)
            with pytest.raises(error):
                getattr(xp, name)(xp.ones((2, 3)), out=out, **options, **extra)
        assert out.tolist() == [7, 7, 7]


def test_a_mean_that_would_enlarge_the_array_raises():
    with pytest.raises(ValueError, match="mean must broadcast"):
        gpuarray.var(gpuarray.ones((3, 1)), 1, mean=gpuarray.ones(3))


@pytest.mark.parametrize("dtype", [numpy.float16, bfloat16])
@pytest.mark.parametrize("name", ALL)
def test_16_bit_floats_are_computed_in_float32_and_rounded_once(name, dtype):
    host = (32 * values_for(name)((2, 3000), "float32")).astype(dtype)
    for options in [{}, *([{"mean": host.dtype.type(0)}] if name in SPREADS else [])]:
        expected = getattr(numpy, name)(host.astype("float64"), 1, **options).astype(dtype)
        assert_same(getattr(gpuarray, name)(host, 1, **options), expected)


def test_the_mean_of_large_integers_does_not_wrap():
    check("mean", both([2**63 - 1] * 4, "int64"))
    check("std", both([2**64 - 1, 0], "uint64"))
