"""Products of a CSR structure with dense and sparse operands. docs/sparse_products.md has more."""

from gpuarray.scipy.sparse._products._dense import prepare, times_dense
from gpuarray.scipy.sparse._products._sparse import times_sparse

__all__ = ["prepare", "times_dense", "times_sparse"]
