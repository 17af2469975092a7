"""Powers, chains and the array API's forms in `gpuarray.linalg`, and the list of its names."""

import inspect
import pickle

import numpy
import pytest

import gpuarray
from gpuarray._routines.algebra.derived import array_api, norms, powers
from support.arrays import NUMPY, assert_expression, expressions
from support.traffic import watching


def test_linalg_has_exactly_numpys_names():
    assert sorted(gpuarray.linalg.__all__) == sorted(numpy.linalg.__all__)


@pytest.mark.parametrize("name", [*array_api.__all__, *norms.__all__, *powers.__all__])
def test_parameters_are_numpys(name):
    ours, theirs = (
        [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]
        for function in (getattr(gpuarray.linalg, name), getattr(numpy.linalg, name))
    )
    if name == "tensordot" and NUMPY >= (2, 6):  # it renamed two that only go by position
        theirs[:2] = [("x1", *theirs[0][1:]), ("x2", *theirs[1][1:])]
    assert ours == theirs


@expressions("""
    tuple(xp.linalg.matrix_power(i[:4].reshape(2, 2), n) for n in (0, 1, 2, 3, 6, 13, 40))
    tuple(xp.linalg.matrix_power(z[:4].reshape(1, 2, 2), n) for n in (-3, -1, 0, 5))
    xp.linalg.matrix_power(i[:4].reshape(2, 2), np.int8(-2))
    xp.linalg.matrix_power(b[:4].reshape(2, 2), 3)
    xp.linalg.matrix_power(f[:, :2].T, 0)
    xp.linalg.matrix_power(f[:0, :0], 2)
    xp.linalg.matrix_power(f[:, :2], 2.0)
    xp.linalg.matrix_power(f, 2)
    xp.linalg.matrix_power(d, 2)
    xp.linalg.matrix_power(xp.ones((2, 2)), -1)
    xp.linalg.multi_dot([f, f.T])
    xp.linalg.multi_dot([f[None], d[:3]])
    xp.linalg.multi_dot([f, f.T, f, i.reshape(3, 2), f])
    xp.linalg.multi_dot([d[:2], f, f.T])
    xp.linalg.multi_dot([f.T, f, z[:3]])
    xp.linalg.multi_dot([d[:2], f, f.T, f, d[:3]])
    out = xp.zeros((2, 3), "f4"); xp.linalg.multi_dot([f, f.T, f], out=out) is out, out
    xp.linalg.multi_dot([f])
    xp.linalg.multi_dot([f, f, f])
    xp.linalg.multi_dot([f, d[:3], f])
    xp.linalg.cross(f, d[:3])
    xp.linalg.cross(f.T, f.T[::-1], axis=0)
    xp.linalg.cross(f.T, f.T)
    xp.linalg.outer(d, z)
    xp.linalg.outer(f, d)
    xp.linalg.trace(i.reshape(1, 2, 3), offset=1, dtype="f4")
    xp.linalg.diagonal(i.reshape(1, 3, 2), offset=-1)
    xp.linalg.matrix_transpose(f[None])
    xp.linalg.matmul(f, d[:3])
    xp.linalg.tensordot(f, f)
    xp.linalg.tensordot(f, f, axes=(0, 0))
    xp.linalg.vecdot(z.reshape(2, 3), f, axis=0)
    np.linalg.trace(f[None]), np.linalg.multi_dot([f, f.T, f])
""")
def test_results_and_errors_are_numpys(source):
    assert_expression(source, rtol=1e-4)


def test_a_chain_is_grouped_for_the_least_work(monkeypatch):
    work = []

    def counting(a, b, out=None):
        work.append(a.size * b.shape[1])
        return gpuarray.dot(a, b, out=out)

    monkeypatch.setattr(powers, "dot", counting)
    extents = (30, 35, 15, 5, 10, 20, 25)  # the example of Cormen et al., section 15.2
    gpuarray.linalg.multi_dot([gpuarray.ones(extents[i : i + 2]) for i in range(6)])
    assert sum(work) == 15_125


def test_norms_do_not_wait():
    a = gpuarray.ones((3, 3))
    with watching() as traffic:
        for order in (None, 1, -numpy.inf, 2, "nuc"):
            gpuarray.linalg.norm(a, order)
        for order in (0, 3):
            gpuarray.linalg.vector_norm(a, ord=order)
    assert (traffic.waits, traffic.downloaded) == (0, 0)


@pytest.mark.parametrize("exponent", [-1, 0, 2])
def test_a_power_keeps_the_subclass(exponent):
    class Marked(gpuarray.ndarray):
        pass

    assert type(gpuarray.linalg.matrix_power(gpuarray.eye(2).view(Marked), exponent)) is Marked


@pytest.mark.parametrize("name", ["eigh", "qr", "slogdet", "svd"])
def test_named_results_pickle_under_public_names(name):
    result = getattr(gpuarray.linalg, name)(gpuarray.eye(2))
    pickled = pickle.dumps(result, 0)
    assert f"cgpuarray.linalg\n{type(result).__name__}\n".encode() in pickled
    restored = pickle.loads(pickled)
    assert type(restored) is type(result)
    assert [each.tolist() for each in restored] == [each.tolist() for each in result]
