"""Ranks of elements, and the order by many keys at once that is built on them."""

from __future__ import annotations

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Written, dedicated
from gpuarray._routines.creation import zeros
from gpuarray._routines.ordering.lines import lexical_order, sort_lines
from gpuarray._routines.ranges import arange

__all__ = ["order_by_rows", "run_numbers"]

# Merging keys takes about as many launches as sorting by this many in turn.
_FEW_KEYS = 8
# The elements that are ranked at once: enough to hide the launches, at about 50 bytes each.
_BATCH = 2**22


def run_numbers(starts: ndarray, origins: ndarray) -> ndarray:
    """The number of each sorted element's run within its line, moved back to its flat origin."""
    numbers, kernel = ndarray(origins.shape, numpy.intp), dedicated("unsort")
    blocks = -(-origins.size // kernel.threads)
    kernel(blocks, origins, starts.cumsum(-1), Written(numbers), origins.size, -1)
    return numbers


def _sort_apart(a: ndarray, b: ndarray) -> ndarray:
    """Like `a != b`, but NaN ties with NaN, as it does in a sort."""
    if a.dtype.kind == "c":
        return _sort_apart(a.real, b.real) | _sort_apart(a.imag, b.imag)
    differs: ndarray = a != b
    return differs if a.dtype.kind in "biu" else differs & ((a == a) | (b == b))


def _ranks(keys: ndarray) -> ndarray:
    """For each element, how many distinct ones of its row sort before it."""
    ordered, order = sort_lines(keys, False, True, True)
    assert ordered is not None and order is not None
    starts = ndarray(keys.shape, bool)
    starts[:, 0] = True
    starts[:, 1:] = _sort_apart(ordered[:, 1:], ordered[:, :-1])
    order += arange(0, keys.size, keys.shape[1])[:, None]
    return run_numbers(starts, order)


def _merged(keys: ndarray) -> ndarray:
    """One key that sorts as these rows do. Each round packs the ranks of several into an int64."""
    length = keys.shape[1]
    bits = length.bit_length()
    group = 63 // bits
    shifts = arange(0, group * bits, bits)[:, None]
    while len(keys) > 1:
        ranks = zeros((len(keys) + -len(keys) % group, length), numpy.intp)
        ranks[: len(keys)] = _ranks(keys)
        keys = (ranks.reshape(-1, group, length) << shifts).sum(axis=1)
    return keys[0]


def order_by_rows(keys: ndarray) -> ndarray:
    """`lexical_order` for the rows of a matrix, without a sort for each if they are short."""
    count, length = keys.shape
    if keys.size == 0:
        return arange(length)
    together = _BATCH // length
    if min(count, together) <= _FEW_KEYS:
        return lexical_order(keys)
    return lexical_order(_merged(keys[i : i + together]) for i in range(0, count, together))
