"""SciPy's sparse arrays and matrices on the device: CSR, CSC, COO and DIA."""

import importlib as _importlib
import typing as _typing

from gpuarray.scipy.sparse._base import issparse
from gpuarray.scipy.sparse._building import (
    diags,
    diags_array,
    eye,
    eye_array,
    find,
    identity,
    kron,
    kronsum,
    spdiags,
    tril,
    triu,
)
from gpuarray.scipy.sparse._classes import (
    coo_array,
    coo_matrix,
    csc_array,
    csc_matrix,
    csr_array,
    csr_matrix,
    dia_array,
    dia_matrix,
    isspmatrix,
    isspmatrix_coo,
    isspmatrix_csc,
    isspmatrix_csr,
    isspmatrix_dia,
    sparray,
    spmatrix,
)
from gpuarray.scipy.sparse._files import load_npz, save_npz
from gpuarray.scipy.sparse._random import rand, random, random_array
from gpuarray.scipy.sparse._stacking import block_array, block_diag, bmat, hstack, vstack
from gpuarray.scipy.sparse._warnings import SparseEfficiencyWarning, SparseWarning

__all__ = [
    "SparseEfficiencyWarning",
    "SparseWarning",
    "block_array",
    "block_diag",
    "bmat",
    "coo_array",
    "coo_matrix",
    "csc_array",
    "csc_matrix",
    "csr_array",
    "csr_matrix",
    "dia_array",
    "dia_matrix",
    "diags",
    "diags_array",
    "eye",
    "eye_array",
    "find",
    "hstack",
    "identity",
    "issparse",
    "isspmatrix",
    "isspmatrix_coo",
    "isspmatrix_csc",
    "isspmatrix_csr",
    "isspmatrix_dia",
    "kron",
    "kronsum",
    "load_npz",
    "rand",
    "random",
    "random_array",
    "save_npz",
    "sparray",
    "spdiags",
    "spmatrix",
    "tril",
    "triu",
    "vstack",
]

if _typing.TYPE_CHECKING:
    from gpuarray.scipy.sparse import linalg as linalg
else:

    def __getattr__(name):
        if name == "linalg":
            return _importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
