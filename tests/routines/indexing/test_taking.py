import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from support.arrays import (
    INTEGERS,
    assert_expression,
    assert_like_numpy,
    assert_same,
    expressions,
    pair,
    pairs,
    shapes,
)

modes = st.sampled_from(["wrap", "clip"])
indices = pairs(shapes(max_rank=2), st.sampled_from(INTEGERS[:-1]))


@settings(max_examples=80)
@given(pairs(shapes(min_rank=1)), indices, st.none() | st.integers(-2, 1), modes)
def test_take_is_numpys(p, chosen, axis, mode):
    assert_like_numpy(lambda xp, a, i: xp.take(a, i, axis, mode=mode), p, chosen)


@settings(max_examples=80)
@given(pairs(dtype="int16", broadcast=False), indices, pairs(shapes(max_rank=2), "int8"), modes)
def test_put_is_numpys(p, chosen, values, mode):
    assert_like_numpy(lambda xp, a, i, v: (xp.put(a, i, v, mode), a)[1], p, chosen, values)
    assert_same(p.device.base, p.host.base)


@settings(max_examples=60)
@given(st.data(), pairs(shapes(min_rank=1, min_extent=1), "float32", broadcast=False))
def test_along_an_axis_is_numpys(data, p):
    axis = data.draw(st.integers(-p.host.ndim, p.host.ndim - 1))
    shape = [data.draw(st.sampled_from([n, n, 1])) for n in p.host.shape]
    shape[axis], extent = data.draw(st.integers(0, 6)), p.host.shape[axis]
    chosen = numpy.random.default_rng(0).integers(-extent, extent, shape)

    def swap(xp, a):
        taken = xp.take_along_axis(a, xp.array(chosen), axis)
        xp.put_along_axis(a, xp.array(chosen), xp.arange(taken.size).reshape(taken.shape), axis)
        return taken, a

    assert_like_numpy(swap, p, strides=False)


@expressions("""
    xp.take(d, 1), d.take([1, -1]), xp.take([1, 2], [[0]]), xp.take(f.T, [5, 0]), f.take(1, 1)
    xp.take(d, [1.5]), xp.take(d, 1.5), xp.take(d, b), xp.take(d, [True]), xp.take(d, [])
    xp.take(d, i, mode=0), xp.take(d, [7, -9], mode='wrap'), xp.take(d, [7, -9], mode='clip')
    xp.take(d[0], [0], 0), xp.take(d, d.argmax()), xp.take(f[:0], [9], 1)
    xp.take(d, [1], mode=None)
    o = xp.zeros(2, 'f4'); xp.take(d, [1, 2], out=o) is o, o
    o = xp.zeros((4, 2), 'f4'); xp.take(f, [2, 0], 1, o[::-2]); o
    xp.take(d, xp.arange(6)[::-1], out=d); d
    j = xp.array([2, 0, 1]); xp.take(xp.array([1, 2, 0]), j, out=j); j
    o = xp.zeros(()); xp.take(d, 1, out=o); o
    xp.take(d, [0], out=i[:1])  # 2.5
    xp.take(d, [0], out=d[:2])
    xp.take(d, [6])
    xp.take(d, d)
    xp.take(d, [0], 1)
    xp.take(d, [0], mode='mirror')
    xp.take(d[:0], [0], mode='clip')
    xp.take(d[:0], i, mode='wrap')
    xp.take(f[:, :0], [9], 0)  # 2.5
    xp.put(d, [0, 1, 2, 0], [7, 8, 9.5]); f.T.put([1, -1], 5); xp.put(i, 2, 2.5); d, f, i
    xp.put(d, [9], []); xp.put(d, [], [1]); xp.put(d, [7, 9], [1, 2], 'clip'); d
    xp.put(d, [6], 1); d
    xp.put(d, d, 1); d
    xp.put(u, [0], 256); u
    xp.put(d[:0], [0], 1)
    xp.put([1], [0], 1)
    xp.put(xp.broadcast_to(d, (2, 6)), [0], 1)
    j = xp.array([[0, 2], [1, 1]]); xp.take_along_axis(f, j, 1), xp.take_along_axis(f[:1], j, 1)
    xp.take_along_axis(f.T, xp.array([5, 1]), None), xp.take_along_axis(f, np.array([[1]]), 0)
    xp.put_along_axis(f, xp.array([4]), 9, None); xp.put_along_axis(f, xp.array([[0]]), 8, 1); f
    xp.take_along_axis(f, i, 0)
    xp.take_along_axis(d, b, 0)
    xp.take_along_axis(d, i, 1)
    xp.take_along_axis(f, i.reshape(2, 3), None)  # 2.1
    xp.take_along_axis(f, i.reshape(3, 2) % 2, 1)
    xp.put_along_axis(f, np.array([[3]]), 0, 1); f
""")
def test_matches_numpy(source):
    assert_expression(source)


@pytest.mark.parametrize(
    "function",
    [
        lambda xp, a: xp.take(a, [1, 0]),
        lambda xp, a: xp.take_along_axis(a, xp.array([1]), 0),
        lambda xp, a: xp.compress([True], a),
        lambda xp, a: xp.extract([1, 0, 1], a),
        lambda xp, a: xp.choose(a, [4, 5, 6]),
        lambda xp, a: xp.choose([0], [a]),
        lambda xp, a: xp.select([a > 0], [a]),
        lambda xp, a: xp.nonzero(a)[0],
        lambda xp, a: xp.ix_(a)[0],
        lambda xp, a: xp.arange(3)[a],
        lambda xp, a: a[[0, 2]],
        lambda xp, a: a[a > 0],
        lambda xp, a: a.flat[1:],
        lambda xp, a: a.flat[[1]],
    ],
)
def test_a_subclass_is_kept_where_numpy_keeps_it(function):
    def run(xp):
        class Tagged(xp.ndarray):
            def __array_finalize__(self, source):
                self.tag = getattr(source, "tag", None)

        a = xp.arange(3).view(Tagged)
        a.tag = "kept"
        result = function(xp, a)
        return type(result).__name__, getattr(result, "tag", None), result.tolist()

    assert run(gpuarray) == run(numpy)


def test_an_object_whose_array_is_on_the_device_serves_as_indices():
    def run(xp, a):
        class Holder:
            def __array__(self, dtype=None, copy=None):
                return xp.array([2, 0, 1])

        held = Holder()
        return a[held], a.take(held), a.repeat(held), xp.delete(a, held), xp.choose(held, a)

    assert_like_numpy(run, pair(3))
