import numpy
import pytest

import gpuarray
from support.arrays import DTYPES, INTEGERS, assert_expression, assert_same, expressions, sample
from support.folds import misaligned

SIZE = 5 * 4096 + 2048 + 77  # several blocks, and a last one with a whole tile and a part


def keys_like(pattern, bins):
    random = numpy.random.default_rng(0)
    keys = random.integers(0, bins, SIZE)
    return {
        "uniform": keys,
        "equal": numpy.full(SIZE, bins - 1),
        "sorted": numpy.sort(keys),
        "skewed": (random.zipf(1.3, SIZE) * 4096) % bins,
    }[pattern]


@pytest.mark.kernels
@pytest.mark.parametrize("pattern", ["uniform", "equal", "sorted", "skewed"])
@pytest.mark.parametrize("bins", [3, 1000, 4096, 4097, 8192, 8193, 100_003])
def test_counts_and_sums_match_however_the_keys_are_spread(pattern, bins):
    keys, weights = keys_like(pattern, bins), sample(SIZE, "float64")
    assert_same(gpuarray.bincount(keys), numpy.bincount(keys))
    assert_same(gpuarray.bincount(keys, weights), numpy.bincount(keys, weights))


@pytest.mark.parametrize("view", [slice(None), slice(1, None), slice(None, None, -2)])
@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_keys_may_have_any_integer_dtype_and_stride(dtype, view):
    keys = abs(sample(5000, dtype))
    expected = numpy.bincount(keys[view].astype(int))
    assert_same(gpuarray.bincount(gpuarray.array(keys)[view]), expected)


@pytest.mark.parametrize("view", [slice(None), slice(1, None), slice(None, None, -2)])
@pytest.mark.parametrize("dtype", [each for each in DTYPES if "complex" not in each])
def test_weights_may_have_any_real_dtype_and_stride(dtype, view):
    keys, weights = sample(5000, "uint8")[view], sample(5000, dtype, 1)
    result = gpuarray.bincount(keys, gpuarray.array(weights)[view])
    assert_same(result, numpy.bincount(keys, weights[view]))


def test_misaligned_keys_are_counted():
    keys = abs(sample(3000, "int64"))
    assert_same(gpuarray.bincount(misaligned(keys)), numpy.bincount(keys))


@pytest.mark.parametrize("key", [-1, -(2**63), 2**62, 2**63 - 1])
def test_one_impossible_key_among_many_is_refused(key):
    keys = numpy.ones(SIZE, "int64")
    keys[9000] = key
    with pytest.raises(ValueError, match=r"negative|big|large|dimension"):
        gpuarray.bincount(keys)


@expressions("""
    xp.bincount(u, minlength=3), xp.bincount(u, minlength=50), xp.bincount(u, minlength=9000)
    xp.bincount(u, d, 50)
    xp.bincount([1, 1, 4], [0.5, np.inf, np.nan])
    xp.bincount([0, 1], [-0.0, 1])
    xp.bincount(xp.broadcast_to(u[0], 3000), xp.broadcast_to(d[0], 3000))
    xp.bincount([]), xp.bincount(i[:0], minlength=2), xp.bincount(i[:0], d[:0], 2)
    xp.bincount(d[:0])
    xp.bincount(d)
    xp.bincount([1.5])  # 2.5
    xp.bincount(-abs(i))
    xp.bincount(u[0])
    xp.bincount(u.reshape(2, 3))
    xp.bincount(u, d[1:])
    xp.bincount(u, f)
    xp.bincount(u, z)
    xp.bincount(u, minlength=-1)
    xp.bincount(u, minlength=1.0)
    xp.bincount(u, minlength=None)  # 2.3
""")
def test_bincount_follows_numpy(source):
    assert_expression(source)
