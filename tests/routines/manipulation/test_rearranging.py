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
    ignoring_numpys_own_warnings,
    pair,
    pairs,
    shapes,
)


@expressions("""
    xp.roll(d, 2), xp.roll(f.T, -7), xp.roll(f, (1, 1), (0, 1)), xp.roll(f, (1, 4), 1)
    xp.roll(f, 1, (0, -1)), xp.roll(d, (1, 2)), xp.roll(d, i[0]), xp.roll(d[0], 1), xp.roll(d, 6)
    xp.roll(f[:0], 1, 0), xp.roll(f[:0], 1), xp.roll(f, 1, ())
    xp.roll(d, 2**100)  # 2.2
    xp.roll(f, [[1]], 0)
    xp.roll(f, (1, 2, 3), (0, 1))
    xp.roll(f, 1, 2)
    [xp.rollaxis(f[None], axis, start) for axis in range(-3, 3) for start in range(-3, 4)]
    xp.rollaxis(f, 0, 3)
    xp.rollaxis(f, 2)
    [xp.rot90(f[None], k, axes) for k in range(-1, 5) for axes in [(1, 2), (-1, 0)]]
    xp.rot90(d)
    xp.rot90(f, 1, (0, -2))
    xp.rot90(f, 1, (0,))
    xp.fliplr(f), xp.flipud(f), xp.flipud(d)
    xp.fliplr(d)
    xp.flipud(1)
    xp.repeat(f, 2), f.repeat([2], 1), f.repeat([0, 3], 0), xp.repeat(3, 4)
    d.repeat(u), d.repeat(b)
    d.repeat(0), d[:0].repeat([]), d[:0].repeat(3), f[:0].repeat([1, 2, 3], 1), d.repeat(u[0])
    d.repeat([0] * 6), xp.repeat(d[0], 2, 0), d.repeat(2.0), f.repeat([u[0], 1], 0)
    d.repeat(u.sum()), d.repeat(abs(d).max())
    d.repeat(-1)
    d.repeat(i - 20)
    d.repeat([1, 2])
    d.repeat([[1]])
    d.repeat(d)
    d.repeat(2, 1)
    d.repeat(xp.full(6, 2**62))  # 2.3
    xp.tile(f, 2), xp.tile(f.T, (2, 1, 3)), xp.tile(f.T, (1, 1)), xp.tile(3, 2), xp.tile(f, ())
    xp.tile(f, 0), xp.tile(f[:0], (2, 2)), xp.tile(d, xp.array([2, 2])), xp.tile(d, [1] * 20 + [2])
    xp.tile(f, -1)
    xp.tile(f, 1.5)
    xp.resize(f.T, (4, 5)), xp.resize(f, 4), xp.resize(f, (0, 2)), xp.resize(f[:0], (2, 2))
    xp.resize(3, 2), xp.resize(f, ())
    xp.resize(f, (-1, -2))
    xp.insert(f, 1, 9), xp.insert(f, -1, [7, 8], 1), xp.insert(f, [1], [[7, 8]], 1)
    xp.insert(f.T, 3, d[:2], 0), xp.insert(i, i[0] * 0, d), xp.insert(d[0], 0, 1)
    xp.insert(d, 1, [])
    xp.insert(d, [6, 0, -1, 0], [1, 2, 3, 4]), xp.insert(d, xp.array([6, 0, -1, 0]), i[:4])
    xp.insert(f.T, slice(None, None, 2), 5, 0), xp.insert(d, [], []), xp.insert(d[:0], [0, 0], 1)
    xp.insert(d, b, 9), xp.insert(d, np.arange(6) > 3, 9)  # 2.2
    xp.insert(d, 7, 1)
    xp.insert(d, [0, 7], 1)
    xp.insert(d, [[0]], 1)
    xp.insert(d, 1.0, 1)
    xp.insert(d, [1.0, 2.0], 1)
    xp.insert(f, 1, [1, 2], 0)
    xp.insert(u, 1, 300)
    xp.insert(d[0], 0, 1, 0)
    xp.delete(f, 1), xp.delete(f.T, -1, 0), xp.delete(f, [0, 2, 0], 1), xp.delete(d, [])
    xp.delete(d, b), xp.delete(d, [True, False] * 3), xp.delete(d, u % 6), xp.delete(d, u[0] % 6)
    xp.delete(d, [[0, 1], [-1, 1]]), xp.delete(d, range(6)), xp.delete(3, 0)
    xp.delete(d, 6)
    xp.delete(d, [0, -7])
    xp.delete(d, [1.0])
    xp.delete(d, b[:5])
    xp.delete(d, True)
    [xp.trim_zeros(xp.array([0, 0, np.nan, 0, 2, -0.0]), t) for t in ("f", "B", "fb")]
    xp.trim_zeros(d * 0), xp.trim_zeros(d * 0, "b"), xp.trim_zeros(d[:0]), xp.trim_zeros([0, 1, 0])
    a = xp.pad(f, ((1, 2), (3, 0))); xp.trim_zeros(a), xp.trim_zeros(a, "f", -1)  # 2.2
    xp.trim_zeros(f * 0, axis=(1,)), xp.trim_zeros(f, axis=())  # 2.4
    xp.trim_zeros(d, "x")  # 2.2
    xp.apply_along_axis(xp.sum, 0, f), xp.apply_along_axis(xp.diag, 1, f, k=1)
    xp.apply_along_axis(xp.diag, 0, f), xp.apply_along_axis(len, 0, d)
    xp.apply_along_axis(xp.sum, 1, f[:0])
    xp.apply_over_axes(xp.sum, f[None], [0, -1]), xp.apply_over_axes(xp.cumsum, f, 1)
    xp.apply_over_axes(lambda a, axis: a.sum(), f, 0)
    x = xp.broadcast(f, [[1], [2]], 3); x.shape, x.size, x.ndim, x.nd, x.numiter, x.index
    x = xp.broadcast(f, i[:3]); next(x), x.index, list(x), x.reset(), x.index, list(x.iters[1])
    xp.broadcast(xp.broadcast(f, 1), 2).numiter, xp.broadcast().shape, list(xp.broadcast(f[:0]))
    xp.broadcast(f, d)
    xp.broadcast(f, other=1)
    xp.r_[1:4, 0, d, [7]], xp.r_[0:1:5j], xp.r_[f[0], 1.5], xp.r_[u, 1, u[0]], xp.r_[3], xp.r_[:3]
    xp.r_["1", f, f], xp.r_["0,2", d, i], xp.r_["1,2,0", d, :6], xp.r_["0,3,1", f, f]
    xp.r_["0,3,-2", d, d], xp.c_[d, i], xp.c_[f, 1:3], xp.c_[1, 2], xp.c_["0", d, 1]
    xp.r_[u, 300]
    xp.r_[d, "1"]
    xp.r_["x", d]
    xp.r_[()]
    xp.s_[1:2, ...], xp.index_exp[::2]
    xp.mgrid[:4], xp.mgrid[1:2:0.25], xp.mgrid[-1:1:5j], xp.mgrid[2:3:1j], xp.ogrid[1:7:2]
    xp.mgrid[:2, 1:7:2], xp.mgrid[0:1:3j, 0:1:0.3], xp.mgrid[:2,], xp.mgrid[:0, :2]
    xp.ogrid[:2, 1:7:2], xp.ogrid[0:1:3j, :2], xp.ogrid[:0, 3:1], xp.mgrid[np.float32(0) : 2, :2]
    xp.mgrid[: u[0], :2]
    xp.mgrid[3:1, :2]
    xp.eye(2, like=d, device="cpu"), xp.identity(2, like=d), xp.tri(2, like=d)
    xp.tri(2, like=[1])
""")
def test_calls_give_what_numpy_does(source):
    assert_expression(source)


@given(st.data(), pairs(shapes(1)))
def test_any_layout_rolls_repeats_and_tiles(data, a):
    axes = st.integers(0, a.host.ndim - 1)
    axis, several = data.draw(axes), data.draw(st.lists(axes, min_size=1, max_size=3))
    length = a.host.shape[axis]
    counts = data.draw(st.lists(st.integers(0, 3), min_size=length, max_size=length))
    assert_like_numpy(lambda xp, a: xp.roll(a, [n - 2 for n in several], several), a)
    assert_like_numpy(lambda xp, a: (a.repeat(counts, axis), a.repeat(2, axis)), a)
    assert_like_numpy(lambda xp, a: xp.tile(a, several), a)


@given(st.data(), pairs(shapes(1, 3, 1, 7)))
def test_any_layout_gains_and_loses_slices(data, a):
    axis = data.draw(st.integers(0, a.host.ndim - 1))
    length = a.host.shape[axis]
    index = st.integers(-length, length - 1)
    where = data.draw(index | st.slices(length) | st.lists(index, max_size=4))
    assert_like_numpy(lambda xp, a: xp.insert(a, where, 1, axis), a)
    assert_like_numpy(lambda xp, a: xp.delete(a, where, axis), a)


@pytest.mark.parametrize("index", [7, -7])
def test_a_device_index_out_of_range_fails_insert_at_the_next_wait(index):
    with pytest.raises(IndexError):
        gpuarray.insert(gpuarray.arange(6), gpuarray.array([0, 1, index]), 9).get()


@pytest.mark.kernels
@pytest.mark.parametrize("slices", [200, 3000])
@pytest.mark.parametrize(("inner", "dtype"), [((), "int16"), ((4,), "float32"), ((3,), "int8")])
def test_skewed_counts_repeat(slices, inner, dtype):
    counts = numpy.random.default_rng(0).integers(0, 3, slices)
    counts[:20] = counts[slices // 3 : slices // 2] = counts[-5:] = 0
    counts[50] = 5000
    a = pair((2, slices, *inner), dtype)
    assert_like_numpy(lambda xp, a: a.repeat(xp.array(counts), 1), a)


def misaligned(xp, dtype, shift):
    size = numpy.dtype(dtype).itemsize
    raw = xp.array(numpy.arange(shift + 30 * size, dtype="uint8") % 61)
    return raw[shift:].view(dtype).reshape(5, 6)


@pytest.mark.parametrize(("dtype", "shift"), [("int32", 1), ("float64", 4), ("complex128", 8)])
def test_misaligned_arrays_are_read_and_written(dtype, shift):
    def results(xp):
        a, out = misaligned(xp, dtype, shift), misaligned(xp, dtype, shift)
        return (
            *(xp.vstack([a, a]), xp.hstack([a, a]), xp.stack([a[:, ::2], a[:, 1::2]], -1)),
            *(xp.pad(a, 1, constant_values=3), xp.roll(a, 1, (0, 1)), xp.triu(a), xp.tril(a.T)),
            *(a.repeat([0, 1, 2, 0, 1], 0), xp.concatenate([a[:, 2:], a[:, :2]], 1, out)),
        )

    assert_same(results(gpuarray), results(numpy))


@pytest.mark.parametrize("priority", [0.0, 1.0])
@pytest.mark.parametrize(
    "source",
    """concatenate([a,a]) stack([a,a]) vstack([a,a]) append(a,1) block([a,a]) split(a,2)[0]
    roll(a,1) roll(a,1,0) repeat(a,2) repeat(a,[1,2],0) tile(a,2) tile(a,1) resize(a,5) pad(a,1)
    insert(a,1,1) delete(a,1) triu(a) rot90(a) packbits(a) unpackbits(a) diagflat(a) diag(a)
    broadcast_to(a,(2,2,2)) broadcast_to(a,(2,2,2),True) broadcast_arrays(a,1)[0] r_[a,a]
    broadcast_arrays(a,[[[1]]],subok=True)[0] apply_along_axis(len,0,a) trim_zeros(a[0])
    lib.stride_tricks.as_strided(a) lib.stride_tricks.sliding_window_view(a,1,0,subok=True)
    """.split(),  # noqa: SIM905
)
def test_subclasses_are_kept_where_numpy_keeps_them(source, priority):
    def is_kept(xp):
        kind = type("Kind", (xp.ndarray,), {"__array_priority__": priority})
        a = xp.ones((2, 2), "uint8").view(kind)
        with ignoring_numpys_own_warnings(xp):
            return type(eval(f"xp.{source}", {"xp": xp, "a": a})) is kind

    assert is_kept(gpuarray) == is_kept(numpy)
