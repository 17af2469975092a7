"""The arguments, layouts and kernels of `reduce`, `accumulate`, `reduceat` and `outer`."""

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpuarray
from support.arrays import (
    assert_expression,
    assert_like_numpy,
    assert_same,
    expressions,
    pair,
    pairs,
    shapes,
)
from support.folds import both, factors, misaligned


@expressions("""
    xp.divmod.reduce(d)  # before 2.6
    xp.add.reduce(3), xp.subtract.reduce(3), xp.subtract.reduce(3, initial=5)
    xp.subtract.reduce(3, axis=1)
    xp.subtract.reduce(f, ()), xp.subtract.reduce(f, (), initial=1, where=f > 0)
    xp.subtract.reduce(f, (0, 1))
    xp.subtract.reduce(f, (0, 0))
    xp.subtract.reduce(f, [0])
    xp.subtract.reduce(f, -1, "f8", None, True, 3)
    xp.subtract.reduce(f[:0], 1), xp.subtract.reduce(f[:0], initial=2)
    xp.subtract.reduce(f, where=f > 0)
    xp.subtract.reduce(f, where=f, initial=0)
    xp.subtract.reduce(f, keepdims=None)
    xp.subtract.reduce(f, initial=np._NoValue)
    xp.subtract.reduce(f, out=f[1]), f
    xp.subtract.reduce(f, out=(d[:3],)), d
    xp.subtract.reduce(f, out=(d[:3], d[3:]))
    xp.subtract.reduce(f, out=d)
    xp.subtract.reduce(d, dtype="i2"), xp.divide.reduce(i | 1, dtype="f4")
    xp.divide.reduce(i, dtype=int)
    total = xp.subtract.reduce(d); kept = total; total += 1; kept, total
    total = xp.subtract.reduce(d, out=...); kept = total; total += 1; kept  # 2.3
    total = xp.add.reduce(d, out=...); kept = total; total += 1; kept  # 2.3
    xp.add.reduce(f[:0], initial=None)
    xp.add.reduce([[1, 2], [3, 4]]), xp.add.reduce(np.ones((2, 3)), 1)
    xp.maximum.reduce(i, dtype="u1"), xp.fmin.reduce(f, dtype="i4", initial=-9)
    xp.logical_and.reduce(f, dtype=float)
    xp.logical_and.reduce(f, initial=False), xp.logical_xor.reduce(f, out=d[:3])
    xp.equal.reduce(f, dtype=bool)
    xp.bitwise_and.reduce(u.astype("u8")[:0]), xp.bitwise_or.reduce(u, initial=128)
    xp.gcd.reduce([-4]), xp.lcm.reduce([-4]), xp.gcd.accumulate([-4, 6]), xp.hypot.reduce([-4.0])
    xp.gcd.reduce(i.reshape(2, 3) * 6, None, initial=4, where=i.reshape(2, 3) > 0, keepdims=True)
    xp.ldexp.reduce(i.reshape(3, 2), dtype=float, initial=1.5)
    xp.add.accumulate(3)
    xp.add.accumulate(f, None)
    xp.add.accumulate(f, ())
    xp.add.accumulate(f, (1,)), xp.subtract.accumulate(d, None)
    xp.add.accumulate(d, out=d), xp.subtract.accumulate(i[::-1], out=i)
    xp.maximum.accumulate(d[:3], out=d[3:][::-1]), xp.add.accumulate(d, out=i)
    xp.subtract.accumulate(d, out=f)
    xp.subtract.accumulate(f[:0]), xp.subtract.accumulate(f[:0], 1)
    xp.maximum.accumulate(i.astype("u8")), xp.bitwise_xor.accumulate(u, dtype="i1")
    a = xp.array([np.nan, 1, 3, np.nan, 2]); xp.fmax.accumulate(a), xp.minimum.accumulate(a[1:])
    xp.add.reduceat(3, [0])
    xp.add.reduceat(f, [0], None)
    xp.add.reduceat(d, []), xp.add.reduceat(f[:0], [1], 1), xp.add.reduceat(d, [1.5])
    xp.add.reduceat(d, xp.array([1.5]))
    xp.add.reduceat(d, xp.array([1], "u8"))
    xp.add.reduceat(d, xp.array([4, 9, 1, 9, 3], "i1")[::-2]), xp.add.reduceat(d, [u[0] % 6, 5])
    xp.add.reduceat(d, 1)
    xp.add.reduceat(d, [[1]])
    xp.add.reduceat(d, [-1])
    xp.add.reduceat(d, [6])
    xp.add.reduceat(d, [0, 1], out=d)
    xp.add.reduceat(d, [0, 4], out=d[:2]), xp.add.reduceat(d, [0, 3], dtype="i1")
    xp.add.reduceat([-0.0, -0.0], [0]), xp.logical_or.reduceat(d, [1, 3], out=i[:2])
    xp.add.outer(f, 2.0)  # before 2.6
    xp.add.outer(1, 2), xp.multiply.outer(f.T, f.T)
    xp.add.outer(d, d, dtype="f4", order="F"), xp.less.outer(i[:2], [1, 2, 3], out=f)
    xp.add.outer(d, d, d)
    xp.cumulative_sum(f)  # 2.1
    xp.cumulative_sum(3, include_initial=True), xp.cumulative_prod(u, dtype="f4")  # 2.1
    xp.cumulative_prod(f.T, axis=-1, include_initial=True)  # 2.1
    xp.cumulative_sum(b[:0], include_initial=True)  # 2.1
    xp.cumulative_sum(d[:5], include_initial=True, out=d), d  # 2.1
    xp.cumulative_sum(d, include_initial=True, out=d)  # 2.1
    xp.trace(f), xp.trace(f, 1, dtype="i1"), xp.trace(u.reshape(1, 2, 3), 0, 2, 1), xp.trace(f, 5)
    xp.trace(d)
""")
def test_arguments(source):
    assert_expression(source)


@given(pairs(shapes(1, 3), st.sampled_from(["int16", "float64"])), st.data())
def test_any_layout_gives_numpys_values_and_memory_order(a, data):
    axis = data.draw(st.integers(0, a.host.ndim - 1))
    name = data.draw(st.sampled_from(["subtract", "maximum"]))
    starts = data.draw(st.lists(st.integers(0, max(a.host.shape[axis] - 1, 0)), max_size=4))
    assert_like_numpy(lambda xp, a: getattr(xp, name).reduce(a, axis), a)
    assert_like_numpy(lambda xp, a: getattr(xp, name).accumulate(a, axis), a)
    assert_like_numpy(lambda xp, a: getattr(xp, name).reduceat(a, starts, axis), a)


def long_values(name, shape, dtype):
    if name == "multiply":
        return both(factors(shape, dtype))
    host = numpy.random.default_rng(0).integers(1, 7, shape)
    if name == "gcd":  # the total changes all along the line
        host = host << numpy.linspace(50, 0, host.size).astype(int).reshape(shape)
    elif name in ("maximum", "bitwise_or"):
        host += numpy.arange(host.size).reshape(shape)
    return both(host, dtype)


LONG = [
    ("add", "float32"),
    ("add", "int8"),
    ("multiply", "complex64"),
    ("maximum", "uint64"),
    ("bitwise_or", "int32"),
    ("bitwise_xor", "uint8"),
    ("gcd", "int64"),
    ("lcm", "int32"),
    ("logaddexp", "float64"),
    ("subtract", "float64"),
]


@pytest.mark.kernels
@pytest.mark.parametrize(("shape", "axis"), [((40_001,), 0), ((3, 700), 1), ((700, 9), 0)])
@pytest.mark.parametrize(("name", "dtype"), LONG)
def test_long_lines_and_segments_of_any_length(name, dtype, shape, axis):
    a, length = long_values(name, shape, dtype), shape[axis]
    close = {"rtol": 1e-12} if name == "logaddexp" else {}
    assert_like_numpy(lambda xp, a: getattr(xp, name).reduce(a, axis), a, **close)
    assert_like_numpy(lambda xp, a: getattr(xp, name).accumulate(a, axis), a, **close)
    few = [0, 128, length - 1, 5, length - 3, 127]
    for starts in (few, [*range(0, length // 2, 7), 1]):
        expected = getattr(numpy, name).reduceat(a.host, starts, axis)
        for indices in (starts, gpuarray.array(starts)):
            assert_same(
                getattr(gpuarray, name).reduceat(a.device, indices, axis), expected, **close
            )


@pytest.mark.kernels
def test_a_mask_can_leave_out_whole_parts_of_a_long_line():
    a = both(numpy.random.default_rng(0).integers(1, 9, 3000))
    for mask in (numpy.arange(3000) > 2800, numpy.zeros(3000, bool)):
        assert_like_numpy(lambda xp, a, m=mask: xp.lcm.reduce(a, initial=-11, where=m), a)


@pytest.mark.kernels
def test_a_long_product_does_not_overflow_in_a_part():
    assert_like_numpy(lambda xp: xp.multiply.reduceat(xp.arange(9000.0), [0]))


def test_misaligned_input():
    host = pair(300, "float64").host
    for name in ("add", "subtract"):
        result = getattr(gpuarray, name).reduceat(misaligned(host), [0, 9])
        assert_same(result, getattr(numpy, name).reduceat(host, [0, 9]))


@pytest.mark.parametrize("name", ["maximum", "subtract"])
@pytest.mark.parametrize("bad", [-1, 4])
def test_a_device_index_out_of_range_gives_zero_and_raises_later(name, bad):
    result = getattr(gpuarray, name).reduceat([5, 6, 7, 8], gpuarray.array([bad, 3]))
    with pytest.raises(IndexError, match=rf"index {bad} .* size 4, in {name}\.reduceat"):
        result.get()
    assert result.tolist() == [0, 8]


def test_a_negative_integer_power_raises_later():
    result = gpuarray.power.reduce([2, -1])
    with pytest.raises(ValueError, match="negative integer powers"):
        result.get()
