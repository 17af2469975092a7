"""SciPy's factorisations, systems and inverses."""

import pickle

import numpy
import pytest

import gpuarray
from gpuarray.scipy import linalg
from support.factors import STACKS, TYPES, assert_close, definite, dominant, normal, regular

reference = pytest.importorskip("scipy.linalg")

each_type = pytest.mark.parametrize("dtype", TYPES)
each_stack = pytest.mark.parametrize("shape", STACKS, ids=str)


def looped(function, a, **options):
    """SciPy's results for each matrix, whichever of its functions take stacks."""
    if a.ndim == 2:
        return function(a, **options)
    results = [looped(function, each, **options) for each in a]
    if isinstance(results[0], tuple):
        return tuple(map(numpy.stack, zip(*results, strict=True)))
    return numpy.stack(results)


def operated(a, trans):
    return (a, a.mT, a.conj().mT)[trans]


def synchronize():
    gpuarray.cuda.get_current_stream().synchronize()


@each_type
@pytest.mark.parametrize(
    "shape", [*STACKS, (6, 3), (2, 3, 6), (70, 4, 3), (70, 2, 5), (70, 66, 3), (70, 2, 66)], ids=str
)
def test_lu_is_scipys_in_each_form(shape, dtype):
    a = regular(shape, dtype) if shape[-1] == shape[-2] else normal(shape, dtype)
    assert_close(linalg.lu_factor(a), looped(reference.lu_factor, a))
    for options in ({}, {"permute_l": True}, {"p_indices": True}):
        assert_close(linalg.lu(a, **options), looped(reference.lu, a, **options))


@pytest.mark.parametrize("shape", [(65, 40, 34), (65, 34, 40)], ids=str)
def test_a_padded_batch_in_the_library_is_scipys(shape):
    a = normal(shape)
    assert_close(linalg.lu_factor(a), looped(reference.lu_factor, a))


@pytest.mark.kernels
def test_ties_between_pivots_go_as_lapacks_do():
    a = numpy.array([[0, 1, 1, 0], [0, -1, 0, 1], [2, 0, 1, 1], [-2, 1, 1, 4]])
    assert_close(linalg.lu_factor(a), reference.lu_factor(a))


@pytest.mark.parametrize("shape", [*STACKS, (70, 4, 3), (70, 34, 33), (70, 66, 3)], ids=str)
@pytest.mark.parametrize("category", [linalg.LinAlgWarning, reference.LinAlgWarning])
def test_lu_factor_warns_of_a_zero_pivot_and_lu_goes_on(shape, category):
    a = normal(shape)
    a[..., 1] = 0
    with pytest.warns(category, match="number 2 is") as caught:
        linalg.lu_factor(a)
    assert caught[0].filename == __file__
    lower, upper = linalg.lu(a, permute_l=True)
    assert_close(lower @ upper, a)


@each_type
@each_stack
@pytest.mark.parametrize("trans", [0, 1, 2])
def test_lu_solve_solves(shape, dtype, trans):
    a = regular(shape, dtype)
    factors = linalg.lu_factor(a)
    for b in (normal(shape[-1], dtype), normal((2, 1, shape[-1], 3), dtype)):
        assert_close(linalg.lu_solve(factors, b, trans), numpy.linalg.solve(operated(a, trans), b))


@each_type
@each_stack
@pytest.mark.parametrize("lower", [False, True])
def test_cholesky_reads_one_triangle_and_cho_solve_solves(shape, dtype, lower):
    a, b = definite(shape, dtype), normal((*shape[:-1], 2), dtype)
    part = numpy.tril(a) if lower else numpy.triu(a)
    factor = linalg.cholesky(part, lower)
    assert_close(factor, numpy.linalg.cholesky(a, upper=not lower))
    assert factor.mT.flags.c_contiguous
    assert_close(linalg.cho_solve(linalg.cho_factor(part, lower), b), numpy.linalg.solve(a, b))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@each_stack
@pytest.mark.parametrize("trans", [0, 1, 2])
@pytest.mark.parametrize("lower", [False, True])
def test_solve_triangular_reads_one_triangle_in_any_layout(shape, dtype, trans, lower):
    a, b = 2 * dominant(shape, dtype), normal((shape[-1], 2), dtype)
    part = numpy.tril(a) if lower else numpy.triu(a)
    expected = numpy.linalg.solve(operated(part, trans), b)
    by_rows = gpuarray.array(a)
    for each in (by_rows, by_rows.mT.copy().mT, by_rows.repeat(2, -1)[..., ::2]):
        assert_close(linalg.solve_triangular(each, b, trans, lower), expected)
    part[..., range(shape[-1]), range(shape[-1])] = 1
    ours = linalg.solve_triangular(a, b[:, 0], "NTC"[trans], lower, unit_diagonal=True)
    assert_close(ours, numpy.linalg.solve(operated(part, trans), b[:, 0]))


@pytest.mark.parametrize("n", [4, 35])
@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(
    "structure",
    [
        None,
        "sym",
        "her",
        "pos",
        "banded",
        "diagonal",
        "tridiagonal",
        "upper triangular",
        "lower triangular",
    ],
)
def test_assume_a_chooses_what_is_read(structure, lower, n):
    a, b = dominant((2, n, n), "complex128"), normal((3, 1, n, 2))
    a.imag[:, range(n), range(n)] = 0
    part = numpy.tril(a, -1) if lower else numpy.triu(a, 1)
    diagonal = a * numpy.eye(n)
    hermitian = part + part.conj().mT + diagonal
    whole = {
        "sym": part + part.mT + diagonal,
        "her": hermitian,
        "pos": hermitian,
        "diagonal": diagonal,
        "tridiagonal": numpy.tril(numpy.triu(a, -1), 1),
        "upper triangular": numpy.triu(a),
        "lower triangular": numpy.tril(a),
    }.get(structure, a)
    options = {"assume_a": structure, "lower": lower}
    assert_close(linalg.solve(a, b, **options), numpy.linalg.solve(whole, b))
    vector = b[0, 0, :, 0]
    ours = linalg.solve(a, vector, transposed=True, **options)
    assert_close(ours, numpy.linalg.solve(whole.mT, vector))
    assert_close(linalg.inv(a, **options), numpy.linalg.inv(whole))


def test_an_ill_conditioned_matrix_warns():
    hilbert = reference.hilbert(14)
    with pytest.warns(linalg.LinAlgWarning, match=r"index \(1,\)"):
        linalg.solve([numpy.eye(14), hilbert], hilbert[0])
    with pytest.warns(linalg.LinAlgWarning, match="ill-conditioned"):
        linalg.inv(hilbert)
    linalg.solve(hilbert[:10, :10], hilbert[0, :10])


@each_type
@pytest.mark.parametrize("pivoting", [False, True])
@pytest.mark.parametrize("shape", [(7, 4), (4, 7), (6, 5, 5)], ids=str)
def test_qr_is_scipys_in_each_mode(shape, pivoting, dtype):
    a = normal(shape, dtype)
    for mode in ("full", "economic", "r"):
        options = {"mode": mode, "pivoting": pivoting}
        assert_close(linalg.qr(a, **options), looped(reference.qr, a, **options))
    a = a.reshape(-1, *shape[-2:])[0]
    options = {"mode": "raw", "pivoting": pivoting}
    assert_close(linalg.qr(a, **options), reference.qr(a, **options))


@pytest.mark.parametrize("scale", [1, 1e-100, 1e100])
def test_pivoting_reveals_the_rank(scale):
    a = normal((9, 3)) @ normal((3, 7), seed=1) * scale
    a[:, 0] = 0
    q, r, order = linalg.qr(a, pivoting=True)
    assert_close(q @ r, a[:, order.get()])
    assert (abs(r.diagonal().get()) > 1e-12 * scale).tolist() == [True] * 3 + [False] * 4


@pytest.mark.parametrize("dtype", ["bool", "int16", "int32", "float16", "float32", "complex64"])
def test_dtypes_are_scipys(dtype):
    a = numpy.eye(2, dtype=dtype)
    lapacks = numpy.promote_types(dtype, "float32")
    for result in (
        linalg.inv(a),
        linalg.cholesky(a),
        linalg.qr(a)[0],
        linalg.solve_triangular(a, a),
    ):
        assert result.dtype == lapacks
    assert linalg.solve(a, a).dtype == ("float64" if a.dtype.kind in "bi" else lapacks)
    assert linalg.det(a).dtype == numpy.promote_types(dtype, "float64")


def test_a_determinant_of_singles_has_the_range_of_doubles():
    assert linalg.det(numpy.eye(3, dtype="float32") * 2**100) == 2.0**300


def test_scalars_and_empty_matrices_have_scipys_shapes():
    assert_close(linalg.solve(2, 3), [1.5])
    assert_close(linalg.solve([2], [3, 4]), [1.5, 2])
    assert_close(linalg.cholesky(4), [[2.0]])
    empty = numpy.ones((0, 0))
    assert linalg.det(empty) == 1
    assert linalg.inv(empty).shape == (0, 0)
    assert linalg.solve(empty, []).shape == linalg.solve_triangular(empty, []).shape == (0,)
    assert linalg.lu_solve(linalg.lu_factor(empty), []).shape == (0,)
    assert linalg.cho_solve(linalg.cho_factor(empty), []).shape == (0,)
    assert [each.shape for each in linalg.lu(numpy.ones((2, 0)))] == [(0, 0), (2, 0), (0, 0)]
    shapes = [each.shape for each in linalg.qr(numpy.ones((0, 3)), pivoting=True)]
    assert shapes == [(0, 0), (0, 3), (3,)]


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("solve(0 * e, e)", linalg.LinAlgError, "Singular"),
        ("solve(0 * e, e, assume_a='diagonal')", linalg.LinAlgError, "Singular"),
        ("solve(-e, e, assume_a='pos')", linalg.LinAlgError, "positive definite"),
        ("solve_triangular(e[::-1], e)", linalg.LinAlgError, "Singular"),
        ("cho_factor(-e)", linalg.LinAlgError, "positive definite"),
        ("solve(e, e, assume_a='round')", ValueError, "assume_a"),
        ("solve(e, e[:1])", ValueError, "incompatible"),
        ("solve(e, bad)", ValueError, "infs or NaNs"),
        ("lu_factor(bad)", ValueError, "infs or NaNs"),
        ("solve_triangular(e, e, trans=3)", ValueError, "trans"),
        ("inv(e[:1])", ValueError, "square"),
        ("lu(e[0])", ValueError, "two dimensions"),
        ("qr(e, mode='reduced')", ValueError, "mode"),
        ("lu_solve((e, [0]), e)", ValueError, "incompatible"),
        ("lu_solve((e, [0.5, 1]), e)", TypeError, "integers"),
        ("cho_solve(([e, e], [True, False]), e)", ValueError, "the same"),
    ],
)
def test_bad_input_raises_at_the_call(source, error, message):
    with pytest.raises(error, match=message):
        eval(source, vars(linalg) | {"e": numpy.eye(2), "bad": numpy.diag([1, numpy.inf])})
    synchronize()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("det(bad)", "infs or NaNs"),
        ("lu(bad)", "infs or NaNs"),
        ("cho_solve((e, True), bad)", "infs or NaNs"),
        ("lu_solve((e, [0, 1]), bad)", "infs or NaNs"),
        ("lu_solve((e, [0, 2]), e)", "pivot"),
        ("lu_solve((e, [-1, 1]), e)", "pivot"),
    ],
)
def test_what_does_not_wait_raises_by_the_next_wait(source, message):
    with pytest.raises(ValueError, match=message):
        eval(source, vars(linalg) | {"e": numpy.eye(2), "bad": numpy.diag([1, numpy.nan])})
        synchronize()


def test_check_finite_can_be_turned_off():
    assert gpuarray.isnan(linalg.det([[numpy.nan]], check_finite=False))


def test_the_warning_can_be_pickled():
    with pytest.warns(reference.LinAlgWarning) as caught:
        linalg.lu_factor(gpuarray.zeros((2, 2)))
    restored = pickle.loads(pickle.dumps(caught[0].message))
    assert isinstance(restored, linalg.LinAlgWarning)
    assert restored.args == caught[0].message.args


def test_lu_solve_refuses_stacks_that_do_not_broadcast():
    with pytest.raises(ValueError, match="broadcast"):
        linalg.lu_solve(linalg.lu_factor(regular((2, 3, 3))), gpuarray.ones((4, 3, 1)))


def test_a_stack_takes_more_right_hand_sides_than_a_grid_has_rows():
    a = gpuarray.array(dominant((2, 33, 33), "float32"))
    b = gpuarray.broadcast_to(gpuarray.ones(1, "float32"), (2, 33, 1 << 16))
    for solve in (gpuarray.linalg.solve, linalg.solve_triangular):
        assert abs(solve(a, b) - solve(a, b[..., :1])).max() < 1e-4


def test_the_length_of_an_infinite_complex_vector_is_infinite():
    assert linalg.norm([complex(1, numpy.inf), 2], check_finite=False) == numpy.inf
