import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from gpuarray._routines.summaries.positions import METHODS
from support.arrays import (
    DTYPES,
    NUMPY,
    assert_expression,
    assert_like_numpy,
    assert_same,
    expressions,
    pair,
    pairs,
    shapes,
)
from support.folds import both

pytestmark = pytest.mark.filterwarnings("ignore:All-NaN slice", "ignore:Mean of empty slice")
current_promotion = pytest.mark.skipif(NUMPY < (2, 5), reason="NumPy changed how q is promoted")

Q = numpy.concatenate([numpy.arange(21) / 20, [1 / 3, 1e-9, 1 - 1e-9, 0.125, 0.625]])


def with_gaps(shape, dtype):
    """Random rows, of which the first has no NaN, the second nothing else, and the others some."""
    random = numpy.random.default_rng(0)
    values = random.normal(size=shape).astype(dtype)
    values[2:][random.random(values[2:].shape) < 0.4] = numpy.nan
    values[1] = numpy.nan
    return both(values)


@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
@pytest.mark.parametrize("method", METHODS)
def test_each_method_gives_numpys_bits(method, name):
    if method == "closest_observation" and NUMPY < (2, 1):
        pytest.skip("NumPy changed which neighbour wins a tie")
    for length in (1, 2, 5, 20):
        values = with_gaps((7, length), "float64")
        expected = getattr(numpy, name)(values.host, Q, 1, method=method)
        for q in (Q, gpuarray.array(Q)):
            assert_same(getattr(gpuarray, name)(values.device, q, 1, method=method), expected)


@current_promotion
@pytest.mark.parametrize("name", ["quantile", "nanquantile", "percentile"])
@pytest.mark.parametrize("method", METHODS)
def test_dtypes_follow_the_values_and_q(method, name):
    def call(xp, a, q):
        return getattr(xp, name)(a, q, 1, method=method)

    for dtype in ("bool", "int8", "uint64", "float16", "float32"):
        values = pair((2, 9), dtype)
        for q in (0.3, 0.7, 1, [0, 1], [0.3], numpy.float32(0.3), numpy.float64(0.8)):
            assert_like_numpy(call, values, q, atol=1e-30)


@settings(max_examples=40)
@given(pairs(shapes(min_extent=1), st.sampled_from(["float64", "int32"])), st.data())
def test_any_layout_and_axes_give_numpys_result(values, data):
    rank = values.host.ndim
    axes = st.lists(st.sampled_from(range(rank)), unique=True, min_size=1).map(tuple)
    axis = data.draw(st.none() | axes if rank else st.none())
    options = {"axis": axis, "keepdims": data.draw(st.booleans())}
    q = data.draw(st.sampled_from([0.4, [0.1, 0.5], [[0.1, 0.5], [1, 0]]]))
    assert_like_numpy(lambda xp, a: xp.median(a, **options), values, strides=False)
    assert_like_numpy(lambda xp, a: xp.nanmedian(a, **options), values, strides=False)
    assert_like_numpy(lambda xp, a: xp.quantile(a, q, **options), values)
    assert_like_numpy(lambda xp, a: xp.nanpercentile(a, [5, 50], **options), values, strides=False)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("length", [6, 7])
def test_medians_take_every_dtype(dtype, length):
    values = pair((3, length), dtype)
    assert_like_numpy(lambda xp, a: (xp.median(a, 1), xp.nanmedian(a, 1), xp.median(a)), values)


@pytest.mark.parametrize("dtype", ["float16", "float32", "complex128"])
@pytest.mark.parametrize("length", [9, 5000])
def test_medians_spread_or_skip_nan(dtype, length):
    values = with_gaps((5, length), dtype)
    assert_like_numpy(lambda xp, a: (xp.median(a, 1), xp.nanmedian(a, 1)), values, rtol=1e-3)


@pytest.mark.kernels
@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
@pytest.mark.parametrize("q_type", ["float32", "float64"])
def test_weighted_quantiles_match(name, q_type):
    values = with_gaps((30, 40), "float32")
    lightest = 0 if NUMPY >= (2, 2) else 1  # older ones can choose a value without weight
    weights = numpy.random.default_rng(3).integers(lightest, 4, (30, 40))

    def call(xp, a):
        return getattr(xp, name)(a, Q.astype(q_type), 1, method="inverted_cdf", weights=weights)

    if NUMPY < (2, 5):
        values = pair((30, 40), "float32")
    assert_like_numpy(call, values)


def test_a_value_without_weight_is_never_a_quantile():
    weights = numpy.random.default_rng(4).random((20, 5000))
    weights[:, :700] = weights[:, 3000:] = 0
    values = gpuarray.broadcast_to(gpuarray.arange(5000), weights.shape)
    ends = gpuarray.quantile(values, [0, 1], 1, method="inverted_cdf", weights=weights)
    assert ends.tolist() == [[700] * 20, [2999] * 20]


@pytest.mark.parametrize("name", ["median", "nanmedian", "quantile", "nanpercentile"])
def test_the_input_survives_permission_to_overwrite_it(name):
    values, q = pair(9), () if "median" in name else (0.5,)
    getattr(gpuarray, name)(values.device, *q, overwrite_input=True)
    assert_same(values.device, values.host)


def test_the_ends_are_exact_when_q_cannot_hold_the_last_rank():
    for length in (2050, 2052):  # float16 rounds one last rank down, and the other up
        ends = gpuarray.quantile(gpuarray.arange(length), numpy.float16([0, 1]), method="lower")
        assert ends.tolist() == [0, length - 1]


@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
@pytest.mark.parametrize("method", METHODS)
def test_a_bad_q_on_the_device_raises_at_the_next_wait(method, name):
    q = gpuarray.array([numpy.nan, -numpy.inf, 1e300, -3])
    result = getattr(gpuarray, name)(pair(9).device, q, method=method)
    with pytest.raises(ValueError, match="range"):
        result.get()


@expressions("""
    xp.median(a), xp.median(a, 0), xp.median(a[:0], 1), xp.nanmedian(a), xp.nanmedian(a, 1)
    xp.quantile(a, 0.5), xp.quantile(a, [0.5]), xp.percentile(a, 50, 0), xp.nanquantile(a, 0.5)
    xp.quantile(a[0], 0.5, method="inverted_cdf", weights=[1, 2, 3]), xp.nanquantile(a, 0.5, 1)
    xp.average(a), *xp.average(a, 0, [1, 2], True), *xp.average([1, 2, 3], 0, a[0], True)
""")
def test_results_have_the_subclass_where_numpys_do(source):
    subclass = "C = type('C', (xp.ndarray,), {}); a = f.view(C)"
    assert_expression(f"{subclass}; [isinstance(each, C) for each in ({source})]")


@pytest.mark.parametrize("options", [{}, {"axis": 1}, {"axis": (0, 1), "keepdims": True}])
@pytest.mark.parametrize("values", [[[1, 5, 2], [7, 3, 4]], [[1, 5, 2, 8], [numpy.nan, 3, 4, 0]]])
def test_a_median_ends_in_the_mean_of_the_subclass(values, options):
    def median(xp):
        class Doubled(xp.ndarray):
            def mean(self, axis=None, dtype=None, out=None):
                return xp.asanyarray(2 * xp.asarray(self).mean(axis)).view(Doubled)

        result = xp.median(xp.array(values).view(Doubled), **options)
        return type(result).__name__, xp.asarray(result)

    assert_like_numpy(median)


@expressions("""
    xp.median(3), xp.median(d[0]), xp.median([]), xp.median(f[:0], 0), xp.median(f[:0], 1)
    xp.nanmedian([]), xp.nanmedian(f[:0], 0), xp.nanmedian(d[0]), xp.nanmedian([np.nan])
    xp.median(xp.arange(24.0).reshape(2, 3, 4).T, 1), xp.median(f, ()), xp.median(f, [0, 1])
    xp.median([np.inf, -np.inf]), xp.median([np.inf] * 3), xp.nanmedian([1e308, np.nan])
    xp.median(xp.array([2**63 - 1] * 2)), xp.median(xp.full(2, 60000, "f2"))
    o = xp.zeros((2, 1)); xp.median(f, 1, o, keepdims=True) is o, o
    xp.median(f, 0, f[0]); f
    xp.nanmedian(f, 1, f[:, 0]); f
    xp.median(f, 0, d)
    xp.median(f, 2)
    xp.median(f, (0, 0))
    m = xp.median(d); n = m; n += 1; m
    xp.quantile(3, 0.5), xp.quantile(d, []), xp.quantile(f[:0], [0.5], 1), xp.quantile(d, True)
    xp.quantile(f, [], 1), xp.nanquantile(f, [], 1), xp.nanquantile(f[:0], [0.5, 1], 0)  # 2.5
    xp.quantile([1, np.inf], [0, 0.3, 0.7, 1]), xp.quantile([-np.inf, 1, 2], [0.2, 0.5, 1])
    xp.quantile(d, xp.array(0.3)), xp.percentile(d, [u[0], u[1]]), xp.percentile(i, u)
    xp.quantile(d, range(2)), xp.nanpercentile(d, (10, 90), keepdims=True)
    o = xp.zeros((2, 1, 3), "f4"); xp.quantile(f, [0.5, 1], 0, o, keepdims=True) is o, o
    xp.quantile(d, [0.5, 0.25], out=d[:2]); d
    xp.percentile(i, 50, out=d[:1]), xp.nanquantile(f, 0.5, 0, xp.zeros((2, 3), "f4")), d
    xp.quantile(d, [0.5], out=i[:1])
    xp.quantile(d, [0.5, 1], out=d[:3])
    xp.quantile([], 0.5)
    xp.quantile(z, 0.5)
    xp.quantile(d, 1.5)
    xp.quantile(d, np.nan)
    xp.quantile(d, 0.5j)
    xp.percentile(d, [-1])
    xp.percentile(d, xp.array([101])).tolist()
    xp.quantile(d, [[[0.5]]])
    xp.quantile(d, 0.5, method="best")
    xp.quantile(d, 0.5, weights=u)
    xp.percentile(i, 40, method="inverted_cdf", weights=u)
    xp.quantile(f, [0, 1], 1, method="inverted_cdf", weights=[0, 1, 2], keepdims=True)  # 2.2
    xp.quantile(f, 0.5, (1, 0), method="inverted_cdf", weights=u.reshape(3, 2))  # 2.5
    xp.quantile(f[:0], [0.5], 1, method="inverted_cdf", weights=[1, 1, 1])
    xp.quantile(f, 0.5, method="inverted_cdf", weights=[1, 1, 1])
    xp.quantile(f, 0.5, 0, method="inverted_cdf", weights=[1, 1, 1])
    xp.quantile(d, 0.5, method="inverted_cdf", weights=-abs(d)).item()
    xp.quantile(d, 0.5, method="inverted_cdf", weights=0 * d).item()  # 2.4
    xp.quantile([1, 2], 0.5, method="inverted_cdf", weights=[2, -1])
    xp.quantile(f, 0.5, 0, method="inverted_cdf", weights=[0, 0])  # 2.4
    xp.quantile([1, 2], 0.5, method="inverted_cdf", weights=[1, np.inf])  # 2.4
    xp.nanquantile([1, np.nan], 0.5, method="inverted_cdf", weights=[0, 1]).item()  # 2.4
""")
def test_corners_follow_numpy(source):
    assert_expression(source)
