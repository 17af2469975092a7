"""Each allocation of a call fails in turn. support/shortage.py says what must then hold."""

import io
import pickle

import numpy
import pytest

import gpuarray as xp
from gpuarray import cuda
from gpuarray.scipy import ndimage, sparse
from support import shortage as shortages
from support.shortage import Trial
from support.tiers import jit_mode, needs_compiler
from sweep import inputs
from sweep.table import CALLS
from sweep.trial import subject

_chance = numpy.random.default_rng(0)
_square = _chance.random((40, 40))
HOST = {
    **{name: _chance.random(5000) for name in "abo"},
    **{name: _chance.random((12, 12)) + 6 * numpy.eye(12) for name in "ABO"},
    "m": _chance.random(5000) < 0.3,
    "i": _chance.permutation(5000)[:700],
    "k": _chance.integers(0, 9, 5000),
    "S": _square @ _square.T + 40 * numpy.eye(40),  # too large for the kernels of small matrices
    "T": _chance.random((3, 4, 5)),
    **{name: _chance.random((12, 24)).view(complex) for name in "ZW"},
    "I": numpy.ones((2, 12, 12), "i4"),
}
OTHERS = {
    "h": lambda: HOST["a"].copy(),
    "rng": lambda: xp.random.default_rng(1),
    "old": lambda: xp.random.RandomState(1),
    "C": lambda: sparse.csr_array(xp.asarray(numpy.where(HOST["A"] > 0.7, HOST["A"], 0))),
}
NAMES = {
    "xp": xp,
    "cuda": cuda,
    "la": xp.linalg,
    "ndimage": ndimage,
    "sparse": sparse,
    "put": lambda array, key, value: array.__setitem__(key, value),
    "norm": xp.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "norm"),
    "blend": xp.ElementwiseKernel("T x, T y", "T z, T w", "z = x + y; w = x - y", "blend"),
}


def lines(text):
    return [call.strip() for line in text.strip().splitlines() for call in line.split(";")]


CHAINS = lines("""
    a * b + a / 3; (t := a * b) + 1, t - 1; (a * b + 1).sum(); o.__iadd__(a * h)
    put(o, slice(1, None), o[:-1] * 2 + a[1:]); xp.add(a * b, o[::-1], out=o)
""")
BUILT_IN = lines("""
    xp.sin(a[::2]) + A.T.sum(); xp.where(a > b, a - b, h); xp.divmod(a, b + 1)
    o.__imul__(o[::-1]); xp.multiply(h, k, out=o, where=a > b); xp.divmod(a, h, out=(o, None))
    O.__iadd__(O.T); O.__imatmul__(A); xp.copyto(o, h, where=m); xp.clip(h, 0.2, b, out=o)
    a.astype('f4'); xp.round(h, 2, out=o)
    a.sum(); a.std(); A.mean(0, out=o[:12]); a.argmax(); xp.nanvar(A, 1); xp.average(a, weights=b)
    a.cumsum(); xp.cumsum(o[::-1], out=o); xp.maximum.accumulate(A); xp.add.reduceat(a, i)
    xp.sort(a); o.sort(); O.sort(0); a.argsort(); o.partition(9); xp.lexsort((a, k)); xp.median(a)
    xp.unique(k, True, True, True); xp.quantile(A, [0.2, 0.5], axis=0); xp.isin(k, i)
    xp.histogram(a, 9); xp.bincount(k); xp.searchsorted(xp.sort(a), b); xp.nonzero(m)
    a[i]; a[m]; A[k[:5], k[5:10]]; a[[1, 5, 2]]; xp.take(o, i, out=o[:700]); xp.repeat(a[:9], k[:9])
    put(o, i, o[:700]); put(o, m, h[0:1]); put(o, a > b, b[a > b]); put(o, [3, 4], [1, 2])
    xp.add.at(o, i, h[:700]); xp.putmask(o, a > b, h); xp.fill_diagonal(O, h[:12])
    xp.concatenate([a, h, k]); xp.concatenate([o[100:], h[:100]], out=o); xp.stack([A, B.T])
    xp.pad(A, 2, 'reflect'); xp.roll(A, 3); xp.delete(a, i); xp.block([[A, B], [B, A]])
    xp.array(h); xp.array([a, h]); A.T.get(); o[::2].set(h[:2500]); float(a.max())
    a.get(out=cuda.empty_like_pinned(a)); cuda.zeros_pinned(999); repr(a)
    A @ B; xp.matmul(O, O.T, out=O); S @ S[::-1]; xp.einsum('ij,jk,kl->il', A, B, A)
    xp.tensordot(T, T.T, 1); xp.kron(A, B); xp.convolve(a, h[:9]); xp.cov(A)
    la.solve(A, B); la.solve(S, S); la.inv(S); la.cholesky(S); la.qr(S); la.slogdet(S)
    la.eigh(S); la.eigvalsh(A); la.svd(S); la.lstsq(A, a[:12]); la.matrix_power(A, 5)
    xp.fft.fft(a); xp.fft.irfft(xp.fft.rfft(a, 77)); xp.fft.fftn(T); xp.fft.rfft2(A.T, (9, 14))
    xp.fft.irfft(a[:2501], out=o)
    rng.random(9); rng.normal(a, h); rng.integers(0, k + 1); rng.standard_gamma(h, out=o)
    rng.shuffle(o); rng.permutation(a); rng.permuted(O, axis=0, out=O); rng.dirichlet(a[:4], 3)
    rng.choice(a, 9); rng.choice(4, 2, False, [0.25] * 4); rng.multinomial(9, [0.2] * 5, 3)
    rng.multivariate_normal(a[:40], S, 2); rng.multivariate_hypergeometric([4, 5, 6], 7, 2)
    old.shuffle(o); old.choice(a, 9); old.dirichlet([1, 2], 3, 'f4'); old.randint(0, k + 1)
    old.multinomial(9, [0.5] * 2); old.permutation(a); old.bytes(9); old.random_integers(k + 1)
""")
COMPILED = lines("""
    blend(a, h); blend(o[::-1], h, o, xp.empty_like(a)); norm(a * b)
    ndimage.gaussian_filter(A, 1.0); ndimage.uniform_filter(O, 3, output=O)
    ndimage.laplace(A, O); ndimage.uniform_filter(Z, 3, W)
    C @ a[:12]; C.T.tocsr()
""")
COMPILED_SLOWLY = lines("""
    ndimage.label(A > 0.6); ndimage.median_filter(O, 3, output=O); ndimage.zoom(A, 1.5)
    ndimage.binary_opening(A > 0.2); ndimage.distance_transform_edt(A > 0.2)
    ndimage.morphological_laplace(O, 3, output=O); ndimage.gaussian_gradient_magnitude(A, 1.0, O)
    ndimage.correlate1d(Z, [1j, 2], output=W); ndimage.shift(Z, 0.5, W, order=1)
    ndimage.spline_filter(Z, output=W); ndimage.distance_transform_edt(A > 0.2, 1, True, True, O)
    ndimage.distance_transform_edt(A > 0.2, 1, True, True, O, I); put(C, slice(2, 5), C[:3])
    ndimage.mean(a, k, [1, 2]); ndimage.gaussian_filter(A, 1.0, output=O)
    C @ C; C + C.T; C.multiply(A); C[k[:4]]; C.sum(0); C.tocoo().tocsc(); sparse.kron(C, C)
    put(C, (k[:3], k[:3]), 5.0); C.setdiag(2.0); C.__imul__(2); C.resize((9, 15))
    C.eliminate_zeros(); sparse.vstack([C, C]); sparse.random_array((9, 9), density=0.3, rng=rng)
""")


@pytest.fixture(scope="module")
def shortage():
    with shortages.installed() as installed:
        yield installed


def trial_of(shortage, source):
    code = compile(source, "<call>", "eval")

    def prepare():
        xp.fft.config.get_plan_cache().clear()
        arrays = {name: xp.array(HOST[name]) for name in code.co_names if name in HOST}
        return arrays | {name: OTHERS[name]() for name in code.co_names if name in OTHERS}

    def call(given):
        cuda.get_default_pinned_memory_pool().free_all_blocks()
        return eval(code, NAMES | given)

    return Trial(shortage, prepare, call)


@pytest.mark.parametrize("source", CHAINS + BUILT_IN)
def test_a_call_that_runs_out_of_memory_changes_nothing_and_can_be_repeated(shortage, source):
    assert trial_of(shortage, source).run_all()


@pytest.mark.parametrize("source", CHAINS)
def test_so_does_a_fused_kernel(shortage, source):
    needs_compiler()
    with jit_mode("blocking"):
        assert trial_of(shortage, source).run_all()


@pytest.mark.filterwarnings("ignore:a new entry rebuilds")
@pytest.mark.parametrize(
    "source", COMPILED + [pytest.param(s, marks=pytest.mark.thorough) for s in COMPILED_SLOWLY]
)
def test_so_do_kernels_that_are_compiled_at_first_use(shortage, source):
    needs_compiler()
    assert trial_of(shortage, source).run_all()


@pytest.mark.thorough
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("row", CALLS, ids=str)
def test_so_does_every_call_of_the_sweep(shortage, row, tmp_path):
    code = compile(row.source, "<sweep>", "eval")
    names = {"xp": xp, "f": subject(xp, row.name), "io": io, "pickle": pickle}
    names["path"] = tmp_path / "file.npy"
    forms = {("vector", "int32"), ("strided", "float32"), ("host array", "float32")}
    for case in inputs.CASES:
        if (case.form, case.dtype) not in forms or ("o" in code.co_names and "host" in case.form):
            continue

        def prepare(case=case):
            return {n: inputs.make(xp, n, case)[0] for n in code.co_names if n in inputs.ARRAYS}

        def call(given, case=case):
            return eval(code, names | inputs.plain_values(case) | given)

        try:
            trial = Trial(shortage, prepare, call)
        except Exception:  # the call does not take such arrays
            continue
        trial.run(pooled=False, lasts=False)
        trial.run(pooled=True, lasts=True)


def _writes_first(given):
    given["o"] += 1
    return xp.empty(9).shape


def _leaves_a_cycle(given):
    cycle = [xp.empty(9)]
    cycle.append(cycle)
    return xp.empty(9).shape


@pytest.mark.parametrize(
    ("call", "complaint"), [(_writes_first, "an input has changed"), (_leaves_a_cycle, "memory")]
)
def test_a_trial_notices_a_faulty_call(shortage, call, complaint):
    trial = Trial(shortage, lambda: {"o": xp.array([1.0])}, call)
    with pytest.raises(AssertionError, match=complaint):
        trial.run_all()
