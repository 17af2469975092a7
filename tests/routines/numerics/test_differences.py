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
from support.folds import with_one_in_range


@settings(max_examples=60)
@given(pairs(), st.integers(1, 6), st.integers(-2, 1))
def test_diff_takes_any_dtype_and_layout(a, n, axis):
    for each in with_one_in_range(axis, a):
        assert_like_numpy(lambda xp, a, axis: xp.diff(a, n, axis), a, each)


@settings(max_examples=60)
@given(pairs(shapes(1, 3, 2)), st.integers(1, 2))
def test_gradient_takes_any_dtype_and_layout(a, edge_order):
    if a.host.dtype != bool:
        assert_like_numpy(lambda xp, a: xp.gradient(a, 0.5, edge_order=edge_order), a)


@pytest.mark.parametrize("edge_order", [1, 2])
@pytest.mark.parametrize("dtype", ["float32", "float64", "int16"])
@pytest.mark.parametrize("on_device", [False, True])
@pytest.mark.parametrize("x", [[0, 1, 3, 7, 8], [0.1, 0.3, 1, 2.5, 2.6], [0, 3, 6, 9, 12]])
def test_gradient_with_coordinates_gives_numpys_bits(x, on_device, dtype, edge_order):
    def derive(xp, f):
        places = (xp if on_device else numpy).array(x)
        return xp.gradient(f, places, 0.3, places[:4], edge_order=edge_order)

    assert_like_numpy(derive, pair((5, 3, 4), dtype))


@expressions("""
    xp.diff(f, prepend=0), xp.diff(f, 2, 0, append=f), xp.diff(u, prepend=u[0], append=[1])
    xp.diff(b, 2), xp.diff(d, 0) is d, xp.diff([1, 4, 9])
    xp.diff(d, -1)
    xp.diff(1)
    xp.diff(f, prepend=d)
    xp.ediff1d(f.T), xp.ediff1d(f, [1, 2], 3), xp.ediff1d(i, to_begin=f > 0), xp.ediff1d([], 1)
    xp.ediff1d(i, 0.5)
    xp.ediff1d(b)
    xp.gradient(f, axis=1), xp.gradient(f, 2, [1, 2, 4], axis=(0, -1)), xp.gradient(d, d[0])
    xp.gradient(f, axis=()), xp.gradient(1.0), xp.gradient([1, 2], [0, 3])
    d[2] = np.inf; xp.gradient(d, xp.arange(6)), xp.gradient(d, xp.arange(6) ** 2)
    xp.gradient(f, 1, 2, 3)
    xp.gradient(f, [1, 2])
    xp.gradient(d, [1, 2])
    xp.gradient(d, f)
    xp.gradient(f, edge_order=2)
    xp.gradient(d, edge_order=3)
    xp.gradient(f, axis=2)
    xp.gradient(b)
    xp.trapezoid(f), xp.trapezoid(f, dx=0.5, axis=0), xp.trapezoid(i, u), xp.trapezoid(z, d)
    xp.trapezoid(f, [1, 3], axis=0), xp.trapezoid(f, f), xp.trapezoid(b), xp.trapezoid([])
    xp.trapezoid(f, dx=[1, 2]), xp.trapezoid(f[:, :1])
    xp.trapezoid(f, d)
    xp.trapezoid(f, axis=2)
    xp.unwrap(i, period=4), xp.unwrap(i, period=5), xp.unwrap(i.astype("i1"), 9, period=6)
    xp.unwrap(f, period=2), xp.unwrap(f.T, axis=0, period=1.5), xp.unwrap(d[:1]), xp.unwrap([])
    xp.unwrap([0, 2, 0, -2, np.nan, 1], period=4), xp.unwrap(d, period=abs(d[0]))
    xp.unwrap(u, period=4)  # before 2.6
    xp.unwrap(u, period=4.0), xp.unwrap(u, period=np.int64(4)), xp.unwrap(b, period=1.5)  # 2.6
    xp.unwrap(z)
    xp.unwrap(1.0)
""")
def test_differences_follow_numpy(source):
    assert_expression(source)


@pytest.mark.parametrize("dtype", ["uint8", "uint64", "int8"])
def test_unwrap_takes_jumps_that_do_not_fit_the_integers(dtype):
    p = numpy.array([120, 3, 127, -120 if dtype == "int8" else 0], dtype)
    for period in (7.0, 100.0):
        expected = numpy.unwrap(p.astype(float), period=period)
        assert gpuarray.unwrap(p, period=period).tolist() == expected.tolist()


def test_unwrap_recovers_a_long_ramp():
    wrapped = numpy.linspace(0, 3000, 5000) % (2 * numpy.pi)
    assert_like_numpy(lambda xp: xp.unwrap(wrapped), rtol=1e-12)
