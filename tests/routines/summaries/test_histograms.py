import numpy
import pytest

import gpuarray
from support.arrays import (
    DTYPES,
    FLOATS,
    INTEGERS,
    NUMPY,
    assert_expression,
    assert_like_numpy,
    assert_same,
    expressions,
    pair,
    sample,
)

RULES = ["auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges"]


def around(edges, dtype):
    """Each edge and its two neighbours, and what lies in no bin, over several blocks."""
    on = edges.astype(dtype)
    near = [on, numpy.nextafter(on, on + 1), numpy.nextafter(on, on - 1)]
    values = numpy.concatenate([*near, numpy.array([numpy.nan, numpy.inf, -numpy.inf], dtype)])
    return numpy.random.default_rng(0).permutation(numpy.resize(values, 31_000))


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("bins", [1, 7, 1024, 1025, 2048, 2049, 10_000])
def test_values_on_and_next_to_even_edges_fall_as_in_numpy(bins, dtype):
    values = around(numpy.linspace(-0.3, 1.7, bins + 1), dtype)
    for weights in (None, sample(values.size, "float64")):
        expected = numpy.histogram(values, bins, (-0.3, 1.7), weights=weights)
        assert_same(gpuarray.histogram(values, bins, (-0.3, 1.7), weights=weights), expected)


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("edge_type", ["float32", "float64"])
@pytest.mark.parametrize("bins", [5, 3000])
def test_values_on_and_next_to_uneven_edges_fall_as_in_numpy(bins, edge_type, dtype):
    edges = numpy.sort(numpy.random.default_rng(1).normal(size=bins).round(3)).astype(edge_type)
    values = around(edges, dtype)
    assert_same(gpuarray.histogram(values, edges), numpy.histogram(values, edges))


@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS])
def test_values_may_have_any_real_dtype(dtype):
    values = pair((50, 101), dtype)
    assert_like_numpy(lambda xp, a: xp.histogram(a.T, 13), values)
    assert_like_numpy(lambda xp, a: xp.histogram(a[::-1, 3], 6, (1, 4)), values)
    assert_like_numpy(lambda xp, a: xp.histogram(a, [-3, 0, 1, 4]), values)


@pytest.mark.parametrize("dtype", DTYPES)
def test_sums_have_the_dtype_of_the_weights(dtype):
    operands = pair((3, 1500), "float32"), pair((3, 1500), dtype, 1)
    assert_like_numpy(lambda xp, a, w: xp.histogram(a, 20, weights=w), *operands)


@pytest.mark.skipif(NUMPY < (2, 3), reason="NumPy changed the rules for 'auto' and for integers")
@pytest.mark.filterwarnings("ignore:.*suboptimal")
@pytest.mark.parametrize("rule", RULES)
def test_each_rule_chooses_numpys_edges(rule):
    skewed = numpy.random.default_rng(2).gamma(2, size=700)
    spanning = numpy.array([-128, 127, 0, 5, 9, 20], "int8")
    for values in (skewed, skewed.astype("f4"), skewed.astype(int), spanning, [3.0] * 4, [1], []):
        for limits in (None, (1, 4.5), (50, 60)):
            expected = numpy.histogram_bin_edges(values, rule, limits)
            assert_same(gpuarray.histogram_bin_edges(values, rule, limits), expected)


def test_conversions_and_doubtful_estimates_warn():
    with pytest.warns(RuntimeWarning, match="bool"):
        assert gpuarray.histogram([True, False, True], 2)[0].tolist() == [1, 2]
    with pytest.warns(RuntimeWarning, match="suboptimal"):
        gpuarray.histogram([0.0] * 50 + [1.0], "stone")


def test_a_weight_that_is_not_finite_stays_in_its_bin():
    sums, _ = gpuarray.histogram([0, 1, 2], [0, 1, 2, 3], weights=[numpy.inf, 1, 2])
    assert sums.tolist() == [numpy.inf, 1, 2]


@expressions("""
    xp.histogram(d), xp.histogram(d[0]), xp.histogram([]), xp.histogram(d[:0], 3, (1, 2))
    xp.histogram(xp.ones(3, "f4")), xp.histogram([4, 4], 3), xp.histogram(i, 2, (1, 1))
    xp.histogram(d, 4, density=True), xp.histogram(f, [-5, 0, 1, 5], density=True, weights=f)
    xp.histogram(d, 4, density=True, weights=z)
    xp.histogram(d, xp.array([-5, 0, 5])), xp.histogram(d, xp.array(3))
    xp.histogram(d, [d.min(), 9])
    xp.histogram(f, 3, (f.min(), f.max())), xp.histogram(f, 3, xp.array([0, 2]))
    xp.histogram(d, [-np.inf, 0, np.inf]), xp.histogram([np.inf, 1], [0, np.inf, np.inf])
    xp.histogram([1, 2, 2], [1, 1, 2, 2]), xp.histogram([1, 1], [1, 1])
    xp.histogram([1, 2, np.nan], [1, 2, np.nan])
    xp.histogram(d, []), xp.histogram(d, [1]), xp.histogram(d, [1], weights=i)
    xp.histogram(z, [-4, 0, 1j, 4])
    xp.histogram(2**60 + xp.arange(6), 2**60 + np.array([1, 2, 4]), weights=d)
    xp.histogram(xp.array([2**60, 2**60 + 1, -1, 5]), 2, (0, 2**60))
    xp.histogram(xp.array([2**64 - 1, 2**64 - 2], "u8"), np.array([0, 2**64 - 2], "u8"))
    xp.histogram([0, 0], [0, 1], weights=[2**60, 1])
    xp.histogram(xp.array([-128, 127, 3], "i1"), 5)
    xp.histogram(d, 0)
    xp.histogram(d, 2.5)
    xp.histogram(d, [2, 1])
    xp.histogram(d, [[1, 2]])
    xp.histogram(d, "best")
    xp.histogram(d, "auto", weights=d)
    xp.histogram(d, weights=f)
    xp.histogram(d, range=(2, 1))
    xp.histogram(d, range=(0, np.inf))
    xp.histogram(d, range=(0, 1, 2))
    xp.histogram([1, np.nan])
    xp.histogram([1, 1 + 2e-16], 10)  # 2.2
""")
def test_histogram_follows_numpy(source):
    assert_expression(source, rtol=1e-6)


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["float32", "float64", "int16"])
def test_points_fall_in_numpys_cells(dtype):
    def histogram(xp, points, weights=None):
        bins, limits = [4, [-3, 0, 0.25, 4], 1100], [None, None, (-4, 4)]
        return xp.histogramdd(points, bins, limits, weights=weights)

    points = pair((9001, 3), dtype)
    assert_like_numpy(histogram, points, strides=False)
    assert_like_numpy(histogram, points, pair(9001, "float32", 1), strides=False)


@expressions("""
    xp.histogramdd(f, 2), xp.histogramdd(d, 3), xp.histogramdd([d, i], (2, 3))
    xp.histogramdd([[1, 2, 3], [4, 5, 7]], 2), xp.histogramdd(b.reshape(3, 2), 2)
    xp.histogramdd(f.T, [[-5, 0, 5], 3], density=True, weights=[1, 2, 4])
    xp.histogramdd(f, xp.array([1, 2, 3])), xp.histogramdd(f.T, xp.array([[-5, 0, 5], [-9, 1, 9]]))
    xp.histogramdd(f[:0], 2), xp.histogramdd(f.T, [[1], 2])
    xp.histogramdd([[0, np.nan, np.inf], [0, 1, 1]], [[0, 1, np.inf], 2])
    xp.histogramdd([2**60 + xp.arange(6)] * 2, [2**60 + np.array([1, 2, 4]), 2**60 + np.arange(4)])
    xp.histogramdd(f, [2, 2])
    xp.histogramdd(f, 0)
    xp.histogramdd(f, 0.5)
    xp.histogramdd(f, 2.5)
    xp.histogramdd(d, [[]])
    xp.histogramdd(d, [[2, 1]])
    xp.histogramdd(f, range=[(0, 1)])
    xp.histogramdd(f, weights=d)
    xp.histogramdd(d, weights=z)
    xp.histogramdd(f[None])
    xp.histogramdd(f[:, :0])
    xp.histogramdd(xp.ones((2, 20)), 100)
    xp.histogram2d(d, i), xp.histogram2d(f[0], d[:3], (2, 3), density=True)
    xp.histogram2d(d, i, [-9, 0, 9]), xp.histogram2d(d, i, [2, [-9, 0, 9]], weights=u)
    xp.histogram2d(d, d, 3, [[-1, 1], [0, 4]]), xp.histogram2d([], [], 2)
    xp.histogram2d(d, d[1:])
    xp.histogram2d(f, f)
    xp.histogram2d(d, d, [3])
""")
def test_grids_follow_numpy(source):
    assert_expression(source, rtol=1e-14, strides=False)


@expressions("""
    xp.digitize(f, [-2, 0, 2]), xp.digitize(i, xp.array([9, 0, -9])), xp.digitize(1, [0, 1])
    [xp.digitize([0, 1, 2, np.nan], e, r) for e in ([1, 1, 2], [2, 1, 1], [1, 1]) for r in (0, 1)]
    xp.digitize([0, 2, np.nan], [np.nan, 1]), xp.digitize([0, 2], [0, 1, np.nan])  # before 2.6
    xp.digitize(d, []), xp.digitize([], [1]), xp.digitize(2**60, [2**60 - 1, 2**60 + 1])
    xp.digitize(d, [1, 3, 2])
    xp.digitize(d, [[1]])
    xp.digitize(d, 1)
    xp.digitize(z, [1])
    xp.digitize(d, [1j])
""")
def test_digitize_follows_numpy(source):
    assert_expression(source)
