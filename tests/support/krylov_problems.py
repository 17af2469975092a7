"""Small matrices with known spectra, for the tests of the iterative solvers."""

import numpy as np

import gpuarray as xp
from gpuarray.scipy.sparse import linalg
from support.factors import normal


def with_spectrum(values, dtype="d", seed=0):
    """A dense Hermitian matrix."""
    n = len(values)
    q, _ = np.linalg.qr(normal((n, n), np.promote_types(dtype, "d"), seed))
    a = (q * values) @ q.conj().T
    return ((a + a.conj().T) / 2).astype(dtype)


def laplacian(*sides):
    """SciPy's matrix for a grid, and its eigenvalues in ascending order."""
    from scipy import sparse

    a, values = sparse.csr_array((1, 1)), np.zeros(1)
    for n in sides:
        line = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n))
        a = sparse.kronsum(a, line, format="csr")
        values = np.add.outer(values, 2 - 2 * np.cos(np.arange(1, n + 1) * np.pi / (n + 1))).ravel()
    return sparse.csr_array(a), np.sort(values)


def counted(matrix):
    """An operator of Python functions, and the list to which each product adds its operand."""
    a, calls = xp.asarray(matrix), []

    def matvec(x):
        calls.append(x.get())
        return a @ x

    return linalg.LinearOperator(a.shape, matvec, lambda x: a.conj().T @ x, dtype=a.dtype), calls


def assert_near(found, expected, tolerance):
    """Within a share of the largest expected magnitude."""
    assert isinstance(found, xp.ndarray)
    assert found.shape == np.shape(expected)
    np.testing.assert_allclose(
        found.get(), expected, rtol=0, atol=tolerance * np.abs(expected).max()
    )
