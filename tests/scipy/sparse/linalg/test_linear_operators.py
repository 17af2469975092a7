import pickle

import numpy as np
import pytest
from scipy import sparse as scipy_sparse

import gpuarray as xp
from gpuarray.scipy import sparse
from gpuarray.scipy.sparse.linalg import LinearOperator, aslinearoperator
from support.factors import normal
from support.krylov_problems import assert_near

A = normal((4, 3), "D")


class ByVectors(LinearOperator):
    def __init__(self, a):
        super().__init__(a.dtype, a.shape)
        self.a = xp.asarray(a)

    def _matvec(self, x):
        return xp.matvec(self.a, x)

    def _rmatvec(self, x):
        return xp.matvec(self.a.conj().T, x)


class ByMatrices(LinearOperator):
    def __init__(self, a):
        self.a, self.shape, self.dtype = xp.asarray(a), a.shape, a.dtype

    def _matmat(self, X):
        return self.a @ X

    def _adjoint(self):
        return ByMatrices(self.a.conj().T)


class WithAdjointOfMatrices(ByVectors):
    _rmatvec = LinearOperator._rmatvec

    def _rmatmat(self, X):
        return self.a.conj().T @ X


def of_functions(a):
    parts = ByVectors(a)
    return LinearOperator(a.shape, parts.matvec, parts.rmatvec)


def assert_acts_as(operator, matrix):
    assert (operator.shape, operator.ndim, operator.dtype) == (matrix.shape, 2, matrix.dtype)
    for op, a in ((operator, matrix), (operator.H, matrix.conj().T), (operator.T, matrix.T)):
        x, y = normal((a.shape[1], 2), "D", 1), normal((a.shape[0], 2), "D", 2)
        assert_near(op @ x[:, 0], a @ x[:, 0], 1e-14)
        assert_near(op @ x, a @ x, 1e-14)
        assert_near(op * x[:, :1], a @ x[:, :1], 1e-14)
        assert_near(op.matvec(x.T), (a @ x).T, 1e-14)
        assert_near(op.rmatvec(y[:, 0]), a.conj().T @ y[:, 0], 1e-14)
        assert_near(op.rmatmat(y), a.conj().T @ y, 1e-14)
        assert_near(xp.asarray(y.T) @ op, y.T @ a, 1e-14)
        assert_near(y[:, 0] @ op, y[:, 0] @ a, 1e-14)
        with pytest.warns(FutureWarning):
            assert_near(op.matvec(x[:, :1]), a @ x[:, :1], 1e-14)


@pytest.mark.parametrize(
    "make", [aslinearoperator, ByVectors, ByMatrices, WithAdjointOfMatrices, of_functions]
)
def test_every_way_to_define_an_operator_gives_every_product(make):
    assert_acts_as(make(A), A)


@pytest.mark.thorough
@pytest.mark.parametrize("make", [sparse.csr_array, sparse.csc_matrix, scipy_sparse.lil_array])
def test_sparse_matrices_give_every_product(make):
    assert_acts_as(aslinearoperator(make(A)), A)


def test_the_algebra_is_that_of_the_matrices():
    a, b = of_functions(A), aslinearoperator(2j * A[::-1])
    dense, other = A, 2j * A[::-1]
    assert_acts_as(a - (1 + 2j) * b / 4, dense - (1 + 2j) * other / 4)
    assert_acts_as(-(a.H @ b) * xp.asarray(3.0), -3 * dense.conj().T @ other)
    assert_acts_as((a * b.T) ** 2, np.linalg.matrix_power(dense @ other.T, 2))
    assert_acts_as((a * b.T) ** 0, np.eye(4, dtype=complex))


def test_a_stack_of_operators_broadcasts():
    stack, x = normal((5, 4, 3)), normal((2, 1, 3), seed=1)
    operator = aslinearoperator(stack) + aslinearoperator(stack[0])
    assert operator.shape == (5, 4, 3)
    assert_near(operator.matvec(x), ((stack + stack[0]) @ x[..., None])[..., 0], 1e-14)
    assert_near(operator.H @ stack, (stack + stack[0]).mT @ stack, 1e-14)


def test_a_missing_dtype_is_that_of_a_product():
    assert LinearOperator((2, 2), lambda x: x * np.float32(2)).dtype == np.float32
    assert LinearOperator((2, 2), lambda x: x).dtype == np.int8


def test_an_operator_survives_pickling():
    assert_acts_as(pickle.loads(pickle.dumps(2 * aslinearoperator(A))), 2 * A)


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda a: a @ np.ones(4)),
        (ValueError, lambda a: a.matmat(np.ones(3))),
        (ValueError, lambda a: a @ 2),
        (ValueError, lambda a: a @ a),
        (ValueError, lambda a: a + a.T),
        (ValueError, lambda a: a / a),
        (ValueError, lambda a: a**2),
        (ValueError, lambda a: (a.T @ a) ** -1),
        (ValueError, lambda a: LinearOperator((2, -1), abs)),
        (ValueError, lambda a: LinearOperator((2, 2), lambda x: x[:1])),
        (TypeError, lambda a: a + 1),
        (TypeError, lambda a: aslinearoperator([[1]])),
        (NotImplementedError, lambda a: LinearOperator((2, 2), abs).rmatvec([1, 2])),
    ],
)
def test_misuse_raises_what_scipy_raises(error, call):
    with pytest.raises(error):
        call(aslinearoperator(A))


def test_a_subclass_without_a_product_warns():
    with pytest.warns(RuntimeWarning, match="_matvec or _matmat"):
        type("Empty", (LinearOperator,), {})(float, (2, 2))
