import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from gpuarray._core.indexing import element_positions
from support.arrays import (
    INTEGERS,
    Pair,
    assert_expression,
    assert_like_numpy,
    assert_same,
    expressions,
    pairs,
    shapes,
)

SIZES = st.sampled_from(["uint8", "int16", "float32", "int64", "complex128"])
bounds = st.none() | st.integers(-4, 4)
slices = st.builds(slice, bounds, bounds, st.sampled_from([None, -1, 2]))


@st.composite
def keys(draw, shape):
    """A list of the items of a key that is nearly always valid. Device arrays come as pairs."""
    common = draw(shapes(max_rank=2, max_extent=3))
    items, axis = [], 0
    while axis < len(shape) and (not items or draw(st.integers(0, 5))):
        extent = shape[axis]
        kind = draw(st.sampled_from("aaaamm::sinb."))
        if kind == "a" and extent:
            dtype = draw(st.sampled_from(INTEGERS))
            own = tuple(n if draw(st.integers(0, 3)) else 1 for n in common)

            def within(size, dtype, seed, extent=extent):
                low = 0 if dtype.startswith("u") else -extent
                return numpy.random.default_rng(seed).integers(low, extent, size).astype(dtype)

            item = draw(pairs(own[draw(st.integers(0, 1)) :], dtype, values=within))
        elif kind == "m":
            item = draw(pairs(shape[axis : axis + draw(st.integers(0, 3))], "bool"))
            axis += item.host.ndim - 1
        elif kind == "." and not any(each is ... for each in items):
            item, axis = ..., draw(st.integers(axis, len(shape))) - 1
            items.append(item)
            return items + draw(whole_keys(shape[axis + 1 :]))
        elif kind in "nb":
            item, axis = None if kind == "n" else draw(st.booleans()), axis - 1
        else:
            item = {"s": draw(slices), "i": draw(st.integers(-1, 1))}.get(kind, slice(None))
        if isinstance(item, Pair) and draw(st.integers(0, 2)) == 0:
            item = item.host.tolist() if item.host.size and draw(st.booleans()) else item.host
        items.append(item)
        axis += 1
    return items


def whole_keys(shape):
    return st.tuples(*[st.sampled_from([slice(None), [n - 1], 0]) for n in shape]).map(list)


@settings(max_examples=200)
@given(st.data(), pairs(shapes(min_rank=1, max_extent=4), SIZES))
def test_reading_is_numpys(data, p):
    key = data.draw(keys(p.host.shape))
    result = assert_like_numpy(lambda xp, a, *key: a[key], p, *key, strides=False)
    if result is not None:
        on_host = tuple(item.host if isinstance(item, Pair) else item for item in key)
        on_device = tuple(item.device if isinstance(item, Pair) else item for item in key)
        expected = numpy.arange(p.host.size).reshape(p.host.shape)[on_host]
        assert_same(element_positions(p.device, on_device), expected, strides=False)


@settings(max_examples=200)
@given(st.data(), pairs(shapes(min_rank=1, max_extent=4), SIZES, broadcast=False))
def test_assignment_is_numpys_and_writes_nothing_else(data, p):
    key = data.draw(keys(p.host.shape))
    try:
        shape = p.host[tuple(item.host if isinstance(item, Pair) else item for item in key)].shape
    except IndexError:
        shape = ()
    shape = tuple(n if data.draw(st.integers(0, 3)) else 1 for n in shape)
    dtypes = st.sampled_from([p.host.dtype, "uint8"])
    value = data.draw(pairs(shape[data.draw(st.integers(0, 1)) :], dtypes) | st.just(7))

    def assign(xp, a, value, *key):
        if xp is numpy:  # which write is its last depends on how the operands lie in memory
            key = tuple(item.copy() if isinstance(item, numpy.ndarray) else item for item in key)
            value = numpy.array(value, order="C")
        a[key] = value
        return a

    assert_like_numpy(assign, p, value, *key)
    assert_same(p.device.base, p.host.base)


@expressions("""
    d[[0, -1]], d[range(3)], d[(1, 2),], d[[]], d[[[]]], f[[]], f[[], []], f[[1], 1:], d[b]
    f[f > 0], f[1, b[:3]]
    d[[b.sum(), 0]], f[[i[:2] % 2, i[2:4] % 2]], d[[True, False] * 3]
    d[np.array([2**64 - 1], 'u8')]
    d[True], d[False], f[True, True], f[0, True], f[True, [0, 1]]
    f[np.True_], f[d[0] > 0], d[0][True]
    f[np.zeros(0, bool)], f[xp.zeros((0, 3), bool)], f[[9], []], d[np.array([1], '>i4')]
    x = f[xp.array(1)]; x[:] = 0; y = f[np.array(1)]; y[:] = 0; x, y, f, d[xp.array(1), ...]
    x = f[(b.sum() > 0).astype(int)]; x[:] = 0; f
    x = d[d.argmax()]; y = x; x += 1; x, y, f[1, i.argmin() % 3], f[i.argmax() % 2, [0, 1]]
    x = xp.arange(60).reshape(3, 4, 5); j = xp.array([0, 2]); x[j], x[:, j], x[..., j], x[j, :, j]
    x = xp.arange(60).reshape(3, 4, 5).T; j = xp.array([0, 2]); x[j], x[:, j], x[..., j], x[True]
    j = (i.reshape(2, 3) % 2).T; d[j], f[j, j], f[j], f[:, j], f[:, :1][j]
    x = xp.arange(32).reshape((2,) * 5); j = i % 2; x[j, j, j], x[j, j[::-1], 1 - j, j, j]
    x = xp.arange(256).reshape((2,) * 8).T; x[i % 2], x[x % 3 == 0]
    d[[6]]
    d[[-7]]
    d[list(range(6)) * 20 + [6]]
    d[[2**63]]
    d[[2**70]]
    d[[1.0]]
    d[[None]]
    d[[[1], [1, 2]]]
    d[np.array([])]
    d[[slice(None)]]
    d[:0][i]
    d[i, i]
    d[b[:5]]
    d[f > 0]
    f[9, []]
    f[np.array(9), []]
    f[[0, 1], [0, 1, 2]]
    f[..., [0], ...]
    d[(None,) * 100 + ([0],)]
    d[[0, 0, 1, -6]] = [1, 2, 3, 4]; d[[2, 3]] += 1; d[i % 2] += 1; d
    d[b] = 1; f[f < 0] *= 2; i[b] = [5]; u[~b] = d[0]; z[b] = 2j; d, f, i, u, z
    f[[True, False]] = [1, 2, 3]; f[:, b[:3]] = [[1], [2]]; f[0, b[3:]] = 9; f
    f[True] = 1; f[False] = 2; d[d[0] > 99] = 3; i[i[0] < 99] = 4; f, d, i
    d[d.argmax()] = 0; f[i.argmax() % 2] = [1, 2, 3]; d[d.argmin()] += 1; d, f
    d[[0, 1]] = [[[1, 2]]]; d[[]] = 1; d[[]] = np.zeros((2, 0)); d
    u[[0]] = np.int64(300); u[b] = np.int64(301); i[[1]] = 2.9; u, i
    d[xp.arange(6)[::-1]] = d.copy() if xp is np else d; d
    j = xp.array([1, 2, 3, 0]); j[j.copy() if xp is np else j] = xp.arange(4); j
    m = b.copy(); b[m[::-1] if xp is np else b[::-1]] = False; b
    d[xp.ones(6, bool)] = d[::-1].copy() if xp is np else d[::-1]; d
    u[[0]] = 256; u
    u[b] = -1; u
    u[[0]] = [256]; u
    d[[0]] = 1j; d
    d[[0, 1]] = z[:2]; d
    d[b] = z[0]; d
    d[[0, 6]] = 1; d
    d[[0, 1]] = [1, 2, 3]; d
    d[[]] = [1, 2]; d
    d[b] = xp.ones(7); d
    d[b] = [[1]]; d
    f[b[:2]] = [1, 2]; f
    xp.broadcast_to(d, (2, 6))[[0]] = 1; d
""")
def test_matches_numpy(source):
    assert_expression(source)


def test_an_element_takes_no_sequence():
    a = gpuarray.zeros(3)
    with pytest.raises(ValueError, match="sequence"):
        a[a.argmax()] = [1, 2]
