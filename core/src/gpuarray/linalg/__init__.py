"""`numpy.linalg` for device arrays."""

from numpy.linalg import LinAlgError

from gpuarray._routines.algebra.derived import array_api as _array_api
from gpuarray._routines.algebra.derived.array_api import *
from gpuarray._routines.algebra.derived.norms import matrix_norm, norm, vector_norm
from gpuarray._routines.algebra.derived.powers import matrix_power, multi_dot
from gpuarray._routines.algebra.factors.definite import cholesky
from gpuarray._routines.algebra.factors.determinants import SlogdetResult, det, slogdet
from gpuarray._routines.algebra.factors.orthogonal import QRResult, qr
from gpuarray._routines.algebra.factors.systems import inv, solve, tensorinv, tensorsolve
from gpuarray._routines.algebra.spectra.conditioning import cond, matrix_rank
from gpuarray._routines.algebra.spectra.general import EigResult, eig, eigvals
from gpuarray._routines.algebra.spectra.hermitian import EighResult, eigh, eigvalsh
from gpuarray._routines.algebra.spectra.least_squares import lstsq, pinv
from gpuarray._routines.algebra.spectra.singular import SVDResult, svd, svdvals

# A pickle names its class's module, which must therefore be one that stays.
for _result in (EighResult, EigResult, QRResult, SlogdetResult, SVDResult):
    _result.__module__ = __name__

__all__ = [
    "LinAlgError",
    "cholesky",
    "cond",
    "det",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "multi_dot",
    "norm",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensorinv",
    "tensorsolve",
    "vector_norm",
]
__all__ += _array_api.__all__
