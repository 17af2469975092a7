import pickle

import numpy as np
import pytest
import scipy.linalg
from scipy import sparse as scipy_sparse
from scipy.sparse import linalg as oracle

import gpuarray as xp
from gpuarray.scipy import sparse
from gpuarray.scipy.sparse.linalg import ArpackError, ArpackNoConvergence, aslinearoperator, eigsh
from support.factors import normal
from support.krylov_problems import assert_near, counted, laplacian, with_spectrum

N = 36
SPECTRUM = np.linspace(-9.2, 12.4, N)
A, MASS = with_spectrum(SPECTRUM), with_spectrum(np.linspace(1, 3, N), seed=1)
thorough = pytest.mark.thorough


def assert_pairs(found, a, expected, tolerance, weight=None, mass=None):
    values, vectors = found
    assert_near(values, expected, tolerance)
    w, v = values.get(), vectors.get()
    scale = abs(a).sum(axis=0).max()
    residuals = a @ v - (v if mass is None else mass @ v) * w
    np.testing.assert_allclose(residuals, 0, atol=tolerance * scale)
    products = v.conj().T @ (v if weight is None else weight @ v)
    np.testing.assert_allclose(products, np.eye(len(w)), atol=tolerance)


@pytest.mark.parametrize("which", ["LM", "SM", "LA", "SA", "BE"])
@pytest.mark.parametrize("dtype", ["d", *(pytest.param(code, marks=thorough) for code in "fFD")])
def test_the_pairs_and_their_order_are_scipys(which, dtype):
    a, tolerance = with_spectrum(SPECTRUM, dtype), 200 * np.finfo(dtype).eps
    if which == "BE" and dtype in "FD":
        with pytest.raises(ValueError, match="needs a real matrix"):
            eigsh(a, 5, which=which)
        return
    expected = oracle.eigsh(a.astype(np.promote_types(dtype, "d")), 5, which=which)[0]
    if dtype in "FD":
        keys = abs(expected) if which[1] == "M" else expected
        expected = expected[np.argsort(-keys if which[0] == "L" else keys)]
    found = eigsh(a, 5, which=which, rng=1)
    assert (found[0].dtype, found[1].dtype) == (dtype.lower(), dtype)
    assert_pairs(found, a, expected, 10 * tolerance if which == "SM" else tolerance)
    if dtype == "d":
        options = {"which": which, "return_eigenvectors": False, "ncv": 34}
        assert_near(eigsh(a, 5, **options, rng=2), oracle.eigsh(a, 5, **options), 1e-12)


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["d", *(pytest.param(code, marks=thorough) for code in "fFD")])
def test_vectors_of_several_tiles_stay_orthogonal(dtype):
    spectrum = np.r_[np.linspace(0, 1, 2497), 1.3, 1.5, 4].astype(dtype)
    a = scipy_sparse.diags_array(spectrum, format="csr")
    found = eigsh(a, 3, v0=normal(2500, dtype), which="LA")
    expected = [4, 1.5, 1.3] if dtype in "FD" else [1.3, 1.5, 4]
    assert_pairs(found, a, expected, 50 * np.finfo(dtype).eps)


@thorough
def test_a_long_run_keeps_its_accuracy_and_its_bits():
    a, values = laplacian(23, 29)
    found = eigsh(sparse.csr_array(a), which="SA", v0=normal(667))
    assert_pairs(found, a, values[:6], 1e-13)
    again = eigsh(a, which="SA", v0=normal(667))
    assert (found[1] == again[1]).all()


@thorough
def test_sums_go_over_more_tiles_than_blocks():
    spectrum = np.r_[np.linspace(0, 1, 600_000), 30, 50]
    a = scipy_sparse.diags_array(spectrum, format="csr")
    assert_pairs(eigsh(a, 2, ncv=9, rng=0), a, [30, 50], 1e-13)


@thorough
@pytest.mark.parametrize("ncv", [7, 255, 256])
def test_any_size_of_basis_serves(ncv):
    spectrum = np.r_[np.linspace(0, 1, 294), 5 + np.arange(6)]
    a = np.diag(spectrum)
    assert_pairs(eigsh(a, ncv=ncv, rng=0), a, spectrum[-6:], 1e-12)


@pytest.mark.parametrize(
    "spectrum",
    [
        np.ones(N),
        np.zeros(N),
        np.repeat([1.0, 2, 3, 4, 5, 6], 6),
        np.r_[np.zeros(N - 2), 1, 2],
        np.r_[np.linspace(0, 1, N - 5), 2, 2, 2, 2, 3],
    ],
    ids=["identity", "zero", "six of each", "rank two", "fourfold"],
)
@pytest.mark.parametrize("make", [np.diag, with_spectrum])
def test_each_copy_of_a_repeated_eigenvalue_is_found(spectrum, make):
    a = make(spectrum)
    assert_pairs(eigsh(a, rng=0), a, spectrum[-6:], 1e-12)


@thorough
def test_the_triples_of_a_cube_are_found():
    a, values = laplacian(7, 7, 7)
    assert_pairs(eigsh(a, 7, which="SA", rng=0), a, values[:7], 1e-12)


def test_an_eigenvalue_with_more_copies_than_the_basis_holds_ends_the_search():
    spectrum = np.r_[np.zeros(30), np.linspace(1, 2, 30)]
    operator, calls = counted(with_spectrum(spectrum))
    assert abs(eigsh(operator, 3, which="SA", rng=0)[0]).max() < 1e-14
    assert len(calls) < 600  # all the restarts would take 6000


def test_a_dominant_eigenvalue_leaves_the_others_their_digits():
    spectrum = np.r_[np.arange(1.0, N), 1e12]
    values, _ = eigsh(np.diag(spectrum), 3, rng=0)
    np.testing.assert_allclose(values.get(), spectrum[-3:], rtol=1e-13)


def test_a_start_in_an_unwanted_invariant_subspace_is_left():
    start = np.r_[np.ones(8), np.zeros(N - 8)]
    a = np.diag(SPECTRUM)
    assert_pairs(eigsh(a, 3, which="LA", v0=start), a, SPECTRUM[-3:], 1e-13)


def test_an_operator_sees_only_sound_vectors():
    operator, calls = counted(np.diag(np.repeat([1e30, 2e30, 3e30], 12)))
    assert_near(eigsh(operator, 2, rng=0)[0], [3e30, 3e30], 1e-14)
    assert max(map(np.linalg.norm, calls)) < 1.001


@pytest.mark.parametrize("scale", [1e-170, 1e-60, 1e170])
def test_the_scale_of_the_matrix_decides_nothing(scale):
    assert_near(eigsh(scale * A, 2, rng=0)[0], scale * SPECTRUM[-2:], 1e-13)


@pytest.mark.parametrize(
    "wrap",
    [
        xp.asarray,
        pytest.param(lambda a: sparse.csr_array(a), marks=thorough),
        pytest.param(aslinearoperator, id="operator"),
        pytest.param(lambda a: counted(a)[0], marks=thorough, id="functions"),
    ],
)
@pytest.mark.parametrize("mode", [None, "normal", "buckling", "cayley"])
def test_generalised_and_shifted_problems_are_scipys(wrap, mode):
    a, mass = (MASS, A) if mode == "buckling" else (A, MASS)
    options = {"sigma": 0.7, "mode": mode} if mode else {}
    expected = oracle.eigsh(a, 3, mass, **options)[0]
    if wrap is aslinearoperator:
        given = np.linalg.inv(a - 0.7 * mass if mode else mass)
        options["OPinv" if mode else "Minv"] = counted(given)[0]
    found = eigsh(wrap(a), 3, wrap(mass), **options, rng=0)
    assert_pairs(found, a, expected, 1e-11, MASS, mass)


def test_a_shift_of_an_operator_is_solved_by_iteration():
    a = with_spectrum(np.arange(8.0))
    assert_pairs(eigsh(counted(a)[0], 2, sigma=3.4, rng=0), a, [3, 4], 1e-11)


def test_a_shift_at_an_eigenvalue_spoils_no_other_pair():
    spectrum = np.arange(N, dtype=float)
    a = with_spectrum(spectrum)
    assert_pairs(eigsh(a, 4, sigma=1e-13, rng=0), a, spectrum[:4], 1e-11)


@pytest.mark.parametrize("options", [{"sigma": 3.4}, {"M": np.diag(np.linspace(1, 2, 8))}])
def test_factors_that_do_not_fit_give_way_to_iteration(monkeypatch, options):
    attempts = []

    def factorized(matrix):
        attempts.append(matrix)
        raise MemoryError

    monkeypatch.setattr("gpuarray.scipy.sparse.linalg._inverses.factorized", factorized)
    a, mass = with_spectrum(np.arange(8.0)), options.get("M")
    expected = oracle.eigsh(a, 2, **options)[0]
    given = options if mass is None else {"M": scipy_sparse.csr_array(mass)}
    found = eigsh(scipy_sparse.csr_array(a), 2, **given, rng=0)
    assert len(attempts) == 1
    assert_pairs(found, a, expected, 1e-11, mass, mass)


@pytest.mark.parametrize("which", ["SA", "LA"])
@pytest.mark.parametrize("dtype", ["d", pytest.param("D", marks=thorough)])
def test_an_ill_conditioned_mass_matrix_leaves_small_residuals(which, dtype):
    a = with_spectrum(np.linspace(1, 9, 12), dtype)
    mass = with_spectrum(np.r_[1e-8, np.linspace(0.1, 1, 11)], dtype, seed=1)
    w, v = (part.get() for part in eigsh(a, 2, mass, which=which, rng=0))
    residuals = np.linalg.norm(a @ v - mass @ v * w, axis=0)
    assert (residuals < 1e-13 * (9 + w) * np.linalg.norm(v, axis=0)).all()
    expected = 1 / scipy.linalg.eigh(mass, a)[0][slice(-2, None) if which == "SA" else slice(2)]
    np.testing.assert_allclose(np.sort(w), expected[::-1], rtol=1e-13 if which == "SA" else 1e-6)


@pytest.mark.parametrize("with_vectors", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"A": MASS, "M": A},
        {"A": A, "M": -MASS},
        {"A": A, "M": MASS, "sigma": 2, "mode": "buckling"},
    ],
)
def test_an_indefinite_inner_product_gives_no_false_eigenvalues(options, with_vectors):
    with pytest.raises(ArpackError, match="positive semidefinite"):
        eigsh(**options, k=3, return_eigenvectors=with_vectors, maxiter=20, rng=0)


def test_a_space_that_closes_among_subnormal_numbers_stays_orthogonal():
    spectrum = np.r_[np.zeros(N - 2), 1, 2]
    a = with_spectrum(spectrum)
    values, vectors = eigsh(1e-300 * a, rng=0)
    assert_pairs((values * 1e300, vectors), a, spectrum[-6:], 1e-13)


def test_a_singular_mass_matrix_gives_the_finite_eigenvalues():
    mass = np.diag(np.arange(N) % 3 == 0).astype(float)
    expected = np.sort(1 / scipy.linalg.eigh(mass, MASS)[0][-3:])
    assert_pairs(eigsh(MASS, 3, mass, sigma=0, rng=0), MASS, expected, 1e-11, mass, mass)


def test_running_out_of_restarts_raises_with_what_converged():
    a = np.diag(np.r_[np.linspace(0, 1, 199), 50])
    with pytest.raises(ArpackNoConvergence, match="1 of 3") as caught:
        eigsh(a, 3, maxiter=1, return_eigenvectors=False, rng=0)
    error = pickle.loads(pickle.dumps(caught.value))
    assert_pairs((error.eigenvalues, error.eigenvectors), a, [50], 1e-13)


def test_all_pairs_of_a_dense_matrix_come_with_a_warning():
    with pytest.warns(RuntimeWarning, match="k >= N"):
        assert_pairs(eigsh(A, N), A, SPECTRUM, 1e-13)
    with pytest.warns(RuntimeWarning), pytest.raises(TypeError):
        eigsh(aslinearoperator(A), N)


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (ValueError, {"A": A[1:]}),
        (ValueError, {"k": 0}),
        (ValueError, {"ncv": 6}),
        (ValueError, {"maxiter": 0}),
        (ValueError, {"which": "LR"}),
        (ValueError, {"which": "BE", "A": A + 0j}),
        (ValueError, {"mode": "other", "sigma": 1}),
        (ValueError, {"OPinv": A}),
        (NotImplementedError, {"sigma": 1j}),
        (ValueError, {"Minv": A}),
        (ValueError, {"v0": np.ones(3)}),
        (ArpackError, {"v0": np.zeros(N)}),
        (ArpackError, {"A": A * np.nan}),
    ],
)
def test_bad_arguments_raise_what_scipy_raises(error, options):
    with pytest.raises(error):
        eigsh(**{"A": A} | options)
