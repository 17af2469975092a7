import numpy as np
import pytest
import scipy.linalg

import gpuarray as xp
from gpuarray.scipy import sparse
from gpuarray.scipy.sparse.linalg import ArpackNoConvergence, lobpcg, svds
from support.factors import normal
from support.krylov_problems import assert_near, counted, laplacian, with_spectrum

thorough = pytest.mark.thorough
every_dtype = pytest.mark.parametrize(
    "dtype", ["d", *(pytest.param(c, marks=thorough) for c in "fFD")]
)
SPECTRUM = np.r_[1, 2, 3, np.linspace(5, 9, 44), 11, 12, 14]


def assert_triplets(found, a, expected, tolerance):
    assert_near(found[1], expected, tolerance)
    u, s, vh = (part.get() for part in found)
    np.testing.assert_allclose(a @ vh.conj().T, u * s, atol=tolerance * abs(a).sum(0).max())
    np.testing.assert_allclose(
        u.conj().T @ a, s[:, None] * vh, atol=tolerance * abs(a).sum(0).max()
    )
    for rows in (u.conj().T, vh):
        np.testing.assert_allclose(rows @ rows.conj().T, np.eye(len(s)), atol=tolerance)


@every_dtype
@pytest.mark.parametrize("shape", [(40, 24), (24, 40)])
@pytest.mark.parametrize("which", ["LM", "SM"])
def test_svds_gives_the_dense_triplets(dtype, shape, which):
    a = normal(shape, dtype)
    values = np.linalg.svd(a, compute_uv=False)[::-1]
    found = svds(a if dtype == "d" else sparse.csr_array(a), 3, which=which, rng=0)
    assert [part.dtype for part in found] == [dtype, dtype.lower(), dtype]
    assert_triplets(
        found, a, values[-3:] if which == "LM" else values[:3], 1e3 * np.finfo(dtype).eps
    )


@pytest.mark.parametrize(("solver", "k"), [("lobpcg", 2), ("propack", 12)])
def test_svds_takes_the_other_solvers(solver, k):
    a = normal((20, 12))
    start = np.ones(20 if solver == "propack" else 12)
    found = svds(counted(a)[0], k, v0=start, maxiter=99, solver=solver)
    assert_triplets(found, a, np.linalg.svd(a, compute_uv=False)[k - 1 :: -1], 1e-6)


@pytest.mark.parametrize("scale", [0, 1, 1e-200, 1e200])
def test_svds_completes_the_vectors_of_a_deficient_matrix(scale):
    a = scale * normal((30, 2)) @ normal((2, 25), seed=1)
    assert_triplets(svds(a, 4, rng=0), a, np.linalg.svd(a, compute_uv=False)[3::-1], 1e-12)


@pytest.mark.parametrize("shape", [(20, 12), (12, 20)])
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_svds_adds_nothing_atomically_at_an_extreme_scale(shape, scale, monkeypatch):
    monkeypatch.delattr("gpuarray.scipy.sparse._products._dense._scattered")
    a = scale * normal(shape)
    found = svds(sparse.csr_array(a), 2, rng=0)
    assert_triplets(found, a, np.linalg.svd(a, compute_uv=False)[1::-1], 1e-12)


def test_svds_leaves_out_the_vectors_that_scipy_does():
    a = normal((9, 6))
    assert svds(a, 2, return_singular_vectors="vh")[0] is None
    assert svds(a, 2, return_singular_vectors="u")[2].shape == (2, 6)
    assert svds(a.T, 2, return_singular_vectors="u")[2] is None
    values = svds(a, 2, return_singular_vectors=False, random_state=np.random.RandomState(0))
    assert_near(values, np.linalg.svd(a, compute_uv=False)[1::-1], 1e-13)


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (ValueError, {"k": 30}),
        (ValueError, {"k": 1.5}),
        (ValueError, {"ncv": 30}),
        (ValueError, {"tol": -1}),
        (ValueError, {"which": "LA"}),
        (ValueError, {"solver": "other"}),
        (ValueError, {"v0": np.ones(3)}),
        (ArpackNoConvergence, {"maxiter": 1, "ncv": 8}),
    ],
)
def test_svds_raises_what_scipy_raises(error, options):
    with pytest.raises(error):
        svds(normal((40, 30)), **options)


def test_svds_refuses_options_that_it_would_not_use():
    with pytest.raises(NotImplementedError, match="options"):
        svds(normal((9, 6)), 2, options={"shift": 1})


@every_dtype
@pytest.mark.parametrize("largest", [True, False])
def test_lobpcg_finds_an_end_of_a_pencil(dtype, largest):
    a, b = with_spectrum(SPECTRUM, dtype), with_spectrum(np.linspace(1, 1.2, 50), dtype, 1)
    start, tol = xp.asarray(normal((50, 3), dtype)), 300 * np.finfo(dtype).eps
    values, vectors = lobpcg(a, start, b, tol=tol, maxiter=99, largest=largest)
    expected = scipy.linalg.eigvalsh(a, b)
    assert (values.dtype, vectors.dtype) == (dtype.lower(), dtype)
    assert_near(values, expected[:-4:-1] if largest else expected[:3], tol)
    v = vectors.get()
    np.testing.assert_allclose(a @ v, b @ v * values.get(), atol=tol)
    np.testing.assert_allclose(v.conj().T @ b @ v, np.eye(3), atol=tol)
    assert start.tolist() == normal((50, 3), dtype).tolist()


def test_lobpcg_keeps_clear_of_its_constraints():
    a = xp.asarray(np.diag(SPECTRUM))
    values, vectors = lobpcg(
        lambda X: a @ X, normal((50, 1)), Y=np.eye(50, 2), largest=False, maxiter=50
    )
    assert_near(values, [3], 1e-9)
    assert abs(vectors[:2]).max() < 1e-14


def test_lobpcg_is_quick_with_a_preconditioner_and_tells_its_history():
    a, expected = laplacian(60)
    options = {"largest": False, "retLambdaHistory": True, "retResidualNormsHistory": True}
    values, _, history, residuals = lobpcg(
        a, normal((60, 2)), M=np.linalg.inv(a.toarray()), **options
    )
    assert_near(values, expected[:2], 1e-8)
    assert len(history) == len(residuals) < 15
    assert history[-1].tolist() == values.tolist()
    assert (np.diff([row.get() for row in history], axis=0) < 1e-14).all()


def test_lobpcg_warns_when_it_misses_the_tolerance(capsys):
    with pytest.warns(UserWarning, match="Exited"):
        found = lobpcg(
            np.diag(SPECTRUM), normal((50, 2)), maxiter=2, retLambdaHistory=True, verbosityLevel=1
        )
    assert len(found[2]) == 5
    assert capsys.readouterr().out.count("lobpcg step") == 4


def test_lobpcg_solves_a_small_problem_densely():
    with pytest.warns(UserWarning, match="problem size"):
        values, _ = lobpcg(np.diag([3.0, 1, 2]), normal((3, 2)))
    assert_near(values, [3, 2], 1e-14)


@pytest.mark.parametrize(
    "options",
    [
        {"X": np.ones((50, 2))},
        {"X": np.ones(50)},
        {"Y": np.zeros((50, 1))},
        {"B": -np.eye(50)},
        {"A": lambda X: X[1:]},
    ],
)
def test_lobpcg_refuses_what_scipy_refuses(options):
    with pytest.raises(ValueError):
        lobpcg(**{"A": np.diag(SPECTRUM), "X": normal((50, 2))} | options)


def test_svds_by_lobpcg_iterates_on_a_small_matrix():
    spectrum = 1e-6 * np.r_[np.linspace(0, 1, 38), 2, 3]
    values = svds(with_spectrum(spectrum), 2, solver="lobpcg", rng=0)[1]
    assert_near(values, spectrum[-2:], 1e-8)
