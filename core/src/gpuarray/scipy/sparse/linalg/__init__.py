"""`scipy.sparse.linalg` for device arrays. docs/sparse_linalg.md has more."""

# Another thread may be half-way through the package, whose private modules these import.
import gpuarray.scipy.sparse as _sparse  # noqa: F401
from gpuarray.scipy.sparse.linalg._biconjugate import bicg, bicgstab, cgs
from gpuarray.scipy.sparse.linalg._conjugate_gradient import cg
from gpuarray.scipy.sparse.linalg._direct import (
    MatrixRankWarning,
    factorized,
    spsolve,
    spsolve_triangular,
)
from gpuarray.scipy.sparse.linalg._eigsh import eigsh
from gpuarray.scipy.sparse.linalg._failures import ArpackError, ArpackNoConvergence
from gpuarray.scipy.sparse.linalg._gmres import gmres
from gpuarray.scipy.sparse.linalg._least_squares import lsmr, lsqr
from gpuarray.scipy.sparse.linalg._lobpcg import lobpcg
from gpuarray.scipy.sparse.linalg._minres import minres
from gpuarray.scipy.sparse.linalg._norms import matrix_power, norm
from gpuarray.scipy.sparse.linalg._operator import LinearOperator
from gpuarray.scipy.sparse.linalg._operator_kinds import aslinearoperator
from gpuarray.scipy.sparse.linalg._svds import svds

__all__ = [
    "ArpackError",
    "ArpackNoConvergence",
    "LinearOperator",
    "MatrixRankWarning",
    "aslinearoperator",
    "bicg",
    "bicgstab",
    "cg",
    "cgs",
    "eigsh",
    "factorized",
    "gmres",
    "lobpcg",
    "lsmr",
    "lsqr",
    "matrix_power",
    "minres",
    "norm",
    "spsolve",
    "spsolve_triangular",
    "svds",
]
