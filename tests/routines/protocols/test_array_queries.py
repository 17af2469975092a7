import warnings

import numpy
import pytest

import gpuarray
from support.arrays import NUMPY, assert_expression, expressions


@expressions("""
    [(xp.shares_memory(d[::2], x), xp.may_share_memory(d[::2], x)) for x in (d, d[1::2], d[5:], i)]
    xp.shares_memory(f[:, 0], f[:, 1]), xp.shares_memory(f.T[::-1], f[1])
    xp.shares_memory(d, d[:0])
    xp.shares_memory(z.real, z.imag), xp.shares_memory(z.imag, z.view('u1')[7:8])
    xp.shares_memory(d, d[0]), xp.shares_memory(d, [d]), xp.may_share_memory(d, np.ones(3))
    xp.shares_memory(d[::2], d[1::2], 0)
    xp.may_share_memory(d[::2], d[1::2], max_work=-1)
    h = np.ones(3); xp.shares_memory(h, h[1:])
    xp.shares_memory(d, d, max_work=-3)
    xp.require(f) is f, xp.require(f, 'f4', ['C', 'A', 'w']) is f, xp.require(f, 'f8', 'F')
    xp.require(f.T, None, ['OWNDATA']), xp.require(f[0], None, 'O').flags.owndata, xp.require([1])
    xp.require(xp.broadcast_to(d, (2, 6)), None, 'W').flags.writeable
    xp.require(f[:, ::2], None, 'C')
    a = xp.zeros(17, 'u1')[1:].view('f8'); a.flags.aligned, xp.require(a, None, 'A').flags.aligned
    xp.require(f, None, 'CF')
    xp.require(f, None, 'X')
    xp.asarray_chkfinite(f) is f, xp.asarray_chkfinite([1, 2], 'f4'), xp.asarray_chkfinite(d[:0])
    xp.asarray_chkfinite([1, xp.inf])
    xp.asarray_chkfinite(z * xp.nan)
    xp.common_type(f), xp.common_type(f, i), xp.common_type(z, d), xp.common_type(f.astype('f2'))
    xp.common_type(b)
    [xp.min_scalar_type(x) for x in (300, -1.5, i, xp.array(-200), i[0], [f[0], f[1]])]
    xp.iterable(d), xp.iterable(d[0]), xp.iterable(d[0, ...]), xp.iterable(3), xp.iterable('a')
    xp.array2string(f / 3, 20, 2, separator=', ', prefix='x = ', sign='+')
    xp.array2string(d[0, ...])
    xp.array2string(xp.arange(50).reshape(5, 10), threshold=9, edgeitems=1)
    xp.array2string(xp.arange(2000), threshold=5000), xp.array2string(xp.arange(2000.))
    xp.array2string(i, formatter={'int': hex}), xp.array2string(np.ones(2), floatmode='fixed')
    xp.array_repr(f / 3, precision=2), xp.array_repr(xp.ones(2000, 'f4'), 30)
    xp.array_repr(np.ones(1))
    xp.array_str(d * 1e-9, suppress_small=True), xp.array_str(xp.arange(2000), 12)
    xp.array([[1, 2]], ndmax=2), xp.array(f, ndmax=1)  # 2.4
    xp.array([[1, 2]], ndmax=1)  # 2.4
    xp.array([d], ndmax=1)  # 2.4
    xp.array([1], ndmin=2, ndmax=1)  # 2.4
    xp.zeros_like(f, 'i4', 'F', True, (3, 4)), xp.full_like(f, 2, None, 'K', False, 3)
""")
def test_functions_give_numpys_answers(source):
    assert_expression(source)


def test_asking_about_memory_does_not_export_it():
    a = gpuarray.ones(4)
    assert gpuarray.shares_memory(a, a[1:])
    a.resize(8)  # which refuses memory whose address has left the library


def test_a_search_that_is_cut_short_says_so():
    whole = gpuarray.zeros(192_163_377 // 1000, "u1")
    a = gpuarray.ndarray((9, 9, 9), "u1", whole, 0, (3667, 6111, 8556))
    b = gpuarray.ndarray((9, 9), "u1", whole, 6402, (1223, 1224))
    with pytest.raises(numpy.exceptions.TooHardError):
        gpuarray.shares_memory(a, b, max_work=1)


def test_isfortran_excludes_c_order_and_warns_when_numpy_does():
    a = gpuarray.ones((2, 3))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert [gpuarray.isfortran(each) for each in (a, a.T, a[0])] == [False, True, False]
    assert [w.category for w in caught] == [DeprecationWarning] * 3 * (NUMPY >= (2, 6))
