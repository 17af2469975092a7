import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from support.arrays import (
    assert_expression,
    assert_like_numpy,
    expressions,
    pair,
    pairs,
    shapes,
)

MODES = ("full", "same", "valid")
LINES = pairs(shapes(1, 1, 1, 12))


@settings(max_examples=100)
@given(LINES, LINES, st.sampled_from(MODES), st.sampled_from(["convolve", "correlate"]))
def test_any_dtypes_layouts_and_lengths(a, v, mode, name):
    assert_like_numpy(lambda xp, a, v: getattr(xp, name)(a, v, mode) + 0, a, v)


@pytest.mark.kernels
@pytest.mark.parametrize(
    "dtype", ["int16", "uint64", "float32", "float64", "complex64", "complex128"]
)
@pytest.mark.parametrize(
    ("long", "short", "mode"),
    [
        (4700, 5, "full"),
        (2400, 267, "same"),
        (2500, 700, "full"),
        (5033, 5000, "valid"),
        (9004, 9000, "valid"),
        (300, 300, "valid"),
    ],
)
def test_sums_cross_tiles_and_parts(long, short, mode, dtype):
    a, v = pair(long, dtype, 1), pair(short, dtype, 2)
    assert_like_numpy(lambda xp, a, v: xp.correlate(v, a, mode) + 0, a, v)


@pytest.mark.kernels
def test_a_block_can_take_many_chunks_of_taps(monkeypatch):
    monkeypatch.setattr("gpuarray._routines.numerics.convolution._BLOCKS_WANTED", 1)
    a, v = pair(3000, "float64", 1), pair(2001, "float64", 2)
    assert_like_numpy(lambda xp, a, v: xp.convolve(a, v) + 0, a, v)


@pytest.mark.kernels
@pytest.mark.parametrize("special", [numpy.inf, numpy.nan])
@pytest.mark.parametrize("taps", [3, 20, 600])
def test_a_special_value_reaches_only_the_sums_that_it_is_in(special, taps):
    for in_signal in (False, True):
        a, v = numpy.ones(2000), numpy.ones(taps)
        (a if in_signal else v)[taps // 2] = special
        assert_like_numpy(lambda xp, a=a, v=v: xp.convolve(a, v))


def test_a_long_float32_sum_is_accurate():
    a, v = gpuarray.full(200_100, 0.1, "f4"), gpuarray.ones(200_000, "f4")
    for signal in (a, a[:200_000]):
        numpy.testing.assert_allclose(gpuarray.correlate(signal, v).get(), 20_000, rtol=1e-5)


@expressions("""
    xp.convolve(2, d), xp.convolve(d, [1, 2], 1), xp.correlate([1, 2], d, 2), xp.convolve(b, b)
    xp.convolve(xp.full(9, 0.1), [0.3, -0.3], "valid"), xp.convolve(u * 9, u * 9)
    xp.convolve(d, [])
    xp.correlate([], d)
    xp.correlate(1, d)
    xp.convolve(f, d)
    xp.convolve(d, d, "wide")
    xp.convolve(d, d, 3)
    xp.convolve(d, d, None)
""")
def test_convolution_follows_numpy(source):
    assert_expression(source, atol=1e-30)
