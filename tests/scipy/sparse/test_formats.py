"""Constructors, conversions and changes of structure."""

import numpy
import pytest
import scipy.sparse

import gpuarray
from gpuarray.scipy import sparse
from support.sparse_cases import (
    CLASSES,
    FORMATS,
    assert_same,
    assert_same_structure,
    check,
    draws,
    messy,
    needs_current_scipy,
    upload,
    values,
)

CODE = [
    *(f"A.to{format}()" for format in FORMATS),
    *(f"S.{name}(A)" for name in CLASSES),
    *("type(A)(d)", "type(A)(d.T, dtype='D')", "type(A)(host)", "type(A)(A.shape, dtype='h')"),
    *("type(A)(A, dtype='D')", "A.copy()", "A.asformat('coo')", "A.asformat('other')", "A.T"),
    *("A.transpose(copy=True)", "A.transpose((0, 1))", "A.toarray('F')", "A.todense()"),
    *("A.reshape(A.shape[::-1])", "A.reshape(*A.shape[::-1], order='F')", "A.reshape(1, -1)"),
    *("A.reshape(7, 11)", "A.resize((2, 3)); A", "A.resize(9, 1); A"),
]
CONSTRUCTORS = [
    *(
        "C([[1, 0], [0, 2]])",
        "C([1, 0, 2])",
        "C(3)",
        "S.csr_array((3,))",
        "C((-1, 2))",
        "C(d, shape=(9, 9))",
    ),
    *("C(d.astype('e'))", "C(d.astype('e'), dtype='f')", "C((2, 2), dtype='e')", "C(d[::-1, ::2])"),
]
PARTS = [
    *("C((x, (i, j)))", "C((x, (i, j)), shape=(5, 6))", "C((x, np.array([[0, 1, 1], [2, 0, 0]])))"),
    *(
        "C(([1, 2], ([0, 1], [1, 0])), dtype='f')",
        "C((x, (i, j)), shape=(2, 2))",
        "C((x, (i, -j)))",
    ),
    *("C((x, (i, j[:2])))", "C(([], ([], [])))", "C(([], ([], [])), shape=(2, 3))"),
    *("C((x[::-1], (i[::-1], j[::-1])))", "C((x, j, [0, 1, 3]))", "C((x, j, [0, 1, 2]))"),
    *("C((x, j, [0, 1, 2, 3]), shape=(3, 3))", "C((x, j, [0, 3]), shape=(3, 3))"),
    *("C((x, j, [1, 3]))", "C((x, j, [0, 4]))", "C((x[:2], j, [0, 2]))", "C(([], [], [0, 0]))"),
]


def operands(rng, name, shape, dtype="d", *rest):
    dense = values(rng, shape, dtype)
    return {"A": messy(rng, name, shape, dtype, *rest), "d": dense, "host": dense}


@pytest.mark.parametrize("code", CODE)
def test_result_is_scipys(code):
    rng = numpy.random.default_rng(0)
    for name in CLASSES:
        check(code, **operands(rng, name, (4, 5)))


@pytest.mark.thorough
@needs_current_scipy
@pytest.mark.parametrize("code", CODE)
def test_result_is_scipys_for_every_class_shape_and_dtype(code):
    for rng, case in draws(104):
        if case[0].startswith("dia") and "resize" in code:
            continue  # SciPy lets the padding of the diagonals into a larger matrix
        check(code, **operands(rng, *case))


@needs_current_scipy
@pytest.mark.parametrize("code", CONSTRUCTORS + PARTS)
def test_constructor_gives_scipys_result(code):
    given = {
        "x": numpy.array([1.0, 2, 3]),
        "i": numpy.array([0, 3, 0]),
        "j": numpy.array([2, 1, 2]),
    }
    for name in CLASSES if code in CONSTRUCTORS else CLASSES[:6]:
        check(f"C = S.{name}; {code}", d=numpy.eye(3, 4), **given)


@needs_current_scipy
@pytest.mark.parametrize("index", ["i2", "i4", "u4", "i8"])
@pytest.mark.parametrize("name", CLASSES[:6])
def test_index_dtype_is_scipys(name, index):
    x, i, j = numpy.ones(2), numpy.array([0, 1], index), numpy.array([1, 0], index)
    parts = (x, (i, j)) if name.startswith("coo") else (x, j, numpy.arange(3, dtype=index))
    ours, theirs = (getattr(each, name)(parts, shape=(2, 2)) for each in (sparse, scipy.sparse))
    for format in FORMATS[:3]:
        assert_same_structure(ours.asformat(format), theirs.asformat(format))


@pytest.mark.parametrize("name", CLASSES[:6:2])
@pytest.mark.parametrize("method", ["sum_duplicates", "eliminate_zeros", "tocsr", "tocsc", "tocoo"])
def test_structure_is_scipys(name, method):
    theirs = messy(numpy.random.default_rng(0), name, (70, 90), density=0.8)
    ours = upload(theirs)
    results = [getattr(a, method)() for a in (ours, theirs)]
    assert_same_structure(*((ours, theirs) if results[0] is None else results))


@pytest.mark.kernels
def test_flags_follow_the_indices():
    a = sparse.csr_matrix(([1.0, 2, 3, 4], [2, 0, 2, 1], [0, 3, 3, 4]))
    assert (a.has_sorted_indices, a.has_canonical_format) == (False, False)
    assert a.sorted_indices().indices.tolist() == [0, 2, 2, 1]
    a.sort_indices()
    assert (a.has_sorted_indices, a.has_canonical_format) == (True, False)
    a.sum_duplicates()
    assert (a.data.tolist(), a.has_canonical_format) == ([2, 4, 4], True)
    b = a.tocoo()
    assert b.has_canonical_format
    assert not b.T.has_canonical_format


def test_shapes_beyond_64_bit_positions_work():
    n = 2**40
    a = sparse.coo_array(([1.0, 2, 3], ([n - 1, 5, n - 1], [7, n - 1, 7])), shape=(n, n))
    a.sum_duplicates()
    assert [each.tolist() for each in sparse.find(a)] == [[5, n - 1], [n - 1, 7], [2, 4]]
    assert a[-1, 7] == 4
    assert a[[n - 1, 5, 5], 7 :: n - 8].toarray().tolist() == [[4, 0], [0, 2], [0, 2]]
    assert a.diagonal(n - 6).tolist() == [0, 0, 0, 0, 0, 2]
    assert sparse.dia_array(([[1, 0, 2]], [0]), shape=(n, n)).count_nonzero() == 2
    for use in a.argmax, lambda: a.reshape(2 * n, -1):
        with pytest.raises(ValueError, match="64 bits"):
            use()


def test_wide_matrix_takes_64_bit_indices():
    n = 2**33
    a = sparse.csr_matrix(([1.0, 2], ([0, 1], [n - 1, 3])), shape=(2, n))
    assert a.indices.dtype == a.indptr.dtype == numpy.int64
    assert (a + a)[0, -1] == 2
    assert a[:, n - 2 :].toarray().tolist() == [[0, 1], [0, 0]]
    assert a.argmax() == 3 + n


@pytest.mark.parametrize("stored", [0, 3, 5, 8])
def test_diagonals_may_be_shorter_or_longer_than_the_matrix(stored):
    data = numpy.arange(1.0, 3 * stored + 1).reshape(3, stored)
    a = sparse.dia_array((data, [2, -1, 0]), shape=(4, 5))
    x = sum(
        numpy.eye(4, 5, k) * numpy.r_[row, [0] * 5][:5]
        for row, k in zip(data, (2, -1, 0), strict=True)
    )
    assert a.nnz == numpy.count_nonzero(x)
    assert_same((a.toarray(), a.T.toarray(), a.tocsc().toarray(), a.sum(0)), (x, x.T, x, x.sum(0)))
    assert_same((a @ x.T, x.T @ a, a.diagonal(2)), (x @ x.T, x.T @ x, x.diagonal(2)))
    a.resize(7, 9)
    assert_same(a.toarray(), numpy.pad(x, [(0, 3), (0, 4)]))


@needs_current_scipy
@pytest.mark.parametrize("name", ["csr_array", "coo_array"])
@pytest.mark.parametrize(("old", "new"), [((3, 4), 6), ((6,), (2, 3)), ((9,), 4), ((5,), (2, 4))])
def test_resize_may_change_the_number_of_axes(name, old, new):
    check(f"A.resize({new}); A", A=messy(numpy.random.default_rng(0), name, old, density=1))


def test_lists_go_straight_to_the_dtype():
    big = [2**63 + 1, 1]
    for source in [big], (big, ([0, 0], [0, 1])):
        assert sparse.csr_array(source, dtype="u8").data.tolist() == big


def test_tall_diagonals_convert():
    x = values(numpy.random.default_rng(0), (40, 3))
    assert_same(sparse.dia_array(x).tocsr().toarray(), x)


def test_many_diagonals_warn():
    with pytest.warns(sparse.SparseEfficiencyWarning):
        sparse.csr_array(numpy.ones((1, 200))).todia()


def test_other_formats_of_scipy_are_read():
    x = numpy.eye(4, 6, 1)
    for format in ("bsr", "dok", "lil"):
        assert_same(sparse.csr_array(scipy.sparse.csr_array(x).asformat(format)).toarray(), x)
        with pytest.raises(NotImplementedError):
            sparse.csr_array(x).asformat(format)


def test_arrays_are_shared_unless_copied():
    data, indices, indptr = gpuarray.ones(2), gpuarray.arange(2), gpuarray.arange(3)
    shared, own = (sparse.csr_array((data, indices, indptr), copy=flag) for flag in (False, True))
    transpose = shared.T
    data *= 3
    assert [float(a.sum()) for a in (shared, transpose, own)] == [6, 6, 2]


def test_misaligned_values_are_read():
    x = gpuarray.arange(5, dtype="f")[1:].view("F")
    assert_same(
        sparse.csr_array((x, [0, 1], [0, 2])).toarray(), numpy.array([[1 + 2j, 3 + 4j]], "F")
    )


def test_toarray_takes_an_order_or_out():
    a, out = sparse.csc_array(numpy.eye(2, 3)), gpuarray.ones((2, 3))
    assert a.toarray().flags.f_contiguous
    assert a.toarray("C").flags.c_contiguous
    assert a.toarray(out=out) is out
    assert_same(out, numpy.eye(2, 3))
    for options in {"out": out, "order": "C"}, {"out": out.astype("f")}, {"out": out.T}:
        with pytest.raises(ValueError, match="out"):
            a.toarray(**options)


def test_predicates_tell_the_classes_apart():
    for name in CLASSES:
        ours, theirs = (getattr(each, name)((1, 1)) for each in (sparse, scipy.sparse))
        for test in ("issparse", "isspmatrix", *(f"isspmatrix_{format}" for format in FORMATS)):
            assert getattr(sparse, test)(ours) == getattr(scipy.sparse, test)(theirs)
        assert isinstance(ours, sparse.sparray) == name.endswith("array")
        assert not sparse.issparse(theirs)
        assert not ours


def test_text_lists_the_first_and_last_entries():
    a = sparse.csr_array(numpy.diag([1, 2, 3]), maxprint=2)
    assert str(a).splitlines() == [
        "<csr_array of shape (3, 3) and dtype int64, storing 3>",
        *("  (0, 0)\t1", "  ...", "  (2, 2)\t3"),
    ]


@needs_current_scipy
@pytest.mark.parametrize(
    "code",
    [
        *("A.astype(bool).astype(int)", "A.astype(bool) @ np.ones(2)", "A.astype(int).nnz"),
        *("S.csr_array(A, dtype=int)", "S.coo_array(A, dtype=int)", "S.dia_array(A, dtype=int)"),
    ],
)
def test_casts_meet_duplicates_as_in_scipy(code):
    data, places = [1.0, 2, -2, 0.6, 0.6], [0, 0, 0, 1, 1]
    for a in (
        f"S.coo_array(({data}, ({places}, {places})))",
        f"S.csr_array(({data}, {places}, [0, 3, 5]))",
    ):
        check(f"A = {a}; {code}")


def test_coordinates_of_columns_are_a_copy_by_default():
    a = sparse.csc_array(numpy.eye(2))
    a.tocoo().data[:] = 5
    assert a.sum() == 2
    a.tocoo(copy=False).data[:] = 5
    assert a.sum() == 10


@pytest.mark.parametrize("flag", [False, True])
def test_assigning_to_the_flags_changes_no_result(flag):
    a = sparse.csr_array(([1.0, 2, 3], [1, 0, 1], [0, 3]))
    a.has_canonical_format = a.has_sorted_indices = flag
    assert not (a.has_canonical_format or a.has_sorted_indices)
    assert (a * a).toarray().tolist() == [[4, 16]]
    a.sum_duplicates()
    assert a.data.tolist() == [2, 4]
