"""Reads the key of `A[key]`."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._routines.operands import host_or_device
from gpuarray._routines.ranges import arange
from gpuarray._routines.selection import where
from gpuarray._routines.shaping import broadcast_to
from gpuarray.scipy.sparse._arguments import INT64, Shape
from gpuarray.scipy.sparse._base import Sparse
from gpuarray.scipy.sparse._operands import operand

__all__ = ["Index", "Key", "listed", "read_key"]

Index: TypeAlias = range | ndarray
"""The lines that a key takes along one axis. They all exist, and an array of them is of int64."""


class Key(NamedTuple):
    """A key as an index for the rows and one for the columns."""

    rows: Index
    columns: Index
    shape: Shape
    """The shape that NumPy would give the result."""
    paired: bool
    """Whether the two are arrays of one shape that name single elements, not vectors to cross."""

    @property
    def block(self) -> tuple[int, int]:
        """The shape of the crossed indices."""
        return len(self.rows), len(self.columns)

    def coordinates(self) -> tuple[ndarray, ndarray]:
        """The row and the column of each element of the result, in C order."""
        rows, columns = listed(self.rows), listed(self.columns)
        if not self.paired:
            rows, columns = (
                broadcast_to(rows[:, None], self.block),
                broadcast_to(columns, self.block),
            )
        return rows.ravel(), columns.ravel()


def listed(index: Index) -> ndarray:
    """The index as an array."""
    if isinstance(index, range):
        return arange(len(index)) * index.step + index.start
    return index


def _read_part(part: Any) -> Any:
    """None, an ellipsis, a slice, an integer, a sparse mask, or an array on either side."""
    if part is None or part is Ellipsis or isinstance(part, slice) or type(part) is int:
        return part
    part = operand(part)
    if isinstance(part, Sparse):
        if part.dtype != bool:
            raise IndexError(f"a sparse index must be Boolean, but has dtype {part.dtype}")
        return part
    try:
        found = host_or_device(part)
    except (TypeError, ValueError) as error:
        raise IndexError(f"{part!r:.80} is not an index") from error
    if found.dtype.kind not in "biu" and (found.size or found is part):
        raise IndexError(f"an index must be of integers or Booleans, but has dtype {found.dtype}")
    if found.ndim > 2:
        raise IndexError(f"an index can have two axes, but has the shape {found.shape}")
    return int(found) if found.ndim == 0 else found


def _is_mask(part: Any) -> bool:
    return getattr(part, "dtype", None) == numpy.dtype(bool)


def _within(index: Any, extent: int) -> Any:
    """An integer or array with no negative value. It waits if the array is on the device."""
    if isinstance(index, int):
        ends = [index]
    else:
        ends = [int(index.min()), int(index.max())] if index.size else []
    for end in ends:
        if not -extent <= end < extent:
            raise IndexError(f"the index {end} is outside an axis of {extent} elements")
    if isinstance(index, int):
        return index % extent
    index = to_array(index, INT64)
    return where(index < 0, index + extent, index) if ends and ends[0] < 0 else index


def _spelled_out(key: Any, shape: Shape) -> list[Any]:
    """An integer, range or array for each axis, with None for each new axis."""
    parts = [_read_part(part) for part in (key if isinstance(key, tuple) else (key,))]
    ellipses = [place for place, part in enumerate(parts) if part is Ellipsis]
    named = sum(p.ndim if _is_mask(p) else p is not None and p is not Ellipsis for p in parts)
    if len(ellipses) > 1:
        raise IndexError("a key can have only one ellipsis")
    if named > len(shape):
        raise IndexError(f"the key has {named} indices, too many for the shape {shape}")
    place = ellipses[0] if ellipses else len(parts)
    parts[place : place + 1] = [slice(None)] * (len(shape) - named)

    result: list[Any] = []
    for part in parts:
        axis = sum(each is not None for each in result)
        if part is None:
            result.append(None)
        elif isinstance(part, slice):
            result.append(range(shape[axis])[part])
        elif not _is_mask(part):
            result.append(_within(part, shape[axis]))
        elif part.shape == (covered := shape[axis : axis + part.ndim]):
            mask = part._canonical() if isinstance(part, Sparse) else part
            result += [to_array(each, INT64) for each in mask.nonzero()]
        else:
            raise IndexError(f"a mask of shape {part.shape} cannot index axes of {covered}")
    return result


def _result_shape(parts: list[Any]) -> tuple[Shape, Shape]:
    """The shape of the result, and that to which the index arrays broadcast."""
    shapes = [part.shape for part in parts if isinstance(part, ndarray)]
    try:
        common = numpy.broadcast_shapes(*shapes)
    except ValueError:
        raise IndexError(f"index arrays of the shapes {shapes} do not broadcast") from None
    advanced = [place for place, part in enumerate(parts) if isinstance(part, (int, ndarray))]
    basic = [1 if p is None else len(p) for p in parts if not isinstance(p, (int, ndarray))]
    # As in NumPy, the arrays' axes come first if something stands between the arrays.
    adjacent = advanced and advanced[-1] - advanced[0] < len(advanced)
    place = advanced[0] if adjacent else 0
    return (*basic[:place], *common, *basic[place:]), common


def _crossed(index: int | Index) -> Index:
    if isinstance(index, ndarray):
        return index.ravel()
    if isinstance(index, range):  # the step of a short range need not fit an index
        return index if len(index) > 1 else range(first := max(index.start, 0), first + len(index))
    return range(index, index + 1)


def read_key(key: Any, shape: Shape) -> Key:
    """Raises IndexError for a key that is out of range, or whose result has more than two axes."""
    parts = _spelled_out(key, shape)
    result, common = _result_shape(parts)
    if len(result) > 2:
        raise IndexError(
            f"a sparse result can have two axes, but this key gives the shape {result}"
        )
    rows, columns = [0, *(part for part in parts if part is not None)][-2:]
    if isinstance(rows, ndarray) and isinstance(columns, ndarray):
        crossed = rows.shape[1:] == (1,) and columns.shape[:-1] in ((), (1,))
        if not crossed:
            return Key(broadcast_to(rows, common), broadcast_to(columns, common), result, True)
    return Key(_crossed(rows), _crossed(columns), result, False)
