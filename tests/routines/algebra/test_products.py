"""`matmul`, `dot` and their kin against NumPy: results, dtypes, memory order and errors."""

import itertools
import os
import pickle
import subprocess
import sys

import numpy
import pytest

import gpuarray
from gpuarray.lib.mixins import NDArrayOperatorsMixin
from gpuarray.testing import assert_same
from support.arrays import DTYPES, assert_expression, assert_like_numpy, expressions, pair, sample

STACK = "s = xp.arange(120.0).reshape(2, 3, 4, 5); "


@expressions("""
    f @ f.T, f.T @ f, f @ f[0], f[:, 0] @ f, d @ d, z @ z, b @ b, u @ u, i @ d
    f @ [1, 2, 3], [[1, 2]] @ f, xp.matmul([1, 2], [3, 4])
    s @ s.mT, s.mT @ s[0], s[:, :1] @ s[0].mT, s @ d[:5], d[:4] @ s
    s.swapaxes(0, 1) @ s.swapaxes(0, 1).mT, s.T @ f, s.T.mT @ s.T
    [xp.matmul(s, s.mT, order=order) for order in "CFAK"], xp.matmul(f.T, f.T.copy().T, order="A")
    f[:0] @ f.T, f[:, :0] @ f.T[:0], d[:0] @ d[:0], s[:0] @ s[0].mT, b[:0] @ b[:0]
    xp.matmul(i, i, dtype="f4"), xp.matmul(d, d, dtype="i1", casting="unsafe")
    xp.matmul(i, u, signature="dd->d"), xp.matmul(b, b, dtype=int)
    xp.matmul(s, s, axes=[(1, 0), (0, 1), (2, 0)])
    xp.matmul(d[:3], s, axes=[0, (1, 0), 0])
    o = xp.zeros((2, 2)); xp.matmul(f, f.T, o) is o, o
    o = xp.zeros((3, 2, 2), "c8"); xp.matmul(f, f.T, out=o[::-1].mT), o
    xp.matmul(f[None], f.T, out=xp.zeros((2, 2))), xp.vecdot(f[:1], f[0], out=xp.zeros(()))
    xp.matmul(f, f.T, casting=None)
    o = xp.zeros(()); xp.matmul(d, d, out=o), o
    a = s[0, 0, :, :4]; xp.matmul(a, a, out=a), s
    a = s[0, 0, :, :4]; xp.matmul(a, s[0, 0, 0, :4], out=a[::-1, 1]), s
    a = s; a @= xp.ones((5, 5), "f4"); a is s, s
    d @= xp.ones((6, 6)); d
    t = d @ d; kept = t; t += 1; kept
    f @= d[:3]; f
    f @= xp.ones((3, 2)); f
    d @= d; d
    i @= xp.ones((6, 6)); i
    f @ f
    f @ 2
    2.0 @ f
    s @ xp.ones((2, 5, 2))
    xp.matmul(d, d, dtype=int)
    xp.matmul(d, d, out=i[0, ...])
    xp.matmul(i, d, casting="no")
    xp.matmul(d, d, dtype="f4", signature="ff->f")
    xp.matmul(f, f.T, out=xp.zeros((2, 3)))
    xp.matmul(s, s.mT, out=xp.zeros((1, 3, 4, 4)))
    xp.matmul(f, f.T, out=xp.broadcast_to(d[:2], (2, 2)))
    xp.matmul(d, d, where=True)
    xp.matmul(d, d, axis=0)
    xp.matmul(d, d, keepdims=True)
    xp.matmul(d, d, order="X")
    xp.matmul(f, f, axes=[(0, 1), (1, 0)])
    xp.matmul(f, f, axes=((0, 1), (1, 0), (0, 1)))
    xp.matmul(f, f, axes=[(0, 0), (1, 0), (0, 1)])
    xp.matmul(f, f, axes=[(0, 2), (1, 0), (0, 1)])
    xp.matmul(f, f, axes=[0, (1, 0), (0, 1)])
    xp.matmul.reduce(f)
    xp.matmul.outer(f, f)
    xp.matmul.at(f, [0], f)
    xp.matmul.signature, xp.vecdot.signature, xp.matmul.identity, xp.vecdot.nargs
    xp.vecdot(z, z[::-1]), xp.vecdot(f, f[0]), xp.vecdot(s, s), xp.vecdot(s.T, s.T)
    xp.vecdot(z.reshape(2, 1, 3), z.reshape(2, 3)), xp.vecdot(z[:3], z.reshape(2, 3))
    xp.vecdot(s, s, axis=1), xp.vecdot(s, d[:2], axis=0), xp.vecdot(f, f.T, axes=[0, -1])
    xp.vecdot(d, d, keepdims=True), xp.vecdot(f, f, axis=0, keepdims=True).tolist()
    xp.vecdot(f, f, axes=[1, 1, 0], keepdims=True).tolist()
    o = xp.zeros((1, 3)); xp.vecdot(f, f, o, axis=0, keepdims=True)
    xp.vecdot(f, f, out=xp.zeros((2, 2)), keepdims=True)
    xp.vecdot(f, f, keepdims=1)
    xp.vecdot(f, f, axis=0, axes=[0, 0])
    xp.vecdot(f, f, axis=2)
    xp.vecdot(d, d[:1])
    xp.matvec(s, s[..., 0, :]), xp.matvec(f, s[..., :3]), xp.matvec(z.reshape(2, 3), z[:3])  # 2.2
    xp.vecmat(s[..., 0], s), xp.vecmat(z[:2], z.reshape(2, 3))  # 2.2
    xp.vecmat(z.reshape(3, 2), z.reshape(2, 3)), xp.matvec(f, d[:2], axes=[(1, 0), 0, 0])  # 2.2
    xp.matvec(d, d)  # 2.2
    xp.vecmat(d, d)  # 2.2
""")
def test_the_ufuncs(source):
    assert_expression(STACK + source)


@expressions("""
    xp.dot(f, f.T), xp.dot(f, f[0]), xp.dot(i[:2], f), xp.dot(z, z), f.dot(f.T), b.dot(b)
    xp.dot(s, s.mT), xp.dot(s, d[:5]), xp.dot(d[:4], s), xp.dot(f, s.swapaxes(1, 2)), s.T.dot(f)
    xp.dot(f, 2), xp.dot(2.5, f), xp.dot(u, u[0]), xp.dot(2, 3), xp.dot(s, 1j)
    xp.dot(f[:, :0], f.T[:0]), xp.dot(s[:0], d[:5]), xp.dot(s[..., :0], s.mT[:, :, :0])
    o = xp.zeros((2, 2), "f4"); xp.dot(f, f.T, o) is o, o
    o = xp.zeros((2, 3, 4)); s.dot(d[:5], out=o) is o, o
    a = xp.arange(4.0).reshape(2, 2); xp.dot(a, a, out=a)
    xp.dot(f, f.T, xp.zeros((2, 2)))
    xp.dot(f, f.T, xp.zeros((2, 2), "f4").T)
    xp.dot(f, f.T, xp.zeros((1, 2, 2), "f4"))
    xp.dot(f, f)
    xp.inner(f, f), xp.inner(z, z), xp.inner(s, s[0]), xp.inner(f, 2), xp.inner(d[:3], f)
    xp.inner(f, f.T)
    xp.vdot(z, z[::-1]), xp.vdot(f, z), xp.vdot(f.T, f), xp.vdot(s.T, s.T + 1), xp.vdot(2, 3j)
    xp.vdot(f, d[:5])
    xp.tensordot(f, f), xp.tensordot(s, s[0, 0]), xp.tensordot(f, i, 0), xp.tensordot(d, d, 1)
    xp.tensordot(s, f, ([1, 0], [1, 0])), xp.tensordot(f, s, (-1, 1)), xp.tensordot(2, 3, 0)
    xp.tensordot(s.T, s, ([0, 2], [3, 1])), xp.tensordot(s[:0], s[:0], (0, 0))
    xp.tensordot(f, f, 1)
    xp.tensordot(f, f, ([0, 1], [0]))
    xp.tensordot(f, f, ([0, 0], [0, 0]))
    xp.tensordot(f, f, (2, 0))
    xp.kron(f, f), xp.kron(i, f), xp.kron(f, s), xp.kron(b, b), xp.kron(f[:0], z)
    xp.kron(f, 2), xp.kron(2, 3), xp.kron([1], [[2]]), xp.kron(f.T, f.T).tolist()
""")
def test_the_functions(source):
    assert_expression(STACK + source)


@expressions("""
    xp.cov(f), xp.cov(f, rowvar=False), xp.cov(d), xp.cov(i, u), xp.cov(z.reshape(2, 3))
    xp.cov(f, f[::-1], bias=True), xp.cov(f, ddof=2), xp.cov(f, dtype="f4"), xp.cov(d, z, False)
    xp.cov(f.T, f[0], rowvar=False), xp.cov(f[:0]), xp.cov(b)
    xp.cov(f, fweights=[1, 2, 3]), xp.cov(f, aweights=xp.abs(d[:3])), xp.cov(z, d, fweights=u)
    xp.cov(z, d, ddof=2, fweights=u, aweights=[1, 2, 3, 4, 5, 0.5])
    xp.cov(f, aweights=[1, 2, 3], dtype="f4")
    xp.cov(f, fweights=[1, 2.5, 3])
    xp.cov(f, fweights=[1, -2, 3])
    xp.cov(f, aweights=[1, 2])
    xp.cov(f, aweights=[[1, 2, 3]])
    xp.cov(f, aweights=[0, 0, 0])
    xp.cov(f, ddof=0.5)
    xp.cov(f[None])
    xp.cov(f, d)
    xp.corrcoef(f), xp.corrcoef(d, i), xp.corrcoef(z, d), xp.corrcoef(d)
    xp.corrcoef(f, rowvar=False, dtype="f4"), xp.corrcoef([[1, 1, 1], [1, 2, 4]])
""")
def test_covariances(source):
    assert_expression(source, rtol=1e-6, atol=1e-12)


def test_too_few_observations_warn():
    with pytest.warns(RuntimeWarning, match="Degrees of freedom"):
        assert gpuarray.isnan(gpuarray.cov([[1.0], [2.0]])).all()


def test_bad_weights_on_the_device_raise_at_the_next_wait():
    with pytest.raises(ValueError, match="aweights cannot be negative"):
        gpuarray.cov([1.0, 2.0, 4.0], aweights=gpuarray.array([1, -1, 3])).get()


def test_every_pair_of_dtypes():
    for first, second in itertools.product(DTYPES, repeat=2):
        a, b = pair((2, 3), first, 1), pair((3, 2), second, 2)
        assert_like_numpy(lambda xp, a, b: a @ b, a, b)
        assert_like_numpy(lambda xp, a, b: xp.dot(a, b), a, b)


def test_bfloat16_stays_bfloat16():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    host = sample((3, 3), bfloat16)
    a, expected = gpuarray.array(host), (host.astype("f4") @ host.astype("f4"))
    for result in (a @ a, a @ host, a.dot(a), gpuarray.matmul(a, a, dtype=bfloat16)):
        assert_same(result, expected.astype(bfloat16))
    assert_same(gpuarray.matmul(a, a, dtype="f4"), expected)
    assert_same(a @ a.astype("f4"), expected)


def test_operands_that_are_not_aligned():
    host = sample((4, 4), "f8")
    a, out = (gpuarray.zeros(129, "u1")[1:].view("f8").reshape(4, 4) for _ in range(2))
    a[...] = host
    assert_same(gpuarray.matmul(a, a, out=out).copy(), host @ host)


def test_numpy_hands_its_calls_over():
    host, a = pair((3, 3))
    for result in (numpy.matmul(a, a), host @ a, numpy.dot(host, a), numpy.tensordot(a, a, 1)):
        assert isinstance(result, gpuarray.ndarray)
        assert_same(result, host @ host)
    assert_same(numpy.vecdot(a, host, axis=0), numpy.vecdot(host, host, axis=0))
    with pytest.raises(TypeError, match="out must be a gpuarray"):
        host @= a


def test_overrides_and_subclasses():
    class Recorder(NDArrayOperatorsMixin):
        def __array_ufunc__(self, ufunc, method, *inputs, **options):
            return ufunc, inputs.index(self), sorted(options)

        def __eq__(self, other):
            return self is other

        __hash__ = None

    class OptsOut:
        __array_ufunc__ = None

        def __rmatmul__(self, other):
            return "reflected"

    class Sub(gpuarray.ndarray):
        pass

    a, recorder = gpuarray.eye(2), Recorder()
    assert recorder @ a == (gpuarray.matmul, 0, [])
    assert recorder.__imatmul__(a) == (gpuarray.matmul, 0, ["out"])
    assert gpuarray.vecdot(recorder, a, axis=0) == (gpuarray.vecdot, 0, ["axis"])
    assert a @ OptsOut() == "reflected"
    sub = a.view(Sub)
    assert {type(x) for x in (a @ sub, sub @ a, sub.dot(a), gpuarray.kron(a, sub))} == {Sub}
    assert type(gpuarray.matmul(sub, sub, subok=False)) is gpuarray.ndarray


def test_they_are_ufuncs():
    assert isinstance(gpuarray.matmul, gpuarray.ufunc)
    assert pickle.loads(pickle.dumps(gpuarray.vecmat)) is gpuarray.vecmat
    kinds = (numpy.dtype("i1"), numpy.dtype("f2"), None)
    assert gpuarray.matmul.resolve_dtypes(kinds) == numpy.matmul.resolve_dtypes(kinds)


def test_tf32_keeps_ten_bits():
    program = (
        "import gpuarray as g; a = g.full((256, 256), 1 + 2**-9, 'f4');"
        "assert ((a @ g.eye(256, dtype='f4')) == a).all()"
    )
    subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"GPUARRAY_TF32": "1"}, check=True
    )
