"""Each case runs with the same subclass built on NumPy's array and on ours."""

import abc
import copy
import weakref

import numpy
import pytest

import gpuarray
from support.arrays import assert_expression, assert_same, expressions


def tagged_class(xp):
    class Tagged(xp.ndarray):
        def __new__(cls, values, tag):
            self = xp.asarray(values).view(cls)
            self.tag = tag
            return self

        def __array_finalize__(self, source):
            self.tag = getattr(source, "tag", None)

    return Tagged


def outcome(xp, source):
    Tagged = tagged_class(xp)

    class Strong(Tagged, abc.ABC):
        __array_priority__ = 5

    plain = xp.arange(6.0).reshape(2, 3)
    names = {"xp": xp, "Tagged": Tagged, "p": plain, "t": Tagged(plain + 1, "t")}
    names |= {"s": Strong(plain + 2, "s"), "z": Tagged(plain * 1j, "z")}
    return eval(f"[{source}]", names)


@expressions("""
    t[0], t[:, ::2], t[None], t[0, 0], t[0, 0, ...], t.T, t.mT, t.reshape(-1), t.T.reshape(-1)
    t.ravel(), t.flatten(), t.swapaxes(0, 1), t[None].squeeze(), t.diagonal(), t.transpose()
    t.copy(), t.astype('f4'), t.astype('f4', subok=False), t.astype(float, 'K', 'no', False, False)
    t.view(), t.view('i8'), t.view(xp.ndarray), p.view(Tagged), t.view('i8', type=type(s))
    z.real, z.imag, t.real, z.conj(), t.byteswap(), t.getfield('i4', 4), next(iter(t))
    t + 1, 1 + t, t + p, p + t, t + s, s + t, -t, abs(t), t**2, 2**t, t > p, p < t, t + [1, 2, 3]
    *divmod(t, 2), xp.sin(t), xp.add(p, t), xp.add(t, 1, subok=False), t[0, 0, ...] + 1
    xp.add(p, 1, out=t), xp.add(t, 1, out=p), xp.where(t > 2, t, s), t.clip(2, 4), t.__iadd__(p)
    t.sum(), t.sum(0), t.max(1), t.mean(), t.std(0), t.any(), t.cumsum(), t.sum(0, out=p[0])
    t.argmax(), t.argmin(0), t.trace(), xp.sum(t, 0), xp.prod(t), xp.mean(t, 1)
    xp.add.reduce(t), xp.add.reduce(t, None), xp.add.accumulate(t, 1), xp.add.outer(t, p)
    xp.add.reduceat(t, [0, 1]), xp.add.reduce(t, 0, None, p[0]), xp.add.reduce(p, out=t[0])
    t[[1, 0]], t[t > 2], t.take([1]), t.repeat(2), t.argsort(), t.compress([True]), *t.nonzero()
    xp.asarray(t), xp.asanyarray(t), xp.asanyarray(t, 'f4'), xp.array(t), xp.ascontiguousarray(t)
    xp.array(t, subok=True, ndmin=3), xp.copy(t), xp.copy(t, subok=True), xp.astype(t, 'f4')
    xp.zeros_like(t), xp.ones_like(t, subok=False), xp.full_like(t, 2, shape=4)
    xp.require(t, 'f4'), xp.require(t, None, 'E'), xp.require(t, None, 'F'), xp.asarray_chkfinite(t)
    xp.reshape(t, 6), xp.transpose(t), xp.flip(t), xp.atleast_3d(t), xp.expand_dims(t, 0)
    __import__('copy').copy(t), __import__('copy').deepcopy(t)
""")
def test_results_have_numpys_class_and_attributes(source):
    pairs = zip(outcome(gpuarray, source), outcome(numpy, source), strict=True)
    for place, (ours, theirs) in enumerate(pairs):
        assert_same(ours, theirs, rtol=1e-14)
        name = "ndarray" if numpy.isscalar(theirs) else type(theirs).__name__
        assert type(ours).__name__ == name, place
        assert getattr(ours, "tag", "none") == getattr(theirs, "tag", "none"), place
        assert gpuarray.isscalar(ours) == numpy.isscalar(theirs), place


@expressions("""
    repr(t), str(t), repr(t.astype('f4')), repr(t.sum()), repr(t[:0]), xp.array_repr(t, 20)
    repr(Tagged(xp.arange(3000).reshape(30, 100), 1)), repr(Tagged(xp.ones(2000, 'f4') / 3, 1))
    t[1:].base is t, t[1:][1:].base is t, p.view(Tagged).base is p, t.copy().base is None
    xp.asarray(t).base is t, xp.asanyarray(t) is t, t.copy().flags.owndata, t.view('i8').base is t
""")
def test_text_and_bases_are_numpys(source):
    assert outcome(gpuarray, source) == outcome(numpy, source)


@pytest.mark.parametrize("xp", [numpy, gpuarray])
def test_a_subclass_can_call_the_constructor_from_its_own(xp):
    seen = []

    class Labelled(xp.ndarray):
        def __new__(cls, label, shape, buffer=None, offset=0):
            self = super().__new__(cls, shape, "i4", buffer, offset, None, "C")
            self.label = label
            return self

        def __array_finalize__(self, source):
            seen.append(source)

    whole = xp.arange(6, dtype="i4")
    a = Labelled("x", (2, 2), whole, 8)
    assert (a.label, a.tolist(), seen) == ("x", [[2, 3], [4, 5]], [None])
    assert a.base is whole
    assert type(a[0]) is Labelled
    assert seen[-1] is a


@pytest.mark.parametrize("xp", [numpy, gpuarray])
def test_array_wrap_gets_the_context_and_decides_the_result(xp):
    class Spy(xp.ndarray):
        def __array_wrap__(self, array, context=None, return_scalar=False):
            return array.tolist(), context, return_scalar

    a = xp.ones(2).view(Spy)
    values, (function, operands, place), is_scalar = xp.modf(a)[1]
    assert (values, function, place, is_scalar) == ([1, 1], xp.modf, 1, False)
    assert operands[0] is a
    assert a.sum() == (2, None, True)


def test_a_scalar_viewed_as_a_subclass_is_a_copy():
    scalar = gpuarray.ones(2).sum()
    viewed = scalar.view(tagged_class(gpuarray))
    viewed += 1
    assert (scalar.item(), viewed.item()) == (2, 3)


def test_an_old_array_wrap_still_works_with_a_warning():
    class Old(gpuarray.ndarray):
        def __array_wrap__(self, array):
            return "wrapped"

    with pytest.warns(DeprecationWarning, match="return_scalar"):
        assert -gpuarray.ones(2).view(Old) == "wrapped"


@expressions("""
    xp.ndarray(2, 'i4', buffer=i, offset=8)
    xp.ndarray((2, 2), 'i4', i, 4, (8, 4))
    xp.ndarray((2, 3), 'i4', i, 0, None, 'F')
    xp.ndarray(3, buffer=d, offset=16, strides=(-8,))
    xp.ndarray(3, buffer=d, offset=40)
    xp.ndarray(3, buffer=d[::2])
    xp.ndarray(3, buffer=d[2:], strides=(-8,))
    xp.ndarray(3, float, d, buffer=d)
    xp.ndarray(3, colour='red')
    d.setflags(write=False); xp.ndarray(3, buffer=d).flags.writeable
    d.view(type=int)
    d.view(xp.ndarray, xp.ndarray)
    xp.add(d, d, subok=1)
""")
def test_the_constructor_and_view_take_numpys_arguments(source):
    assert_expression(source)


def test_a_buffer_may_be_a_pointer_but_never_host_memory():
    whole = gpuarray.arange(4.0)
    assert gpuarray.ndarray(2, buffer=whole.data, offset=16).tolist() == [2, 3]
    with pytest.raises(TypeError):
        gpuarray.ndarray(2, buffer=whole, offset=-8)
    with pytest.raises(TypeError):
        gpuarray.ndarray(2, buffer=numpy.ones(2))
    with pytest.raises(TypeError, match="get"):
        whole.view(numpy.ndarray)


def test_converting_back_and_forth_builds_no_chain_of_bases():
    Tagged = tagged_class(gpuarray)
    root = gpuarray.zeros(9)
    t = Tagged(root, "t")
    early = None
    for _ in range(5):
        t = Tagged(t, "t")
        early = early or weakref.ref(t.base)
    assert early() is None
    assert t.base.base is root


@pytest.mark.parametrize(
    "arguments", [(), (-1,), ((2,) * 6, "U1"), ((2,) * 6, float, None, (8,)), ((2**40,) * 5,)]
)
def test_a_failed_constructor_leaves_an_empty_array_for_del(arguments):
    seen = []

    class Logged(gpuarray.ndarray):
        def __del__(self):
            seen.append((self.tolist(), self.data.ptr, self.device))

    with pytest.raises((TypeError, ValueError)):
        Logged(*arguments)
    assert seen == [([], 0, gpuarray.cuda.Device())]


def test_replaced_methods_get_only_what_numpy_passes():
    class Narrow(gpuarray.ndarray):
        def squeeze(self):
            return super().squeeze()

        def reshape(self, shape, order="C"):
            return super().reshape(shape, order=order)

        def copy(self):
            return copy.deepcopy(self)

        def fill(self):
            gpuarray.copyto(self, 7)

    a = gpuarray.ones((1, 4)).view(Narrow)
    results = gpuarray.squeeze(a), gpuarray.reshape(a, (2, 2)), a.copy(), copy.copy(a)
    assert [each.shape for each in results] == [(4,), (2, 2), (1, 4), (1, 4)]
    assert {type(each) for each in results} == {Narrow}
    a.fill()
    assert (a + gpuarray.ones_like(a)).tolist() == [[8] * 4]
