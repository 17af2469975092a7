import numpy
import pytest
import scipy.linalg

import gpuarray
from gpuarray.scipy.linalg import ldl

KINDS = [("f", True), ("d", True), ("F", True), ("F", False), ("D", True), ("D", False)]


def indefinite(shape, dtype, hermitian, diagonal=1.0):
    random = numpy.random.default_rng(shape[-1])
    a = random.normal(size=shape)
    if numpy.dtype(dtype).kind == "c":
        a = a + 1j * random.normal(size=shape)
    a = a + (a.conj() if hermitian else a).mT
    return numpy.where(numpy.eye(shape[-1]), diagonal * a, a).astype(dtype)


def factors(a, **options):
    return [each.get() for each in ldl(gpuarray.array(a), **options)]


def assert_factors(a, found, lower, hermitian):
    lu, d, perm = found
    tolerance = 200 * a.shape[-1] * numpy.finfo(lu.dtype).eps * abs(a).max()
    numpy.testing.assert_allclose(lu @ d @ (lu.conj() if hermitian else lu).mT, a, 0, tolerance)
    triangle = numpy.take_along_axis(lu, perm[..., None], -2)
    assert (numpy.triu(triangle if lower else triangle.mT) == numpy.eye(a.shape[-1])).all()
    assert not numpy.triu(d, 2).any() and not numpy.tril(d, -2).any()


def assert_like_scipy(a, tolerance=1e-9, **options):
    for ours, theirs in zip(factors(a, **options), scipy.linalg.ldl(a, **options), strict=True):
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        numpy.testing.assert_allclose(ours, theirs, tolerance, tolerance)


@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize(("dtype", "hermitian"), KINDS)
def test_the_pivots_and_factors_are_lapacks(dtype, hermitian, lower):
    for n in (1, 2, 7, 40):
        a = indefinite((n, n), dtype, hermitian)
        assert_like_scipy(a, 1e-9 if dtype in "dD" else 5e-3, lower=lower, hermitian=hermitian)


@pytest.mark.kernels
@pytest.mark.parametrize(("dtype", "hermitian"), [("d", True), ("D", True), ("D", False)])
@pytest.mark.parametrize("shape", [(2, 3, 33, 33), (2, 70, 70)])
def test_pivots_of_two_rows_may_straddle_panels(shape, dtype, hermitian):
    a = indefinite(shape, dtype, hermitian, diagonal=0)
    assert_like_scipy(a, hermitian=hermitian)


def test_a_pivot_straddles_every_panel():
    a = 0.01 * indefinite((97, 97), "d", True)
    a[0, 0] = 1
    for k in range(1, 96, 2):
        a[k, k + 1] = a[k + 1, k] = 5
    found = factors(a)
    assert found[1][[32, 64, 96], [31, 63, 95]].all()
    assert_factors(a, found, True, True)


def test_more_matrices_than_warps_are_all_factored():
    a = indefinite((4200, 2, 2), "f", True)
    assert_factors(a, factors(a), True, True)


@pytest.mark.parametrize("lower", [True, False])
def test_ties_and_singular_matrices_go_as_in_lapack(lower):
    ones = numpy.ones((5, 5))
    for a in (0 * ones, ones, ones - numpy.eye(5), numpy.eye(5)[::-1], numpy.diag([1.0, 0, -2])):
        assert_like_scipy(a, lower=lower)


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_extreme_scales_do_not_overflow(scale):
    a = indefinite((9, 9), "D", True, diagonal=0)
    lu, d, perm = factors(a * scale)
    assert_factors(a, (lu, d / scale, perm), True, True)


@pytest.mark.parametrize("lower", [True, False])
def test_one_triangle_is_read_and_none_is_written(lower):
    a = indefinite((35, 35), "D", True)
    given = numpy.where(numpy.tri(35, dtype=bool) if lower else numpy.tri(35).T, a, numpy.nan)
    device = gpuarray.array(given, order="F")
    found = ldl(device, lower, overwrite_a=True, check_finite=False)
    assert_factors(a, [each.get() for each in found], lower, True)
    numpy.testing.assert_array_equal(device.get(), given)


@pytest.mark.parametrize("a", [3, [2], [[0, 1], [1, 0]], numpy.eye(2, dtype="i1"), numpy.eye(0)])
def test_scalars_integers_and_empty_matrices_give_scipys_result(a):
    assert_like_scipy(a)


def test_an_imaginary_diagonal_is_ignored_with_a_warning():
    with pytest.warns(numpy.exceptions.ComplexWarning, match="hermitian=False"):
        found = factors([[1 + 1j, 2], [2, 3]])
    assert_factors(numpy.array([[1, 2], [2, 3]]), found, True, True)


def test_bad_input_raises():
    with pytest.raises(ValueError, match="square"):
        ldl(gpuarray.ones((2, 3)))
    with pytest.raises(ValueError, match="65,535"):
        ldl(gpuarray.broadcast_to(1.0, (1 << 16, 1 << 16)))
    for dtype in "dD":
        with pytest.raises(ValueError, match="infs or NaNs"):
            factors(numpy.array([[1, 0], [numpy.inf, 1]], dtype))


def test_nan_spreads_if_it_is_not_checked():
    a = indefinite((40, 40), "d", True)
    a[20, 3] = numpy.nan
    _, d, perm = factors(a, check_finite=False)
    assert numpy.isnan(d).any() and sorted(perm) == [*range(40)]
