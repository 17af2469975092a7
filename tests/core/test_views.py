import numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from support.arrays import DTYPES, assert_expression, assert_like_numpy, expressions, pairs


def assert_views_alike(function, p):
    """The result must also be a view exactly where NumPy's is."""
    result = assert_like_numpy(function, p)
    if result is not None and result.size:
        is_view = numpy.shares_memory(function(numpy, p.host), p.host)
        assert (result.base is p.device.base) == is_view


@st.composite
def factorisations(draw, size):
    extents = []
    for _ in range(draw(st.integers(0, 4))):
        extents.append(draw(st.sampled_from([n for n in range(1, 13) if size % n == 0])))
        size //= extents[-1]
    return draw(st.permutations([*extents, draw(st.sampled_from([size, size, -1, size + 1]))]))


@settings(max_examples=400)
@given(st.data(), pairs(dtype="int16"), st.sampled_from("CFA"))
def test_reshape_is_numpys(data, p, order):
    shape = data.draw(factorisations(p.host.size))
    assert_views_alike(lambda xp, a: a.reshape(shape, order=order), p)


@settings(max_examples=400)
@given(pairs(dtype="int16"), st.sampled_from("CFAK"))
def test_ravel_and_flatten_are_numpys(p, order):
    assert_views_alike(lambda xp, a: a.ravel(order), p)
    assert_views_alike(lambda xp, a: a.flatten(order), p)


@given(st.data(), pairs())
def test_transposes_are_numpys(data, p):
    axes = data.draw(st.permutations(range(p.host.ndim)))
    one, other, offset = data.draw(st.tuples(*[st.integers(-3, 3)] * 3))
    assert_views_alike(lambda xp, a: a.transpose(axes), p)
    assert_views_alike(lambda xp, a: xp.swapaxes(a, one, other), p)
    assert_views_alike(lambda xp, a: xp.moveaxis(a, one, other), p)
    assert_views_alike(lambda xp, a: xp.moveaxis(a, axes[:2], axes[-2:]), p)
    assert_views_alike(lambda xp, a: xp.expand_dims(a, (one, other)), p)
    assert_views_alike(lambda xp, a: xp.flip(a, one), p)
    assert_views_alike(lambda xp, a: xp.squeeze(a), p)
    assert_views_alike(lambda xp, a: a.squeeze(one), p)
    assert_views_alike(lambda xp, a: a.diagonal(offset), p)
    if p.host.ndim > 2:
        assert_views_alike(lambda xp, a: xp.diagonal(a, offset, one, other), p)


@settings(max_examples=200)
@given(pairs(), st.sampled_from(DTYPES[1:]))
def test_view_reads_the_same_bytes(p, dtype):
    assert_views_alike(lambda xp, a: a.view(dtype), p)


@expressions("""
    f.reshape(3, 2), f.reshape([6]), f.reshape(np.array([1, -1])), xp.reshape(f, (3, 2), 'F')
    d[:1].reshape(()), d[:0].reshape(3, 0, 2), d[:0].reshape(-1, 4)
    d.reshape((1,) * 31 + (6,)).T.copy()
    d.reshape()
    d.reshape(-1, -1)
    d.reshape(4, -1)
    d.reshape(2.0, 3)
    d.reshape(6, order='K')
    d[:0].reshape(0, -1)
    d[:0].reshape(0, 2**62, 2**62)
    d.reshape(2**63 - 1, 2**63 - 1, 6)
    d.reshape(2**70)
    f.T.reshape(6, copy=False)  # 2.1
    f.reshape(6, copy=True)[0] = 9; f.reshape(6, copy=False)[1] = 9; f  # 2.1
    f.transpose(), f.transpose(None), f.transpose(1, 0), f.transpose(np.array([-1, 0]))
    d.transpose(0)
    xp.transpose([[1, 2]]), xp.permute_dims(f, (1, 0)), xp.matrix_transpose(f), xp.ravel(3)
    f.transpose(0)
    f.transpose(0, 0)
    f.transpose(0, 2)
    f.transpose(0.0, 1.0)
    f.transpose(range(100))
    f[None].squeeze((0, 0))
    f[None, :, None].squeeze((0, -2)), d[0, ...].squeeze(0)
    xp.moveaxis(f, (0, 1), 0)
    f.diagonal(2**31 - 1), f.diagonal(-2**31 + 1), xp.flip(f), xp.flip(d[0, ...])
    f.diagonal()[0] = 1; f
    f.view()[0] = 1; f.view('i4')[1] = 0; f
    xp.broadcast_to(d, (2, 6)), xp.broadcast_to(1, 3), xp.broadcast_to(d[:1], (0,))
    xp.broadcast_to(d, (6, 2))
    xp.broadcast_to(f, 3)
    xp.broadcast_to(d, (-1, 6))
    xp.broadcast_to(d, (2**62, 6))
    xp.broadcast_to(d, (2, 6))[0] = 1; d
    xp.broadcast_to(d, (2**50, 6)).copy()
    xp.broadcast_arrays(f, d[:3], 2), xp.broadcast_arrays()
    xp.broadcast_arrays(f, d)
    xp.atleast_1d(1, d), xp.atleast_2d(d[0], d, f), xp.atleast_3d(1, d, f, f[None])
    xp.atleast_2d(d)
    xp.real(z), xp.imag(z), xp.real([1j])
""")
def test_matches_numpy(source):
    assert_expression(source)
