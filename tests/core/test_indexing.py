import numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from support.arrays import assert_expression, assert_like_numpy, assert_same, expressions, pairs

bounds = st.none() | st.integers(-6, 6)
slices = st.builds(slice, bounds, bounds, st.sampled_from([None, 1, -1, 2, -2, 3, 7]))
keys = st.lists(
    st.one_of(slices, st.just(slice(None)), st.integers(-3, 2), st.sampled_from([None, ...])),
    max_size=4,
).map(tuple)


@settings(max_examples=400)
@given(pairs(dtype="int16"), keys)
def test_reading_is_numpys(p, key):
    assert_like_numpy(lambda xp, a: a[key], p)


@settings(max_examples=200)
@given(st.data(), pairs(dtype="float32", broadcast=False), keys, st.booleans())
def test_assignment_broadcasts_casts_and_writes_nothing_else(data, p, key, from_host):
    try:
        shape = p.host[key].shape
    except IndexError:
        shape = ()
    shape = tuple(n if data.draw(st.booleans()) else 1 for n in shape)
    value = data.draw(pairs(shape[data.draw(st.integers(0, 1)) :], st.sampled_from(["f4", "i2"])))

    def assign(xp, a, value):
        a[key] = value
        return a

    assert_like_numpy(assign, p, value.host if from_host else value)
    assert_same(p.device.base, p.host.base)


@settings(max_examples=200)
@given(st.integers(1, 6), *[st.tuples(st.integers(0, 8), st.sampled_from([1, -1, 2, -2, 3]))] * 2)
def test_overlapping_operands_are_read_before_they_are_written(length, first, second):
    def overlap(xp):
        a = xp.arange(30, dtype="int32")
        target, source = (
            a[start:][: length * abs(step)][::step] for start, step in (first, second)
        )
        target[...] = source.copy() if xp is numpy else source
        target += source
        return a

    assert_like_numpy(overlap)


@expressions("""
    d[np.int8(1)], d[np.array(2)], d[b.sum()], d[: b.sum()], d[np.uint64(1) :], f[()], f[...]
    d[:: 2**62], d[:: -2**62], d[:: 2**100], d[:: -2**100], d[-2**100 : 2**100], d[2**100 :]
    x = d[:: 2**62]; x += 1; x[:: 2**62][::-1] *= 2; d, x.ravel('K'), x.view('i4')
    d[(None,) * 31].shape
    d[(None,) * 100]
    d[6]
    d[-7]
    d[2**62]
    d[2**100]
    d[::0]
    d[1.0]
    d[d[0]]
    d[d]
    d[1.0:]
    d['a']
    d[0, 0]
    d[..., ...]
    d[:0][0]
    f[:] = [1, 2, 3]; f[1] = range(3); d[:2] = (True, 2.5); f, d
    f[:] = [d[:3], d[3:]]; d[:2] = [i[0], 1.5]; f, d
    d[:] = xp.ones((1, 1, 6)); d
    f[:, :2] = f[:, :2].T; d[:] = d[::-1]; i[1:] = i[:-1]; f, d, i
    d.view('i4')[:6] = d; d.view('i4')
    i[0] = 2.9; i[1] = -2.9; i[2] = np.float32(7.5); i[3] = True; b[:] = 0.5; z[0] = 2; i, b, z
    f[0] = 1e300; f[1] = 2**100; d[0] = None; d[1] = '1.5'; f, d
    x = xp.zeros(2, 'u8'); x[0] = 2**64 - 1; x
    u[0] = 256; u
    u[:] = -1; u
    u[:] = [1, 2, 3, 4, 5, 256]; u
    u[:] = np.arange(254, 260); u
    u[0] = np.int64(300); u
    i[0] = np.nan; i
    i[0] = np.inf; i
    d[0] = 10**400; d
    d[0] = 1j; d
    d[:] = z; d
    d[0] = 'x'; d
    d[0] = [1, 2]; d
    d[0] = d[:2]; d
    d[:] = [1, 2]; d
    d[:] = f; d
    d[:] = [[1] * 6]; d
    d[:0] = d; d
    d[:0] = 1; d[:0] = []; d
    f[:] = [[1, 2, 3], [4]]; f
""")
def test_matches_numpy(source):
    assert_expression(source)
