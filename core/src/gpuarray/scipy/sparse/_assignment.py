"""Writes elements of a compressed matrix."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gpuarray._routines.indexing.searching import flatnonzero
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray.scipy.sparse._entries import locate
from gpuarray.scipy.sparse._ordering import Triplets, compress, first_of_each, in_order, triplets_of

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray
    from gpuarray.scipy.sparse._compressed_rows import Compressed

__all__ = ["assigned"]


def assigned(
    a: Compressed, rows: ndarray, columns: ndarray, values: ndarray
) -> tuple[Compressed, bool]:
    """A canonical matrix with these elements set, and whether it had to grow. It waits.

    The other arguments are vectors of one length, and the last mention of an element wins. If `a`
    stores them all, it is written in place. Otherwise it is left as it is.
    """
    entries = locate(a, rows, columns)
    if not flatnonzero(entries < 0).size:
        a.data[entries] = values
        return a, False
    # Reversed and put first, the mention that wins is the first of its run after a stable sort.
    joined = (
        concatenate([new[::-1].astype(old.dtype), old])
        for new, old in zip((values, rows, columns), triplets_of(a)[:3], strict=True)
    )
    both = in_order(Triplets(next(joined), next(joined), next(joined), a.shape))
    return compress(both.taken(first_of_each(both))), True
