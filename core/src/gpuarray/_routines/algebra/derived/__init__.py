"""The functions of `numpy.linalg` that are built from products, reductions and factorisations."""

from gpuarray._routines.algebra.derived.norms import matrix_norm, norm, vector_norm

__all__ = ["matrix_norm", "norm", "vector_norm"]
