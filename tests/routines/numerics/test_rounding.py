import warnings

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from support.arrays import (
    COMPLEXES,
    DTYPES,
    FLOATS,
    NUMPY,
    assert_expression,
    assert_like_numpy,
    expressions,
    pairs,
)
from support.element_values import random_values, special_values
from support.folds import both


@pytest.mark.parametrize("dtype", DTYPES)
def test_round_gives_numpys_bits(dtype):
    rng = numpy.random.default_rng(0)
    host = numpy.append(
        special_values(numpy.dtype(dtype)), random_values(numpy.dtype(dtype), rng, 600)
    )
    if host.dtype.kind in "iu" and host.itemsize >= 4:
        host //= 4  # what a float beyond the range casts to varies with NumPy's loop
    for decimals in (0, 1, 2, 5, 23, 40, 400, -1, -2, -9, -30):
        assert_like_numpy(lambda xp, a, d=decimals: xp.round(a, d), both(host))


@settings(max_examples=40)
@given(pairs(dtype=st.sampled_from(("int32", *FLOATS, *COMPLEXES))), st.integers(-1, 1))
def test_round_takes_any_layout(a, decimals):
    assert_like_numpy(lambda xp, a: a.round(decimals), a, strides=NUMPY >= (2, 4))


@expressions("""
    xp.around([0.5, 1.5, 2.675, -0.4], 2)
    xp.isscalar(xp.round(1.25, 1)), xp.isscalar(xp.round(xp.array(15), -1))
    xp.round(d, 1, out=d) is d, d
    xp.round(d, 1, out=d[::-1]), d
    xp.round(d, 1, xp.empty(6, "f4"))
    xp.round(f, 1, xp.empty((1, 2, 3)))
    xp.round(z, 1, xp.empty(6, "c16"))
    xp.round(i, 1, xp.empty(6, "i1"))
    xp.round(i, -1, xp.empty(6, "f4"))
    xp.round(b, 1, xp.empty(6))
    r = xp.round(i); r += 1; i  # 2.4
    xp.round(i, -1, i)
    xp.round(d, 1, i)
    xp.round(z, 1, d)
    xp.round(d, 1, xp.empty((2, 6)))
    xp.round(d, 1, [0] * 6)
    xp.round(d, 1.0)
    xp.round(d, 2**31)
""")
def test_round_follows_numpy(source):
    assert_expression(source)


def test_fix_truncates_and_warns_when_numpy_does():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert gpuarray.fix([-1.7, 0.2, 2.5]).tolist() == [-1, 0, 2]
    assert [w.category for w in caught] == [DeprecationWarning] * (NUMPY >= (2, 5))
