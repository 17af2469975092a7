import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpuarray
from support.arrays import (
    DTYPES,
    assert_expression,
    assert_like_numpy,
    assert_same,
    expressions,
    pair,
    pairs,
    shapes,
)


@expressions("""
    xp.concat([d, i, [1, 2]])
    xp.concatenate(f)
    xp.concatenate([f, f.T], axis=None)
    xp.concatenate([f, 1.5, 2], axis=None)
    xp.concatenate([u, 300], axis=None)  # before 2.6
    xp.concatenate([u, 3, True], axis=None)
    xp.concatenate([1, 2.5], axis=None)
    xp.concatenate([f.T, f.T], -1)
    xp.concatenate([f[:0], f[:0]], 1)
    xp.concatenate([d, i], dtype="f2")
    xp.concatenate([d, i], dtype="i2")
    xp.concatenate([d, i], dtype="i2", casting="unsafe")
    xp.concatenate([d, i], casting="no")
    xp.concatenate([d, d], casting="maybe")
    xp.concatenate([z], dtype="f4", casting="unsafe")
    xp.concatenate([])
    xp.concatenate([1, 2])
    xp.concatenate(x for x in [d])
    xp.concatenate([f, d])
    xp.concatenate([f, f.T])
    xp.concatenate([f, f], 2)
    xp.concatenate([f, f], 1.0)
    xp.concatenate([i[:3], i[3:]], out=d) is d, d
    xp.concatenate([i[:3], u[3:]], out=d[::-1]); d
    xp.concatenate([d[:3], d[3:]], out=i)
    xp.concatenate([d, d], out=d)
    xp.concatenate([d], out=d, dtype="f8")
    xp.concatenate([i], out=xp.broadcast_to(d, 6))
    xp.concatenate([f[:, 1:], f[:, :1]], 1, out=xp.empty((3, 2)).T)
    xp.concatenate([f[0], 1, 2, 3], None, d)
    xp.stack([d, i], -1)
    xp.stack([d[0], 2, i[1]])
    xp.stack([f.T, f.T], 1)
    xp.stack([f, f.T])
    xp.stack([f, f], 3)
    xp.stack([])
    xp.stack({1, 2})
    xp.stack([i[:3], u[:3]], out=f)
    xp.hstack([1, d, i[0]]), xp.hstack([f, f]), xp.hstack([i], dtype="f4")
    xp.hstack([])
    xp.vstack([d, i]), xp.vstack([f, d[:3]]), xp.vstack([1, 2])
    xp.vstack([d], dtype=int)
    xp.dstack([d, i]), xp.dstack([f, f]), xp.dstack([1, 2])
    xp.column_stack([d, i]), xp.column_stack([f, d[:2]]), xp.column_stack([1, 2])
    xp.append(f, 1.5), xp.append(f, f, 0), xp.append(i, []), xp.append(1, [[2]])
    xp.append(f, d, 0)
    xp.block([[f, d[:2, None]], [i[:3], 7]])
    xp.block([1, d, 2]), xp.block(f.T), xp.block(3), xp.block([[[1]], [[2]]]), xp.block([f.T, f.T])
    xp.block([[f], f])
    xp.block([[f], []])
    xp.block([(f, f)])
    xp.block([[f], [d]])
    a = xp.arange(200000).reshape(400, 500); xp.block([[a, a[:, :3] / 2], [a[:1, :4], a[0, 1:]]])
    a = xp.arange(300000, dtype="i4").reshape(600, 500).T; xp.block([[a], [a]])
    a = xp.zeros((600, 500), "i1"); xp.block([[a], [a.T]])
    xp.split(d, 3), xp.split(f, [1, 5, 2], 1), xp.split(d, xp.array([2, -1])), xp.split(d, [])
    xp.split(d, 4)
    xp.split(d, 0)
    xp.split(d, 2, 1)
    xp.array_split(d, 4), xp.array_split(f, 5, -1), xp.array_split(d, xp.array(2))
    xp.array_split(d, -1)
    xp.hsplit(d, 2), xp.hsplit(f, 3), xp.vsplit(f, 2), xp.dsplit(f[None], [1])
    xp.hsplit(d[0], 1)
    xp.vsplit(d, 2)
    xp.dsplit(f, 1)
    xp.split(d, 2)[1][0] = 9; d
    xp.unstack(f, axis=1), xp.unstack(d)  # 2.1
    xp.unstack(d[0])  # 2.1
""")
def test_calls_give_what_numpy_does(source):
    assert_expression(source)


@given(st.data(), shapes(1), st.sampled_from([None, *DTYPES]), st.booleans())
def test_any_layouts_join_in_numpys_order(data, shape, dtype, stacks):
    axis = data.draw(st.integers(0, len(shape) - 1 + stacks))
    extents = data.draw(st.lists(st.integers(0, 4), min_size=1, max_size=3))
    sizes = [shape if stacks else (*shape[:axis], n, *shape[axis + 1 :]) for n in extents]
    parts = [data.draw(pairs(size, dtype)) for size in sizes]
    assert_like_numpy(lambda xp, *a: (xp.stack if stacks else xp.concatenate)(a, axis), *parts)


def test_out_may_overlap_the_inputs():
    a = gpuarray.arange(10)
    gpuarray.concatenate([a[6:], a[:6]], out=a)
    assert_same(a, numpy.roll(numpy.arange(10), 4))


@pytest.mark.kernels
def test_runs_of_bytes_join_at_every_alignment():
    lengths = [*range(70), 8191, 8192, 8193, 20001, *range(90, 110)]
    assert_like_numpy(
        lambda xp, a: xp.concatenate([a[i % 17 :][:n] for i, n in enumerate(lengths)]),
        pair(21000, "uint8"),
    )


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "int64", "complex128"])
@pytest.mark.parametrize("count", [3, 8, 9, 170])
def test_many_parts_join_side_by_side(dtype, count):
    def joins(xp, a):
        columns = [a[:, i : i + 1 + i % 3] for i in range(count)]
        patches = [a[i % 50 :][:5, i : i + 4] for i in range(count)]
        mixed = [part > 0 if i % 2 else part for i, part in enumerate(columns)]
        return xp.hstack(columns), xp.stack(patches), xp.stack(patches, -1), xp.hstack(mixed)

    assert_like_numpy(joins, pair((131, 180), dtype))


def test_big_parts_join_side_by_side():
    assert_like_numpy(lambda xp, a: xp.hstack([a, a[::-1]]), pair((520, 520), "complex128"))
