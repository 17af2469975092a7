import numpy
import pytest
from hypothesis import given, settings

from support.arrays import Pair, assert_expression, assert_like_numpy, expressions, pairs
from support.folds import misaligned

inf, nan = numpy.inf, numpy.nan


@pytest.mark.kernels
@pytest.mark.parametrize("unit", [1, 1 - 2j])
@pytest.mark.parametrize("period", [None, -3.7])
@pytest.mark.parametrize("spacing", ["even", "uneven"])
@pytest.mark.parametrize("size", [1, 2, 3, 257])
def test_interp_agrees_at_between_and_beyond_the_knots(size, spacing, period, unit):
    rng = numpy.random.default_rng(size)
    knots = numpy.linspace(-4, 4, size) if spacing == "even" else numpy.sort(rng.normal(size=size))
    values = rng.normal(size=size) * unit
    x = numpy.r_[knots, numpy.nextafter(knots, -9), rng.uniform(-5, 5, 2100), nan, inf, -inf]
    # NumPy's last product and sum are fused on some processors.
    assert_like_numpy(lambda xp: xp.interp(x, knots, values, -7, 8, period), atol=1e-14)


@pytest.mark.parametrize("knots", [[0, 1, 1, 1, 2], [-inf, 0, 1, 2, inf], [1, 1, 1, 1, 1]])
@pytest.mark.parametrize("is_complex", [False, True])
def test_interp_agrees_on_repeated_knots_and_special_values(knots, is_complex):
    rng, x = numpy.random.default_rng(0), [-inf, -1, 0, 0.5, 1, 1.5, 2, 3, inf, nan]
    for _ in range(40):
        values = rng.choice([1, 2, inf, -inf, nan], 10)
        values = values.view(complex) if is_complex else values[:5]
        assert_like_numpy(lambda xp, fp=values: xp.interp(x, knots, fp).view(float))


@settings(max_examples=40)
@given(pairs(), pairs(shape=(3,)))
def test_interp_takes_any_dtype_and_layout(x, values):
    if x.host.dtype.kind != "c":
        assert_like_numpy(lambda xp, x, fp: xp.interp(x, [-4, 0, 2], fp), x, values)


def test_interp_takes_misaligned_arrays():
    host = numpy.array([0.0, 1, 3])
    device = misaligned(host)
    assert_like_numpy(lambda xp, a: xp.interp(a, a, a, a[1, ...]), Pair(host, device))


@expressions("""
    xp.interp(d, [0, 1], [2, 4], d[0], i[1]), xp.interp(d, [0, 1], [2j, 4], 1j, np.float32(3))
    xp.isscalar(xp.interp(1, [0, 2], [0, 1])), xp.interp(d, u.cumsum()[::2] * 0 + [0, 1, 2], f[0])
    xp.interp(d, [3, -1, 0], [1, 2, 3], period=xp.array(8)), xp.interp([], [1], [1])
    xp.interp([], [], [])  # 2.5
    xp.interp(d, [], [])
    xp.interp(d, [1, 2], [1])
    xp.interp(d, f, f)
    xp.interp(d, 1, 1)
    xp.interp(z, [1], [1])
    xp.interp(d, [1], [1], 1j)
    xp.interp(d, [1], [1], d)
    xp.interp(d, [1], [1], period=0)
""")
def test_interp_follows_numpy(source):
    assert_expression(source)
