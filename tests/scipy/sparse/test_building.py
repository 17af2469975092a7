"""The functions that make sparse arrays, against SciPy's."""

import numpy
import pytest

import gpuarray
from gpuarray.scipy import sparse
from support.outcomes import assert_frequencies
from support.sparse_cases import (
    CLASSES,
    DTYPES,
    assert_same,
    check,
    draws,
    messy,
    needs_current_scipy,
    values,
)

DIAGONALS = [
    *("S.eye(3)", "S.eye(3, 5, 1, 'f', 'csr')", "S.eye(4, 2, -3)", "S.eye(0)", "S.eye(3, 4, 7)"),
    *("S.eye_array(3, k=-1, format='coo')", "S.identity(2, bool, 'csc')", "S.diags(x)"),
    *("S.diags(x, -2)", "S.diags([x, x[1:]], [0, 1])", "S.diags([1, -2, 1], [-1, 0, 1], (4, 5))"),
    *(
        "S.diags([x, [2j]], [0, -1], format='csr')",
        "S.diags([1, 2], dtype=None)",
        "S.diags([1, 2])",
    ),
    *("S.diags_array([x, x], offsets=[1, -1], dtype='f')", "S.diags([x], [0], (2, 2))"),
    *("S.diags([x], [0], (4, 4))", "S.diags([x], [4], (3, 3))", "S.diags([x], [3], (3, 3))"),
    *("S.diags([x, x], [0])", "S.diags([x, x], [0, 0])", "S.diags(x[None], x[:1].astype('i'))"),
    *("S.spdiags([[1, 2, 3], [4, 5, 6]], [0, -1])", "S.spdiags(x, 1, 2, 4, 'csc')"),
    "S.spdiags(x, [-1], (4, 2))",
]
JOINED = [
    *("S.hstack([A, B])", "S.vstack([A, B])", "S.hstack([A, A])", "S.vstack([A, A], dtype='D')"),
    *("S.vstack([A, d], 'csr')", "S.hstack([A, A], 'coo')", "S.bmat([[A, None], [B, d]])"),
    *("S.bmat([[A, A], [A, A]])", "S.block_array([[None, A], [B, None]], format='csc')"),
    *("S.block_diag([A, d, B])", "S.block_diag([A, 2, [1, 0]], 'csr', 'D')", "S.kron(A, B, 'coo')"),
    *("S.kron(d, A, 'csr')", "S.kronsum(A @ A.T, B.T @ B)", "S.tril(A)", "S.triu(A, 1, 'csr')"),
    *("S.tril(d, -1)", "S.find(A)[2]", "S.vstack([S.coo_array((0, 0)), A])"),
]


def operands(rng, name, shape, *rest, other="d"):
    b = messy(rng, rng.choice(CLASSES), shape, other)
    return {"A": messy(rng, name, shape, *rest), "B": b, "d": values(rng, shape, other)}


@pytest.mark.parametrize("code", DIAGONALS)
def test_diagonals_are_scipys(code):
    check(code, x=numpy.array([1.0, 0, 3]))


@pytest.mark.parametrize(
    "code",
    [
        *JOINED,
        "S.vstack([])",
        "S.hstack([A, S.eye(11)])",
        "S.bmat([A, B])",
        "S.kronsum(A, B)",
        "S.find(A)",
    ],
)
def test_joined_array_is_scipys(code):
    rng = numpy.random.default_rng(0)
    for name in CLASSES:
        check(code, **operands(rng, name, (3, 4)))


@pytest.mark.thorough
@needs_current_scipy
@pytest.mark.parametrize("code", JOINED)
def test_joined_array_is_scipys_for_every_class_shape_and_dtype(code):
    # SciPy's empty Kronecker products are float64 whatever the operands are.
    for rng, case in draws(52):
        check(code, "kron" not in code, **operands(rng, *case, other=rng.choice(list(DTYPES))))


@pytest.mark.parametrize("density", [0, 0.1, 0.6, 1])
@pytest.mark.parametrize("dtype", "?bdF")
def test_random_array_stores_that_share_of_distinct_elements(density, dtype):
    a = sparse.random_array((9, 11), density=density, dtype=dtype, rng=1)
    assert (type(a), a.shape, a.dtype) == (sparse.coo_array, (9, 11), dtype)
    assert a.nnz == round(99 * density)
    assert a.has_canonical_format


@pytest.mark.parametrize("density", [0.2, 0.5])
def test_random_places_are_uniform(density):
    rng = gpuarray.random.default_rng(0)
    counts = sum(sparse.random(3, 5, density, dtype=bool, rng=rng).toarray() for _ in range(100))
    assert_frequencies(counts.get(), numpy.full(15, 1 / 15))


@pytest.mark.parametrize(
    "make", [int, numpy.random.default_rng, numpy.random.RandomState, gpuarray.random.RandomState]
)
def test_seed_decides_the_random_matrix(make):
    a, b, c = (sparse.rand(9, 9, 0.2, "csr", random_state=make(seed)) for seed in (1, 1, 2))
    assert isinstance(a, sparse.csr_matrix)
    assert (a != b).nnz == 0 < (a != c).nnz
    assert 0 <= a.data.min() < a.data.max() < 1


def test_global_seed_decides_the_random_matrix():
    def drawn():
        gpuarray.random.seed(3)
        return sparse.random(9, 9, 0.2).toarray()

    assert_same(drawn(), drawn().get())


def test_sampler_gives_the_random_values():
    a = sparse.random_array((2**40, 2**40), density=2.0**-78, data_sampler=lambda size: [7] * size)
    assert a.data.tolist() == [7] * 4
    assert sparse.random(2, 2, 1, data_rvs=gpuarray.arange).toarray().tolist() == [[0, 1], [2, 3]]
    with pytest.raises(ValueError, match="density"):
        sparse.random(2, 2, 1.5)


def test_diagonals_must_be_numbers():
    with pytest.raises(TypeError, match="numbers"):
        sparse.diags([[None]], [0])


def test_compressed_block_without_columns_is_not_widened():
    with pytest.raises(ValueError, match="one width"):
        sparse.vstack([sparse.csr_array((3, 0)), sparse.csr_array((2, 2))])
