"""Eigenvalues, singular values, and what follows from them."""

from gpuarray._routines.algebra.spectra.conditioning import cond, matrix_rank
from gpuarray._routines.algebra.spectra.general import eig, eigvals
from gpuarray._routines.algebra.spectra.hermitian import eigh, eigvalsh
from gpuarray._routines.algebra.spectra.least_squares import lstsq, pinv
from gpuarray._routines.algebra.spectra.singular import svd, svdvals

__all__ = [
    "cond",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "lstsq",
    "matrix_rank",
    "pinv",
    "svd",
    "svdvals",
]
