"""Sorting, searching and sets."""

from gpuarray._routines.ordering.lines import order_statistics as order_statistics
from gpuarray._routines.ordering.searching import isin, searchsorted
from gpuarray._routines.ordering.sets import intersect1d, setdiff1d, setxor1d, union1d
from gpuarray._routines.ordering.sorting import (
    argpartition,
    argsort,
    lexsort,
    partition,
    sort,
    sort_complex,
)
from gpuarray._routines.ordering.uniqueness import (
    unique,
    unique_all,
    unique_counts,
    unique_inverse,
    unique_values,
)

__all__ = [
    "argpartition",
    "argsort",
    "intersect1d",
    "isin",
    "lexsort",
    "partition",
    "searchsorted",
    "setdiff1d",
    "setxor1d",
    "sort",
    "sort_complex",
    "union1d",
    "unique",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]
