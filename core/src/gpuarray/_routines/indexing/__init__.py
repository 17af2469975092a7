"""Indexing routines."""

from gpuarray._routines.indexing.choosing import choose, select
from gpuarray._routines.indexing.coordinates import ix_, ravel_multi_index, unravel_index
from gpuarray._routines.indexing.diagonals import diag_indices, diag_indices_from, fill_diagonal
from gpuarray._routines.indexing.flat import flatiter, ndenumerate
from gpuarray._routines.indexing.masking import compress, extract, place, putmask
from gpuarray._routines.indexing.searching import argwhere, flatnonzero, nonzero
from gpuarray._routines.indexing.taking import put, put_along_axis, take, take_along_axis

__all__ = [
    "argwhere",
    "choose",
    "compress",
    "diag_indices",
    "diag_indices_from",
    "extract",
    "fill_diagonal",
    "flatiter",
    "flatnonzero",
    "ix_",
    "ndenumerate",
    "nonzero",
    "place",
    "put",
    "put_along_axis",
    "putmask",
    "ravel_multi_index",
    "select",
    "take",
    "take_along_axis",
    "unravel_index",
]
