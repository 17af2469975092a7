import numpy as np
import pytest
from scipy.sparse import linalg as oracle

import gpuarray as xp
from gpuarray.scipy import sparse
from gpuarray.scipy.sparse import linalg
from support.factors import normal
from support.krylov_problems import assert_near, counted, laplacian, with_spectrum

SOLVERS = ["cg", "minres", "gmres", "bicg", "bicgstab", "cgs"]
N = 40
every_solver = pytest.mark.parametrize("name", SOLVERS)
every_dtype = pytest.mark.parametrize(
    "dtype", ["d", *(pytest.param(code, marks=pytest.mark.thorough) for code in "fFD")]
)


def problem(name, dtype="d"):
    spectrum = np.linspace(1, 12, N)
    if name == "minres":
        spectrum[:2] = -3, -2
    a = with_spectrum(spectrum, dtype)
    if name not in ("cg", "minres"):
        a += normal((N, N), dtype, 1) / 20
    return a, normal(N, dtype, 2)


def jacobi(a):
    return np.diag(1 / abs(a.diagonal())).astype(a.dtype)


def iterates(solver, name, *arguments, **options):
    seen = []
    if name == "gmres":
        options |= {"callback_type": "x", "restart": 4}
    _, info = solver(*arguments, callback=lambda x: seen.append(x.tolist()), **options)
    return np.array(seen), info


@every_solver
@every_dtype
def test_the_solution_is_the_dense_one(name, dtype):
    a, b = problem(name, dtype)
    rtol = 100 * np.finfo(dtype).eps
    x, info = getattr(linalg, name)(a, b[:, None], rtol=rtol)
    assert (info, x.dtype) == (0, dtype)
    assert_near(x, np.linalg.solve(a, b), 300 * rtol)


@every_solver
@pytest.mark.parametrize("dtype", ["d", pytest.param("D", marks=pytest.mark.thorough)])
def test_the_preconditioned_iterates_are_scipys(name, dtype):
    a, b = problem(name, dtype)
    if name == "minres" and dtype == "D" and "hermitian" not in oracle.minres.__doc__:
        pytest.skip("this SciPy's minres is for real matrices")
    options = {"x0": normal(N, dtype, 3), "M": jacobi(a), "maxiter": 5, "rtol": 1e-12}
    found, info = iterates(getattr(linalg, name), name, a, b, **options)
    expected, _ = iterates(getattr(oracle, name), name, a, b, **options)
    assert info == 5
    np.testing.assert_allclose(found, expected, atol=1e-10)


@pytest.mark.parametrize("name", ["cg", "gmres", "bicg", "bicgstab", "cgs"])
def test_it_stops_at_scipys_iteration(name):
    a, b = problem(name)
    found, info = iterates(getattr(linalg, name), name, a, b, rtol=0, atol=1e-4)
    assert (len(found), info) == (
        len(iterates(getattr(oracle, name), name, a, b, rtol=0, atol=1e-4)[0]),
        0,
    )


@every_solver
def test_a_zero_side_or_an_exact_guess_takes_no_step(name):
    solve, a, b = getattr(linalg, name), np.diag([1.0, 2, 4]), np.array([1.0, 2, 4])
    for side, guess, expected in ((0 * b, b, [0] * 3), (b, np.ones(3), [1] * 3)):
        x, info = solve(a, side, guess, M=np.eye(3))
        assert (x.tolist(), info) == (expected, 0)
    assert solve(a, b, "Mb", M=np.diag(1 / b), maxiter=1)[0].tolist() == [1] * 3
    assert solve(np.zeros((0, 0)), [])[0].shape == (0,)


@every_solver
def test_the_operands_are_left_alone(name):
    a, b = (xp.asarray(part) for part in problem(name))
    sides, guess = xp.stack([b, b], axis=1), xp.ones(N)
    x, info = getattr(linalg, name)(a, sides[:, 0], guess, tol=1e-10)
    assert info == 0
    assert_near(a @ x, b.get(), 1e-7)
    assert (sides[:, 0] == b).all() and (guess == 1).all()


@every_solver
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_an_element_that_is_not_finite_is_no_success(name, value):
    a, b = problem(name)
    a[3, 3] = value
    assert getattr(linalg, name)(a, b, maxiter=77)[1] == 77


@every_solver
def test_no_iterations_a_zero_preconditioner_or_an_overflow_is_no_success(name):
    solve, (a, b) = getattr(linalg, name), problem(name)
    assert solve(a, b, maxiter=0)[1] == 1
    assert solve(a, 0 * b, maxiter=0)[1] == 0
    assert solve(a, b, M=0 * a)[1] != 0
    assert solve(1e-200 * a, 1e200 * b, maxiter=77)[1] == 77


@every_solver
def test_a_large_preconditioner_does_not_loosen_the_tolerance(name):
    a, b = problem(name)
    x, info = getattr(linalg, name)(1e-20 * a, b, M=jacobi(1e-20 * a), rtol=1e-9)
    assert info == 0
    assert_near(x, 1e20 * np.linalg.solve(a, b), 1e-6)


@pytest.mark.parametrize("name", ["bicg", "bicgstab"])
def test_a_small_residual_is_no_breakdown(name):
    a, b = problem(name)
    x, info = getattr(linalg, name)(a, 1e10 * b, rtol=1e-20)
    assert info == getattr(oracle, name)(a, 1e10 * b, rtol=1e-20)[1] == 0
    assert_near(x, 1e10 * np.linalg.solve(a, b), 1e-13)


@every_solver
@pytest.mark.parametrize("scale", [1e-300, 1e-160, 1e100, 1e300])
@pytest.mark.parametrize("preconditioned", [False, True])
def test_the_scale_of_the_side_decides_nothing(name, scale, preconditioned):
    a, b = problem(name)
    M = jacobi(a) if preconditioned else None
    x, info = getattr(linalg, name)(a, scale * b, M=M, rtol=1e-9)
    assert info == 0
    assert_near(x, scale * np.linalg.solve(a, b), 1e-6)


@pytest.mark.parametrize(
    "arguments",
    [
        {"A": np.ones((2, 3))},
        {"A": np.ones((2, 2, 2))},
        {"b": np.ones(3)},
        {"x0": np.ones(3)},
        {"x0": "b"},
        {"M": np.eye(3)},
        {"atol": -1},
    ],
)
def test_mismatched_arguments_are_refused(arguments):
    with pytest.raises(ValueError):
        linalg.cg(**{"A": np.eye(2), "b": np.ones(2)} | arguments)


@pytest.mark.kernels
@every_dtype
@pytest.mark.parametrize("preconditioned", [False, True])
def test_queued_cg_ends_on_the_bits_of_the_first_converged_step(dtype, preconditioned):
    a = (laplacian(50, 47)[0] + sparse_diagonal(normal(2350) ** 2 + 0.5)).astype(dtype)
    b = normal(2350, dtype)
    options = {"rtol": 1e-4, "M": sparse_diagonal(1 / a.diagonal()) if preconditioned else None}
    stepwise, _ = iterates(linalg.cg, "cg", a, b, **options)
    x, info = linalg.cg(sparse.csr_array(a), b, **options)
    assert (x.tolist(), info) == (stepwise[-1].tolist(), 0)
    assert len(stepwise) == len(iterates(oracle.cg, "cg", a, b, **options)[0])
    x, info = linalg.cg(a, b, maxiter=7, **options)
    assert (x.tolist(), info) == (stepwise[6].tolist(), 7)


def sparse_diagonal(values):
    from scipy.sparse import diags_array

    return diags_array(values, format="csr")


@pytest.mark.thorough
def test_cg_sums_over_more_tiles_than_blocks():
    n = 700_001
    diagonal, b = 1.0 + np.arange(n) % 3, normal(n)
    x, info = linalg.cg(sparse_diagonal(diagonal), b, rtol=1e-12, maxiter=4)
    assert info == 0
    assert_near(x, b / diagonal, 1e-12)


def test_cg_calls_an_operator_once_for_each_iteration():
    a, b = problem("cg")
    (A, products), (M, preconditionings) = counted(a), counted(jacobi(a))
    assert linalg.cg(A, b, M=M)[1] == 0
    steps = len(iterates(oracle.cg, "cg", a, b, M=jacobi(a))[0])
    assert (len(products), len(preconditionings)) == (steps, steps)


@pytest.mark.thorough
@every_solver
@pytest.mark.parametrize("kind", ["csr_array", "csc_matrix", "coo_array", "dia_matrix"])
def test_every_sparse_format_is_an_operand(name, kind):
    a, b = laplacian(6, 7)[0], normal(42)
    if name not in ("cg", "minres"):
        a = a.multiply(1 + np.tri(42, k=-1) / 2).tocsr() + sparse_diagonal(np.ones(42))
    x, info = getattr(linalg, name)(getattr(sparse, kind)(a), b, rtol=1e-11)
    assert info == 0
    assert_near(x, np.linalg.solve(a.toarray(), b), 1e-8)


@pytest.mark.parametrize("name", ["bicg", "bicgstab", "cgs"])
def test_a_breakdown_gives_scipys_code(name):
    turn, b = np.array([[0.0, 1], [-1, 0]]), np.array([1.0, 0])
    assert getattr(linalg, name)(turn, b)[1] == getattr(oracle, name)(turn, b)[1] < 0


def test_gmres_reports_scipys_residuals():
    a, b = problem("gmres")
    found, expected = [], []
    with pytest.warns(DeprecationWarning, match="callback_type"):
        assert linalg.gmres(a, b, restart=4, maxiter=10, callback=found.append)[1] == 10
    oracle.gmres(a, b, restart=4, maxiter=10, callback=expected.append, callback_type="legacy")
    np.testing.assert_allclose(found, expected, rtol=1e-9)


def test_gmres_gives_up_on_a_singular_system():
    x, info = linalg.gmres(np.diag([1.0, 2, 0]), np.ones(3), maxiter=9)
    assert info == 9
    assert_near(x[:2], [1, 0.5], 1e-12)


def test_minres_shifts_and_solves_singular_systems(capsys):
    a, b = problem("minres")
    x, _ = linalg.minres(a, b, np.ones(N), shift=0.25, rtol=1e-12, check=True, show=True)
    assert_near(x, np.linalg.solve(a - np.eye(N) / 4, b), 1e-9)
    assert "x solves the system" in capsys.readouterr().out
    x, info = linalg.minres(np.diag([1.0, -2, 0]), np.ones(3))
    assert info == 0
    assert_near(x[:2], [1, -0.5], 1e-12)


def test_minres_refuses_what_is_not_hermitian_or_definite():
    a, b = problem("gmres")
    with pytest.raises(ValueError, match="non-symmetric matrix"):
        linalg.minres(a, b, check=True)
    with pytest.raises(ValueError, match="indefinite preconditioner"):
        linalg.minres(a + a.T, b, M=-np.eye(N))
