import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.arrays import assert_expression, assert_like_numpy, expressions, pair, pairs


@expressions("""
    xp.triu(d), xp.tril([[1, 2], [3, 4]]), xp.triu(f, 2**40), xp.tril(f, -(2**40))
    xp.triu(xp.full((3, 3), np.nan)), xp.tril(xp.full((3, 3), -np.inf), i[0] * 0)
    xp.triu_indices(3), xp.tril_indices_from(f, 1), xp.triu_indices_from(f.T, -1)
    xp.triu_indices_from(d)
    xp.mask_indices(4, xp.triu, 1)
    xp.vander(i), xp.vander(f[0], 4, True), xp.vander(z, 3), xp.vander(b, 1), xp.vander(u, 0)
    xp.vander([]), xp.vander([], 2)
    xp.vander(f)
    xp.vander(d, -1)
""")
def test_calls_give_what_numpy_does(source):
    assert_expression(source)


@given(pairs(), st.integers(-6, 6))
def test_any_layout_keeps_its_triangle(a, k):
    assert_like_numpy(lambda xp, a: (xp.triu(a, k), xp.tril(a, k)), a)


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["bool", "float16", "float32", "int64", "complex128"])
@pytest.mark.parametrize("shape", [(150, 160), (3, 41, 67), (2, 50, 36), (2,) * 8])
def test_a_diagonal_may_cut_through_a_word(dtype, shape):
    assert_like_numpy(lambda xp, a: (xp.triu(a, 1), xp.tril(a[::-1], -2)), pair(shape, dtype))


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["bool", "float16", "float32", "int64", "complex128"])
def test_more_axes_than_a_narrow_walk_has(dtype):
    assert_like_numpy(lambda xp, a: xp.triu(a[(slice(2),) * 8]), pair((3,) * 8, dtype))


def indices(xp, n, k, m):
    return xp.tril_indices(n, k, m), xp.triu_indices(n, k, m)


def test_indices_of_every_small_triangle():
    for case in itertools.product(range(-1, 5), range(-5, 6), range(5)):
        assert_like_numpy(indices, *case)


@pytest.mark.kernels
@pytest.mark.parametrize("case", [(400, 0, None), (300, -20, 90), (3, 49990, 50000)])
def test_indices_cross_blocks(case):
    assert_like_numpy(indices, *case)
