"""Products of vectors, matrices and tensors. Nothing here waits for the device."""

from gpuarray._core.routines import ROUTINES
from gpuarray._core.ufunc import GENERALIZED_UFUNCS
from gpuarray._routines.algebra.products import core_axes, library
from gpuarray._routines.algebra.products.covariance import corrcoef, cov
from gpuarray._routines.algebra.products.tensors import dot, inner, kron, tensordot, vdot

__all__ = [
    "corrcoef",
    "cov",
    "dot",
    "inner",
    "kron",
    "matmul",
    "matvec",
    "tensordot",
    "vdot",
    "vecdot",
    "vecmat",
]

matmul = GENERALIZED_UFUNCS["matmul"]
matvec = GENERALIZED_UFUNCS["matvec"]
vecdot = GENERALIZED_UFUNCS["vecdot"]
vecmat = GENERALIZED_UFUNCS["vecmat"]

ROUTINES["ufunc.generalized"] = core_axes.call
ROUTINES["product.library"] = library.multiply
