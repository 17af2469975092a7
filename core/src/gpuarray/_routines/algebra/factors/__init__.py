"""The functions of `numpy.linalg` that rest on an LU, Cholesky or QR factorisation."""

from gpuarray._routines.algebra.factors.definite import cholesky
from gpuarray._routines.algebra.factors.determinants import det, slogdet
from gpuarray._routines.algebra.factors.orthogonal import qr
from gpuarray._routines.algebra.factors.systems import inv, solve, tensorinv, tensorsolve

__all__ = ["cholesky", "det", "inv", "qr", "slogdet", "solve", "tensorinv", "tensorsolve"]
