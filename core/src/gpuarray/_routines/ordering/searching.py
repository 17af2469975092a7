"""Binary search, and the test of membership that is built on it. Neither waits."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.dedicated import Written, alignment_of, dedicated
from gpuarray._core.deferred_checks import normalize_indices
from gpuarray._core.index_arrays import Mode
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.creation import full
from gpuarray._routines.operands import host_or_device, plain
from gpuarray._routines.ordering.keys import keys_of
from gpuarray._routines.ordering.lines import sorted_lines
from gpuarray._runtime.faults import code_for

__all__ = ["isin", "searchsorted"]

_MOST_LEVELS = 10  # as in core/cuda/ordering/search.cuh
_BAD_SORTER = "Sorter index out of range: {index} is not in [0, {size})"


def _insertion_places(table: ndarray, values: ndarray, after_equals: bool) -> ndarray:
    """Both arrays have one dtype."""
    keys = keys_of(table.real.dtype)
    if table.dtype.kind == "c":
        keys = keys._replace(dtype=table.dtype, word=table.dtype)
    size = table.real.itemsize
    if keys.word != table.dtype or table.strides[0] % size or alignment_of(table) < size:
        table = keys.words(table)
    places = ndarray(values.shape, numpy.intp)
    kernel = dedicated(f"search_{'complex' if table.dtype.kind == 'c' else 'real'}_{max(size, 4)}")
    levels = min(table.size.bit_length(), _MOST_LEVELS)
    chunk = kernel.threads * min(1 + values.size // 2**18, 16)  # each block builds a tree first
    kernel(
        -(-values.size // chunk),
        *(keys.order, table, table.strides[0], table.size, levels, (table.size >> levels) + 1),
        *(keys.words(values), Written(places), values.size, chunk, after_equals),
    )
    return places


def _in_order(a: ndarray, sorter: Any) -> ndarray:
    positions = host_or_device(sorter)
    if positions.ndim != 1 or (positions.dtype.kind not in "iu" and positions.size):
        raise TypeError(
            f"sorter must be a vector of integers, not {positions.dtype} of shape {positions.shape}"
        )
    if positions.size != a.size:
        raise ValueError(f"sorter.size must equal a.size, but {positions.size} is not {a.size}")
    if a.size == 0:
        return a
    return a[normalize_indices(positions, a.size, code_for(ValueError, _BAD_SORTER), Mode.STRICT)]


def searchsorted(a: Any, v: Any, side: str = "left", sorter: Any = None) -> ndarray:
    """Where each of `v` would go in the sorted vector `a`: before equal elements, or after them."""
    if not isinstance(side, str):
        raise TypeError(f"search side must be str, not {type(side).__name__}")
    if side not in ("left", "right"):
        raise ValueError(f"search side must be 'left' or 'right', not {side!r}")
    table, values = plain(a), plain(v)
    if table.ndim != 1:
        raise ValueError(f"searchsorted searches a vector, but got shape {table.shape}")
    if sorter is not None:
        table = _in_order(table, sorter)
    if table.dtype != values.dtype:
        dtype = numpy.promote_types(table.dtype, values.dtype)
        table, values = table.astype(dtype, copy=False), values.astype(dtype, copy=False)
    places = _insertion_places(table, values, side == "right")
    return places if places.ndim else places[()]


def isin(
    element: Any,
    test_elements: Any,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> ndarray:
    """Whether each of `element` equals one of `test_elements`.

    `assume_unique` and `kind` are hints for speed, and one algorithm serves them all.
    """
    values, table = to_array(element), to_array(test_elements).reshape(-1)
    whole = values.dtype.kind in "biu" and table.dtype.kind in "biu"
    if kind not in (None, "sort", "table"):
        raise ValueError(f"Invalid kind: {kind!r}. Use None, 'sort' or 'table'")
    if kind == "table" and not whole:
        raise ValueError(f"kind='table' needs integers, not {values.dtype} and {table.dtype}")
    if table.size == 0:
        return full(values.shape, bool(invert))
    # An integer that this cast changes finds some candidate, which then fails the comparison.
    dtype = table.dtype if whole else numpy.promote_types(values.dtype, table.dtype)
    table = sorted_lines(table.astype(dtype, copy=False))
    places = _insertion_places(table[:-1], values.astype(dtype, copy=False), False)
    compare = UFUNCS["not_equal" if invert else "equal"]
    return to_array(compare(values, table.take(places), order="C"))
