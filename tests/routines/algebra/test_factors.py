"""The functions of `gpuarray.linalg` that factor a matrix."""

import sys

import numpy
import pytest
from hypothesis import given, settings

import gpuarray
from gpuarray import linalg
from support.arrays import assert_expression, expressions, pairs
from support.factors import STACKS, TYPES, assert_close, definite, normal, regular
from support.traffic import watching

each_type = pytest.mark.parametrize("dtype", TYPES)
each_stack = pytest.mark.parametrize("shape", STACKS, ids=str)


def check(name, *operands, **options):
    __tracebackhide__ = True
    arrays = [gpuarray.array(each) for each in operands]
    ours = getattr(linalg, name)(*arrays, **options)
    theirs = getattr(numpy.linalg, name)(*operands, **options)
    assert_close(ours, theirs)
    for array, operand in zip(arrays, operands, strict=True):
        numpy.testing.assert_array_equal(array.get(), operand)
    if isinstance(theirs, tuple):
        assert getattr(ours, "_fields", None) == getattr(theirs, "_fields", None)
    for mine, other in (
        zip(ours, theirs, strict=True) if isinstance(ours, tuple) else [(ours, theirs)]
    ):
        assert mine.flags.c_contiguous or not other.flags.c_contiguous


def check_all(shape, dtype, width):
    a = regular(shape, dtype)
    check("solve", a, normal(shape[-1], dtype))
    check("solve", a, normal((*shape[:-1], width), dtype))
    check("inv", a)
    check("det", a)
    check("slogdet", a * 3)
    p, junk = definite(shape, dtype), normal(shape, dtype)
    check("cholesky", p + numpy.triu(junk, 1))
    check("cholesky", p + numpy.tril(junk, -1), upper=True)


@each_type
@each_stack
def test_each_route_gives_numpys_results(shape, dtype):
    check_all(shape, dtype, 3)


def test_a_long_stack_goes_to_the_library_in_parts(monkeypatch):
    monkeypatch.setattr("gpuarray._providers.vendor.factors._MOST_MATRICES", 2)
    check_all((5, 35, 35), "float64", 3)


@pytest.mark.kernels
@each_type
@pytest.mark.parametrize(
    "shape", [(70, 1, 1), (2, 2), (19, 3, 3), (9, 8, 8), (5, 13, 13), (3, 32, 32)], ids=str
)
def test_the_kernel_takes_each_size_of_team(shape, dtype):
    check_all(shape, dtype, 37)


@settings(max_examples=25)
@given(pairs((2, 3, 4, 4), "float64", values=normal), pairs((3, 4, 2), "float32", values=normal))
def test_any_strides_give_the_bits_of_a_dense_copy(a, b):
    dense = gpuarray.array(a.host.copy()), gpuarray.array(b.host.copy())
    assert gpuarray.array_equal(linalg.det(a.device), linalg.det(dense[0]))
    if 0 not in a.host.strides[2:]:
        assert gpuarray.array_equal(linalg.solve(a.device, b.device), linalg.solve(*dense))


@pytest.mark.parametrize("n", [3, 33])
@pytest.mark.parametrize(
    ("left", "right"), [((), (4,)), ((4,), ()), ((2, 1), (3,)), ((1, 3), (2, 1)), ((1,), (0,))]
)
def test_leading_axes_broadcast(left, right, n):
    check("solve", regular((*left, n, n)), normal((*right, n, 2), "complex64"))


@each_type
@pytest.mark.parametrize("mode", ["reduced", "complete", "r", "raw"])
@pytest.mark.parametrize(
    "shape",
    [(7, 4), (4, 7), (2, 70, 70), (2, 9, 3), (9, 6, 4), (2, 3, 4, 6), (6, 40, 35), (5, 1, 1)],
    ids=str,
)
def test_qr_gives_numpys_factors(shape, mode, dtype):
    a = regular(shape, dtype) if shape[-1] == shape[-2] else normal(shape, dtype)
    check("qr", a, mode=mode)


@pytest.mark.parametrize("count", [1, 9])
@pytest.mark.parametrize("scale", [0, 1, 1e-100, 1e100])
def test_q_is_unitary_whatever_the_rank(count, scale):
    a = normal((count, 8, 2)) @ normal((2, 6)) * scale
    a[..., 1] = 0
    q, r = linalg.qr(a, "complete")
    assert_close(q @ r, a)
    assert_close(q.mT @ q, numpy.broadcast_to(numpy.eye(8), (count, 8, 8)))


@pytest.mark.kernels
@each_type
@pytest.mark.parametrize("count", [1, 5])
def test_q_is_unitary_when_columns_vanish_or_squares_leave_the_range(count, dtype):
    limits = numpy.finfo(dtype)
    a = numpy.ones((count, 37, 30), dtype)
    a[..., -3:] = normal((37, 3), dtype) * [limits.tiny * 1e6, limits.max / 1e6, 1]
    q, r = linalg.qr(a)
    assert_close(q.conj().mT @ q, numpy.broadcast_to(numpy.eye(30, dtype=dtype), r.shape))
    sizes = abs(a).max(1, keepdims=True)
    assert_close(q @ r / sizes, a / sizes)


def test_a_stack_of_triangles_needs_no_reflection():
    check("qr", numpy.triu(normal((5, 4, 4))))


@each_stack
def test_a_singular_matrix_is_named(shape):
    a = regular(shape)
    a.reshape(-1, *shape[-2:])[-1, :, 2] = 0
    message = rf"Singular matrix at index \({shape[0] - 1},\)" if a.ndim > 2 else "Singular matrix$"
    with pytest.raises(linalg.LinAlgError, match=message):
        linalg.inv(a)
    with pytest.raises(linalg.LinAlgError, match=message):
        linalg.solve(a, numpy.ones(shape[-1]))
    sign, logarithm = (each.get().flat[-1] for each in linalg.slogdet(a))
    assert (sign, logarithm, linalg.det(a).get().flat[-1]) == (0, -numpy.inf, 0)


def test_one_singular_matrix_among_thousands_is_found():
    a = regular((5000, 2, 2))
    check("inv", a)
    a[4321] = [[4, 3], [8, 6]]
    with pytest.raises(linalg.LinAlgError, match="4321"):
        linalg.inv(a)


@each_type
@pytest.mark.parametrize("a", [[[1, 2], [3, 6]], [[1, 2, 3], [4, 5, 6], [7, 8, 9]]], ids=str)
def test_the_textbooks_singular_matrices_raise(a, dtype):
    with pytest.raises(linalg.LinAlgError):
        linalg.inv(numpy.array(a, dtype))


@each_type
def test_a_subnormal_pivot_divides(dtype):
    a = numpy.array([[2, 1], [1, 1]], dtype) * (numpy.finfo(dtype).smallest_normal / 64)
    assert linalg.solve(a, a[:, 1]).tolist() == [0, 1]


@each_stack
@pytest.mark.parametrize("value", [0, -1])
def test_an_indefinite_matrix_raises(shape, value):
    a = definite(shape)
    a.reshape(-1)[-1] = value
    with pytest.raises(linalg.LinAlgError, match="not positive definite"):
        linalg.cholesky(a)


@each_stack
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_a_nan_spreads_through_its_own_matrix_only(shape, dtype):
    a = definite(shape, dtype).reshape(-1, *shape[-2:])
    factor, inverse = numpy.linalg.cholesky(a), numpy.linalg.inv(a)
    a[0, 2, 2] = numpy.nan
    ours = linalg.cholesky(a)
    assert gpuarray.isnan(ours[0, 2:, 2]).all()
    assert_close(ours[0, :, :2], factor[0, :, :2])
    assert_close(ours[1:], factor[1:])
    for poisoned in (a[0, 2], a[0, :, 2], a[0]):
        poisoned[...] = numpy.nan
        assert gpuarray.isnan(linalg.det(a)[0])
        assert gpuarray.isnan(linalg.solve(a, numpy.ones(shape[-1], dtype))[0]).all()
        assert gpuarray.isnan(linalg.qr(a).R[0, -1, -1])
        assert_close(linalg.inv(a)[1:], inverse[1:])


@each_stack
@pytest.mark.parametrize("place", [0, 7, -1])
def test_one_nan_is_neither_lost_nor_singular(shape, place):
    a = regular(shape)
    a.flat[place] = numpy.nan
    for result in (linalg.det(a), linalg.inv(a), linalg.solve(a, numpy.ones(shape[-1]))):
        assert gpuarray.isnan(result).any()
    a = definite(shape)
    a.flat[place] = numpy.nan
    assert gpuarray.isnan(linalg.cholesky(a, upper=bool(numpy.isnan(numpy.triu(a)).any()))).any()


@each_stack
def test_a_singular_matrix_raises_beside_one_with_a_nan(shape):
    a = regular((2, *shape))
    a[0], a[1, ..., 0] = numpy.nan, 0
    with pytest.raises(linalg.LinAlgError, match=r"index \(1,"):
        linalg.inv(a)


@pytest.mark.parametrize("repeats", [1, 20])
def test_a_determinant_overflows_only_if_it_must(repeats):
    a = numpy.diag(numpy.repeat([2.0**700, -(2.0**700), 2.0**-700, 2.0**-700], repeats))
    assert linalg.det(a) == (-1) ** repeats
    assert linalg.det(a[: 2 * repeats, : 2 * repeats]) == (-1) ** repeats * numpy.inf
    check("slogdet", a[: 2 * repeats, : 2 * repeats])


def test_numpys_functions_need_no_scipy(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.linalg", None)
    check_all((2, 35, 35), "complex128", 2)
    check("qr", normal((6, 40, 35)))
    assert linalg.det(numpy.zeros((33, 33))) == 0


def test_what_cannot_fail_downloads_nothing():
    a = gpuarray.array(regular((6, 4, 4)))
    with watching() as traffic:
        linalg.det(a), linalg.slogdet(a), linalg.qr(a)
    assert traffic.downloaded == 0


@expressions("""
    xp.linalg.solve([[2, 1], [1, 3]], [3, 4])
    xp.linalg.solve([[1, 2], [3, 6]], [3, 4])
    xp.linalg.solve(f[:, :2], u[:2])
    xp.linalg.solve(f, d[:2])
    xp.linalg.solve(f[:, :2], d)
    xp.linalg.solve(f[:, :2], 1)
    xp.linalg.solve(xp.ones((3, 2, 2)), xp.ones((4, 2, 2)))
    xp.linalg.solve(xp.ones((2, 2)), xp.ones((2, 0)))  # 2.4
    xp.linalg.solve(xp.eye(40), xp.ones((40, 0)))
    xp.linalg.solve(xp.ones((2, 0, 0)), xp.ones(0))
    xp.linalg.inv(d)
    xp.linalg.inv(xp.eye(2, dtype="float16"))
    xp.linalg.inv(xp.eye(2, dtype=bool))
    xp.linalg.inv(xp.ones((0, 3, 3), "F"))
    xp.linalg.inv([[np.inf, 0], [0, 1]])
    xp.linalg.det(xp.ones((2, 0, 0), "f"))
    xp.linalg.det(xp.ones((0, 2, 2)))
    xp.linalg.det([[-np.inf, 0], [0, 1]])
    xp.linalg.det(f)
    x = xp.linalg.det(xp.eye(2)); y = x; x += 1; x + y
    xp.linalg.slogdet(xp.ones((0, 0), "F"))
    xp.linalg.slogdet([[5e-324]])
    xp.linalg.slogdet([[1 + 1e-12]])
    xp.linalg.cholesky([[4, 9], [2, 10]])
    xp.linalg.cholesky(xp.ones((2, 0, 0)))
    xp.linalg.cholesky(f)
    xp.linalg.qr(d)
    xp.linalg.qr(f, "thin")
    xp.linalg.qr(f, "full")  # before 2.6
    xp.linalg.qr(xp.ones((3, 0)), "complete")
    xp.linalg.qr(xp.ones((0, 3)))
    xp.linalg.qr(xp.ones((0, 3, 2)), "raw")
    xp.linalg.qr(f.T, "raw")
    xp.linalg.tensorinv((xp.eye(6) + d).reshape(6, 2, 3), 1)
    xp.linalg.tensorinv((xp.eye(6) + d).reshape(3, 2, 6))
    xp.linalg.tensorinv(xp.ones((2, 3, 4)))
    xp.linalg.tensorinv(f, 0)
    xp.linalg.tensorsolve((xp.eye(6) + d).reshape(2, 3, 3, 2), f)
    xp.linalg.tensorsolve((xp.eye(6) + d).reshape(2, 3, 3, 2).transpose(3, 0, 2, 1), f, (2, 0))
    xp.linalg.tensorsolve(xp.ones((2, 3, 4)), f)
    np.linalg.inv(f[:, :2])
""")
def test_edge_cases_are_numpys(source):
    assert_expression(source, rtol=1e-5, atol=1e-8)
