"""LAPACK's drivers for linear systems, called as those of `cupyx.lapack` are."""

from gpuarray.lapack._drivers import gels, gesv, posv

__all__ = ["gels", "gesv", "posv"]
