import operator

import numpy
import pytest

import gpuarray
from gpuarray.lib.array_utils import byte_bounds
from gpuarray.lib.mixins import NDArrayOperatorsMixin
from gpuarray.lib.stride_tricks import as_strided
from support.arrays import assert_expression, assert_same, expressions


@expressions("""
    s(d, (4, 3), (8, 8)), s(d[5:], (3,), (-16,)), s(d, (2, 3)), s(f.T), s(d[0])
    s([1, 2], (2,), (0,))
    s(d[2:4], (4,), (8,)), s(d, (0, 9), (800, 800)), s(d, strides=[0])
    s(d, (2,), (24,))[1] = 7; d
    s(d).flags.writeable, s(d, writeable=False).flags.writeable, s(d).flags.owndata
    s(xp.broadcast_to(d, 6)).flags.writeable
    s(d, (2, 2), (8,))
    s(d, (-1,), (8,))
    s(d[1:], (5,), (8,), check_bounds=True)  # 2.5
    s(d[1:], (6,), (8,), check_bounds=True)  # 2.5
    w(d, 3), w(f, (2, 2)), w(f.T, 2, 0), w(d[::-1], (2, 3), (0, 0)), w(d, 0), w(d, 6)
    w(d, 2).flags.writeable, w(d, 2, writeable=True).flags.writeable
    w(d, 7)
    w(d, -1)
    w(f, 2)
    w(f, (2, 2), 0)
    w(f, 2, 2)
    xp.lib.array_utils.normalize_axis_tuple((-1, 0), 3), xp.lib.NumpyVersion("2.1.0") > "2.0.9"
""")
def test_calls_give_what_numpy_does(source):
    names = "s, w = xp.lib.stride_tricks.as_strided, xp.lib.stride_tricks.sliding_window_view"
    assert_expression(f"{names}; {source}")


@pytest.mark.parametrize("check_bounds", [None, False, True])
@pytest.mark.parametrize(("extent", "stride"), [(6, 8), (3, -8), (2, 33), (5, 2**62)])
def test_a_view_outside_the_allocation_is_refused(extent, stride, check_bounds):
    with pytest.raises(ValueError, match="out of bounds"):
        as_strided(gpuarray.zeros(6)[1:], (extent,), (stride,), check_bounds=check_bounds)


@pytest.mark.parametrize("key", [numpy.s_[:], numpy.s_[::-2, 1:], numpy.s_[1, ::3]])
def test_byte_bounds_lie_where_numpys_do(key):
    host, device = numpy.zeros((4, 5)), gpuarray.zeros((4, 5))
    expected = [end - host.ctypes.data for end in numpy.lib.array_utils.byte_bounds(host[key])]
    assert [end - device.data.ptr for end in byte_bounds(device[key])] == expected


class Boxed(NDArrayOperatorsMixin):
    def __init__(self, value):
        self.value = value

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        if "out" in options:
            options["out"] = tuple(each.value for each in options["out"])
        return Boxed(getattr(ufunc, method)(*(getattr(x, "value", x) for x in inputs), **options))


BINARY = "lt le eq ne gt ge add sub mul truediv floordiv mod pow lshift rshift and_ xor or_"


@pytest.mark.parametrize("function", [divmod, *operator.attrgetter(*BINARY.split())(operator)])
def test_the_mixin_sends_operators_through_ufuncs(function):
    host, boxed = numpy.arange(1, 5), Boxed(gpuarray.arange(1, 5))
    assert_same(function(boxed, 2).value, function(host, 2))
    assert_same(function(2, boxed).value, function(2, host))
    assert_same(function(boxed.value, boxed).value, function(host, host))


def test_the_mixin_has_unary_and_in_place_operators():
    values = gpuarray.arange(3)
    boxed = Boxed(values)
    boxed -= 1
    host = numpy.arange(3) - 1
    assert_same((values, abs(boxed).value, (~boxed).value), (host, abs(host), ~host))


def test_the_mixin_defers_to_a_class_that_refuses_ufuncs():
    class Refusing:
        __array_ufunc__ = None

        def __radd__(self, other):
            return "mine"

    assert Boxed(1) + Refusing() == "mine"
