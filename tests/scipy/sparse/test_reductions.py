"""Sums, extremes, counts and diagonals against SciPy's."""

import pickle

import numpy
import pytest
import scipy.sparse

import gpuarray
from gpuarray.scipy import sparse
from support.sparse_cases import (
    CLASSES,
    assert_same,
    check,
    draws,
    messy,
    needs_current_scipy,
    upload,
    values,
)

AXES = ("", "0", "1", "-1", "(0, 1)", "2")
SUMS = [
    *(f"A.{name}({axis})" for name in ("sum", "mean") for axis in AXES),
    *(
        "A.sum(dtype='D')",
        "A.sum(0, 'D')",
        "A.astype('D').mean(1, 'F')",
        "A.count_nonzero()",
        "A.trace()",
    ),
    *("A.trace(1)", "A.diagonal()", "A.diagonal(-1)", "A.diagonal(2)", "A.diagonal(40)"),
    *("A.nnz", "A.size", "A.ndim", "len(A)", "S.find(A)[2]"),
]
EXTREMES = [
    *(f"A.{name}({axis})" for name in ("max", "min", "argmax", "argmin") for axis in AXES),
    *("A.nanmax()", "A.nanmin(0)", "A.max(explicit=True)", "A.min(1, explicit=True)"),
    *("A.argmax(0, explicit=True)", "A.max(out=1)", "abs(A).argmin(1)"),
    *("(-abs(A)).argmax()", "A.count_nonzero(0) + np.int64(0)", "A.count_nonzero(1) + np.int64(0)"),
]


@pytest.mark.parametrize("code", SUMS)
def test_sum_is_scipys(code):
    rng = numpy.random.default_rng(0)
    for name in CLASSES:
        check(code, A=messy(rng, name, (4, 5)))


@pytest.mark.parametrize("code", EXTREMES)
def test_extreme_is_scipys(code):
    rng = numpy.random.default_rng(0)
    for name in CLASSES[:6]:
        check(code, A=messy(rng, name, (6, 3), density=1))


@pytest.mark.thorough
@needs_current_scipy
@pytest.mark.parametrize("code", SUMS + EXTREMES)
def test_result_is_scipys_for_every_class_shape_and_dtype(code):
    for rng, case in draws(78, CLASSES if code in SUMS else CLASSES[:6]):
        check(code, A=messy(rng, *case))


@needs_current_scipy
@pytest.mark.parametrize(
    "code", ["A.sum(0)", "A.mean()", "A.max(-1)", "A.argmin()", "A.count_nonzero()", "A.nonzero()"]
)
def test_vector_gives_scipys_result(code):
    for name in ("csr_array", "coo_array"):
        check(code, A=messy(numpy.random.default_rng(0), name, (9,)))


@pytest.mark.parametrize("name", CLASSES[::2])
def test_nan_is_treated_as_in_numpy(name):
    x = numpy.array([[0, numpy.nan, 2], [-1, 0, -2], [numpy.nan, numpy.nan, 0]])
    a = getattr(sparse, name)(x)
    for function in ("max", "min", "nanmax", "nanmin", "argmax", "argmin"):
        for axis in (None, 0, 1):
            result = getattr(a, function)(axis)
            result = result.toarray() if sparse.issparse(result) else result
            assert_same(result, getattr(numpy, function)(x, axis))


def test_explicit_position_is_that_in_the_flattened_array():
    assert sparse.csr_array([[0, 0, 5], [0, 2, 0]]).argmin(explicit=True) == 4


def test_duplicates_add_up_in_the_stored_dtype_first():
    a = sparse.coo_array(([True, True, True], ([0, 0, 1], [1, 1, 0])))
    assert_same((a.sum(), a.sum(0)), (numpy.int64(2), numpy.array([1, 1])))


def test_sum_fills_out():
    a, out = sparse.csr_matrix(numpy.eye(2, 3)), gpuarray.ones((1, 3))
    assert a.sum(0, out=out) is out
    assert out.tolist() == [[1, 1, 0]]
    with pytest.raises(ValueError, match="shape"):
        a.mean(1, out=out)


@pytest.mark.parametrize("name", CLASSES[1::2])
@pytest.mark.parametrize(
    "code",
    [
        *("A.getnnz()", "A.getnnz(0) + np.int64(0)", "A.getnnz(-1) + np.int64(0)", "A.getrow(-1)"),
        *("A.getcol(2)", "A.getrow(9)", "A.getH()", "A.get_shape()", "A.getformat()"),
        *("A.getmaxprint()", "A.astype('h').asfptype()", "A.shape = (2, 10); A"),
    ],
)
def test_method_of_matrices_is_scipys(name, code):
    check(code, A=messy(numpy.random.default_rng(0), name, (4, 5)))


@pytest.mark.parametrize("name", CLASSES[::2])
def test_nonzero_lists_the_elements(name):
    theirs = messy(numpy.random.default_rng(0), name, (4, 5))
    found = zip(*(each.tolist() for each in upload(theirs).nonzero()), strict=True)
    assert sorted(found) == sorted(zip(*theirs.nonzero(), strict=True))


@pytest.mark.parametrize(("dtype", "index"), [("?", "i4"), ("h", "i8"), ("f", "i4"), ("D", "i8")])
@pytest.mark.parametrize("longest", [64, 65])
@pytest.mark.parametrize("repeats", [False, True])
def test_diagonal_is_found_in_unsorted_rows(dtype, index, longest, repeats):
    rng = numpy.random.default_rng(0)
    rows = [row + rng.permutation(5)[: row % 5] for row in range(300)]
    rows[299] = 303 - numpy.arange(longest)
    if repeats:
        rows[270] = numpy.array([272, 270, 272, 270])
    indices, indptr = numpy.concatenate(rows), numpy.cumsum([0, *map(len, rows)])
    parts = values(rng, indices.size, dtype), indices.astype(index), indptr.astype(index)
    theirs = scipy.sparse.csr_array(parts, shape=(300, 304))
    a, x = upload(theirs), theirs.toarray()
    for k in (0, 2, -59):
        assert_same((a.diagonal(k), a.T.diagonal(-k), a.tocoo().diagonal(k)), [x.diagonal(k)] * 3)


def test_zeros_in_diagonals_are_not_explicit():
    a = sparse.dia_array(([[3.0, 0, 5]], [0]), shape=(3, 3))
    assert a.min(explicit=True) == 3


@pytest.mark.parametrize("name", ["max", "min", "nanmax", "nanmin", "argmax", "argmin"])
def test_a_bound_extreme_survives_pickling(name):
    dense = numpy.array([[0.0, 3.0], [-2.0, 1.0]])
    method = pickle.loads(pickle.dumps(getattr(sparse.csr_array(dense), name)))
    assert method().item() == getattr(numpy, name)(dense)
