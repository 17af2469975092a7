"""Reading and assigning by key, against SciPy's results and NumPy's."""

import numpy
import pytest

import gpuarray
from gpuarray.scipy import sparse
from support.sparse_cases import (
    assert_same,
    check,
    draws,
    messy,
    needs_current_scipy,
    upload,
    values,
)

INDEXABLE = ["csr_array", "csc_array", "csr_matrix", "csc_matrix", "coo_array"]
KEYS = [
    *("1, 2", "-1, -2", "1", ":, 2", "1, 1:4", "1:3", ":, 1:3", "1:, :-1", "::2, ::-1", "::-2"),
    *("3:1", ":, 9:", "...", "..., 1", "1, ...", "i", ":, j", "i, j", "i[:, None], j", "i, 1"),
    *("1, j", "i, 1:", "::2, j", "[0, -1, 0]", "[0, 1], [2, -1]", "np.ix_([3, 0], [1, 1, 4])"),
    *("[]", "mask", "mask[:, 0]", ":, mask[0]", "A > 0", "[[0, 1], [2, 3]], [[1, 1], [0, 4]]"),
    *("np.int8(1), np.uint64(2)", "i[0], j[1]", "4", "0, -6", "[0, 4]", ":, j + 5", "0, 0, 0"),
    *("1.5", "..., ...", "[0, 1], [0, 1, 2]", "mask[0]"),
]


def operands(rng, name):
    return {
        "A": messy(rng, name, (4, 5)),
        "i": numpy.array([3, 0, -1]),
        "j": numpy.array([4, -2, 0], "i1"),
        "mask": values(rng, (4, 5)) > 0,
    }


@needs_current_scipy
@pytest.mark.parametrize("key", [*KEYS, "None, 1", "1, :, None", "[], []", "i[:, None], 1"])
def test_reading_gives_scipys_result(key):
    rng = numpy.random.default_rng(0)
    for name in INDEXABLE:
        check(f"A[{key}]", **operands(rng, name))


@needs_current_scipy
@pytest.mark.parametrize("key", KEYS)
def test_assigning_a_scalar_gives_scipys_result(key):
    rng = numpy.random.default_rng(0)
    for name in INDEXABLE[:4]:
        check(f"A[{key}] = 7; A", **operands(rng, name))


def random_index(rng, extent):
    kind = rng.integers(5 if extent else 1)
    if kind < 2:
        start, stop = (rng.choice([None, *range(-extent - 1, extent + 2)]) for _ in range(2))
        return slice(start, stop, rng.choice([None, 1, 2, -1, -3]))
    if kind == 2:
        return int(rng.integers(-extent, extent))
    return rng.integers(-extent, extent, 3) if kind == 3 else rng.random(extent) < 0.5


@pytest.mark.filterwarnings("ignore::gpuarray.scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("count", [30, pytest.param(1500, marks=pytest.mark.thorough)])
def test_random_keys_read_and_assign_as_in_numpy(count):
    for rng, (name, shape, dtype, index, density) in draws(count, INDEXABLE):
        theirs = messy(rng, name, shape, dtype, index if count > 30 else "i4", density)
        a, dense = upload(theirs), theirs.toarray()
        key = tuple(random_index(rng, extent) for extent in shape)
        if not any(isinstance(part, (int, slice)) for part in key):
            crossed = numpy.ix_(*key)
            pairs = min(each.size for each in crossed)
            key = crossed if rng.random() < 0.5 else tuple(x.ravel()[:pairs] for x in crossed)
        device_key = tuple(map(upload, key))
        found = a[device_key]
        found = found.toarray() if sparse.issparse(found) else found
        assert_same(found.ravel(), dense[key].ravel())

        new = values(rng, dense[key].shape, dtype)
        # Where a key repeats a line, a sparse value's zeros do not overwrite its other entries.
        distinct = numpy.unique(numpy.arange(dense.size).reshape(shape)[key]).size == new.size
        as_sparse = distinct and new.ndim and rng.random() < 0.5
        a[device_key] = sparse.coo_array(new) if as_sparse else new
        dense[key] = new
        assert_same(a.toarray(), dense)


@needs_current_scipy
@pytest.mark.parametrize(
    "code",
    [
        *("A[1] = [1, 0, 2, 0, 3]; A", "A[:, 1] = [1, 2, 3, 4]; A", "A[:] = [1, 2, 3, 4, 5]; A"),
        *("A[:, 1] = [[1], [2], [3], [4]]; A", "A[:2] = A[2:]; A", "A[:] = A[[0]]; A"),
        *("A[:, :] = A[:, [0]]; A", "A[:2] = A; A", "A[0] = [1, 2]; A", "A[0, 0] = [1, 2]; A"),
        *("A[[0, 0], [1, 1]] = [5, 6]; A", "A[0, 0] = np.array([3]); A", "A[i, j] += 1; A"),
        *("A[0, 1] = 0; A.nnz", "A[0] = 0; A.nnz"),
    ],
)
def test_assigning_values_gives_scipys_result(code):
    rng = numpy.random.default_rng(0)
    for name in INDEXABLE[:4]:
        check(f"A.sum_duplicates(); {code}", **operands(rng, name))


@needs_current_scipy
@pytest.mark.parametrize("name", ["csr_array", "coo_array"])
@pytest.mark.parametrize(
    "code",
    [
        *("A[2]", "A[1:5]", "A[::-2]", "A[[4, 0, 4]]", "A[None]", "A[:, None]", "A[6]", "A[0, 0]"),
        *("A[1] = 3; A", "A[::2] = [1, 2, 3]; A", "A.sum_duplicates(); list(A)"),
    ],
)
def test_vector_gives_scipys_result(name, code):
    check(code, A=messy(numpy.random.default_rng(0), name, (6,)))


@pytest.mark.parametrize("name", [*INDEXABLE, "dia_array", "coo_matrix"])
@pytest.mark.parametrize(
    "code",
    [
        *("A.setdiag(7); A", "A.setdiag([1, 2], 1); A", "A.setdiag(np.arange(9), -2); A"),
        *("A.setdiag(0, 4); A", "A.setdiag(1, 5); A", "A.setdiag(1, -4); A", "A.setdiag([]); A"),
        "[row.toarray() for row in A.tocsr()]",
    ],
)
def test_diagonals_and_rows_are_scipys(name, code):
    check(code, A=messy(numpy.random.default_rng(0), name, (4, 5)))


def test_only_a_new_entry_warns_and_leaves_the_users_array():
    data = gpuarray.array([1.0, 2.0])
    a = sparse.csr_matrix((data, [0, 1], [0, 1, 2]))
    a[1, 1] = 5
    assert data.tolist() == [1, 5]
    with pytest.warns(sparse.SparseEfficiencyWarning):
        a[[0, 0], [0, 1]] = 7
    assert (data.tolist(), a.data.tolist()) == ([1, 5], [7, 7, 5])


def test_a_value_may_overlap_the_target():
    x = numpy.arange(1.0, 10).reshape(3, 3)
    a = sparse.csr_array(x)
    a[::-1] = a
    assert_same(a.toarray(), x[::-1])


def test_floats_are_no_index():
    with pytest.raises(IndexError, match="integers"):
        sparse.csr_array((2, 2))[[0.5]]


@pytest.mark.parametrize("name", ["dia_array", "dia_matrix", "coo_matrix"])
def test_other_classes_have_no_indexing(name):
    with pytest.raises(TypeError):
        getattr(sparse, name)((2, 2))[0, 0]
