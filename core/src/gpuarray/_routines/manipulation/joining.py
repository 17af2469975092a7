"""Several arrays as one. None of these waits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.joining import join_across, join_along
from gpuarray._routines.shaping import atleast_1d, atleast_2d, atleast_3d

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = ["append", "column_stack", "concat", "concatenate", "dstack", "hstack", "stack", "vstack"]

_WEAK = (int, float, complex)


def _sequence(arrays: Any) -> Any:
    if not hasattr(arrays, "__getitem__") or isinstance(arrays, dict):
        raise TypeError(
            f"the arrays to join must come as a sequence, such as a list or a tuple, "
            f"not as a {type(arrays).__name__}"
        )
    return arrays


def _flattened(arrays: Any, dtype: Any) -> list[Any]:
    """Vectors, among which each Python number has taken the result's dtype, if it can."""
    parts = [a if type(a) in _WEAK else as_operand(a).ravel() for a in arrays]
    for place, number in enumerate(parts):
        if type(number) in _WEAK:
            if dtype is None:
                dtype = numpy.result_type(*(getattr(part, "dtype", part) for part in parts))
            parts[place] = numpy.array([number])
            if numpy.result_type(dtype, number) == dtype:
                with numpy.errstate(all="ignore"):
                    parts[place] = parts[place].astype(dtype)
    return parts


def concatenate(
    arrays: Any,
    /,
    axis: int | None = 0,
    out: ndarray | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> ndarray:
    """The arrays end to end along an axis that they have, or flattened if `axis` is None."""
    if type(arrays) is not list and type(arrays) is not tuple:
        _sequence(arrays)
    if axis is None:
        arrays, axis = _flattened(arrays, getattr(out, "dtype", dtype)), 0
    return join_along(arrays, axis, out, dtype, casting)


concat = concatenate


def stack(
    arrays: Any,
    axis: int = 0,
    out: ndarray | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> ndarray:
    """Arrays of one shape, side by side along a new axis."""
    return join_across(_sequence(arrays), axis, out, dtype, casting)


def hstack(tup: Any, *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> ndarray:
    """The arrays joined along their second axis, or end to end if they are vectors."""
    parts = [atleast_1d(a) for a in _sequence(tup)]
    return join_along(parts, 1 if parts and parts[0].ndim > 1 else 0, None, dtype, casting)


def vstack(tup: Any, *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> ndarray:
    """The arrays joined along their first axis. A vector counts as a row."""
    return join_along(map(atleast_2d, _sequence(tup)), 0, None, dtype, casting)


def dstack(tup: Any) -> ndarray:
    """The arrays joined along their third axis, once `atleast_3d` has given them one."""
    return concatenate([atleast_3d(a) for a in _sequence(tup)], 2)


def column_stack(tup: Any) -> ndarray:
    """The arrays joined along their second axis. A vector counts as a column."""
    parts = map(as_operand, _sequence(tup))
    return concatenate([a if a.ndim > 1 else atleast_2d(a).T for a in parts], 1)


def append(arr: Any, values: Any, axis: int | None = None) -> ndarray:
    """A new array with `values` after `arr` along `axis`, or with both flattened if it is None."""
    return concatenate([as_operand(arr), as_operand(values)], axis)
