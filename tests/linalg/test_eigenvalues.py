import numpy
import pytest

import gpuarray
import gpuarray._providers as providers
from gpuarray.linalg import LinAlgError, eig, eigh, eigvals, eigvalsh
from support.arrays import assert_expression, expressions
from support.factors import TYPES, normal
from support.spectra import (
    adjoint,
    allowance,
    assert_orthonormal,
    assert_same_set,
    assert_small,
    hard_matrices,
    norms,
    route,  # noqa: F401
    widened,
)


def check_eigh(a, triangle="L"):
    n, stored = a.shape[-1], a.copy()
    unread = numpy.triu_indices(n, 1) if triangle == "L" else numpy.tril_indices(n, -1)
    stored[..., *unread] = numpy.nan
    if a.dtype.kind == "c":
        stored.imag[..., range(n), range(n)] = 5
    device = gpuarray.array(stored)
    result, expected = eigh(device, triangle), numpy.linalg.eigh(a)
    assert result._fields == expected._fields
    assert [(x.shape, x.dtype) for x in result] == [(x.shape, x.dtype) for x in expected]
    assert all(x.flags.c_contiguous for x in result)
    (w, v), scale, allowed = (x.get() for x in result), norms(a), allowance(a)
    assert (numpy.diff(w) >= 0).all()
    assert_small((w - expected.eigenvalues) / scale, allowed)
    assert_small((eigvalsh(device, triangle.lower()).get() - expected.eigenvalues) / scale, allowed)
    assert_small(a / scale[..., None] @ v - v * (w / scale)[..., None, :], allowed)
    assert_orthonormal(v, allowed)
    numpy.testing.assert_array_equal(device.get(), stored)


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("n", [1, 2, 5, 22])
def test_hard_hermitian_matrices_are_read_from_one_triangle(n, dtype):
    a = hard_matrices(n, n, dtype)
    check_eigh(a + adjoint(a), "L")
    check_eigh(a[0] + adjoint(a[0]), "U")


@pytest.mark.parametrize("dtype", TYPES)
def test_large_hermitian_matrices(dtype):
    a = hard_matrices(140, 140, dtype)
    check_eigh((a + adjoint(a))[[1, 3, 4, 8]], "U")
    check_eigh(a[0] + adjoint(a[0]))


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["float64", "complex64"])
def test_thousands_of_hermitian_matrices(dtype):
    a = normal((50, 90, 3, 3), dtype)
    check_eigh(a + adjoint(a))


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("bad", [numpy.nan, numpy.inf])
def test_hermitian_matrices_that_are_not_finite_fail_above_order_two(bad):
    a = numpy.ones((2, 3, 3))
    a[1, 1, 0] = bad
    with pytest.raises(LinAlgError, match="did not converge: a matrix holds"):
        eigh(a)
    w, v = eigh(a[:, :2, :2])
    numpy.testing.assert_allclose(w.get(), [[0, 2], [numpy.nan] * 2], atol=1e-15)
    assert numpy.isnan(v.get()[1]).all()


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("n", [40, 70])
def test_matrices_whose_remainder_underflows_in_the_library(n, dtype):
    line = numpy.arange(n // 2) % 7 - 3
    half = numpy.kron([[0, 1], [1, 0]], numpy.outer(line, line))
    a = numpy.stack([numpy.ones((n, n)), half, numpy.eye(n) + 1e-22]).astype(dtype)
    for each in (a, *a):
        check_eigh(each)


@pytest.mark.parametrize(("dtype", "exponents"), [("f", range(17, 25)), ("d", range(154, 164))])
def test_values_alone_are_right_where_small_elements_have_subnormal_squares(dtype, exponents):
    for each in exponents:
        check_eigh((numpy.eye(102) + 10.0**-each).astype(dtype))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_only_a_wrong_result_of_the_library_is_computed_again(dtype, monkeypatch):
    solve, counts = providers.spectra.eigh, []

    def faulty(a, values, info, vectors):
        solve(a, values, info, vectors)
        counts.append(len(a))
        if len(a) > 1:
            a[1, :, 3] *= 1.001
            values[1] *= 1.001

    monkeypatch.setattr(providers.spectra, "eigh_is_reliable", lambda a: False)
    monkeypatch.setattr(providers.spectra, "eigh", faulty)
    a = normal((3, 40, 40), dtype)
    check_eigh(a + adjoint(a))
    assert counts == [3, 1, 3, 1]


@pytest.mark.parametrize("dtype", TYPES)
def test_an_eigensolver_that_keeps_failing_gives_way_to_the_svd(dtype, monkeypatch):
    monkeypatch.setattr(providers.spectra, "eigh_is_reliable", lambda a: False)
    monkeypatch.setattr(providers.spectra, "eigh", lambda a, values, info, vectors: info.fill(1))
    a = hard_matrices(40, 40, dtype)
    check_eigh(a + adjoint(a))


def check_eig(a):
    result, expected = eig(a), numpy.linalg.eig(a)
    assert result._fields == expected._fields
    assert [(x.shape, x.dtype) for x in result] == [(x.shape, x.dtype) for x in expected]
    (w, v), scale, allowed = (widened(x.get()) for x in result), norms(a), 4 * allowance(a)
    assert_small(a / scale[..., None] @ v - v * (w / scale)[..., None, :], allowed)
    assert_small(numpy.linalg.norm(v, axis=-2) - 1, allowed)
    assert_small(abs(v.imag).min(-2), 0)  # LAPACK makes an element of each vector real
    for values in (result.eigenvalues, eigvals(a)):
        assert_same_set(values.get() / scale, expected.eigenvalues / scale, 10 * allowed)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("n", [1, 2, 7, 70])
def test_general_matrices_have_unit_eigenvectors(n, dtype):
    a = hard_matrices(n, n, dtype)
    check_eig(a[[0, 2, 4, 5, 8, 9]] if n < 70 else a[0])


def test_real_eigenvalues_have_the_installed_numpys_dtype():
    check_eig(numpy.triu(normal((2, 4, 4), "float32")))


def test_balancing_sees_elements_far_below_the_largest():
    found = numpy.sort(eigvals([[0, 1e100], [4e-100, 0]]).get())
    numpy.testing.assert_allclose(found, [-2, 2])


@pytest.mark.parametrize("name", ["eig", "eigh"])
def test_a_failure_of_the_library_raises(name, monkeypatch):
    monkeypatch.setattr(providers.spectra, name, lambda a, values, info, vectors: info.fill(1))
    monkeypatch.setattr(providers.spectra, "svd", lambda a, values, info, u, vh: info.fill(1))
    with pytest.raises(LinAlgError, match=r"Eigenvalues did not converge$"):
        getattr(gpuarray.linalg, name)(numpy.eye(150))


@expressions("""
    tuple(xp.linalg.eig(xp.zeros((0, 0), 'f')))
    tuple(xp.linalg.eig(xp.zeros((0, 2, 2), 'F')))
    tuple(xp.linalg.eigh(xp.zeros((2, 0, 0), int)))
    tuple(xp.linalg.eigh([[np.inf]]))
    xp.linalg.eigvals(xp.zeros((3, 0, 0)))
    xp.linalg.eigvals([[3]])
    xp.linalg.eigvalsh([[2, 1], [1, 2]])
    xp.linalg.eigvalsh(xp.eye(6, dtype=bool))
    np.linalg.eigvalsh(xp.diag(i)[::-1, ::-1])
    xp.linalg.eigvals([[1, np.nan], [0, 1]])
    xp.linalg.eig([[1, 0], [np.inf, 1]])
    xp.linalg.eig(f)
    xp.linalg.eigh(f)
    xp.linalg.eigvalsh(d)
    xp.linalg.eigh(xp.eye(2), 'X')
    xp.linalg.eigvals(xp.eye(2, dtype='e'))
""")
def test_edge_cases_are_numpys(source):
    assert_expression(source, rtol=1e-14)
