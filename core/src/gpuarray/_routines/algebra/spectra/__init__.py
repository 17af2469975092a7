"""Eigenvalues, singular values, and what follows from them."""

from gpuarray._routines.algebra.spectra.general import eig, eigvals
from gpuarray._routines.algebra.spectra.hermitian import eigh, eigvalsh
from gpuarray._routines.algebra.spectra.singular import svd, svdvals

__all__ = ["eig", "eigh", "eigvals", "eigvalsh", "svd", "svdvals"]
