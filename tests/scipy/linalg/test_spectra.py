"""SciPy's eigenvalue problems, and its functions of the singular values."""

import numpy
import pytest

import gpuarray
from gpuarray.scipy import linalg
from support.factors import TYPES, normal
from support.spectra import (
    adjoint,
    allowance,
    assert_orthonormal,
    assert_same_set,
    assert_small,
    with_singular_values,
)

reference = pytest.importorskip("scipy.linalg")
each_dtype = pytest.mark.parametrize("dtype", TYPES)


def assert_like_scipy(name, *operands, up_to_phase=False, **options):
    ours, theirs = (getattr(side, name)(*operands, **options) for side in (linalg, reference))
    ours, theirs = (x if isinstance(x, tuple) else (x,) for x in (ours, theirs))
    for found, expected in zip(ours, theirs, strict=True):
        if expected is None or int in (type(found), type(expected)):
            assert found == expected
            continue
        tolerance = 1e-3 if expected.dtype.char in "fF" else 1e-11
        if name == "lstsq" and found is ours[1]:
            # Some releases make these squares complex, and give NaN where others give none.
            expected = expected.real[~numpy.isnan(expected)] if expected.ndim else expected.real
        assert found.dtype == expected.dtype
        sides = (abs(found.get()), abs(expected)) if up_to_phase else (found.get(), expected)
        numpy.testing.assert_allclose(*sides, tolerance, tolerance, strict=True)


def pencil(n, dtype, batch=()):
    a, b = normal((*batch, n, n), dtype), normal((n, n), dtype, 1)
    return a + adjoint(a), b @ adjoint(b) / n + numpy.eye(n, dtype=dtype)


@each_dtype
@pytest.mark.parametrize("kind", [1, 2, 3])
@pytest.mark.parametrize(("n", "lower"), [(4, True), (36, False)])
def test_generalised_eigh_solves_its_problem_with_scipys_normalisation(n, lower, kind, dtype):
    a, b = pencil(n, dtype, (2,))
    half = numpy.tril if lower else numpy.triu
    w, v = (x.get() for x in linalg.eigh(half(a), half(b), lower=lower, type=kind))
    sides = {1: (a @ v, b @ v), 2: (a @ b @ v, v), 3: (b @ a @ v, v)}[kind]
    assert_small(sides[0] - sides[1] * w[:, None], 10 * allowance(a) * abs(w).max())
    metric = numpy.linalg.inv(b) if kind == 3 else b
    assert_small(adjoint(v) @ metric @ v - numpy.eye(n), 10 * allowance(a))
    assert_like_scipy("eigvalsh", half(a[0]), half(b), lower=lower, type=kind)


@pytest.mark.parametrize(
    "subset",
    [
        {},
        {"subset_by_index": (1, 3)},
        {"subset_by_value": (-1, numpy.inf)},
        {"subset_by_value": (90, 99)},
    ],
)
def test_subsets_are_scipys(subset):
    a, b = pencil(6, "complex128")
    assert_like_scipy("eigh", a, up_to_phase=True, driver="evx", **subset)
    assert_like_scipy("eigh", a, b, up_to_phase=True, **subset)
    assert_like_scipy("eigvalsh", a.real.astype("int16"), **subset)


def test_an_interval_is_open_below_and_may_start_elsewhere_in_each_matrix():
    a = numpy.stack([numpy.diag([1.0, 2, 3, 4]), numpy.diag([-1.0, 0, 1.5, 2.5])])
    w, v = linalg.eigh(a, subset_by_value=(1, 3))
    assert w.tolist() == [[2, 3], [1.5, 2.5]]
    assert abs(v).argmax(-2).tolist() == [[1, 2], [2, 3]]
    with pytest.raises(ValueError, match="from 0 to 2 eigenvalues"):
        linalg.eigh(a, subset_by_value=(2.5, 9))


@each_dtype
@pytest.mark.parametrize(("left", "right"), [(False, True), (True, False), (True, True)])
def test_eig_gives_the_vectors_of_each_side(left, right, dtype):
    a = normal((6, 6), dtype)
    (w, *sides), expected = (
        linalg.eig(a, left=left, right=right),
        reference.eig(a, None, left, right),
    )
    assert_same_set(w.get(), expected[0], 10 * allowance(a))
    for side, theirs, is_left in zip(
        sides, expected[1:], [True] * left + [False] * right, strict=True
    ):
        assert (side.dtype, side.flags.f_contiguous) == (theirs.dtype, True)
        v, matrix, values = side.get(), *((adjoint(a), w.conj()) if is_left else (a, w))
        assert_small(matrix @ v - v * values.get(), 10 * allowance(a))
        assert_small(numpy.linalg.norm(v, axis=0) - 1, allowance(a))


def test_real_eigenvalues_are_complex_but_their_vectors_are_real():
    a = numpy.array([[1, 2], [0, 3]], "int8")
    assert_like_scipy("eig", a, up_to_phase=True, left=True)
    assert_like_scipy("eigvals", a, homogeneous_eigvals=True)
    assert linalg.eigvals(a, overwrite_b=True).shape == a.shape[:-1]


def test_what_eig_cannot_do_raises():
    with pytest.raises(NotImplementedError, match="QZ"):
        linalg.eigvals(numpy.eye(2), numpy.eye(2))
    with pytest.raises(linalg.LinAlgError, match="each side"):
        linalg.eig(numpy.eye(4, k=1), left=True)


@each_dtype
@pytest.mark.parametrize("shape", [(6, 4), (4, 6), (50, 34)])
def test_bases_span_the_range_and_the_null_space(shape, dtype):
    a = with_singular_values(numpy.array([2, 1, 1e-2]), *shape, dtype)
    span, null, allowed = linalg.orth(a).get(), linalg.null_space(a).get(), allowance(a)
    assert (span.shape, null.shape) == ((shape[0], 3), (shape[1], shape[1] - 3))
    assert span.dtype == null.dtype == dtype
    assert_small(span @ (adjoint(span) @ a) - a, allowed)
    assert_small(a @ null, allowed)
    assert_orthonormal(span, allowed)
    assert_orthonormal(null, allowed)
    assert linalg.orth(a, 0.1).shape[1] == shape[1] - linalg.null_space(a, 0.1).shape[1] == 2


@each_dtype
@pytest.mark.parametrize("shape", [(5, 3), (3, 5)])
def test_functions_of_singular_values_are_scipys(shape, dtype):
    a, b = with_singular_values(numpy.array([2, 1, 0.1]), *shape, dtype), normal(shape, dtype)
    assert_like_scipy("svd", a, False, up_to_phase=True, lapack_driver="gesvd")
    assert_like_scipy("svdvals", a)
    assert_like_scipy("pinv", a)
    assert_like_scipy("pinv", a, atol=0.06, rtol=0.03, return_rank=True)
    assert_like_scipy("pinvh", numpy.triu(a @ adjoint(a)), 0.1, lower=False, return_rank=True)
    assert_like_scipy("lstsq", a, b)
    assert_like_scipy("lstsq", a, b[:, 0].real)
    assert_like_scipy("lstsq", a, b, 0.2)
    assert_like_scipy("lstsq", a, b, lapack_driver="gelsy")


def test_stacks_of_least_squares_broadcast():
    a, b = normal((2, 1, 5, 3), "d"), normal((3, 5, 2), "d", 1)
    found = linalg.lstsq(a, b)
    for i, j in numpy.ndindex(2, 3):
        for ours, theirs in zip(found, reference.lstsq(a[i, 0], b[j]), strict=True):
            numpy.testing.assert_allclose(ours.get()[i, j], theirs)


@pytest.mark.parametrize(
    "name", ["svd", "svdvals", "pinv", "pinvh", "orth", "null_space", "eig", "eigh"]
)
def test_empty_matrices_are_scipys_and_nan_is_refused(name):
    assert_like_scipy(name, numpy.zeros((0, 0), "float32"))
    with pytest.raises(ValueError, match="infs or NaNs"):
        getattr(linalg, name)([[1, numpy.nan], [0, 1]])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("eigh(a[:2])", "square"),
        ("eigh(a, a[:2, :2])", "one order"),
        ("eigh(a, a, type=4)", "1, 2 or 3"),
        ("eigh(a, -a)", "positive definite"),
        ("eigh(a, driver='gv')", "driver"),
        ("eigh(a, driver='evd', subset_by_index=(0, 1))", "driver"),
        ("eigh(a, subset_by_index=(1, 3))", "subset_by_index"),
        ("eigh(a, subset_by_value=(1, 1))", "low < high"),
        ("eigh(a, subset_by_index=(0, 1), subset_by_value=(0, 1))", "not both"),
        ("svd(a, lapack_driver='gelsd')", "lapack_driver"),
        ("lstsq(a, a[:2])", "as many rows"),
        ("pinv(a, atol=-1)", "negative"),
        ("orth(xp.stack([a, 0 * a]))", "no common shape"),
    ],
)
def test_bad_arguments_are_named(source, message):
    with pytest.raises(ValueError, match=message):
        eval(source, vars(linalg) | {"a": gpuarray.eye(3), "xp": gpuarray})
