import numpy as np
import pytest
from scipy.sparse import linalg as oracle

from gpuarray.scipy import sparse
from gpuarray.scipy.sparse import linalg
from support.factors import normal
from support.krylov_problems import assert_near, counted

both = pytest.mark.parametrize("name", ["lsqr", "lsmr"])


@both
@pytest.mark.parametrize("shape", [(60, 20), (20, 60)])
@pytest.mark.parametrize(
    "options", [{}, {"damp": 1.5}, {"damp": 0.5, "x0": True}, {"conlim": 1.2}, {"limit": 3}]
)
def test_every_result_is_scipys(name, shape, options):
    a, b = normal(shape), normal(shape[0], seed=1)
    options = {"atol": 1e-3, "btol": 1e-3} | options
    if "x0" in options:
        options["x0"] = normal(shape[1], seed=2)
    if "limit" in options:
        options["iter_lim" if name == "lsqr" else "maxiter"] = options.pop("limit")
    if name == "lsqr":
        options["calc_var"] = True
    found, expected = (getattr(module, name)(a, b, **options) for module in (linalg, oracle))
    assert found[1:3] == expected[1:3]
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours.get() if hasattr(ours, "get") else ours, theirs, rtol=1e-6)


@both
@pytest.mark.parametrize(
    ("dtype", "wrap"),
    [
        ("D", lambda a: counted(a)[0]),
        pytest.param("f", lambda a: sparse.csc_array(a), marks=pytest.mark.thorough),
        pytest.param("F", lambda a: sparse.csr_array(a), marks=pytest.mark.thorough),
    ],
)
def test_a_deficient_system_gives_the_shortest_solution(name, dtype, wrap):
    a, b = normal((30, 5), dtype) @ normal((5, 20), dtype, 1), normal(30, dtype, 2)
    x = getattr(linalg, name)(wrap(a), b[:, None], atol=1e-5)[0]
    assert x.dtype == np.promote_types(dtype, "d")
    assert_near(x, np.linalg.lstsq(a, b, rcond=1e-5)[0], 1e-3)


@both
def test_a_side_outside_the_range_takes_no_step(name):
    x, reason, steps, residual, *_ = getattr(linalg, name)(np.eye(3, 2), [0, 0, 2])
    assert (x.tolist(), reason, steps, residual) == ([0, 0], 0, 0, 2)


@both
def test_the_log_names_the_reason(name, capsys):
    getattr(linalg, name)(np.eye(2), [1, 2], show=True)
    assert "x solves the system" in capsys.readouterr().out


@both
def test_a_side_of_another_length_is_refused(name):
    with pytest.raises(ValueError, match="incompatible"):
        getattr(linalg, name)(np.eye(3, 2), [1, 2])


@pytest.mark.parametrize("solve", [linalg.lsqr, linalg.lsmr])
@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_a_common_scale_of_both_sides_changes_only_the_residual(solve, scale):
    a, b = normal((30, 8)), normal(30, seed=1)
    expected, found = solve(a, b), solve(scale * a, scale * b)
    assert found[1:3] == expected[1:3]
    assert found[3] / scale == pytest.approx(expected[3])
    assert_near(found[0], np.linalg.lstsq(a, b)[0], 1e-6)


@pytest.mark.parametrize("solve", [linalg.lsqr, linalg.lsmr])
def test_an_overflow_is_no_success(solve):
    a, b = normal((30, 8)), normal(30, seed=1)
    assert solve(1e-200 * a, 1e200 * b)[1] == 7
