"""The products of bare CSR structures against SciPy's.

Values are mostly small integers, so that sums are exact in any order and many of them cancel.
"""

import numpy
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray
from gpuarray.scipy.sparse._compressed_rows import Compressed
from gpuarray.scipy.sparse._products import _sparse, prepare, times_dense, times_sparse

thorough = pytest.mark.thorough
TYPES = [
    ("d", "i4"),
    *(pytest.param(code, "i4", marks=thorough) for code in "?bHilLfFD"),
    *(pytest.param(code, "i8", marks=thorough) for code in "dD"),
]
LENGTHS = {
    "short": [7] * 700,
    "at the slack": [31, 32, 33, 34] * 40,
    "at a team's share": [63, 64, 65, 200, 0] * 20,
    "one long row": [9000],
    "rows that end with tiles": [992, 512, 480, 32, 992, 1504, 2016, 0, 0],
    "mixed": [0, 0, 5000, *[1] * 900, 0, 300, 40, *[3] * 500, 2100, 0],
    "nearly empty": [*[0] * 40_000, 50, *[0] * 20_000, 2],
}


def values(shape, dtype, seed=1):
    generator, dtype = numpy.random.default_rng(seed), numpy.dtype(dtype)
    real, imaginary = generator.integers(-2, 3, (2, *numpy.atleast_1d(shape)))
    return (real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)


def matrix(lengths, width, dtype="d", seed=0):
    """Its rows are unsorted, and hold duplicates and zeros."""
    indptr = numpy.cumsum([0, *lengths])
    indices = numpy.random.default_rng(seed).integers(0, width, indptr[-1])
    return scipy.sparse.csr_array(
        (values(indptr[-1], dtype, seed), indices, indptr), (len(lengths), width)
    )


def upload(a, index="i4"):
    structure = (gpuarray.asarray(each.astype(index)) for each in (a.indices, a.indptr))
    return Compressed(gpuarray.asarray(a.data), *structure, a.shape)


def check_dense(a, x, transposed=False, index="i4"):
    result = times_dense(upload(a, index), gpuarray.asarray(x), transposed)
    assert_array_equal(result.get(), (a.T if transposed else a) @ x, strict=True)


def check_sparse(a, b, index="i4"):
    result, expected = times_sparse(upload(a, index), upload(b, index)), (a @ b).sorted_indices()
    assert result.shape == expected.shape
    assert_array_equal(result.indptr.get(), expected.indptr.astype(index), strict=True)
    assert_array_equal(result.indices.get(), expected.indices.astype(index), strict=True)
    assert_array_equal(result.data.get(), expected.data, strict=True)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("columns", [(), (1,), (3,), (8,)])
@pytest.mark.parametrize("lengths", LENGTHS)
def test_rows_of_any_length_multiply_dense_operands(lengths, columns, transposed):
    a = matrix(LENGTHS[lengths], 500)
    check_dense(a, values((a.shape[not transposed], *columns), "d"), transposed)


@pytest.mark.kernels
def test_long_and_short_rows_share_a_block():
    a = matrix([3] * 150 + [700, 0, 90, 1500, 2], 100)
    check_dense(a, values(100, "d"))
    check_dense(a, values((100, 3), "d"))
    check_sparse(a, matrix([3] * 100, 400))


@pytest.mark.parametrize("columns", [33, 70, 131])
def test_wide_operands_take_several_strips(columns):
    check_dense(matrix([3, 0, 1200, 70, 5], 40), values((40, columns), "d"))


@pytest.mark.parametrize(("dtype", "index"), TYPES)
def test_dense_products_keep_the_dtype(dtype, index):
    a = matrix(LENGTHS["mixed"], 60, dtype)
    for columns in ((), (8,)):
        check_dense(a, values((60, *columns), dtype), False, index)
    check_dense(a, values(a.shape[0], dtype), True, index)


@pytest.mark.parametrize(
    "dtypes",
    ["df", "id", "?d", "lf", *(pytest.param(each, marks=thorough) for each in ("fF", "Fd", "bB"))],
)
def test_dtypes_are_promoted(dtypes):
    a = matrix([4] * 9, 9, dtypes[0])
    check_dense(a, values(9, dtypes[1]))
    check_sparse(a, matrix([3] * 9, 9, dtypes[1]))


@pytest.mark.parametrize("transposed", [False, True])
def test_dense_operands_may_have_any_layout(transposed):
    a, x = matrix([5] * 30, 30), values((60, 24), "d")
    for view in (
        lambda x: x[::-2, 3],
        lambda x: x[::2, ::3],
        lambda x: x[:4, :15].reshape(2, 30).T,
        lambda x: x.ravel()[1:241].reshape(30, 8),
    ):
        result = times_dense(upload(a), view(gpuarray.asarray(x)), transposed)
        assert_array_equal(result.get(), (a.T if transposed else a) @ view(x))


def test_only_stored_entries_meet_infinities():
    a, x = matrix([2, 0, 40, 1] * 5, 90), values((90, 8), "d")
    x[0], x[89] = numpy.inf, numpy.nan
    check_dense(a, x)
    check_dense(a, x[:, 0])
    check_dense(a, x[:20, 0], True)
    a.data[:2] = numpy.inf, numpy.nan
    check_sparse(a, matrix([3] * 90, 50))


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0, 0), (2, 3)])
def test_matrices_without_entries_give_zeros(shape):
    a = scipy.sparse.csr_array(shape)
    for columns in ((), (0,), (2,)):
        check_dense(a, numpy.ones((shape[1], *columns)))
        check_dense(a, numpy.ones((shape[0], *columns)), True)
    check_sparse(a, matrix([1] * shape[1], 4))
    out = gpuarray.ones(shape[0])
    prepare(upload(a))(gpuarray.ones(shape[1]), out)
    assert not out.any()


def test_mismatched_shapes_are_refused():
    a = upload(matrix([2, 2], 3))
    with pytest.raises(ValueError, match="dimension mismatch"):
        times_dense(a, gpuarray.ones(2))
    with pytest.raises(ValueError, match="dimension mismatch"):
        times_dense(a, gpuarray.ones(3), True)
    with pytest.raises(ValueError, match="dimension mismatch"):
        times_sparse(a, a)
    with pytest.raises(ValueError, match="indptr of length 3"):
        times_dense(a._replace(indptr=a.indptr[:2]), gpuarray.ones(3))
    with pytest.raises(ValueError, match="of one length"):
        times_dense(a._replace(data=a.data[:2]), gpuarray.ones(3))


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("lengths", ["short", "at the slack", "mixed"])
def test_a_prepared_product_can_be_repeated(lengths, transposed):
    a = matrix(LENGTHS[lengths], 300, "f")
    product, expected = prepare(upload(a), "d", transposed), a.T if transposed else a
    out = gpuarray.full(expected.shape[0], numpy.nan)
    for seed in (1, 2):
        x = values(expected.shape[1], "d", seed)
        product(gpuarray.asarray(x), out)
        assert_array_equal(out.get(), expected @ x)


def test_entries_beyond_the_last_row_are_not_read():
    a = matrix([3] * 20, 20)
    spare = upload(a)
    spare = spare._replace(
        data=gpuarray.append(spare.data, gpuarray.full(3000, numpy.nan)),
        indices=gpuarray.append(spare.indices, gpuarray.zeros(3000, "i4")),
    )
    for x in (values(20, "d"), values((20, 8), "d")):
        assert_array_equal(times_dense(spare, gpuarray.asarray(x)).get(), a @ x)
        assert_array_equal(times_dense(spare, gpuarray.asarray(x), True).get(), a.T @ x)
    assert_array_equal(times_sparse(spare, spare).data.get(), (a @ a).sorted_indices().data)


@pytest.mark.parametrize("reach", [4000, 2**31 - 1])
@pytest.mark.parametrize("field", ["indices", "indptr"])
def test_a_structure_that_was_overwritten_stays_in_bounds(field, reach):
    host = matrix([6] * 600, 600)
    good, bad = upload(host), upload(host)
    spoiled = getattr(bad, field)
    spoiled[...] = gpuarray.asarray(
        numpy.random.default_rng(0).integers(-reach, reach, spoiled.size)
    )
    for columns in ((), (8,)):
        # A read beyond the operand's ends would bring in a NaN.
        x = gpuarray.full((9000, *columns), numpy.nan)[4200:4800]
        x[...] = 1
        for transposed in (False, True):
            assert gpuarray.isfinite(times_dense(bad, x, transposed)).all()
    if field == "indptr":
        with pytest.raises(ValueError, match="indptr must never decrease"):
            times_sparse(bad, good)
    result = times_sparse(upload(matrix([3] * 5, 600)) if field == "indptr" else bad, bad)
    assert 0 <= result.indices.min() <= result.indices.max() < 600


# From 2^21 columns on, the longest rows need keys of 64 bits.
@pytest.mark.parametrize("width", [1, 40, 5000, 2**21 - 1, 2**21, 3_000_000])
def test_sparse_rows_of_every_class_are_sorted_and_summed(width):
    lengths = [2**power + more for power in range(14) for more in (0, 1)] + [0, 3, 6144, 11_000]
    check_sparse(matrix(lengths, 300), matrix([1] * 300, width, seed=2))
    check_sparse(matrix([0, 1, 2, 5, 9, 40] * 3, 7), matrix([0, 2, 900, 0, 0, 17, 1], width))


@pytest.mark.parametrize(("dtype", "index"), TYPES)
def test_sparse_products_keep_the_dtype(dtype, index):
    a = matrix([0, 1, 3, 20, 150, 700, 2] * 2, 50, dtype)
    check_sparse(a, matrix([0, 4, 9, 1, 30] * 10, 900, dtype, 3), index)


@thorough
def test_sums_that_wrap_around_to_zero_are_dropped():
    a = scipy.sparse.csr_array(numpy.array([[16, 0], [1, 16]], "i1"))
    check_sparse(a, a)


@thorough
@pytest.mark.parametrize("dtype", "?B")
def test_a_sum_of_256_ones_is_true_but_wraps_in_a_byte(dtype):
    a = scipy.sparse.csr_array(numpy.ones((2, 256), dtype))
    check_dense(a, numpy.ones(256, dtype))
    check_dense(a.T.tocsr(), numpy.ones(256, dtype), True)
    check_sparse(a, a.T.tocsr())


def test_a_product_may_cancel_entirely():
    a, b = (scipy.sparse.csr_array(each) for each in ([[1.0, -1.0]], [[2.0, 3.0], [2.0, 3.0]]))
    check_sparse(a, b)
    check_sparse(matrix([2, 2], 3), scipy.sparse.csr_array((3, 3)))


def test_products_beyond_the_scratch_memory_go_in_batches(monkeypatch):
    monkeypatch.setattr(_sparse, "_scratch_bytes", lambda device: 12 * 1000)
    check_sparse(matrix([0, 0, 700, 0, 30, 90, 90, 5, 600, 0], 40), matrix([6] * 40, 800))


@thorough
def test_the_widest_matrix_multiplies():
    a, narrow = matrix([4] * 5, 6), matrix([3] * 6, 8)
    b = upload(narrow, "i8")
    result = times_sparse(upload(a), b._replace(indices=b.indices << 59, shape=(6, 2**62)))
    expected = (a @ narrow).sorted_indices()
    assert_array_equal(result.indices.get(), expected.indices.astype("i8") << 59)
    assert_array_equal(result.data.get(), expected.data)


def test_rounded_sums_are_close_and_the_same_on_every_run():
    a, generator = matrix([5, 3000, 0, 80] * 3, 12), numpy.random.default_rng(0)
    a.data = generator.random(a.nnz)
    x, b = generator.random((12, 8)), scipy.sparse.csr_array(generator.random((12, 3)))
    for product, expected in (
        (lambda: times_dense(upload(a), gpuarray.asarray(x[:, 0])), a @ x[:, 0]),
        (lambda: times_dense(upload(a), gpuarray.asarray(x)), a @ x),
        (lambda: times_dense(upload(a), gpuarray.asarray(x), True), a.T @ x),
        (lambda: times_sparse(upload(a), upload(b)).data, (a @ b).sorted_indices().data),
    ):
        assert_allclose(product().get(), expected, rtol=1e-13)
        assert_array_equal(product().get(), product().get())
