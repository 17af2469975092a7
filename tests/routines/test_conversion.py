import numpy
import pytest

import gpuarray
from support.arrays import assert_expression, expressions, pair


@expressions("""
    xp.array(1), xp.array([1, 2.5]), xp.array([[True]]), xp.array([]), xp.array([[], []])
    xp.array(range(3))
    xp.array([1, 2], 'f2'), xp.array(2**63), xp.array(['1.5'], float), xp.array(bytearray(b'ab'))
    xp.array(d, ndmin=3), xp.array(f.T, ndmin=3), xp.array([[1, 2], [3, 4]], order='F')
    xp.array([d, d]), xp.array([d, i]), xp.array([[d[0], 1], (2, f[0, 0])])
    xp.array([f, f], order='F')
    xp.array([f[0, 0], 1.5]), xp.array([u[0], 1]), xp.array([i, np.arange(6), range(6)], 'f4')
    xp.array([d[:0], []]), xp.array([b[0], b[1]]), xp.array([d[0], 2**70], float)
    xp.array([z, z], float)
    xp.array([d, d[:2]])
    xp.array([d, 1])
    xp.array([[1], [2, 3]])
    xp.array([256], 'u1')
    xp.array([1j], float)
    xp.array(d, copy='never')
    xp.array(d, 'f4', copy=False)
    xp.array([1], copy=False)
    xp.asarray(f.T, order='C', copy=False)
    xp.array(d) is d, xp.array(d, copy=None) is d, xp.asarray(d, float) is d, xp.asanyarray(d) is d
    xp.asarray(d, copy=True) is d, xp.ascontiguousarray(f) is f, xp.asfortranarray(d) is d
    xp.ascontiguousarray(f.T), xp.asfortranarray(f, 'f8'), xp.ascontiguousarray(1), xp.copy(f.T)
    xp.copy([1])
    xp.astype(d, 'i2'), xp.astype(d, float, copy=False) is d, xp.astype(d, float) is d
    xp.astype([1], float)
    xp.frombuffer(b'abcdefgh', 'u2', 2, 2), xp.fromiter(range(5), 'f4', 3), xp.fromiter(d, float)
    xp.frombuffer(b'abc', 'u2')
    xp.fromiter(range(2), int, 3)
    xp.copyto(d, i); xp.copyto(f, [1, 2, 3]); d, f
    xp.copyto(u, 7, where=b); xp.copyto(z, 1.5); u, z
    xp.copyto(i, d, 'unsafe', d > 0); i
    xp.copyto(b, b[::-1], where=b); xp.copyto(d, d[None, ::-1]); b, d
    xp.copyto(d, 1, where=False); xp.copyto(f, np.float64(0.1)); d, f
    xp.copyto(i, d)
    xp.copyto(i, 1.5)
    xp.copyto(u, 256)
    xp.copyto(d, f)
    xp.copyto(d, 1, where=i)
    xp.copyto(d, 1, where=b[:2])
    xp.copyto(d, d, 'nonsense')
    xp.copyto([0], 1)
    xp.shape(f), xp.shape([d, d]), xp.shape(1), xp.ndim(f), xp.ndim([[1]]), xp.size(f)
    xp.size(f, 1), xp.size(1)
    xp.iscomplexobj(z), xp.iscomplexobj([z[0], 1]), xp.isrealobj(d), xp.iscomplexobj(1j)
    xp.isscalar(1)
    xp.result_type(u, 1, 'i1'), xp.result_type(f, 1.0), xp.can_cast(i, 'f8')
    xp.can_cast('f8', 'f4', 'same_kind')
    xp.finfo(f.dtype).eps, xp.issubdtype(i.dtype, xp.integer), xp.broadcast_shapes(f.shape, (1,))
""")
def test_matches_numpy(source):
    assert_expression(source)


def test_host_data_is_copied_at_the_call():
    host = numpy.arange(4, dtype=">i4")
    device = gpuarray.asarray(host)
    host[:] = 0
    assert (device.dtype, device.tolist()) == (numpy.dtype("=i4"), [0, 1, 2, 3])


def test_copy_and_order_may_be_given_by_position_as_in_cupy():
    device = pair((2, 3)).device
    assert gpuarray.array(device, None, None) is device
    assert gpuarray.array(device, None, True, "F").flags.fnc


@pytest.mark.parametrize(
    "value", ["text", None, [2**70], {1}, numpy.ma.array([1], mask=True), numpy.zeros(1, "M8[s]")]
)
def test_values_without_a_numeric_dtype_are_refused(value):
    with pytest.raises(TypeError):
        gpuarray.array(value)


def test_a_list_that_holds_itself_is_refused():
    endless = [gpuarray.ones(())]
    endless.append(endless)
    with pytest.raises(ValueError, match="at most 32 axes"):
        gpuarray.array(endless)


def test_asnumpy_takes_device_and_host_data():
    host, device = pair((2, 3))
    for source in (device, host):
        out = numpy.empty_like(host)
        assert gpuarray.asnumpy(source, out=out) is out
        assert gpuarray.asnumpy(source, order="F").flags.fnc
        numpy.testing.assert_array_equal(out, host)
    assert gpuarray.asnumpy([1, 2]).tolist() == [1, 2]


def test_get_array_module_prefers_the_device():
    assert gpuarray.get_array_module(1, numpy.ones(1)) is numpy
    assert gpuarray.get_array_module(numpy.ones(1), gpuarray.ones(1)) is gpuarray


def test_evaluate_takes_only_device_arrays():
    result = gpuarray.ones(2) + 1
    gpuarray.evaluate(result, result[:1])
    assert result.tolist() == [2, 2]
    with pytest.raises(TypeError, match="list"):
        gpuarray.evaluate([result])
