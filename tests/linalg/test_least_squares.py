import numpy
import pytest

from gpuarray.linalg import LinAlgError, cond, lstsq
from support.arrays import assert_expression, assert_like_numpy, expressions
from support.factors import TYPES, normal
from support.spectra import adjoint, with_singular_values

SHAPES = [(4, 3), (3, 4), (50, 7), (36, 45)]


def tolerance(dtype):
    return 1e-11 if dtype in ("float64", "complex128") else 1e-5


def of_rank_two(shape, dtype):
    """Exactly, in any precision."""
    left, right = (numpy.round(4 * normal((side, 2), dtype, side)) for side in shape)
    return left @ right.T


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", SHAPES)
def test_pinv_and_rank_are_numpys(shape, dtype):
    a = numpy.stack([normal(shape, dtype), of_rank_two(shape, dtype), numpy.zeros(shape, dtype)])
    assert_like_numpy(lambda xp: xp.linalg.pinv(a, [1e-15, 1e-12, 0]), atol=tolerance(dtype))
    assert_like_numpy(lambda xp: xp.linalg.pinv(a, rtol=None), atol=tolerance(dtype))
    assert_like_numpy(lambda xp: xp.linalg.matrix_rank(a))
    assert_like_numpy(lambda xp: xp.linalg.matrix_rank(a, tol=[2.0, 1e-2, 0]))
    assert_like_numpy(lambda xp: xp.linalg.matrix_rank(a[0], rtol=0.5))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_hermitian_pinv_and_rank_are_numpys(dtype):
    a = of_rank_two((6, 6), dtype)
    a = a + adjoint(a)
    assert_like_numpy(lambda xp: xp.linalg.pinv(a, 1e-6, hermitian=True), atol=tolerance(dtype))
    assert_like_numpy(lambda xp: xp.linalg.matrix_rank(a, hermitian=True))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", SHAPES)
def test_lstsq_is_numpys(shape, dtype):
    b = normal((shape[0], 2), dtype, 1)
    for a, sides in ((normal(shape, dtype), b), (of_rank_two(shape, dtype), b[:, 0])):
        for ours, theirs in zip(lstsq(a, sides), numpy.linalg.lstsq(a, sides), strict=True):
            numpy.testing.assert_allclose(ours.get(), theirs, *[tolerance(dtype)] * 2, strict=True)


def test_lstsq_loses_no_more_than_the_condition_number():
    a, x = with_singular_values(numpy.logspace(0, -10, 40), 200, 40, "d"), normal((40,), "d")
    numpy.testing.assert_allclose(lstsq(a, a @ x)[0].get(), x, atol=1e-4)


@pytest.mark.parametrize("bad", [numpy.nan, numpy.inf])
def test_lstsq_refuses_a_matrix_that_is_not_finite(bad):
    with pytest.raises(LinAlgError, match="did not converge"):
        lstsq([[1, 2], [bad, 1], [0, 1]], [1, 2, 3])


@pytest.mark.parametrize("p", [None, 2, -2, 1, -1, numpy.inf, -numpy.inf, "fro", "nuc"])
@pytest.mark.parametrize(("n", "dtype"), [(3, "float32"), (40, "complex128")])
def test_cond_is_numpys_and_infinite_for_a_zero_matrix(n, dtype, p):
    a = normal((3, n, n), dtype)
    a[1] = a[1] if p == "nuc" else 0
    assert_like_numpy(lambda xp: xp.linalg.cond(a, p), rtol=tolerance(dtype))


@pytest.mark.parametrize("p", [None, -2, 1, "nuc"])
@pytest.mark.parametrize("n", [2, 40])
def test_cond_passes_nan_on(n, p):
    a = normal((3, n, n))
    a[0, 0, 1], a[1, 1, 0] = numpy.nan, numpy.inf
    numpy.testing.assert_allclose(
        cond(a, p).get(), [numpy.nan, numpy.inf, numpy.linalg.cond(a[2], p)]
    )


@expressions("""
    xp.linalg.pinv(xp.zeros((2, 0, 3), 'f'))
    xp.linalg.pinv(xp.zeros((0, 2, 3), int))
    xp.linalg.pinv(i.reshape(2, 3))
    xp.linalg.pinv([[1, 0], [0, 0.25]], rtol=0.5)
    xp.linalg.pinv(f, 0.1, rtol=0.1)
    xp.linalg.pinv(d)
    xp.linalg.pinv([[1, np.nan]])
    xp.linalg.lstsq(xp.zeros((0, 2)), xp.zeros(0))
    xp.linalg.lstsq(xp.zeros((2, 0)), xp.ones((2, 3), 'f'))
    xp.linalg.lstsq(f.T, xp.zeros((3, 0), 'f'))
    xp.linalg.lstsq(d.reshape(3, 2), z[:3])
    xp.linalg.lstsq(xp.diag([1, 1e-20]), [1, 1], 0)
    xp.linalg.lstsq(xp.diag([1, 1e-3]), [1, 1], 0.01)
    xp.linalg.lstsq(xp.diag([1, 1e-3]), [1, 1], -1)
    xp.linalg.lstsq(f, d)
    xp.linalg.lstsq(d, d)
    xp.linalg.lstsq(f[None], f)
    xp.linalg.matrix_rank(d), xp.linalg.matrix_rank(0)
    xp.linalg.matrix_rank(xp.zeros((0, 2, 2)))
    xp.linalg.matrix_rank(xp.zeros((2, 0)))  # 2.4
    xp.linalg.matrix_rank(f, 1, rtol=1)
    xp.linalg.cond(f), xp.linalg.cond(i.reshape(2, 3), -2)
    xp.linalg.cond([[1, 1], [1, 1]], 1)
    xp.linalg.cond([[1, np.inf], [0, 1]])
    xp.linalg.cond([[1, np.nan], [2, 1]], 'fro')
    xp.linalg.cond(f, 1)
    xp.linalg.cond(xp.zeros((0, 0)))
    xp.linalg.cond(xp.eye(2), 3)
""")
def test_edge_cases_are_numpys(source):
    assert_expression(source, rtol=1e-6, atol=1e-12)
