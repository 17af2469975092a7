import numpy
import pytest
from numpy.linalg import LinAlgError

import gpuarray
from gpuarray import _providers
from gpuarray.lapack import _refinement, gels, gesv, posv

dtypes = pytest.mark.parametrize("dtype", "fdFD")
PRECISIONS = [None, "float32", "tf32", "bfloat16", "float16"]
precisions = pytest.mark.parametrize("precision", PRECISIONS)
either_way = pytest.mark.parametrize("precision", [None, "float32"])


def normal(shape, dtype, seed=1):
    real, imaginary = numpy.random.default_rng(seed).normal(size=(2, *shape))
    return (real + 1j * imaginary if dtype in "FD" else real).astype(dtype)


def conditioned(m, n, dtype, condition=10, definite=False):
    k, wide = min(m, n), "D" if dtype in "FD" else "d"
    u, v = (numpy.linalg.qr(normal((size, k), wide, seed)).Q for seed, size in enumerate((m, n)))
    values = numpy.geomspace(1, 1 / condition, k)
    return ((u * values) @ (u if definite else v).conj().T).astype(dtype)


def assert_solves(x, a, b, amplification=100):
    """`x` must be as near the solution as the precision of `b` allows."""
    wide = numpy.promote_types(a.dtype, "d")
    expected = numpy.linalg.lstsq(a.astype(wide), b.astype(wide))[0]
    assert (x.shape, x.dtype) == (expected.shape, b.dtype)
    tolerance = 10 * amplification * numpy.finfo(b.dtype).eps * abs(expected).max()
    numpy.testing.assert_allclose(x.get(), expected, 0, tolerance)


@dtypes
@precisions
@pytest.mark.parametrize(
    ("driver", "m", "n"),
    [(gesv, 5, 5), (gesv, 70, 70), (posv, 70, 70), (gels, 90, 40), (gels, 40, 90), (gels, 6, 6)],
)
def test_every_precision_reaches_that_of_the_operands(driver, m, n, dtype, precision):
    a = conditioned(m, n, dtype, definite=driver is posv)
    for shape, order in (((m,), "F"), ((m, 3), "C")):
        b = normal(shape, dtype)
        matrix, sides = gpuarray.array(a, order=order), gpuarray.array(b)
        x = driver(matrix, sides, lowest_precision=precision)
        assert_solves(x, a, b)
        assert (matrix.get() == a).all()
        assert x is sides if driver is gesv else (sides.get() == b).all()


@dtypes
@precisions
def test_gels_finds_the_exact_solution_of_a_tall_system(dtype, precision):
    a = conditioned(90, 40, dtype)
    b = a @ normal((40, 2), dtype)
    assert_solves(gels(a, b, lowest_precision=precision), a, b)


@pytest.mark.parametrize("dtype", "dD")
@pytest.mark.parametrize(
    ("name", "m", "n"),
    [
        ("by_elimination", 50, 50),
        ("by_cholesky", 50, 50),
        ("by_reflections", 120, 40),
        ("by_reflections", 40, 120),
    ],
)
def test_refinement_converges_unless_single_precision_is_too_coarse(name, m, n, dtype):
    method, b = getattr(_refinement, name), normal((m, 2), dtype) * [1e-60, 0]
    easy, hard = (conditioned(m, n, dtype, each, name == "by_cholesky") for each in (1e3, 1e11))
    assert_solves(method(gpuarray.array(easy), gpuarray.array(b)), easy, b, 1e4)
    assert method(gpuarray.array(hard), gpuarray.array(b)) is None


@pytest.mark.parametrize("precision", ["float32", "float16"])
@pytest.mark.parametrize("driver", [gesv, posv, gels])
@pytest.mark.parametrize(("condition", "scale"), [(1e10, 1), (10, 1e60), (10, 1e-60)])
def test_what_a_low_precision_cannot_hold_is_solved_in_full(driver, condition, scale, precision):
    a, b = scale * conditioned(40, 40, "d", condition, definite=True), normal((40,), "d")
    assert_solves(driver(a, b, lowest_precision=precision), a, b, 10 * condition)


@pytest.mark.parametrize("precision", ["float32", "float16"])
@pytest.mark.parametrize(("driver", "m"), [(gesv, 20), (posv, 20), (gels, 20), (gels, 50)])
def test_refinement_is_not_misled_by_the_units_of_the_unknowns(driver, m, precision):
    a, b = conditioned(m, 20, "d", definite=driver is posv), normal((m,), "d")
    units = numpy.geomspace(1, 1e-10, 20)
    rows = units if driver is posv else numpy.ones(m)
    x = driver(a * units * rows[:, None], b * rows, lowest_precision=precision)
    assert_solves(x * gpuarray.array(units), a, b)


@pytest.mark.parametrize("is_rough", [False, True])
def test_a_small_equation_is_refined_too(is_rough, monkeypatch):
    a, x = numpy.diag([1, 1e-12]) / 3, numpy.array([0.7, 0.9])
    if is_rough:
        rough = gpuarray.array(x * [1, 1 + 1e-6])[:, None]
        monkeypatch.setattr(_providers.systems, "refined_solution", lambda *_: rough)
    numpy.testing.assert_allclose(gesv(a, a @ x, lowest_precision="float32").get(), x, 1e-13)


@either_way
def test_posv_reads_the_lower_triangles_of_a_stack(precision):
    a = conditioned(4, 4, "D", definite=True) * numpy.arange(1, 7).reshape(2, 3, 1, 1)
    given, b = numpy.where(numpy.tri(4), a, numpy.nan), normal((2, 3, 4, 2), "D")
    expected = numpy.linalg.solve(a, b)
    for part in (..., (..., 0)):
        found = posv(given, b[part], lowest_precision=precision)
        numpy.testing.assert_allclose(found.get(), expected[part], 1e-12)


@either_way
@pytest.mark.parametrize("n", [3, 40])
def test_failure_raises_and_leaves_b_as_it_was(precision, n):
    singular, b = numpy.diag(numpy.arange(n, dtype="d")), gpuarray.ones(n)
    dependent = normal((n, 2), "d") @ [[1, 0, 3], [0, 1, 0]]
    cases = [(gesv, singular), (posv, singular - 0.5), (gels, singular), (gels, dependent)]
    for driver, a in cases:
        with pytest.raises(LinAlgError):
            driver(a, b, lowest_precision=precision)
    assert (b == 1).all()


def test_gels_takes_columns_of_very_different_scales():
    a, b, scales = normal((20, 3), "d"), normal((20,), "d"), numpy.array([1e-30, 1, 1e30])
    assert_solves(gels(a * scales, b) * gpuarray.array(scales), a, b)


@either_way
@pytest.mark.parametrize("driver", [gesv, posv, gels])
def test_empty_integer_and_nan_systems(driver, precision):
    def solve(a, b):
        return driver(a, b, lowest_precision=precision).get()

    assert solve(numpy.eye(0), numpy.ones((0, 2))).shape == (0, 2)
    assert solve(numpy.eye(2), numpy.ones((2, 0))).shape == (2, 0)
    numpy.testing.assert_allclose(solve([[2, 1], [1, 3]], [3, 4]), [1.0, 1.0], strict=True)
    assert numpy.isnan(solve([[2, 1], [1, 3]], [3, numpy.nan])).all()


def test_gels_of_no_equations_is_zero():
    assert gels(numpy.ones((0, 2)), numpy.ones(0)).tolist() == [0, 0]


def test_bad_arguments_raise():
    a, b = gpuarray.eye(3), gpuarray.ones(3)
    for driver in (gesv, posv, gels):
        with pytest.raises(ValueError, match="b must have shape"):
            driver(a, b[:2])
        with pytest.raises(ValueError, match="tf32"):
            driver(a, b, lowest_precision="half")
        with pytest.raises(ValueError, match="matrix"):
            driver(b, b)
    with pytest.raises(ValueError, match="square"):
        gesv(a[:, :2], b)
    with pytest.raises(TypeError, match="float32"):
        gesv(a, b.astype("f"))
    with pytest.raises(ValueError, match="read-only"):
        gesv(a, gpuarray.broadcast_to(b[:1], 3))
