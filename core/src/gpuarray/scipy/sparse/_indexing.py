"""`A[key]` and `A[key] = value`. Both wait."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from gpuarray._core.construction import to_array
from gpuarray._routines.ranges import arange
from gpuarray._routines.shaping import broadcast_to
from gpuarray.scipy.sparse._arguments import Shape, plane_of
from gpuarray.scipy.sparse._assignment import assigned
from gpuarray.scipy.sparse._base import Sparse
from gpuarray.scipy.sparse._broadcasting import broadcast_triplets
from gpuarray.scipy.sparse._entries import values_at
from gpuarray.scipy.sparse._keys import Key, listed, read_key
from gpuarray.scipy.sparse._operands import operand
from gpuarray.scipy.sparse._ordering import canonical, canonical_triplets
from gpuarray.scipy.sparse._selection import select, select_triplets
from gpuarray.scipy.sparse._warnings import warn_inefficient

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray
    from gpuarray.scipy.sparse._compressed_rows import Compressed

__all__ = ["Indexable"]


def _squeezed(shape: Shape) -> Shape:
    return tuple(n for n in shape if n != 1)


def _dense_values(value: Any, shape: Shape, dtype: Any) -> ndarray:
    """One value for each element. A row may stand for a column, and the reverse."""
    values = to_array(value.toarray() if isinstance(value, Sparse) else value, dtype)
    if _squeezed(values.shape) == _squeezed(shape):
        return values.ravel()
    return broadcast_to(values.reshape(()) if values.size == 1 else values, shape).ravel()


def _sparse_values(value: Any, key: Key, dtype: Any) -> tuple[ndarray, ndarray, ndarray]:
    """The rows, columns and values that a sparse value puts into a block."""
    if _squeezed(value.shape) == _squeezed(key.block):
        value = value.tocoo(copy=False).reshape(key.block)
    entries = canonical_triplets(value._triplets())
    if any(n not in (1, wanted) for n, wanted in zip(entries.shape, key.block, strict=True)):
        raise ValueError(f"a value of shape {value.shape} cannot fill a block of {key.block}")
    entries = broadcast_triplets(entries, key.block)
    values = entries.data.astype(dtype)
    return listed(key.rows)[entries.rows], listed(key.columns)[entries.columns], values


def _block(a: Compressed, flipped: bool, key: Key) -> Compressed:
    return select(a, key.columns, key.rows) if flipped else select(a, key.rows, key.columns)


class Indexable(Sparse):
    """Reads and writes elements, rows, columns and blocks."""

    def _result_shape(self, key: Key) -> Shape:
        """A matrix keeps both axes."""
        if self._is_array or len(key.shape) != 1:
            return key.shape
        return plane_of(key.shape) if key.paired else key.block

    def _selected(self, key: Key) -> Any:
        """The block where the key's rows and columns cross."""
        if self.format == "coo":
            entries = select_triplets(self._triplets(), key.rows, key.columns)
            return self._from_triplets(entries, self.ndim)
        lines, flipped = self._lines()
        return self._from_lines(_block(lines, flipped, key), flipped, self.ndim)

    def __getitem__(self, key: Any) -> Any:
        read = read_key(key, self._shape)
        shape = self._result_shape(read)
        if not shape:  # only this element's duplicates matter, so the rest need no check
            return self._selected(read).data.sum(dtype=self.dtype)
        if not read.paired:
            return self._selected(read).reshape(shape)
        lines, flipped = self._lines()
        rows, columns = read.coordinates()[:: -1 if flipped else 1]
        values = values_at(canonical(lines), rows, columns).reshape(shape)
        if self.format == "coo" or shape == (0,):
            return self._class("coo")(values)
        return values if len(read.shape) == 1 and values.size else self._from_dense(values)

    def __setitem__(self, key: Any, value: Any) -> None:
        read, value = read_key(key, self._shape), operand(value)
        lines, flipped = self._lines()
        clears = isinstance(value, Sparse) and not read.paired
        if clears:
            rows, columns, values = _sparse_values(value, read, self.dtype)
        else:
            values = _dense_values(value, self._result_shape(read), self.dtype)
            rows, columns = read.coordinates()
        if not math.prod(read.shape):
            return
        lines = stored = canonical(lines)
        if clears:  # in a copy, so that running out of memory below leaves the block alone
            numbered = stored._replace(data=arange(stored.data.size))
            lines = stored._replace(data=stored.data.copy())
            lines.data[_block(numbered, flipped, read).data] = 0
        if flipped:
            rows, columns = columns, rows
        lines, grew = assigned(lines, rows, columns, values)
        if clears and not grew:
            stored.data[...], lines = lines.data, stored
        self._become(self._from_lines(lines, flipped, self.ndim).asformat(self.format))
        if grew and self.format != "coo":
            warn_inefficient("a new entry rebuilds the whole matrix: assign many at once")
