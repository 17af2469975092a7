"""Running sums and products against NumPy's."""

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ml_dtypes import bfloat16
from numpy import inf, nan
from numpy.exceptions import ComplexWarning

import gpuarray
from support.arrays import DTYPES, INTEGERS, assert_like_numpy, assert_same, pair, pairs, sample
from support.folds import LAYOUTS, both, factors, misaligned, one_axis, with_nans

ALL = ("cumsum", "cumprod", "nancumsum", "nancumprod")


def values_for(name):
    values = factors if "prod" in name else sample
    return with_nans(values) if name.startswith("nan") else values


def check(name, a, **options):
    return assert_like_numpy(lambda xp, x: getattr(xp, name)(x, **options), a)


@pytest.mark.parametrize("name", ALL)
@given(data=st.data())
def test_any_view_along_any_axis(name, data):
    a = data.draw(pairs(values=values_for(name)))
    axis = data.draw(one_axis(a.host.ndim))
    # These take their order from a copy, in which NumPy puts the broadcast axes last.
    copies = name.startswith("nan") and 0 in a.host.strides
    assert_like_numpy(lambda xp, x: getattr(xp, name)(x, axis), a, strides=not copies)


def check_in_every_layout(name, dtype):
    for shape, axis in LAYOUTS:
        host = values_for(name)(shape, dtype)
        if host.dtype.itemsize == 2 and host.dtype.kind not in "iu":
            expected = getattr(numpy, name)(host.astype("float32"), axis).astype(dtype)
        else:
            expected = getattr(numpy, name)(host, axis)
        assert_same(getattr(gpuarray, name)(host, axis), expected)


@pytest.mark.parametrize("dtype", [*DTYPES, bfloat16])
@pytest.mark.parametrize("name", ALL)
def test_every_dtype_in_every_layout(name, dtype):
    check_in_every_layout(name, dtype)


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("cumsum", "bool"),
        ("cumsum", "float16"),
        ("cumprod", "complex128"),
        ("nancumsum", "float32"),
        ("nancumprod", "float64"),
    ],
)
def test_each_operation_in_every_layout(name, dtype):
    check_in_every_layout(name, dtype)


@pytest.mark.parametrize("name", ["cumsum", "cumprod"])
def test_methods_take_numpys_arguments(name):
    a = pair((3, 4), "int8")
    assert_like_numpy(lambda xp, x: getattr(x, name)(), a)
    assert_like_numpy(lambda xp, x: getattr(x, name)(0, "float64"), a)


@pytest.mark.parametrize("name", ALL)
def test_empty_and_zero_dimensional_arrays_and_bad_axes(name):
    for shape in [(), (0,), (0, 3), (3, 0), (2, 3)]:
        for axis in (None, 0, -1, 1, -3, (0,), 0.0, True):
            check(name, pair(shape, "int32"), axis=axis)


@pytest.mark.parametrize("name", ALL)
def test_32_axes_and_misaligned_input(name):
    check(name, both(values_for(name)((2, 1, 1, 1) * 8, "float32").T), axis=7)
    host = values_for(name)((70, 90), "float64")
    for axis in (0, 1):
        assert_same(
            getattr(gpuarray, name)(misaligned(host), axis), getattr(numpy, name)(host, axis)
        )


@pytest.mark.parametrize("name", ALL)
def test_special_values(name):
    special = [nan, inf, -inf, 0.0, -0.0, 5e-324, 1e308, -1]
    check(name, both([(x, y) for x in special for y in special]), axis=1)


@pytest.mark.parametrize(("shape", "axis"), LAYOUTS)
@pytest.mark.parametrize("name", ALL)
def test_a_nan_that_the_arithmetic_makes_reaches_every_later_element(name, shape, axis):
    host = numpy.ones(shape)
    line = numpy.moveaxis(host, axis, 0)
    line[0], line[1] = inf, 0 if "prod" in name else -inf
    check(name, both(host), axis=axis)


@pytest.mark.parametrize(("shape", "axis"), LAYOUTS)
def test_negative_zeros_stay_negative(shape, axis):
    check("cumsum", both(numpy.full(shape, -0.0)), axis=axis)


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize("name", ["cumsum", "cumprod"])
def test_integers_wrap_around(name, dtype):
    a = both([numpy.iinfo(dtype).max - 2] * 100, dtype)
    check(name, a)
    check(name, a, dtype=dtype)


@pytest.mark.parametrize("source", ["bool", "int16", "uint64", "float64"])
@pytest.mark.parametrize("name", ALL)
def test_dtype_casts_each_element_first(name, source):
    host = numpy.array([[1.75, 2.5, 3], [0.25, 256, 1], [0, 1, 1]]).astype(source)
    if name.startswith("nan") and source == "float64":
        host[:, 0] = nan
    for dtype in DTYPES:
        check(name, both(host), axis=1, dtype=dtype)


def test_dropping_an_imaginary_part_warns():
    with pytest.warns(ComplexWarning):
        assert gpuarray.cumsum([1 + 2j, 3j], dtype="float32").tolist() == [1, 1]


@given(out=pairs((3, 4), st.sampled_from(["int64", "float32", "float64"]), broadcast=False))
def test_out_may_be_any_view(out):
    result = assert_like_numpy(lambda xp, x, y: x.cumsum(1, out=y), pair((3, 4), "int8"), out)
    assert result is out.device


@pytest.mark.parametrize("target", [numpy.s_[:-1], numpy.s_[1:], numpy.s_[:0:-1]])
def test_out_may_overlap_the_input(target):
    a = pair((70_000,), "int64")
    a.host[target] = a.host[:-1].cumsum()
    a.device[:-1].cumsum(out=a.device[target])
    assert_same(a.device, a.host)


@pytest.mark.parametrize("name", ALL)
def test_a_bad_out_raises_and_is_left_alone(name):
    function, a, out = getattr(gpuarray, name), gpuarray.ones((2, 3)), gpuarray.zeros((2, 3))
    with pytest.raises(ValueError, match=r"result has shape \(6,\)"):
        function(a, out=out)
    assert not out.any()
    with pytest.raises(ValueError, match="read-only"):
        function(a, 0, out=gpuarray.broadcast_to(out[0], (2, 3)))
    with pytest.raises(TypeError, match=r"gpuarray\.ndarray"):
        function(a, 0, out=numpy.zeros((2, 3)))
