import itertools

import numpy
import pytest
from hypothesis import given, settings

import gpuarray
from support.arrays import (
    COMPLEXES,
    FLOATS,
    assert_expression,
    assert_like_numpy,
    expressions,
    pairs,
)
from support.element_values import cross, special_values
from support.folds import both


@pytest.mark.parametrize("equal_nan", [False, True])
@pytest.mark.parametrize("dtype", FLOATS + COMPLEXES)
def test_isclose_agrees_on_special_values(dtype, equal_nan):
    values = special_values(numpy.dtype(dtype), True)
    a, b = map(both, cross(values, values))
    assert_like_numpy(lambda xp, a, b: xp.isclose(a, b, equal_nan=equal_nan), a, b)


@pytest.mark.parametrize(("first", "second"), list(itertools.product(FLOATS, repeat=2)))
def test_isclose_agrees_at_the_edge_of_the_tolerance(first, second):
    b = numpy.random.default_rng(0).uniform(-0.1, 0.1, 3001).astype(second)
    a = (b + (0.3 + 0.7 * abs(b))).astype(first)
    assert_like_numpy(lambda xp, a, b: xp.isclose(a, b, 0.7, 0.3), both(a), both(b))


@settings(max_examples=60)
@given(pairs(shape=(3, 4)), pairs(shape=(3, 4)))
def test_isclose_takes_any_dtypes_and_layouts(a, b):
    assert_like_numpy(lambda xp, a, b: xp.isclose(a, b, 0.3, 1.1), a, b, strides=False)


@expressions("""
    xp.isclose(f, 1, 0.5), xp.isclose(1, f, 0.5), xp.isclose(u, 300, 0.99), xp.isclose(z, 1j, 3)
    xp.isclose(f, 1e300), xp.isclose(f * np.inf, np.inf), xp.isclose(f, np.nan, equal_nan=True)
    xp.isclose(1, 1 + 1e-9), xp.isclose(True, np.int8(1)), xp.isscalar(xp.isclose(1.0, 2.0))
    xp.isclose(f, 0, atol=[1, 2, 3]), xp.isclose(d, 1, rtol=abs(d[0])), xp.isclose([1, 2], (1, 3))
    xp.isclose(f, f + 1, np.float64(0.5), np.float32(0.25)), xp.isclose(b, ~b), xp.isclose(u, i)
    xp.isclose(f.T, f.T + 1, 0.5)
    xp.isclose(f, d)
    xp.allclose(d, d + 1e-9), xp.allclose(d, d + 1e-3), xp.allclose([], [])
    xp.allclose(np.nan, np.nan), xp.allclose(np.nan, np.nan, equal_nan=True)
    xp.array_equal(d, d.copy()), xp.array_equal(d, f), xp.array_equal(d, i), xp.array_equal([], [])
    d[1] = np.nan; xp.array_equal(d, d), xp.array_equal(d, d, True), xp.array_equal(d, -d, True)
    xp.array_equal(d, None), xp.array_equal(d, "a"), xp.array_equal(d, [[1], [1, 2]])
    xp.array_equal(None, None), xp.array_equiv("a", "a"), xp.array_equal("a", None)
    xp.array_equal([2**62], [2**62 + 1], True), xp.array_equal(1, 1.0), xp.array_equal(1, [1])
    xp.array_equiv(1, [1, 1]), xp.array_equiv(f, d), xp.array_equiv(f, f[0]), xp.array_equiv([], 1)
""")
def test_comparisons_follow_numpy(source):
    assert_expression(source)


@pytest.mark.parametrize("dtype", FLOATS + COMPLEXES)
@pytest.mark.parametrize("options", [{}, {"nan": -1, "posinf": numpy.nan, "neginf": 0.1}])
def test_nan_to_num_replaces_each_special_value(dtype, options):
    a = both(special_values(numpy.dtype(dtype)))
    assert_like_numpy(lambda xp, a: xp.nan_to_num(a, **options), a)


def test_nan_to_num_knows_the_range_of_bfloat16():
    ml_dtypes = pytest.importorskip("ml_dtypes")
    a = gpuarray.array(numpy.array([numpy.nan, -numpy.inf, 2], ml_dtypes.bfloat16))
    lowest = float(ml_dtypes.finfo(ml_dtypes.bfloat16).min)
    assert gpuarray.nan_to_num(a).astype(float).tolist() == [0, lowest, 2]


@expressions("""
    a = i / 0; xp.nan_to_num(a, copy=False) is a, a
    a = (f / 0).T; xp.nan_to_num(a), a
    a = b / 0; xp.nan_to_num(a, nan=d, posinf=d[0], neginf=[1]), a
    xp.nan_to_num(z / 0, False, nan=d)
    xp.nan_to_num(i) is i, xp.nan_to_num(i, copy=False) is i, xp.nan_to_num(b)
    xp.nan_to_num(np.inf), xp.isscalar(xp.nan_to_num(1)), xp.nan_to_num([np.nan], None)
    xp.nan_to_num(d, nan=1j)
    xp.nan_to_num(d, nan=f)
    xp.isposinf(d / 0), xp.isneginf(f / 0), xp.isposinf(i), xp.isneginf(b), xp.isposinf(np.inf)
    xp.isneginf(d / 0, out=i)
    xp.isposinf(z)
    z[1] = 2; xp.isreal(z), xp.iscomplex(z), xp.isreal(f), xp.iscomplex(f.T), xp.iscomplex(1)
    xp.real_if_close(d + 1e-15j), xp.real_if_close(d + 1e-13j), xp.real_if_close(i)
    xp.real_if_close(d + 1e-13j, 1000), xp.real_if_close(d + 0.1j, 0.5)
""")
def test_special_values_and_parts_follow_numpy(source):
    assert_expression(source)


@expressions("""
    xp.angle(z), xp.angle(z, deg=True), xp.angle(d), xp.angle(i), xp.angle(u), xp.angle(b)
    xp.angle(1j, True), xp.angle(-0.0), xp.angle(f.T)
""")
def test_angle_follows_numpy(source):
    assert_expression(source, rtol=1e-6)
