"""Ufuncs that join the table after import, as the special functions do."""

import itertools
import math
import pickle
import subprocess
import sys

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray as ga
from gpuarray import jit
from gpuarray._core.ufunc import key_of
from gpuarray._kernels.late_rows import NAMES
from gpuarray._runtime import backend
from gpuarray.scipy import special
from gpuarray.scipy.special._definition import define
from gpuarray.scipy.special._orthogonal import _sh_jacobi
from support.tiers import jit_mode, needs_compiler

theirs = pytest.importorskip("scipy.special")
X = numpy.linspace(-2, 2, 24).reshape(4, 6)


@pytest.fixture(autouse=True)
def compiler():
    needs_compiler()


def test_importing_gpuarray_loads_none_of_the_scipy_layer():
    code = """
import sys, gpuarray
from gpuarray._kernels.late_rows import LATE_ROWS
print([m for m in sys.modules if m.startswith(("scipy", "gpuarray.scipy", "gpuarray.nn"))])
print(LATE_ROWS)
gpuarray.scipy.special, gpuarray.scipy.ndimage, gpuarray.scipy.spatial.distance, gpuarray.nn
print("scipy" in sys.modules, gpuarray.scipy.sparse.linalg.cg.__name__)
"""
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.splitlines() == ["[]", "{}", "False cg"]


@pytest.mark.skipif(theirs.erf.types[0] != "f->f", reason="this SciPy orders its loops otherwise")
@pytest.mark.parametrize("name", ["erf", "logit", "xlogy", "expn"])
def test_the_loop_is_the_one_that_scipy_chooses(name):
    ours, reference = getattr(special, name), getattr(theirs, name)
    kinds = [*map(numpy.dtype, "?bhlefdF"), int, float, complex]
    for inputs in itertools.product(kinds, repeat=ours.nin):
        values = [kind(1) if isinstance(kind, type) else numpy.ones(0, kind) for kind in inputs]
        try:
            expected = reference(*values).dtype
        except TypeError:
            with pytest.raises(TypeError, match="no loop"):
                ours.resolve_dtypes((*inputs, None))
        else:
            assert ours.resolve_dtypes((*inputs, None))[-1] == expected, inputs


def test_every_layout_and_option_gives_the_same_bits():
    x = ga.asarray(X)
    expected = special.erf(x).get()
    assert_allclose(expected, theirs.erf(X), 1e-15)
    assert_array_equal(special.erf(x.T[::-1]).get(), expected.T[::-1])
    assert_array_equal(special.erf(x, out=ga.empty(X.shape, "f")).get(), expected.astype("f"))
    masked = special.erf(x, out=ga.full(X.shape, 9.0), where=x > 0)
    assert_array_equal(masked.get(), numpy.where(X > 0, expected, 9))
    for options in ({"dtype": "d"}, {"signature": "d->d"}):
        assert special.erf(x.astype("f"), **options).dtype == "d"


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (TypeError, "expit has no loop for complex", lambda: special.expit(1j)),
        (TypeError, "dtypes asked for", lambda: special.erf(1.0, dtype="i")),
        (TypeError, "cannot cast the output", lambda: special.erf(1.0, out=ga.empty(1, "i"))),
        (TypeError, "no loop", lambda: special.erf(ga.ones(1, "i"), casting="no")),
        (ValueError, "has 2 types", lambda: special.erf(1.0, signature=("d",))),
        (NotImplementedError, "only outer", lambda: special.xlogy.reduce(ga.ones(2))),
        (NotImplementedError, "only outer", lambda: special.log1p.at(ga.ones(2), 0)),
    ],
)
def test_a_call_that_cannot_be_made_says_why(error, words, call):
    with pytest.raises(error, match=words):
        call()


def test_a_chain_is_one_kernel_with_the_same_bits():
    # Numbers from 256 up take a second byte in a fused kernel's key.
    last = define("newest", "d->d", "a * a - 3", "ops/arithmetic.cuh", "A row for this test.")
    assert NAMES.index(key_of(last)) >= 256
    x = ga.asarray(X)
    inner = (special.erf(x) + 1).get()
    expected = (inner * inner - 3) * 2
    with jit_mode("blocking"), ga.explain() as report:
        found = (last(special.erf(x) + 1) * 2).get()
    assert_array_equal(found, expected)
    assert len(report.launches) == 1


def test_scipys_own_ufunc_hands_device_arrays_to_ours():
    found = theirs.erf(ga.asarray(X))
    assert_array_equal(found.get(), special.erf(X).get())
    with pytest.raises(TypeError, match="NotImplemented"):
        theirs.pro_cv(0, 1, ga.ones(1))


def test_a_jit_kernel_may_call_one():
    @jit.rawkernel()
    def apply(x):
        x[jit.grid(1)] = special.erf(x[jit.grid(1)]) + theirs.erf(0.5)

    x = ga.asarray(X).ravel()
    apply[1, x.size](x)
    assert_allclose(x.get(), theirs.erf(X).ravel() + math.erf(0.5), atol=1e-15)


def test_it_pickles_by_name_and_describes_itself():
    assert pickle.loads(pickle.dumps(special.log1p)) is special.log1p is not ga.log1p
    assert (repr(special.xlogy), special.xlogy.identity) == ("<ufunc 'xlogy'>", None)
    assert special.xlogy.outer(X[0], X[1]).shape == (6, 6)


def test_without_a_compiler_the_call_itself_says_how_to_get_one(monkeypatch):
    monkeypatch.setattr(type(backend.active()), "compiler", lambda self: None)
    with pytest.raises(ga.cuda.LibraryUnavailable, match="erfc needs"):
        special.erfc(ga.ones(3, "H"))


def test_a_kernel_can_call_two_loops_whose_inputs_repeat_the_same_types():
    @ga.vectorize
    def both(n, p_and_q, x):  # dDd and dDD
        return _sh_jacobi(n, p_and_q, x) + _sh_jacobi(n, p_and_q, x * 1j)

    expected = theirs.eval_sh_jacobi(2.0, 3, 2, [0.3, 0.3j]).sum()
    assert_allclose(both([2.0], [3 + 2j], [0.3]).get(), [expected])
