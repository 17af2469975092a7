import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.arrays import (
    INTEGERS,
    assert_expression,
    assert_like_numpy,
    expressions,
    pair,
    pairs,
    shapes,
)
from support.folds import one_axis

ORDERS = st.sampled_from(["big", "little"])


@expressions("""
    xp.packbits([[1, 0], [256, -1]]), xp.packbits(b[0]), xp.packbits(i << 24), xp.packbits(u[0], 0)
    xp.packbits(d)
    xp.packbits(b, 1)
    xp.packbits(b, bitorder="middle")
    xp.packbits(b, bitorder=1)
    xp.unpackbits(u[0]), xp.unpackbits(u, count=0), xp.unpackbits(u, count=-48)
    xp.unpackbits(i)
    xp.unpackbits(u, count=-49)
    xp.unpackbits(u, count=1.5)
""")
def test_calls_give_what_numpy_does(source):
    assert_expression(source)


def axis_of(data, a):
    return data.draw(one_axis(a.host.ndim))


@given(st.data(), pairs(shapes(1, 3, 0, 19), st.sampled_from(["bool", *INTEGERS])), ORDERS)
def test_any_layout_packs(data, a, order):
    assert_like_numpy(lambda xp, a, axis: xp.packbits(a, axis, order), a, axis_of(data, a))


@given(st.data(), pairs(shapes(1, 3, 1), "uint8"), st.none() | st.integers(-9, 50), ORDERS)
def test_any_layout_unpacks(data, a, count, order):
    assert_like_numpy(lambda xp, a, axis: xp.unpackbits(a, axis, count, order), a, axis_of(data, a))


@pytest.mark.kernels
@pytest.mark.parametrize("order", ["big", "little"])
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_bits_cross_blocks(order, axis):
    def both(xp, a):
        sparse = a * 13 * (a % 2)
        return xp.packbits(sparse, axis, order), xp.unpackbits(a * 13, axis, None, order)

    assert_like_numpy(both, pair((75, 301), "uint8"))
