"""Small views whose strides and offsets pass 32 bits. The memory between is never touched."""

import numpy
import pytest

import gpuarray as xp
from gpuarray import blas, nn
from gpuarray.scipy import fft, linalg, ndimage, sparse, special
from gpuarray.scipy.spatial import distance
from support.tiers import jit_mode, needs_compiler

pytestmark = pytest.mark.large

ORDER = 20  # enough for a tiled map


@pytest.fixture
def memory(turn):
    """Over 2**31 float32 elements, where that much is free, and otherwise over 2**32 bytes."""
    free = xp.cuda.Device().mem_info[0]
    nbytes = next((n + 2**22 for n in (2**33, 2**32) if 1.25 * n < free), None)
    if nbytes is None:
        pytest.skip("needs 5 GiB of free memory")
    held = [xp.empty(nbytes // 4, "f4")]
    yield held
    held.clear()  # pytest holds a fixture's value until all have ended


def far(memory, layout):
    """A view of shape (ORDER, ORDER), and its values on the host."""
    (whole,) = memory
    strided = xp.lib.stride_tricks.as_strided
    step = (whole.size - 2**10) // (ORDER - 1) // 4 * 16
    if layout == "offset":
        view = whole[-(ORDER**2) :].reshape(ORDER, ORDER)
    else:
        view = strided(whole, (ORDER, ORDER), (step, 4))
        view = {"rows": view, "columns": view.T, "backwards": view[::-1, ::-1]}[layout]
    values = numpy.random.default_rng(len(layout)).permutation(ORDER**2).reshape(ORDER, ORDER)
    host = (values + ORDER**2 * 20 * numpy.eye(ORDER)).astype("f4")
    for i, row in enumerate(host):  # by lines that are near in memory, so that no stride is large
        if layout == "columns":
            view[:, i] = xp.asarray(host[:, i])
        else:
            view[i] = xp.asarray(row)
    return view, host


LAYOUTS = ["rows", "columns", "backwards", "offset"]
ENDS = slice(None, None, ORDER - 1)  # one stride that spans it all

READS = {
    "copy": lambda m, a: (a.copy("C"), a[ENDS, ENDS].astype("i8")),
    "map": lambda m, a: (a + a.T, a[ENDS] * 2 - a[0], m.where(a > 99, a, -a)),
    "reduce": lambda m, a: (
        a.sum(),
        a.max(0),
        a.min(1),
        a[ENDS].sum(0),
        a[ENDS].sum(1),
        a.argmin(),
    ),
    "chain": lambda m, a: ((a * 2 + 1).sum(0), (a[1:] - a[:-1]) * 3, (a[ENDS] + 1).argmax(1)),
    "scan": lambda m, a: (a.cumsum(0), a.cumsum(1), a[ENDS].cumsum(0), a[ENDS].cumsum(1)),
    "gather": lambda m, a: (
        a[[19, 0]],
        a[:, [19, 0]],
        a[ENDS, ENDS][[1, 0], [1, 1]],
        a[ENDS][:, [3]],
    ),
    "take": lambda m, a: (a.take([399, 19]), m.take_along_axis(a, a.argsort(0), 0), a.diagonal()),
    "mask": lambda m, a: (a[a > 99], a[:, 0][a[0] > 99], a[0][a[0] > 99], *a.nonzero()),
    "join": lambda m, a: (m.concatenate([a, a]), m.stack([a, a.T], 2), m.hstack([a[ENDS]] * 2)),
    "repeat": lambda m, a: (
        a.repeat(list(range(ORDER)), 0),
        m.tile(a, 2),
        m.roll(a, (1, 2), (0, 1)),
    ),
    "pad": lambda m, a: (m.pad(a, 3, "reflect"), m.triu(a, 1), m.tril(a[ENDS, ENDS])),
    "sort": lambda m, a: (m.sort(a, 0), m.median(a, 1), m.unique(a[:, 0])),
    "count": lambda m, a: (m.histogram(a[:, 1], 4, weights=a[:, 2])[0], m.count_nonzero(a, 0)),
    "search": lambda m, a: (m.searchsorted(a[ENDS, 0][:1], a[0]), m.isin(a[0], a[:, 0])),
    "segments": lambda m, a: (m.add.reduceat(a, [0, 7]), m.subtract.accumulate(a, 1)),
    "numerics": lambda m, a: (
        m.convolve(a[:, 0], a[0]),
        m.interp(a[:, 1], [0, 9999], [0, 1]),
        m.polyval(a[:, 0], m.asarray([0.5], "f4")),
    ),
    "products": lambda m, a: (a @ a.T, a[:, 0] @ a, a[ENDS, ENDS] @ a[ENDS], m.einsum("ii", a)),
    "factors": lambda m, a: (m.linalg.solve(a, a.T), m.linalg.slogdet(a)[1], m.linalg.norm(a, 1)),
    "spectra": lambda m, a: (m.linalg.eigvalsh(a), m.linalg.svdvals(a)),
    "fourier": lambda m, a: (abs(m.fft.fft2(a)) + 1e3, abs(m.fft.rfft(a, axis=0)) + 1e3),
}


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        other = xp.asnumpy(other)
        numpy.testing.assert_allclose(one.get(), other, 1e-4, 1e-6 * abs(other).max())


@pytest.fixture(params=["off", pytest.param("blocking", marks=pytest.mark.thorough)])
def _tier(request):
    if request.param == "blocking":
        needs_compiler()
    with jit_mode(request.param):
        yield


@pytest.mark.usefixtures("_tier")
@pytest.mark.parametrize("name", READS)
def test_a_far_view_is_read(memory, name):
    for layout in LAYOUTS:
        view, host = far(memory, layout)
        assert_same(READS[name](xp, view), READS[name](numpy, host))


WRITES = {
    "fill": lambda m, a: a[ENDS, ENDS].fill(5),
    "map": lambda m, a: m.add(a, m.arange(ORDER, dtype="f4"), out=a, where=a > 99),
    "turn": lambda m, a: m.copyto(a, a.T),
    "reduce": lambda m, a: a.max(1, out=a[:, 0]),
    "scan": lambda m, a: a.copy().cumsum(0, out=a),
    "scatter": lambda m, a: a.__setitem__(
        (m.asarray([19, 0, 19]), m.asarray([19, 1, 19])), a[0, :3]
    ),
    "scatter_across": lambda m, a: a[ENDS].__setitem__((..., m.asarray([3, 19])), 7),
    "put": lambda m, a: a.put([399, 19], [1, 2]),
    "mask": lambda m, a: a[:, 0].__setitem__(m.arange(ORDER) > 16, m.arange(3)),
    "at": lambda m, a: (m.add.at(a, ([19, 19], 19), 1), m.multiply.at(a, ([19, 19], 0), 2)),
    "join": lambda m, a: m.concatenate([a[7:].copy(), a[:7].copy()], out=a),
    "product": lambda m, a: m.matmul(a.copy(), m.eye(ORDER, k=1, dtype="f4"), out=a),
    "sort": lambda m, a: a.sort(0),
}


@pytest.mark.usefixtures("_tier")
@pytest.mark.parametrize("name", WRITES)
def test_a_far_view_is_written(memory, name):
    for layout in LAYOUTS:
        view, host = far(memory, layout)
        WRITES[name](xp, view)
        WRITES[name](numpy, host)
        assert (view.get() == host).all()


LIBRARIES = {
    "blas": lambda a: (blas.nrm2(a[:, 0]), blas.iamin(a[ENDS, 1]), blas.axpy(2, a[:, 0], a[1])),
    "cosines": lambda a: (fft.dct(a, axis=0), fft.dst(a, axis=1)),
    "linalg": lambda a: (linalg.solve_triangular(a, a), linalg.lu(a)[2], linalg.toeplitz(a[:, 0])),
    "random": lambda a: (xp.random.default_rng(0).normal(a, a.T + 1),),
}
COMPILED = {
    "special": lambda a: (special.gammaln(a + 1),),
    "nn": lambda a: (nn.rms_norm(a, a[:, 0]),),
    "ndimage": lambda a: (ndimage.uniform_filter(a),),
    "sparse": lambda a: (sparse.csr_array(a) @ a,),
    "distance": lambda a: (distance.pdist(a),),
    "elementwise": lambda a: (xp.ElementwiseKernel("T x, raw T r", "T y", "y = x - r[i]")(a, a.T),),
    "reduction": lambda a: (
        xp.ReductionKernel("T x", "T y", "x", "a + b", "y = a", "0")(a, axis=0),
    ),
    "jit": lambda a: (turned(a),),
}


@xp.jit.rawkernel()
def transpose(x, y):
    y[xp.jit.blockIdx.x, xp.jit.threadIdx.x] = x[xp.jit.threadIdx.x, xp.jit.blockIdx.x]


def turned(a):
    result = xp.empty(a.shape, a.dtype)
    transpose[ORDER, ORDER](a, result)
    return result


@pytest.mark.parametrize(
    "name", [*LIBRARIES, *(pytest.param(name, marks=pytest.mark.thorough) for name in COMPILED)]
)
def test_a_library_treats_a_far_view_as_a_near_one(memory, name):
    if name in COMPILED:
        needs_compiler()
    call = (LIBRARIES | COMPILED)[name]
    for layout in LAYOUTS:
        view, host = far(memory, layout)
        assert_same(call(view), call(xp.asarray(host)))


@pytest.mark.skipif("not xp.is_available()", reason="it tests the vendor's library")
def test_the_library_multiplies_matrices_whose_rows_are_far_apart(memory):
    (whole,), order = memory, 1024
    a = whole[: whole.size // order // 4 * 4 * order].reshape(order, -1)[:, :order]
    host = numpy.random.default_rng(0).integers(0, 9, a.shape).astype("f4")
    a[...] = xp.asarray(host)
    assert ((a @ a.T).get() == host @ host.T).all()
    xp.matmul(xp.asarray(host), xp.asarray(host), out=a)
    assert (a.get() == host @ host).all()
