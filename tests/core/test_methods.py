import inspect
import typing

import numpy
import pytest

import gpuarray
from support.arrays import DTYPES, assert_expression, assert_like_numpy, expressions, pair


@expressions("""
    f.sort(); f
    f.T[::-1].sort(axis=0, kind='stable'); f
    f.sort(axis=None)
    d.setflags(write=False); d.sort()
    d.partition(2); d[2], xp.sort(d[:2]), xp.sort(d[3:])
    d[d.argpartition(2)[2]]
    b.choose([d, i]), b.choose(d, i), (u % 5).choose([1, 2], mode='clip')
    f.trace(), f.trace(1, dtype='f8'), f[None].trace(0, 1, 2), b.reshape(2, 3).trace(-5)
    f.trace(out=d[0, ...]); d
    d.trace()
    f.T.flat[1:4], f.flat[2]
    d + f.T.flat, xp.add(f.flat, 1), xp.array(f.T.flat, 'i4'), xp.array([f.flat]), d == f.flat
    f.T.flat = [1, 2]; f
    d.getfield('i4', 4), z.getfield('f4'), f.T.getfield('u2', offset=1)
    d.getfield('i4', 5)
    d.getfield('i4', -1)
    f.getfield('f8')
    z.setfield(7, 'f4', 4); z
    d[0].byteswap(), xp.isscalar(d[0].byteswap())
    d[0].byteswap(True)
    i[::2].byteswap(True); i
    z.byteswap(inplace=True) is z, z.view('u4')
    d.setflags(write=False); d.byteswap(True)
    d.setflags(align=True, uic=False)
    d.setflags(uic=True)
    f.flags.num, f.T.flags.num, f.flags.carray, f.T.flags['FA'], f.flags['X'], repr(f.flags)
    a = f.copy(); a.resize(3, 3); a
    a = f.copy('F'); a.resize((2, 2, 1, 1, 2)); a.resize((3, 2, 1, 1, 1, 1)); a
    a = f.copy(); a.resize(0); a.resize(2); a
    a = f.copy(); a.resize(()); a.resize(); a
    a = f[:]; a.resize(3, 2); a
    a = f[:]; a.resize(7)
    a = f[:, ::2]; a.resize(4)
    a = f.copy(); v = a[0]; a.resize(7)
    a = f.copy(); same = a; a.resize(7)
    a = f.copy(); same = a; a.resize(7, refcheck=False); same
    a = f.copy(); a.resize(-1)
    xp.ndarray[int, int, int]
""")
def test_methods_give_numpys_answers(source):
    assert_expression(source)


@pytest.mark.parametrize("dtype", DTYPES)
def test_byteswap_reverses_the_bytes_of_each_number(dtype):
    operand = pair((3, 1, 4), dtype)
    for view in (lambda a: a, lambda a: a.T, lambda a: a[::-1, :, 1::2], lambda a: a[:0]):
        assert_like_numpy(lambda xp, a, v=view: v(a).byteswap().ravel("K").view("u1"), operand)


def test_views_keep_the_old_memory_when_resize_is_forced():
    a = gpuarray.arange(4)
    view = a[2:]
    a.resize(2, refcheck=False)
    assert (a.tolist(), view.tolist()) == ([0, 1], [2, 3])


def test_resize_refuses_memory_whose_pointer_is_held():
    a = gpuarray.arange(4)
    pointer = a.data
    with pytest.raises(ValueError, match="referenced"):
        a.resize(8)
    del pointer
    a.resize(8)
    assert a.size == 8


def test_the_spread_methods_take_a_correction():
    host, device = pair(9, "float64")
    assert float(device.std(correction=1)) == pytest.approx(host.std(ddof=1))
    assert float(device.var(correction=2)) == pytest.approx(host.var(ddof=2))


def test_alignment_cannot_be_denied():
    with pytest.raises(ValueError, match="address"):
        gpuarray.ones(2).setflags(align=False)


def test_the_class_can_be_subscripted():
    assert typing.get_origin(gpuarray.ndarray[typing.Any, numpy.dtype]) is gpuarray.ndarray


def test_tofile_writes_what_numpy_reads(tmp_path):
    host, device = pair((2, 3))
    device.T.tofile(tmp_path / "a")
    assert numpy.fromfile(tmp_path / "a", host.dtype).tolist() == host.T.ravel().tolist()


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "var", "std"])
def test_a_written_signature_lists_what_the_method_takes(name):
    a = gpuarray.arange(1.0, 4.0)
    parameters = inspect.signature(getattr(a, name)).parameters
    defaults = {key: each.default for key, each in parameters.items() if each.default is not ...}
    assert getattr(a, name)(**defaults).item() == pytest.approx(getattr(a.get(), name)())


def test_conjugate_takes_an_out():
    for values in ([1j, 2], [True, False]):
        a = gpuarray.array(values)
        out = gpuarray.empty_like(a)
        assert a.conj(out) is out
        assert out.tolist() == a.get().conj().tolist()


def test_an_array_matches_a_sequence_pattern():
    match gpuarray.arange(4).reshape(2, 2):
        case [[_, second], last]:
            assert (second.item(), last.tolist()) == (1, [2, 3])
        case _:
            pytest.fail("the array was not taken for a sequence")


@pytest.mark.parametrize("name", ["real", "imag", "flat"])
def test_an_attribute_cannot_be_deleted(name):
    with pytest.raises(AttributeError, match="cannot delete"):
        delattr(gpuarray.ones(2), name)


@pytest.mark.parametrize("order", "CF")
def test_new_axes_of_extent_one_get_numpys_strides(order):
    for shape in ((3, 2, 1, 1), (1, 6), (1, 2, 1, 3, 1), None):
        found, expected = (
            xp.zeros(12)[::2].reshape(shape, order=order) for xp in (gpuarray, numpy)
        )
        assert found.strides == expected.strides


def test_the_constructor_takes_one_stride_as_an_integer():
    buffer = gpuarray.arange(5)
    assert gpuarray.ndarray(3, int, buffer=buffer, offset=32, strides=-16).tolist() == [4, 2, 0]
