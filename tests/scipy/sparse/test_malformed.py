"""Structures that are wrong from the start, or that a user changes afterwards."""

import contextlib

import numpy
import pytest

import gpuarray
from gpuarray.scipy import sparse
from support.sparse_cases import CLASSES, assert_same, check, messy, upload

USES = [
    *("A.toarray()", "A.tocoo()", "A.tocsc().tocsr()", "A.todia()", "A + A", "A * A", "A.sum(0)"),
    *("A.sum(1)", "A.argmax(1)", "A.diagonal()", "A[1:4]", "A[[3, 1]]", "A[:, [2, 0]]", "A[2, 2]"),
    *("A[:, ::2]", "A[[0, 1], [1, 2]]", "A.setdiag(1)", "A.eliminate_zeros()", "A.sort_indices()"),
    *("A * np.ones(A.shape)", "A.reshape(-1)", "S.vstack([A, A]).toarray()", "A.resize(3, 3)"),
    *("A @ np.ones(A.shape[1])", "S.kron(A, A).tocsr()", "str(A)"),
]


@pytest.mark.parametrize(
    ("indices", "indptr", "message"),
    [
        ([0, 3, 1], [0, 2, 3], "index 3 is outside"),
        ([0, -1, 1], [0, 2, 3], "negative"),
        ([0, 2**32 + 1, 1], [0, 2, 3], "outside"),
        ([0, 1, 2], [0, 3, 2], "decreases"),
        ([0, 1, 2], [0, 2**40, 3], "decreases"),
        ([0, 1, 2], [0, -1, -1], "decreases"),
        ([0, 1, 2], [0, 2, 4], "more than"),
        ([0, 1, 2], [1, 2, 3], "start with 0"),
        ([0, 1, 2], [0, 3], "3 values"),
        ([0, 1], [0, 1, 2], "one length"),
        ([0, 1.5, 2], [0, 2, 3], "not whole"),
        ([[0, 1, 2]], [0, 2, 3], "one axis"),
    ],
)
def test_malformed_rows_are_refused(indices, indptr, message):
    with pytest.raises(ValueError, match=message):
        sparse.csr_matrix((numpy.ones(3), indices, indptr), shape=(2, 3))


def test_one_bad_index_among_many_is_found():
    rows, columns = numpy.zeros((2, 9000), "i4")
    rows[8190] = 5
    with pytest.raises(ValueError, match="index 5 is outside"):
        sparse.coo_array((numpy.ones(9000), (rows, columns)), shape=(5, 9))


@pytest.mark.parametrize(
    ("offsets", "shape"), [([0, 0], (2, 2)), ([0], (2, 2)), ([[0, 1]], (2, 2)), ([0, 1], None)]
)
def test_malformed_diagonals_are_refused(offsets, shape):
    with pytest.raises(ValueError, match="offsets"):
        sparse.dia_array((numpy.ones((2, 2)), offsets), shape=shape)


@pytest.mark.parametrize(
    "change",
    [
        "A.indices = A.indices + 9",
        "A.indptr = A.indptr[:-1]",
        "A.data = A.data[1:]",
        "A.indptr = -A.indptr",
    ],
)
def test_replaced_arrays_are_checked_at_the_next_use(change):
    a = sparse.csr_array(numpy.eye(3))
    exec(change, {"A": a})
    for use in (a.tocoo, a.check_format, lambda: a @ gpuarray.ones(3)):
        with pytest.raises(ValueError, match=r"malformed|must"):
            use()


def test_replaced_coordinates_are_checked_at_the_next_use():
    a = sparse.coo_array(numpy.eye(3))
    a.col = a.col[::-1]
    assert_same(a.toarray(), numpy.eye(3)[::-1])
    a.row = a.row + 1
    with pytest.raises(ValueError, match="outside"):
        a.transpose()


@pytest.mark.parametrize("use", ["A.toarray()", "A + A.T", "A[[0, 1], [2, 2]]", "A.diagonal()"])
@pytest.mark.parametrize("change", ["A.indices[:] = 2 - A.indices", "A.indices = A.indices // 2"])
def test_changed_indices_give_scipys_result(change, use):
    code = f"A = S.csr_array(d); A.has_canonical_format; A + A; {change}; {use}"
    check(code, d=numpy.arange(1.0, 10).reshape(3, 3))


def test_arrays_may_be_replaced_one_by_one():
    a = sparse.csr_array(numpy.eye(2))
    a.data, a.indices, a.indptr = [5, 6, 7, 8], numpy.array([1, 0, 1, 0], "u1"), [0, 1, 3]
    assert (a * 2).toarray().tolist() == [[0, 10], [12, 14]]
    a.indptr[-1] = 2
    a.prune()
    assert a.nnz == a.data.size == 2


@pytest.mark.parametrize("rounds", [1, pytest.param(12, marks=pytest.mark.thorough)])
@pytest.mark.parametrize("name", CLASSES[::2])
def test_overwritten_structures_are_refused_or_read_within_bounds(name, rounds):
    """A read outside the arrays would be gigabytes away, and would end the process."""
    rng = numpy.random.default_rng(0)
    parts = {"coo": ["row", "col"], "dia": ["offsets"]}.get(name[:3], ["indices", "indptr"])
    for turn in range(rounds):
        theirs = messy(rng, name, (6, 5), index="i8" if turn % 2 else "i4")
        for use in USES if name[:3] != "dia" else [each for each in USES if "A[" not in each]:
            if ("sort" in use and name[:2] != "cs") or ("elim" in use and name[:3] == "dia"):
                continue
            a = upload(theirs)
            victim = getattr(a, rng.choice(parts))
            limits = numpy.iinfo(victim.dtype)
            junk = rng.choice([limits.min, limits.max, -(2**30), 2**30, -1, 7], 2, replace=False)
            victim[rng.choice(victim.size, 2, replace=False)] = junk
            with contextlib.suppress(ValueError, IndexError):
                eval(use, {"A": a, "S": sparse, "np": numpy})
            with contextlib.suppress(IndexError):
                gpuarray.cuda.get_current_stream().synchronize()
    assert_same(upload(theirs), theirs)


def test_assigned_shape_is_checked_at_the_next_use():
    a = sparse.csr_array(numpy.eye(3))
    a._shape = (3, 5)
    assert (a + a).shape == (3, 5)
    a._shape = (3, 2)
    with pytest.raises(ValueError, match="outside"):
        a.toarray()
