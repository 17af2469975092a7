"""The distinct elements of an array. Each function waits once, to learn how many there are."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.subclassing import inherit, plain_view
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.ordering.lines import sort_lines
from gpuarray._routines.ordering.ranking import order_by_rows, run_numbers
from gpuarray._routines.shaping import moveaxis

__all__ = ["unique", "unique_all", "unique_counts", "unique_inverse", "unique_values"]


# Users' pickles name these three classes by this module: if they move, leave aliases here.
class UniqueAllResult(NamedTuple):
    """What `unique_all` returns."""

    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray


class UniqueCountsResult(NamedTuple):
    """What `unique_counts` returns."""

    values: ndarray
    counts: ndarray


class UniqueInverseResult(NamedTuple):
    """What `unique_inverse` returns."""

    values: ndarray
    inverse_indices: ndarray


def _run_starts(ordered: ndarray, equal_nan: bool) -> ndarray:
    """Whether each item along the first axis differs from the one before."""
    starts = ndarray(len(ordered), bool)
    starts[:1] = True
    if ordered.ndim > 1:
        differs = (ordered[1:] != ordered[:-1]).reshape(
            len(starts[1:]), math.prod(ordered.shape[1:])
        )
        differs.any(axis=1, out=starts[1:])
        return starts
    UFUNCS["not_equal"](ordered[1:], ordered[:-1], out=starts[1:])
    if equal_nan and ordered.dtype.kind not in "biu":  # after one NaN there are only NaNs
        starts[1:] &= ordered[:-1] == ordered[:-1]
    return starts


def _sorted_items(items: ndarray) -> tuple[ndarray, ndarray]:
    """The items along the first axis in lexical order, and where they were."""
    columns = items.reshape(len(items), math.prod(items.shape[1:])).T
    order = order_by_rows(columns[::-1])
    return items.take(order, axis=0), order


def _counts(firsts: ndarray, total: int) -> ndarray:
    counts = total - firsts
    UFUNCS["subtract"](firsts[1:], firsts[:-1], out=counts[:-1])
    return counts


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct elements of `ar`, or its distinct slices along `axis`.

    On request a tuple adds where each first occurs, the indices that rebuild `ar` from them, and
    how often each occurs. `sorted=False` permits any order, and they are sorted all the same.
    It waits.
    """
    given = as_operand(ar)
    a = plain_view(given)
    if axis is not None:
        axis = normalize_axis_index(axis, a.ndim)
    order: ndarray | None
    if axis is None or a.ndim == 1:
        ordered, order = sort_lines(a.reshape(-1), False, True, return_index or return_inverse)
        assert ordered is not None
    else:
        ordered, order = _sorted_items(moveaxis(a, axis, 0))
    starts = _run_starts(ordered, equal_nan)
    if return_index or return_counts:
        (firsts,) = starts.nonzero()
        values = ordered.take(firsts, axis=0)
    else:
        values = ordered[starts]
    model = given if ordered.ndim == 1 else None  # NumPy drops the subclass of distinct slices
    results = [inherit(moveaxis(values, 0, axis) if axis else values, model)]
    if order is not None and return_index:
        results.append(inherit(order[firsts], model))
    if order is not None and return_inverse:
        inverse = run_numbers(starts, order)
        results.append(inverse.reshape(a.shape) if axis is None else inverse)
    if return_counts:
        results.append(_counts(firsts, len(ordered)))
    return results[0] if len(results) == 1 else tuple(results)


def unique_all(x: Any) -> UniqueAllResult:
    """All that `unique` can return. Each NaN is distinct. It waits."""
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def unique_counts(x: Any) -> UniqueCountsResult:
    """The distinct elements and how often each occurs. Each NaN is distinct. It waits."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: Any) -> UniqueInverseResult:
    """The distinct elements and the indices that rebuild `x`. Each NaN is distinct. It waits."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: Any) -> ndarray:
    """The distinct elements, sorted. Each NaN is distinct. It waits."""
    values: ndarray = unique(x, equal_nan=False)
    return values
