"""`spsolve`, `factorized` and `spsolve_triangular` against SciPy's and against residuals."""

import numpy
import pytest
import scipy.sparse
import scipy.sparse.linalg
from numpy.linalg import LinAlgError
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray
from gpuarray.scipy import sparse
from gpuarray.scipy.sparse.linalg import (
    MatrixRankWarning,
    _direct,
    _factorisation,
    factorized,
    spsolve,
    spsolve_triangular,
)
from support.factors import normal

thorough = pytest.mark.thorough
DTYPES = ["d", "D", pytest.param("f", marks=thorough), pytest.param("F", marks=thorough)]


def band(n, offsets, dtype="d"):
    lines = [normal(n - abs(offset), dtype, seed) for seed, offset in enumerate(offsets)]
    return scipy.sparse.diags_array(lines, offsets=offsets, format="csr")


def chain(n):
    return scipy.sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(n, n), format="csr")


def grid(side):
    return scipy.sparse.kronsum(chain(side), chain(side), "csr")


def shuffled(a):
    order = numpy.random.default_rng(0).permutation(a.shape[0])
    return a[order][:, order]


def bordered(a, count):
    n = a.shape[0]
    return scipy.sparse.block_array([[a, normal((n, count))], [normal((count, n), seed=1), None]])


def floating(n):
    """A singular chain, which only its border makes regular."""
    a = chain(n).tolil()
    a[0, 0] = a[-1, -1] = 1
    return scipy.sparse.block_array([[None, numpy.ones((1, n))], [numpy.ones((n, 1)), a]])


def saddle(side, stiffness):
    """Many short constraints, whose block of the diagonal is zero."""
    ties = band(side**2, [0, 1])[:-1:2]
    return scipy.sparse.block_array([[grid(side) * stiffness, ties.T], [ties, None]])


MATRICES = {
    "one element": lambda: band(1, [0]),
    "small": lambda: band(40, [-30, -1, 1, 7]),
    "diagonal": lambda: band(301, [0]),
    "tridiagonal": lambda: band(1001, [-1, 0, 1]),
    "no diagonal": lambda: band(600, [-1, 1]) * 0.01 + chain(600) - 2 * scipy.sparse.eye(600),
    "lower": lambda: band(500, [-5, -2]) + 9 * scipy.sparse.eye(500),
    "upper": lambda: band(500, [3]) + 9 * scipy.sparse.eye(500),
    "lopsided": lambda: band(777, [-7, -3, -1, 0, 1, 2, 6]),
    "periodic": lambda: band(900, [-899, -1, 0, 1, 899]),
    "grid": lambda: grid(23),
    "shuffled grid": lambda: shuffled(grid(60)),
    "many components": lambda: shuffled(scipy.sparse.block_diag([grid(3)] * 50, "csr")),
    "permutation": lambda: band(400, [0])[numpy.random.default_rng(0).permutation(400)],
    "arrow": lambda: bordered(band(1500, [0]), 1),
    "thick arrow": lambda: shuffled(bordered(grid(30), 3).tocsr()),
    "floating": lambda: floating(1200),
    "saddle point": lambda: saddle(16, 1e-8),
    "no band": lambda: scipy.sparse.random_array((200, 200), density=0.05, rng=0) + band(200, [0]),
    "rows of all scales": lambda: grid(20) * 10.0 ** (normal((400, 1)) * 40),
}


def upload(a, kind=sparse.csr_array):
    return kind(scipy.sparse.csr_array(a))


def assert_solves(a, x, b):
    """Each residual is a few roundings of its own row's terms."""
    assert x.shape == b.shape
    x = x.get()
    bound = 30 * numpy.finfo(x.dtype).eps * (abs(a) @ abs(x) + abs(b))
    assert (abs(a @ x.astype("D") - b) <= bound).all()


@pytest.mark.parametrize("name", MATRICES)
def test_spsolve_leaves_a_small_residual(name):
    a = scipy.sparse.csr_array(MATRICES[name]())
    b = a @ normal((a.shape[0], 2))
    assert_solves(a, spsolve(upload(a), b), b)


@pytest.mark.parametrize(
    ("name", "decades"), [("small", 200), ("grid", 80), ("arrow", 80), ("saddle point", 80)]
)
def test_unknowns_of_all_scales_are_each_found(name, decades):
    a = scipy.sparse.csr_array(MATRICES[name]())
    generator = numpy.random.default_rng(0)
    x, scales = generator.uniform(1, 2, a.shape[0]), generator.uniform(-1, 1, a.shape[0])
    scales = 10 ** (decades * scales)
    assert_allclose(spsolve(upload(a * scales), a @ x).get(), x / scales, rtol=1e-6)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array])
def test_spsolve_agrees_with_scipy(kind, dtype):
    a = (bordered(band(300, [-2, 1], dtype) + 6 * scipy.sparse.eye(300), 1)).tocsr().astype(dtype)
    b = normal(301, dtype)
    x, expected = spsolve(upload(a, kind), gpuarray.asarray(b)), scipy.sparse.linalg.spsolve(a, b)
    assert_allclose(x.get(), expected, 0, 1e4 * numpy.finfo(dtype).eps, strict=True)


@pytest.mark.parametrize("solver", [spsolve, spsolve_triangular])
@pytest.mark.parametrize(
    "dtypes",
    ["ll", "fd", "dD", "lf", *(pytest.param(each, marks=thorough) for each in ("bb", "fb"))],
)
def test_dtypes_are_those_of_scipy(dtypes, solver):
    a = scipy.sparse.csr_array(numpy.array([[2, 0], [1, 4]], dtypes[0]))
    b = numpy.array([2, 9], dtypes[1])
    expected = getattr(scipy.sparse.linalg, solver.__name__)(a, b)
    assert_array_equal(solver(upload(a), b).get(), expected, strict=True)


def test_a_single_column_gives_a_vector():
    a, b = chain(5), normal((5, 1))
    for sides in (b, b.tolist(), sparse.csc_matrix(b), sparse.coo_array(b[:, 0])):
        assert_solves(a, spsolve(upload(a), sides), b[:, 0])


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array])
def test_a_sparse_right_hand_side_gives_a_sparse_solution(kind, monkeypatch):
    monkeypatch.setattr(_direct, "_MOST_DENSE_SIDES", 30)
    a = scipy.sparse.block_diag([chain(4), chain(3)])
    x = spsolve(upload(a, kind), sparse.eye_array(7))
    assert type(x) is kind
    assert x.nnz == 25
    assert_allclose(x.toarray().get(), numpy.linalg.inv(a.toarray()))


def test_duplicates_add_up_and_the_matrix_is_kept():
    parts = numpy.array([1.0, 0, 1, 3, 1]), numpy.array([0, 1, 0, 1, 0]), numpy.array([0, 3, 5])
    a = sparse.csr_array(parts, (2, 2))
    for solver in (spsolve, spsolve_triangular):
        assert solver(a, [2, 7]).tolist() == [1, 2]
        assert_array_equal(a.indices.get(), parts[1])


@pytest.mark.parametrize("solver", [spsolve, spsolve_triangular])
def test_other_formats_are_converted_with_a_warning(solver):
    for a in (numpy.eye(2), sparse.coo_array(numpy.eye(2))):
        with pytest.warns(sparse.SparseEfficiencyWarning, match="converts A"):
            assert solver(a, [3, 4]).tolist() == [3, 4]


@pytest.mark.parametrize("solver", [spsolve, spsolve_triangular])
def test_empty_systems_have_empty_solutions(solver):
    assert solver(sparse.csr_array((0, 0)), numpy.ones(0)).shape == (0,)
    assert solver(upload(chain(3)), numpy.ones((3, 0))).shape == (3, 0)


@pytest.mark.parametrize("solver", [spsolve, spsolve_triangular])
def test_wrong_shapes_are_refused(solver):
    with pytest.raises(ValueError, match="square"):
        solver(upload(chain(3)[:2]), numpy.ones(2))
    for shape in ((), (2,), (3, 1, 1)):
        with pytest.raises(ValueError, match="dimension mismatch"):
            solver(upload(chain(3)), numpy.ones(shape))


@pytest.mark.parametrize("n", [6, 700])
@pytest.mark.parametrize("flaw", ["row", "column", "twin rows", "nan"])
def test_a_singular_matrix_gives_nan_and_a_warning(flaw, n):
    a = chain(n).toarray()
    if flaw == "twin rows":
        a[3] = a[2]
    else:
        (a.T if flaw == "column" else a)[3] = numpy.nan if flaw == "nan" else 0
    a = upload(a)
    with pytest.warns(MatrixRankWarning) as caught:
        assert gpuarray.isnan(spsolve(a, numpy.ones(n))).all()
    assert issubclass(caught[0].category, scipy.sparse.linalg.MatrixRankWarning)
    with pytest.raises(RuntimeError, match="singular"):
        spsolve(a, a)
    with pytest.raises(RuntimeError, match="singular"):
        factorized(a)


def test_the_ordering_decides_whether_a_matrix_fits(monkeypatch):
    monkeypatch.setattr(_factorisation, "memory_info", lambda device: (2**20, 2**20))
    a, b = shuffled(chain(1000)), normal(1000)
    assert_solves(a, spsolve(upload(a), b, "mmd_ata"), b)
    with pytest.raises(MemoryError, match="too wide to factor"):
        spsolve(upload(a), b, "NATURAL")
    with pytest.raises(ValueError, match="permc_spec"):
        spsolve(upload(a), b, "best")


def test_factors_serve_many_right_hand_sides_and_outlive_the_matrix():
    a = grid(15)
    device = upload(a)
    solve = factorized(device)
    device.data[...] = 0
    for b in (normal(225), normal((225, 1)), normal((3, 225), "f").T):
        assert_solves(a, solve(gpuarray.asarray(b)), b)
    with pytest.raises(TypeError, match="complex128"):
        solve(normal(225, "D"))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("unit", [False, True])
@pytest.mark.parametrize("lower", [False, True])
def test_substitution_reads_one_triangle(lower, unit, dtype):
    a = band(700, [-600, -300, -256, -1, 0, 1, 2, 257], dtype) / 8 + scipy.sparse.eye(
        700, dtype=dtype
    )
    part = (scipy.sparse.tril if lower else scipy.sparse.triu)(a, format="csr")
    for kind, shape in ((sparse.csr_array, 700), (sparse.csc_matrix, (3, 700))):
        b = normal(shape, dtype).T
        x = spsolve_triangular(upload(a, kind), gpuarray.asarray(b), lower, unit_diagonal=unit)
        expected = scipy.sparse.linalg.spsolve_triangular(part, b, lower, unit_diagonal=unit)
        assert_allclose(x.get(), expected, 0, 200 * numpy.finfo(dtype).eps, strict=True)


def test_substitution_follows_a_chain_through_many_blocks():
    a = scipy.sparse.diags_array([-1.0, 1], offsets=[-1, 0], shape=(3000, 3000))
    assert_array_equal(spsolve_triangular(upload(a), numpy.ones(3000)).get(), numpy.arange(1, 3001))


def test_a_zero_on_the_diagonal_is_an_error_unless_it_counts_as_one():
    for dense, expected in (([[1.0, 0], [1, 0]], [1, 2]), ([[0.0, 0], [0, 0]], [1, 3])):
        a = upload(numpy.array(dense))
        with pytest.raises(LinAlgError, match="singular"):
            spsolve_triangular(a, [1, 3])
        assert spsolve_triangular(a, [1, 3], unit_diagonal=True).tolist() == expected


@pytest.mark.parametrize("field", ["indices", "indptr"])
def test_a_structure_that_was_overwritten_ends_the_solve(field):
    a = upload(grid(25))
    spoiled = getattr(a, field)
    spoiled[1:-1] = gpuarray.asarray((normal(spoiled.size - 2) * 3000).astype("i4"))
    for lower in (False, True):
        assert not spsolve_triangular(a, numpy.zeros(625), lower, unit_diagonal=True).any()
    with pytest.raises(ValueError, match="ind"):
        spsolve(a, numpy.ones(625))
