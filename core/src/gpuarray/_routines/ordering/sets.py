"""Arrays as sets. These wait, to learn the size of their result."""

from __future__ import annotations

from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, to_array
from gpuarray._routines.manipulation import concatenate
from gpuarray._routines.ordering.lines import sort_lines, sorted_lines
from gpuarray._routines.ordering.searching import isin
from gpuarray._routines.ordering.uniqueness import unique

__all__ = ["intersect1d", "setdiff1d", "setxor1d", "union1d"]


def _members(a: Any, assume_unique: bool) -> ndarray:
    return to_array(a).reshape(-1) if assume_unique else to_array(unique(a))


def union1d(ar1: Any, ar2: Any) -> ndarray:
    """The distinct elements that are in either array, sorted. It waits."""
    return _members(concatenate((ar1, ar2), axis=None), False)


def intersect1d(
    ar1: Any, ar2: Any, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """The distinct elements that are in both arrays, sorted; on request, also where they first are.

    With `assume_unique`, neither array may hold an element twice. It waits.
    """
    if not return_indices:
        both = sorted_lines(concatenate([_members(each, assume_unique) for each in (ar1, ar2)]))
        return both[:-1][both[:-1] == both[1:]]
    (first, first_origins), (second, second_origins) = (
        (as_operand(each).reshape(-1), None) if assume_unique else unique(each, return_index=True)
        for each in (ar1, ar2)
    )
    ordered, order = sort_lines(concatenate((first, second)), False, True, True)
    assert ordered is not None and order is not None
    (pairs,) = (ordered[:-1] == ordered[1:]).nonzero()
    in_first, in_second = order[pairs], order[1:][pairs] - first.size
    if first_origins is not None and second_origins is not None:
        in_first, in_second = first_origins[in_first], second_origins[in_second]
    return ordered[pairs], in_first, in_second


def setxor1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> ndarray:
    """The distinct elements that are in just one of the arrays, sorted.

    With `assume_unique`, neither array may hold an element twice. It waits.
    """
    both = sorted_lines(concatenate([_members(each, assume_unique) for each in (ar1, ar2)]))
    edges = ndarray(both.size + 1, bool)
    edges[:: max(both.size, 1)] = True
    edges[1:-1] = both[1:] != both[:-1]
    return both[edges[1:] & edges[:-1]]


def setdiff1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> ndarray:
    """The distinct elements of `ar1` not in `ar2`: sorted, unless `assume_unique`. It waits."""
    members: ndarray = to_array(ar1).reshape(-1) if assume_unique else unique(ar1)
    return members[isin(members, ar2, invert=True)]
