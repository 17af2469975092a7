import numpy
import pytest
from hypothesis import given, settings

import gpuarray
from gpuarray._routines.indexing import choosing
from support.arrays import assert_expression, assert_like_numpy, expressions, pair, pairs


@settings(max_examples=80)
@given(pairs())
def test_the_positions_of_nonzero_elements_are_numpys(p):
    assert_like_numpy(lambda xp, a: (xp.flatnonzero(a), xp.argwhere(a), xp.extract(a, a)), p)
    if p.host.ndim:
        assert_like_numpy(lambda xp, a: (xp.nonzero(a), xp.where(a)), p)


@expressions("""
    xp.nonzero([0, np.nan, -0.0, np.inf]), xp.nonzero([0j, 1j])
    u.view(bool).nonzero(), b[1:].nonzero()
    xp.nonzero(d[0])  # 2.1
    xp.compress(b, d), xp.compress([0, 2], f, 0), f.compress(b[:2], 1)
    xp.compress(b, f.T), xp.compress([], d)
    xp.compress([1] + [0] * 9, d), xp.compress([1], d[0]), xp.extract(True, 5), xp.extract(f, i)
    o = xp.zeros((2, 1), 'f4'); xp.compress([0, 1], f, 1, o) is o, o
    xp.compress(xp.ones(7), d)
    xp.compress(f, d)
    xp.compress(True, d)
    xp.compress(b, d, 1)
    xp.place(d, b, [1, 2]); xp.place(f.T, i > 0, [[7, 8, 9]]); xp.place(i, [1, 0] * 3, 2.5); d, f, i
    xp.place(z, b, xp.arange(9))
    xp.place(d, d > 99, []); xp.place(z, b, xp.arange(9, dtype='i1')); d, z
    xp.place(d, d < 99, []); d
    xp.place(d, b[:2], 1); d
    xp.place(i, b, d); i
    xp.place([1], [True], 1)
    xp.putmask(d, b, [1, 2, 3, 4]); xp.putmask(f.T, b, xp.arange(9, dtype='i1')); d, f
    xp.putmask(i, u, 2.5); i
    xp.putmask(d, b, []); xp.putmask(z, z.real > 0, z**2); d, z
    xp.putmask(d, b[:2], 1); d
    xp.putmask(i, b, d); i
    xp.choose(i % 3, [d, 1, u]), xp.choose(b, [2, 3.5]), xp.choose(1, [1, 2])
    xp.choose([[0], [1]], f)
    xp.choose(i, [d, -d], mode='wrap'), xp.choose(i, d, mode='clip'), xp.choose(f.T > 0, (f.T, 2.0))
    xp.choose(b, [np.int8(1), 300])  # before 2.6
    xp.choose(i[:0], [1]), xp.choose([0, 1], [[1, 2], f[0, :2]])
    xp.choose(b, [d, d[::-1]], out=d) is d, xp.choose(b, [d, 1], out=i), d
    xp.choose(b, [1, 2], out=d[:2])
    xp.choose(b[0], [1, 2], xp.array(0)), xp.take(d[0], 0, out=xp.array(0.0))
    xp.choose([-1], [1, 2])
    xp.choose([2], [1, 2])
    xp.choose(d, [1, 2])
    xp.choose([1.0], [1, 2])
    xp.choose(b, [])
    xp.choose(b, 5)
    xp.choose(b, [f, d])
    xp.select([d > 1, d > 0], [i, u]), xp.select([b], [u], 300), xp.select([f.T > 0], [f.T], np.nan)
    xp.select([True], [1]), xp.select([b], [True], False), xp.select([b], [1], f[:, :1])
    xp.select(f > 0, f), xp.select([[True, False]], [[1, 2]], d[0]), xp.select([b[:0]], [1j])
    xp.select([], [])
    xp.select([i], [d])
    xp.select([b], [d, d])
    xp.select([b], [f])
""")
def test_matches_numpy(source):
    assert_expression(source)


def test_choose_takes_more_choices_than_numpy():
    chosen = gpuarray.choose(gpuarray.array([99, 0, 70]), [2 * n for n in range(100)])
    assert chosen.tolist() == [198, 0, 140]


@pytest.mark.parametrize("mode", ["wrap", "clip"])
def test_choices_too_large_for_a_table_give_the_same(monkeypatch, mode):
    monkeypatch.setattr(choosing, "_SMALL_TABLE", 0)
    assert_like_numpy(
        lambda xp, i, a: xp.choose(i, [a, 2, a[0], numpy.ones((4, 1), "i1")], mode=mode),
        pair((4, 5), "int8"),
        pair((4, 5)),
    )
