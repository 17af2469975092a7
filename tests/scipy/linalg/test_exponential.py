"""`expm` against closed forms and against SciPy's."""

import math

import numpy
import pytest
import scipy.linalg
from numpy.testing import assert_allclose

import gpuarray
from gpuarray.scipy import linalg
from support.arrays import sample


def expm(a):
    return linalg.expm(a).get()


def assert_like_scipy(a, epsilons=500):
    device = gpuarray.array(a)
    found = expm(device)
    assert found.dtype == a.dtype and found.flags.c_contiguous
    expected = scipy.linalg.expm(a.astype(numpy.promote_types(a.dtype, "f8")))
    errors, sizes = (abs(x).max((-2, -1)) for x in (found - expected, expected))
    assert (errors <= epsilons * numpy.finfo(a.dtype).eps * sizes).all(), errors / sizes
    numpy.testing.assert_array_equal(device.get(), a)


SCALES = (1e-30, 1e-3, 0.01, 0.05, 0.15, 0.3, 2.0)  # these reach every degree


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("n", [2, 5])
def test_each_degree_alone_and_in_one_stack(n, dtype):
    a = sample((n, n), dtype)
    for scale in SCALES:
        assert_like_scipy(a * scale)
    kinds = [a, numpy.triu(a), numpy.tril(a), a * numpy.eye(n, dtype=dtype), a * 0]
    assert_like_scipy(numpy.array([[kind * scale for kind in kinds] for scale in SCALES]))


@pytest.mark.parametrize("largest_squared", [0, 512])
def test_larger_matrices_in_fortran_order(largest_squared, monkeypatch):
    monkeypatch.setattr(linalg._scaling, "_LARGEST_SQUARED", largest_squared)
    assert_like_scipy((sample((2, 70, 70), "float64") / 8).mT)


@pytest.mark.parametrize("b", [1e3, 1e8, 1e17])
@pytest.mark.parametrize("permuted", [False, True])
def test_a_large_corner_causes_no_overscaling(b, permuted):
    a = numpy.array([[1, b, 0], [0, -1, 0], [0, 1, 0]])
    e, s = math.e, math.sinh(1)
    expected = numpy.array([[e, b * s, 0], [0, 1 / e, 0], [0, 1 - 1 / e, 1]])
    size = 3 if permuted else 2
    assert_allclose(expm(a[:size, :size]), expected[:size, :size], 1e-14)


def test_a_nilpotent_matrix_with_large_elements_is_scaled_for_their_rounding():
    a = 1e3 * numpy.array([[1.0, 1], [-1, -1]])
    assert_allclose(expm(a), numpy.eye(2) + a, 1e-8)


@pytest.mark.parametrize("turn", [numpy.asarray, numpy.transpose])
@pytest.mark.parametrize("gap", [0, 1e-9, 1e5, 1e40, 3j])
def test_triangular_matrices_keep_every_digit_of_two_diagonals(gap, turn):
    a = numpy.array([[-1 - gap, 1e7], [0, -1]])
    gap = a[1, 1] - a[0, 0]
    slope = -numpy.expm1(-gap) / gap if gap else 1
    expected = numpy.array([[numpy.exp(-gap), 1e7 * slope], [0, 1]]) / math.e
    assert_allclose(expm(turn(a)), turn(expected), 1e-14)


def test_powers_that_overflow_are_taken_again_after_scaling():
    a = numpy.array([[-2e7, 1e7], [1e7, -3e7]], "float32")
    assert (expm(a) == 0).all()


def test_a_rotation():
    c, s = math.cos(100), math.sin(100)
    assert_allclose(expm([[0, -100], [100, 0]]), [[c, -s], [s, c]], 1e-12)


def test_matrices_that_are_not_finite_spare_their_neighbours():
    found = expm([[[math.nan, 1], [1, 1]], [[-math.inf, 0], [0, 1]], [[0, 1], [0, 0]]])
    assert_allclose(found, [[[math.nan] * 2] * 2, [[0, 0], [0, math.e]], [[1, 1], [0, 1]]])


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((), "f8"), ((1,), "f8"), ((3, 1, 1), "c8"), ((0, 0), "i1"), ((2, 2), "?"), ((2, 2), "f2")],
)
@pytest.mark.filterwarnings("ignore:Calling expm with arguments of dtype")
def test_shapes_and_dtypes_are_scipys(shape, dtype):
    a = numpy.ones(shape, dtype)
    assert_allclose(expm(a), scipy.linalg.expm(a), 1e-5, strict=True)


@pytest.mark.parametrize("shape", [(2,), (2, 3)])
def test_a_matrix_must_be_square(shape):
    with pytest.raises(linalg.LinAlgError):
        linalg.expm(numpy.ones(shape))
