from support.arrays import assert_expression, expressions


@expressions("""
    xp.ix_([0, 1], b, range(2)), xp.ix_([], [True, False], d), xp.ix_(), f[xp.ix_([1, 0], [2, 2])]
    f[xp.ix_([1, 0], [2, 0])] = [[1, 2], [3, 4]]; f
    xp.ix_(f)
    xp.ravel_multi_index((1, 2), (3, 4)), xp.ravel_multi_index((i % 3, 2), (3, 4), order='F')
    xp.ravel_multi_index((i, u, b, i[:, None], [1]), (3, 4, 2, 5, 1), 'wrap')
    xp.ravel_multi_index((i, i), (3, 4), ('clip', 'wrap')), xp.ravel_multi_index((), ())
    xp.ravel_multi_index(i.reshape(2, 3) % 2, [2, 2**61]), xp.ravel_multi_index((i[:0], 0), (0, 4))
    xp.ravel_multi_index((u.reshape(2, 3).T,), 99)
    xp.ravel_multi_index((3, 0), (3, 4))
    xp.ravel_multi_index((-1, 0), (3, 4))
    xp.ravel_multi_index((0, 0), (0, 4), 'wrap')
    xp.ravel_multi_index((0, 0), (-1, 4))
    xp.ravel_multi_index((0, 0), (2**40, 2**40))
    xp.ravel_multi_index((d, 0), (3, 4))
    xp.ravel_multi_index(([], []), (3, 4))
    xp.ravel_multi_index((1,), (3, 4))
    xp.ravel_multi_index((i, i[:2]), (3, 4))
    xp.ravel_multi_index((1, 2), (3, 4), ('wrap',))
    xp.ravel_multi_index((1, 2), (3, 4), order='A')
    xp.unravel_index(5, (2, 3)), xp.unravel_index(u, (4, 1, 5))
    xp.unravel_index(b, 2), xp.unravel_index(0, ())
    xp.unravel_index(u.reshape(2, 3).T, (4, 5), 'F'), xp.unravel_index(i[:0], (0, 2))
    xp.unravel_index([2**62 + 5], (3, 2**61 + 1)), f[xp.unravel_index(f.argmax(), f.shape)]
    xp.unravel_index(6, (2, 3))
    xp.unravel_index([-1], (2, 3))
    xp.unravel_index(1, ())
    xp.unravel_index([0], ())
    xp.unravel_index([], (2,))
    xp.unravel_index(d, (2,))
    xp.unravel_index(u, (0, 2))
    xp.unravel_index(0, (2.0,))
    xp.unravel_index(0, (2,), 'K')
    xp.diag_indices(3), xp.diag_indices(2, 3), xp.diag_indices(0), xp.diag_indices_from(f[:, :2])
    xp.diag_indices_from(f)
    xp.diag_indices_from(d)
    xp.fill_diagonal(f, 9); xp.fill_diagonal(f[:, ::-1], [1, 2, 3]); xp.fill_diagonal(f, []); f
    x = xp.zeros((8, 3)); xp.fill_diagonal(x, d[:2]); x
    x = xp.zeros((8, 3)); xp.fill_diagonal(x, d[:4], True); x
    x = xp.zeros((3, 8)).T; xp.fill_diagonal(x, 1, wrap=True); xp.fill_diagonal(x[:0], 2); x
    x = xp.zeros((3, 3, 3), 'i1'); xp.fill_diagonal(x, 2.5); x
    xp.fill_diagonal(d, 1)
    xp.fill_diagonal(xp.zeros((2, 2, 3)), 1)
""")
def test_matches_numpy(source):
    assert_expression(source)
