import pytest

from support.arrays import DTYPES, assert_expression, assert_like_numpy, expressions, pair


@pytest.mark.parametrize("weight_type", ["bool", "int8", "float32", "complex64"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_average_has_numpys_dtype(dtype, weight_type):
    def average(xp, a, weights):
        return xp.average(a, (2, 0), weights, returned=True)

    assert_like_numpy(average, pair((2, 3, 4), dtype), pair((4, 2), weight_type, 1), rtol=2e-3)


@pytest.mark.parametrize("weights", [None, [1, 3]])
def test_the_methods_of_a_subclass_need_not_take_keepdims(weights):
    def average(xp):
        class Plain(xp.ndarray):
            def mean(self, axis):
                return super().mean(axis)

            def sum(self, axis):
                return super().sum(axis)

        result = xp.average(xp.arange(6.0).reshape(2, 3).view(Plain), 0, weights)
        return type(result).__name__, result.tolist()

    assert_like_numpy(average)


@expressions("""
    xp.average(f), xp.average(i, returned=True), xp.average(f, 1, returned=True, keepdims=True)
    xp.average(d, weights=u), xp.average(d, 0, [1, 2, 3, 4, 5, 6], True), xp.average(3, weights=2)
    xp.average(f, -1, [1, 2, 3], True, keepdims=True), xp.average(f, (1, 0), f.T + 9)
    xp.average(f, 0, f + 9, True), xp.average(f, (), f + 9), xp.average(f, 0, [d[0], d[1]])
    xp.average(f[:0], 1, [1, 2, 3])
    xp.average(f[:0], 1)
    xp.average(f, 0, [1, -1])
    xp.average(f, 0, xp.array([[1, 1, 0], [1, 1, 0]]))
    xp.average([], weights=[])
    xp.average(f, weights=[1, 2, 3])
    xp.average(f, 0, [1, 2, 3])
    xp.average(f, 2)
    xp.average(f, (0, 0))
""")
def test_average_follows_numpy(source):
    assert_expression(source, rtol=1e-6)
