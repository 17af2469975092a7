import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from support.arrays import assert_expression, assert_like_numpy, assert_same, expressions, pairs

bounds = st.none() | st.integers(-9, 9)
keys = st.one_of(
    st.builds(slice, bounds, bounds, st.sampled_from([None, -1, 3])),
    st.integers(-9, 9),
    st.lists(st.integers(-3, 2), min_size=1),
    st.just(...),
)


@settings(max_examples=120)
@given(pairs(dtype="int16", broadcast=False), keys, st.integers(1, 4))
def test_reading_and_assignment_are_numpys(p, key, count):
    def swap(xp, a):
        before = a.flat[key]
        a.flat[key] = 77 if isinstance(key, int) else xp.arange(count)
        return before, a

    assert_like_numpy(swap, p)
    assert_same(p.device.base, p.host.base)


@expressions("""
    x = f.T.flat; x[b], x[u.reshape(2, 3).T % 6], x[d.argmax()], x[np.int8(1)], x[1,]
    f.flat[[]], f.T.flat.copy()
    x = f.T.flat; x[b] = [8, 9]; x[d.argmax()] = 3; x[:] = []; d.flat[:] = x; f, d
    x = f.T.flat; len(x), x.index, next(x), x.index, x.coords, list(x), x.index, x.coords
    x = f.flat; next(x); x[3]; x.index, x.base is f, f[:0].flat.coords, list(xp.array(2).flat)
    x = f.T.flat; x == f.flat, x != 0, x < d, x <= 1, x > d[0], x >= np.zeros(6), 0 < x
    xp.array(f.T.flat), d[xp.arange(3).flat]
    d.flat[xp.arange(3).flat]  # 2.4
    isinstance(f.flat, xp.flatiter)
    list(xp.ndenumerate(f.T)), list(xp.ndenumerate(3)), list(xp.ndenumerate([]))
    f.flat[6]
    f.flat[[6]]
    f.flat[1, 2]
    f.flat[None]  # 2.4
    f.flat[d]
    f.flat[[True] * 6]  # 2.4
    f.flat[f > 0]  # 2.4
    f.flat[b[:2]]  # 2.4
    f.flat[1] = [1, 2]; f
    f.flat[xp.array(1)] = [1, 2]; f  # 2.4
    f.flat[()] = 1; f  # 2.4
    xp.broadcast_to(d, (2, 6)).flat[0] = 1; d
    del f.flat[0]; f
    hash(f.flat)
""")
def test_matches_numpy(source):
    assert_expression(source)


def test_numpy_cannot_download_it_implicitly():
    with pytest.raises(TypeError, match="never downloaded"):
        numpy.asarray(gpuarray.ones(2).flat)
