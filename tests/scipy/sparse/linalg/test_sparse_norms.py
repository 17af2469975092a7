import numpy as np
import pytest

from gpuarray.scipy import sparse
from gpuarray.scipy.sparse.linalg import matrix_power, norm
from support.factors import normal
from support.krylov_problems import assert_near

A = np.where(normal((5, 4)) > -0.3, normal((5, 4), seed=1), 0)


@pytest.mark.parametrize("order", [None, "fro", 1, -1, 2, np.inf, -np.inf])
@pytest.mark.parametrize("axis", [None, (1, 0)])
def test_a_matrix_norm_is_the_dense_one(order, axis):
    assert_near(norm(sparse.csr_array(A), order, axis), np.linalg.norm(A, order, axis), 1e-14)


@pytest.mark.parametrize("order", [None, 0, 1, 0.5, 3, np.inf, -np.inf])
@pytest.mark.parametrize("axis", [0, -1])
def test_the_norms_of_lines_are_the_dense_ones(order, axis):
    assert_near(norm(sparse.csr_matrix(A), order, axis), np.linalg.norm(A, order, axis), 1e-14)


@pytest.mark.thorough
def test_duplicates_are_added_before_the_magnitudes_are_taken():
    a = sparse.coo_array(([100, -103, 4], ([0, 0, 1], [1, 1, 0])), dtype="i1")
    assert (norm(a).item(), norm(a, 1).item(), a.nnz) == (5, 4, 3)


@pytest.mark.parametrize(
    ("error", "order", "axis"),
    [
        (ValueError, "nuc", None),
        (ValueError, "fro", 0),
        (ValueError, 1, (0, -2)),
        (ValueError, 1, 2),
        (TypeError, 1, [0, 1]),
        (NotImplementedError, -2, None),
    ],
)
def test_a_bad_order_or_axis_raises_what_scipy_raises(error, order, axis):
    with pytest.raises(error):
        norm(sparse.csr_array(A), order, axis)


@pytest.mark.parametrize("power", [0, 1, pytest.param(5, marks=pytest.mark.thorough)])
def test_a_power_is_the_dense_one(power):
    found = matrix_power(sparse.csr_array(A[:4]), power)
    assert_near(found.toarray(), np.linalg.matrix_power(A[:4], power), 1e-14)


def test_a_power_needs_a_square_matrix_and_a_natural_number():
    with pytest.raises(TypeError):
        matrix_power(sparse.csr_array(A), 2)
    with pytest.raises(ValueError):
        matrix_power(sparse.csr_array(A[:4]), -1)
