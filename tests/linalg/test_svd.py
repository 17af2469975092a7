import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
import gpuarray._providers as providers
from gpuarray._routines.algebra.spectra import jacobi
from gpuarray._routines.algebra.spectra.singular import queued_singular_values
from gpuarray.linalg import LinAlgError, svd, svdvals
from support.arrays import assert_expression, assert_like_numpy, expressions, pairs
from support.factors import TYPES, normal
from support.spectra import (
    adjoint,
    allowance,
    assert_orthonormal,
    assert_small,
    hard_matrices,
    norms,
    route,  # noqa: F401
    widened,
)


def check_svd(a, full=False, **options):
    device = gpuarray.array(a)
    result, expected = svd(device, full, **options), numpy.linalg.svd(a, full)
    assert result._fields == expected._fields
    assert [(x.shape, x.dtype) for x in result] == [(x.shape, x.dtype) for x in expected]
    assert options or all(x.flags.c_contiguous for x in result)
    (u, s, vh), k, scale, allowed = (
        (x.get() for x in result),
        min(a.shape[-2:]),
        norms(a),
        allowance(a),
    )
    assert (numpy.diff(s) <= 0).all()
    assert not numpy.signbit(s).any()
    assert_small((s - expected.S) / scale, allowed)
    assert_small((svd(device, compute_uv=False, **options).get() - expected.S) / scale, allowed)
    product = widened(u[..., :k]) * (s / scale)[..., None, :] @ vh[..., :k, :]
    assert_small(product - a / scale[..., None], allowed)
    assert_orthonormal(u, allowed)
    assert_orthonormal(adjoint(vh), allowed)
    assert (device.get() == a).all()


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    "shape", [(1, 1), (2, 2), (3, 1), (1, 4), (7, 7), (6, 9), (40, 3), (14, 37)]
)
def test_hard_matrices_are_decomposed_as_accurately_as_by_lapack(shape, dtype):
    a = hard_matrices(*shape, dtype)
    check_svd(numpy.delete(a, 7, 0), full=False)
    check_svd(a[[7, 0]], full=False)  # graded columns send a whole stack another way
    check_svd(a[:2], full=True)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", [(70, 70), (66, 150)])
def test_large_matrices_are_too(shape, dtype, monkeypatch):
    monkeypatch.setattr(providers.spectra, "doubling_pays", lambda *problem: True)
    a = hard_matrices(*shape, dtype)
    check_svd(a[[0, 1, 3, 4, 5]], full=False)
    for one in a[[1, 4, 6, 7]]:
        check_svd(one, full=True)


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((1100, 3, 3), "float32"), ((600, 4, 5), "complex128"), ((3, 30, 30), "complex64")],
)
def test_the_kernel_takes_many_matrices_in_a_block_and_large_ones_in_parts(
    shape, dtype, monkeypatch
):
    monkeypatch.setattr(providers.spectra, "jacobi_order", lambda *problem: 128)
    monkeypatch.setattr(jacobi, "_SCRATCH_BYTES", 100_000)
    check_svd(normal(shape, dtype))


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_hermitian_matrices_of_low_rank_have_orthonormal_vectors(dtype):
    a = hard_matrices(5, 5, dtype)
    check_svd(a + adjoint(a), hermitian=True)


@pytest.mark.usefixtures("route")
def test_a_graded_diagonal_keeps_its_small_values():
    values = numpy.logspace(0, -100, 5)
    found = svdvals(numpy.diag(values[[2, 0, 4, 1, 3]])).get()
    numpy.testing.assert_allclose(found, values, rtol=1e-14)


@settings(max_examples=25)
@given(
    pairs(
        st.sampled_from([(3, 4), (6, 5), (2, 3, 2, 4)]), st.sampled_from(["i2", "?", "f8", "c16"])
    )
)
def test_any_layout_gives_numpys_values(a):
    assert_like_numpy(lambda xp, a: xp.linalg.svdvals(a).ravel(), a, atol=1e-12)


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("shape", [(3, 3), (40, 3)])
@pytest.mark.parametrize("bad", [numpy.nan, complex(0, -numpy.inf)])
def test_a_matrix_that_is_not_finite_raises_or_spoils_only_its_own_values(bad, shape):
    a = normal((9, *shape), "complex128")
    a[1, 2, 0] = bad
    for function in (svd, svdvals):
        with pytest.raises(LinAlgError, match="did not converge: a matrix holds NaN or infinity"):
            function(a)
    quiet = queued_singular_values(gpuarray.array(a), a.dtype).get()
    assert numpy.isnan(quiet[1]).all()
    numpy.testing.assert_allclose(quiet[2:], numpy.linalg.svdvals(a[2:]))


def test_a_failure_of_the_library_raises(monkeypatch):
    monkeypatch.setattr(providers.spectra, "svd", lambda a, values, info, u, vh: info.fill(2))
    monkeypatch.setattr(providers.spectra, "eigh", lambda a, values, info, vectors: info.fill(2))
    with pytest.raises(LinAlgError, match=r"SVD did not converge$"):
        svdvals(normal((150, 150), "float32"))


@expressions("""
    tuple(xp.linalg.svd(xp.zeros((0, 3))))
    tuple(xp.linalg.svd(xp.zeros((2, 3, 0), 'F')))
    tuple(xp.linalg.svd(xp.zeros((2, 3, 0), int), False))
    tuple(xp.linalg.svd(xp.zeros((0, 3, 2), 'f'), False))
    xp.linalg.svdvals(xp.zeros((2, 0, 4)))
    xp.linalg.svdvals([[3, 0], [4, 5]])
    np.linalg.svdvals(f)
    xp.linalg.svd(d)
    xp.linalg.svd(f.astype('e'))
    xp.linalg.svd(f, hermitian=True)
""")
def test_edge_cases_are_numpys(source):
    assert_expression(source, rtol=1e-6)
