"""Objects that stand for an array through `__array__`, and NumPy's scalar types on ours."""

import collections

import numpy
import pytest

import gpuarray
from support.arrays import DTYPES, assert_same, expressions, pair


class Holder:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


@expressions("""
    xp.asarray(w), xp.asarray(w, 'f4'), xp.asfortranarray(w), xp.array(w, ndmin=3)
    xp.array([w, w]), xp.array([[w], [a]], 'i2'), xp.array(deque([w, a])), xp.full((2, 2, 3), w)
    a + w, w - a, xp.sin(w), xp.sum(w, 0), xp.where(a > 2, w, 0), xp.concatenate([w, a])
    xp.zeros_like(w), xp.transpose(w), xp.sort(w), xp.geomspace(Holder(a + 1), [a[0, 1]], 2)
    xp.asarray(xp.poly1d(a[1])), xp.array([xp.poly1d(a[1])] * 2, 'f4'), xp.array(a.T.flat)
    a.__setitem__((slice(None), slice(None, None, -1)), w) or a
    a.__setitem__([1, 0], w) or a
    a[Holder(a > 1)], a[0, Holder(k)], xp.take(a, Holder(k)), xp.repeat(a, Holder(k), 0)
    xp.digitize(a, Holder(k)), xp.percentile(a, Holder(k)), xp.add.reduceat(a, Holder(k))
""")
def test_a_holder_of_an_array_is_an_input(source):
    def outcome(xp):
        a = xp.arange(6.0).reshape(2, 3)
        names = {"xp": xp, "a": a, "w": Holder(a), "Holder": Holder, "deque": collections.deque}
        return eval(f"[{source}]", names | {"k": xp.arange(2)})

    for found, expected in zip(outcome(gpuarray), outcome(numpy), strict=True):
        numpy.testing.assert_allclose(found.get(), expected, rtol=1e-14, strict=True)


def test_only_array_copies_what_is_held():
    a = gpuarray.arange(4.0)
    assert gpuarray.asarray(Holder(a)) is gpuarray.array(Holder(a), copy=False) is a
    assert gpuarray.shares_memory(Holder(a), a)
    assert not gpuarray.shares_memory(gpuarray.array(Holder(a)), a)
    polynomial = gpuarray.poly1d([1, 2])
    assert gpuarray.asarray(polynomial) is polynomial.coeffs
    with pytest.raises(ValueError, match="copy=False"):
        gpuarray.array(Holder(a), "f4", copy=False)


def test_a_held_subclass_is_kept_only_on_request():
    class Sub(gpuarray.ndarray):
        pass

    held = Holder(gpuarray.ones(2).view(Sub))
    assert type(gpuarray.asanyarray(held)) is Sub
    assert type(gpuarray.asarray(held)) is gpuarray.ndarray


def test_questions_and_downloads_see_through_holders():
    a = gpuarray.ones((2, 3), complex)
    for value in (Holder(a), collections.deque(a), [Holder(a[0]), a[1]]):
        assert (gpuarray.shape(value), gpuarray.size(value, 1)) == ((2, 3), 3)
        assert gpuarray.iscomplexobj(value)
        assert gpuarray.min_scalar_type(value) == "complex128"
        assert gpuarray.asnumpy(value).tolist() == a.tolist()
    assert gpuarray.shape(a.flat) == (6,)


@pytest.mark.parametrize("value", [Holder([1]), [Holder(None)]])
def test_a_holder_of_no_array_is_refused(value):
    with pytest.raises(ValueError, match="must return an array"):
        gpuarray.array(value)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_scalar_type_converts_a_scalar(dtype):
    kind = numpy.dtype(dtype).type
    for value in (numpy.float32(2.75), numpy.int64(7), numpy.True_):
        assert repr(kind(gpuarray.array(value)[()])) == repr(kind(value))
    with pytest.raises(TypeError, match="astype"):
        kind(gpuarray.ones(2))


def test_numpy_cannot_convert_a_scalar_without_a_numeric_dtype():
    scalar = gpuarray.ones(2).sum()
    for arguments in ((scalar,), ([scalar],), (scalar, object)):
        with pytest.raises(TypeError, match="never downloaded"):
            numpy.asarray(*arguments)


def test_a_list_of_scalars_is_cast_on_the_device(monkeypatch):
    host, device = pair((3,), "f8")
    asked = []
    convert = gpuarray._core.array_likes.for_scalar_type

    def watched(*arguments):
        asked.append(convert(*arguments))
        return asked[-1]

    monkeypatch.setattr(gpuarray._core.array_likes, "for_scalar_type", watched)
    assert_same(gpuarray.array(list(device), "f4"), host.astype("f4"))
    assert not asked
    numpy.float32(device[0])
    assert len(asked) == 1


def test_a_dtype_does_not_let_numpy_download_a_0d_array():
    with pytest.raises(TypeError, match="never downloaded implicitly"):
        numpy.asarray(gpuarray.array(1.5), "f4")
