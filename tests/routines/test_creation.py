import fractions

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from support.arrays import DTYPES, assert_expression, assert_like_numpy, expressions, pairs, shapes

dtypes = st.sampled_from(DTYPES)


@given(shapes(), dtypes, st.sampled_from("CF"))
def test_filled_arrays_are_numpys(shape, dtype, order):
    assert_like_numpy(lambda xp: xp.zeros(shape, dtype, order))
    assert_like_numpy(lambda xp: xp.ones(shape, dtype, order))
    assert_like_numpy(lambda xp: xp.full(shape, 2.5, dtype, order))
    assert gpuarray.empty(shape, dtype, order).strides == numpy.empty(shape, dtype, order).strides


@settings(max_examples=200)
@given(pairs(), st.none() | dtypes, st.sampled_from("KKCFA"), st.none() | shapes())
def test_like_functions_keep_numpys_memory_order(p, dtype, order, shape):
    assert_like_numpy(lambda xp, a: xp.zeros_like(a, dtype, order, shape=shape), p)
    assert_like_numpy(lambda xp, a: xp.full_like(a, 3, dtype, order, shape=shape), p)


@given(st.integers(0, 5), st.none() | st.integers(0, 5), st.integers(-6, 6), dtypes)
def test_patterned_matrices_are_numpys(rows, columns, k, dtype):
    assert_like_numpy(lambda xp: xp.eye(rows, columns, k, dtype))
    assert_like_numpy(lambda xp: xp.eye(rows, columns, k, dtype, "F"))
    assert_like_numpy(lambda xp: xp.tri(rows, columns, k, dtype))
    assert_like_numpy(lambda xp: xp.diag(xp.arange(rows).astype(dtype), k))


@expressions("""
    xp.zeros(3, None), xp.ones((), int), xp.ones([2, 0]), xp.identity(3, 'i1'), xp.ones_like([1, 2])
    xp.zeros_like(2.5), xp.zeros_like(d[0]), xp.empty_like(f.T).strides
    xp.ones_like(np.ones((2, 3)).T)
    xp.zeros(-1)
    xp.zeros(2.5)
    xp.zeros(2, 3)
    xp.zeros(2**58)
    xp.zeros(3, order='K')
    xp.zeros_like(d, shape=-1)
    xp.full(2, 1), xp.full(2, True), xp.full(2, 1j), xp.full(2, np.float16(1)), xp.full(2, 2**63)
    xp.full((2, 3), [1, 2, 3]), xp.full((2, 6), i), xp.full(2, d[0]), xp.full(6, d, 'i2')
    xp.full(2, -0.0)
    xp.full(2, -2.7, int), xp.full(2, 1e300, 'f4'), xp.full(2, 7, bool), xp.full_like(i, 0.9)
    xp.full(2, 2**40, 'f2')
    xp.full(2, 300, 'u1')
    xp.full(2, -1, 'u1')
    xp.full(2, np.int64(300), 'u1')
    xp.full(2, 1j, float)
    xp.full(2, [1, 2, 3])
    xp.eye(-1)
    xp.eye(2.0)
    xp.eye(2, k=2**70), xp.tri(2, k=9), xp.tri(-1)
    xp.diag(f), xp.diag(f, 1), xp.diag([1, 2], -1), xp.diagflat(f.T, 1), xp.diagflat(2)
    xp.diag(1)
    xp.diag(f[None])
    xp.meshgrid(d, i[:2]), xp.meshgrid(d, [1, 2], f, indexing='ij'), xp.meshgrid(), xp.meshgrid(1)
    xp.meshgrid(d, i[:2], u[:3], sparse=True), xp.meshgrid(d, i[:2], copy=False)
    xp.meshgrid(d[:0], d)
    xp.meshgrid(d, i)[0][0] = 9; d
    xp.meshgrid(d, indexing='yx')
    xp.indices((2, 3)), xp.indices([2, 1, 3], 'f4', True), xp.indices(()), xp.indices((0, 2))
    xp.indices((-1, 2))
    xp.fromfunction(lambda y, x, k: k * y + x, (2, 3), k=10)
    xp.fromfunction(xp.add, (2, 2), dtype='i1')
""")
def test_matches_numpy(source):
    assert_expression(source)


def test_a_failed_allocation_leaves_other_arrays_intact():
    kept = gpuarray.arange(4)
    with pytest.raises(gpuarray.cuda.OutOfMemoryError):
        gpuarray.ones(2**55)
    assert (kept + 1).tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("value", [None, "1.5", fractions.Fraction(1, 4)])
def test_full_converts_a_value_that_no_array_could_hold(value):
    found, expected = gpuarray.full(2, value, "f4").get(), numpy.full(2, value, "f4")
    numpy.testing.assert_array_equal(found, expected, strict=True)
