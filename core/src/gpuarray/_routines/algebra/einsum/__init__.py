"""Einstein summation: its parser, the search for an order, and the steps that carry it out."""

from gpuarray._routines.algebra.einsum.evaluation import einsum
from gpuarray._routines.algebra.einsum.report import einsum_path

__all__ = ["einsum", "einsum_path"]
