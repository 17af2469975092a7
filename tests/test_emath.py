import pytest

from support.arrays import DTYPES, assert_expression, assert_like_numpy, expressions, pair


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["sqrt", "log", "log2", "log10", "arccos", "arcsin", "arctanh"])
def test_a_result_is_complex_only_outside_the_real_domain(name, dtype):
    a = pair(20, dtype)
    close = 2e-3 if a.host.itemsize <= 2 else 1e-6
    assert_like_numpy(lambda xp, a: getattr(xp.emath, name)(a), a, rtol=close)
    assert_like_numpy(lambda xp, a: getattr(xp.emath, name)((a != 0).astype(dtype)), a, rtol=close)


@expressions("""
    xp.emath.sqrt(-4), xp.emath.sqrt(4), xp.emath.sqrt([]), xp.emath.sqrt([np.nan, -0.0])
    xp.emath.logn(2, d), xp.emath.logn(-2, [4, 8]), xp.emath.logn([2, 3], 9), xp.emath.log(-np.inf)
    xp.emath.power([2, 4], -2), xp.emath.power([2, 4], [2, 1]), xp.emath.power(f, 0.5)
    xp.emath.power(-2, i), xp.emath.power(u + 1, i), xp.emath.power(abs(f), 2)
""")
def test_emath_follows_numpy(source):
    assert_expression(source, rtol=1e-6)
