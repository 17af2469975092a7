"""Operators and elementwise methods against SciPy's."""

import numpy
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal

import gpuarray
from gpuarray.scipy import sparse
from support.sparse_cases import (
    CLASSES,
    DTYPES,
    assert_same,
    check,
    draws,
    messy,
    needs_current_scipy,
    upload,
    values,
)

FUNCTIONS = [
    *("arcsin", "arcsinh", "arctan", "arctanh", "ceil", "deg2rad", "expm1", "floor", "log1p"),
    *("rad2deg", "rint", "sign", "sin", "sinh", "sqrt", "tan", "tanh", "trunc"),
]
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
CODE = [
    *("-A", "abs(A)", "A.real", "A.imag", "A.conj()", "A.conjugate(copy=False)", "A.power(2)"),
    *(
        "A.power(2, dtype='D')",
        "A.power(0)",
        "A.power(d)",
        "A.astype('D')",
        "A.astype('f', 'safe')",
    ),
    *(
        "A + B",
        "A - B",
        "A.multiply(B)",
        "A.maximum(B)",
        "A.minimum(B)",
        "A.astype('D') - A",
        "A + B.T",
    ),
    *("A + 0", "0 + A", "A - 0", "0 - A", "A + 1", "1 - A", "sum([A, B])", "A + None"),
    *("A + d", "d + A", "A - d", "d - A", "host + A", "host - A", "A + row", "column - A"),
    *("A * 2", "2.5 * A", "np.float32(2) * A", "A * scalar", "scalar * A", "A * 1j", "A.dot(2)"),
    *("A / 4", "A / 0", "2 / A", "d / A", "A // 2", "A * None"),
    *("A.multiply(d)", "A.multiply(host)", "A.multiply(row)", "A.multiply(column)"),
    *("A.multiply(S.csr_array(column)).tocsr()", "A.multiply(S.coo_array(row[None]))"),
    *("S.csc_array(column).multiply(S.csr_array(row[None]))", "S.csr_array(column).multiply(d)"),
    *("A.maximum(-1)", "A.minimum(0)", "A.maximum(d)", "A.minimum(row)"),
    *(f"A {sign} {other}" for sign in COMPARISONS for other in ("B", "0", "1", "d")),
    *("host < A", "d == A", "1 > A", "A == None", "A != None", "A == S.eye(11)", "A < S.eye(11)"),
    *("A *= 2; A", "A /= 2; A", "A += B; A", "A -= B; A", "C = A; A *= 3; C", "A *= 1.5; A"),
]
OF_FLOATS = [
    *(f"A.{name}()" for name in FUNCTIONS),
    *("round(A * 0.37, 1)", "A / (abs(d) + 1)", "A / (abs(row) + 1)", "A / scalar", "A / B"),
    *("A * np.nan", "(A == np.nan).nnz", "(A != np.nan).nnz", "(A * np.inf).multiply(B)"),
]
OF_PRODUCTS = [
    *("A @ row", "A @ d.T", "column.T @ A", "column[:, 0] @ A", "host.T @ A", "A @ host.T"),
    *("A @ B.T", "A.T @ B", "A.dot(row)", "A @ 2", "2 @ A", "A @ np.ones(11)"),
    *("A * B", "A * B.T", "A * row", "d * A", "d.T * A", "A ** 2", "(A @ A.T) ** 3"),
    *("((A @ A.T) ** 0).toarray()", "(A @ A.T) ** 1.5", "A @ row.tolist()"),
]
OF_VECTORS = [
    *("v + w", "v - w", "v * w", "v * 2", "v / 2", "v + x", "x - v", "v * x", "v < w", "v == 0"),
    *("v.maximum(w)", "v.sin()", "v * A", "A * v", "v * d", "v @ w", "v @ x", "x @ v", "v @ d.T"),
    *("d @ v", "A @ v", "v @ A.T"),
]


def operands(rng, name, shape, dtype="d", index="i4", density=0.6, other="d"):
    return {
        "A": messy(rng, name, shape, dtype, index, density),
        "B": messy(rng, rng.choice(CLASSES), shape, other, index),
        "d": values(rng, shape, other),
        "host": values(rng, shape, other),
        "row": values(rng, shape[1], other),
        "column": values(rng, (shape[0], 1), other),
        "scalar": numpy.array(2, other),
    }


@pytest.mark.parametrize("code", CODE + OF_FLOATS + OF_PRODUCTS)
def test_result_is_scipys(code):
    rng = numpy.random.default_rng(0)
    for name in ("csr_array", "csc_matrix", "coo_array", "dia_matrix"):
        check(code, **operands(rng, name, (4, 5)))


@pytest.mark.thorough
@needs_current_scipy
@pytest.mark.parametrize("code", CODE + OF_PRODUCTS)
def test_result_is_scipys_for_every_class_shape_and_dtype(code):
    for rng, case in draws(52, least=2):
        check(code, **operands(rng, *case, other=rng.choice(list(DTYPES))))


@pytest.mark.thorough
@needs_current_scipy
@pytest.mark.parametrize("code", CODE + OF_PRODUCTS)
def test_elements_are_scipys_for_thin_and_empty_shapes(code):
    rng = numpy.random.default_rng(0)
    for name in CLASSES:
        for shape in (0, 3), (3, 0), (0, 0), (1, 3), (3, 1):
            if 0 in shape and name.startswith("dia") and code in OF_PRODUCTS:
                continue  # SciPy fails to multiply empty diagonals
            check(code, exact_class=False, **operands(rng, name, shape))


@needs_current_scipy
@pytest.mark.parametrize("code", OF_VECTORS)
@pytest.mark.parametrize("name", ["csr_array", "coo_array"])
def test_vectors_give_scipys_elements(name, code):
    rng = numpy.random.default_rng(1)
    v, w, a = messy(rng, name, (6,)), messy(rng, name, (6,)), messy(rng, "csr_array", (3, 6))
    check(code, exact_class=False, v=v, w=w, A=a, x=values(rng, 6), d=values(rng, (3, 6)))


@pytest.mark.kernels
@pytest.mark.parametrize("index", ["i4", "i8"])
def test_sum_of_uneven_rows_has_scipys_structure(index):
    rng = numpy.random.default_rng(2)

    def uneven():
        # Rows longer than a block's tile, and runs of empty ones that are longer too.
        rows = rng.choice([0, 1, 2, 2500, 2501, 4990], 9000, p=[0.5, 0.01, 0.2, 0.2, 0.08, 0.01])
        coords = rows.astype(index), rng.integers(0, 5000, rows.size, index)
        return scipy.sparse.csr_array((values(rng, rows.size), coords), shape=(5000, 5000))

    a, b = uneven(), uneven()
    ours, theirs = upload(a) + upload(b), a + b
    for name in ("data", "indices", "indptr"):
        assert_array_equal(getattr(ours, name).get(), getattr(theirs, name), strict=True)


@pytest.mark.thorough
@pytest.mark.parametrize("dtype", "?hfdD")
def test_large_operands_give_scipys_structure(dtype):
    rng = numpy.random.default_rng(3)
    a, b = (messy(rng, "csr_array", (900, 700), dtype, density=0.2) for _ in range(2))
    for ours, theirs in (upload(a) + upload(b), a + b), (upload(a) < upload(b), a < b):
        theirs.sort_indices()
        for name in ("data", "indices", "indptr"):
            assert_array_equal(getattr(ours, name).get(), getattr(theirs, name), strict=True)


@pytest.mark.parametrize("code", ["A == 0", "A != 1", "A < 1", "A <= A", "A.maximum(1)"])
def test_filling_in_the_zeros_warns_at_the_callers_line(code):
    a = sparse.csr_array(numpy.eye(2))
    with pytest.warns(sparse.SparseEfficiencyWarning) as caught:
        result = eval(code, {"A": a})
    assert caught[0].filename == "<string>"
    assert issubclass(caught[0].category, scipy.sparse.SparseEfficiencyWarning)
    assert_same(
        result.toarray(),
        eval(code.replace("A.maximum(", "np.maximum(A, "), {"A": numpy.eye(2), "np": numpy}),
    )


@pytest.mark.filterwarnings("ignore::gpuarray.scipy.sparse.SparseEfficiencyWarning")
def test_nan_compares_and_propagates_as_in_numpy():
    x, y = numpy.array([[numpy.nan, 0, 1, 0]]), numpy.array([[1, numpy.nan, 2, 0]])
    a, b = sparse.csr_array(x), sparse.csr_array(y)
    assert_same(
        (a.maximum(b).toarray(), a.minimum(b).toarray()), (numpy.maximum(x, y), numpy.minimum(x, y))
    )
    assert_same(((a <= b).toarray(), (a == b).toarray()), (x <= y, x == y))


def test_scipys_objects_are_uploaded_on_either_side():
    theirs = scipy.sparse.csr_array(numpy.eye(3))
    ours = upload(theirs)
    assert_same((ours + theirs, theirs - 2 * ours, theirs @ ours), (2 * theirs, -theirs, theirs))


def test_power_zero_of_an_array_is_refused():
    with pytest.raises(NotImplementedError):
        sparse.eye_array(2) ** 0


def test_float32_stands_in_for_float16():
    a = sparse.csr_array(numpy.array([[4, 0]], "i1"))
    for result in a.sqrt(), a * numpy.float16(0.5), a * gpuarray.full(2, 0.5, "e"):
        assert_same(result.toarray(), numpy.array([[2, 0]], "f"))


def test_results_share_nothing_with_their_operands():
    rng = numpy.random.default_rng(4)
    for name in CLASSES[::2]:
        theirs = getattr(scipy.sparse, name)(values(rng, (3, 3)))
        a = upload(theirs)
        results = [a + 0, a * 1, a.real, a.conj(), abs(a), round(a), a * gpuarray.ones((3, 3))]
        results += [a.astype("d"), a.tocsr(True), a.tocoo(True), a.transpose(copy=True), a > 0]
        if name == "coo_array":
            results += [a.tocsr(), a[:], a.T.tocsc()]
        for result in results:
            for part in ("data", "indices", "indptr", "row", "col", "offsets"):
                getattr(result, part, gpuarray.ones(1)).fill(1)
        assert_same(a, theirs)
