"""The format DIA: `data[d, j]` is the element in column j of the diagonal `offsets[d]`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.dedicated import Divisor, Written, on_demand
from gpuarray._core.kernel_types import ctype
from gpuarray._routines.creation import zeros
from gpuarray._routines.indexing.searching import flatnonzero
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray._routines.operands import host_or_device, on_host, with_rank
from gpuarray._routines.ordering.searching import searchsorted
from gpuarray._routines.ordering.uniqueness import unique
from gpuarray._routines.ranges import arange
from gpuarray._routines.selection import where
from gpuarray.scipy.sparse._arguments import (
    INT64,
    Shape,
    index_dtype,
    plane_of,
    read_indices,
    read_values,
)
from gpuarray.scipy.sparse._operations import Operations
from gpuarray.scipy.sparse._ordering import Triplets, compress, sort_with_order, transposed
from gpuarray.scipy.sparse._warnings import warn_inefficient

if TYPE_CHECKING:
    from gpuarray.scipy.sparse._base import Sparse
    from gpuarray.scipy.sparse._compressed_rows import Compressed

__all__ = ["DiagonalFormat"]

_MANY_DIAGONALS = 100


def _read_offsets(values: Any, shape: Shape, copy: bool = False) -> ndarray:
    """Distinct offsets. It waits if they are on the device."""
    found = with_rank(host_or_device(values), 1)
    offsets = read_indices(found, "offsets", copy)
    listed = on_host(found).tolist()
    if len(set(listed)) < len(listed):
        raise ValueError(f"the offsets must be distinct, but are {listed!r:.200}")
    return contiguous(offsets, index_dtype(max(*shape, *map(abs, listed))))


class DiagonalFormat(Operations):
    """The base of the DIA classes."""

    format = "dia"
    _fields = ("_shape", "_data", "_offsets")
    _offsets: ndarray

    @classmethod
    def _around(cls, data: ndarray, offsets: ndarray, shape: Shape) -> Self:
        self = object.__new__(cls)
        self._data, self._offsets, self._shape = data, offsets, shape
        return self

    @classmethod
    def _from_canonical(cls, entries: Triplets, rank: int = 2) -> Self:
        data, rows, columns, shape = entries
        own = columns - rows
        offsets = unique(own)
        stored = zeros((offsets.size, int(columns.max()) + 1 if data.size else 0), data.dtype)
        stored[searchsorted(offsets, own), columns] = data
        return cls._around(stored, contiguous(offsets, index_dtype(max(shape))), shape)

    @classmethod
    def _converted(cls, source: Sparse, copy: bool) -> Self:
        source._require_plane("the DIA format")
        if isinstance(source, DiagonalFormat):
            result = cls._around(source._parts()[0], source._offsets, source._shape)
            return result.copy() if copy else result
        result = cls._from_canonical(source._canonical()._triplets())
        if (count := result._offsets.size) > _MANY_DIAGONALS:
            warn_inefficient(f"DIA stores each of these {count} diagonals in full: use CSR", 4)
        return result

    @classmethod
    def _from_parts(
        cls, parts: tuple[Any, ...], shape: Shape | None, dtype: Any, copy: bool
    ) -> Self:
        if len(parts) != 2 or shape is None:
            raise ValueError(
                f"{cls.__name__} takes the tuple (data, offsets) together with `shape`"
            )
        data = with_rank(read_values(parts[0], dtype, copy), 2)
        self = cls._around(data, _read_offsets(parts[1], shape, copy), shape)
        self._parts()
        return self

    def _parts(self) -> tuple[Any, ...]:
        data, offsets = self._data, self._offsets
        if data.ndim != 2 or data.shape[:1] != offsets.shape:
            raise ValueError(
                f"data must have a row for each of the {offsets.size} offsets, but has shape "
                f"{data.shape}"
            )
        return data, offsets

    def _columns(self) -> Compressed:
        (data, offsets), (height, width) = self._parts(), self._shape
        offsets, order = sort_with_order(-offsets.astype(INT64))
        values = data[order, :width].T.copy()
        rows = arange(len(values))[:, None] + offsets
        kept = flatnonzero((values != 0) & (rows >= 0) & (rows < height))
        index, count = index_dtype(max(height, width)), max(offsets.size, 1)
        columns = kept // count
        rows = columns + offsets[kept - columns * count]
        coordinates = contiguous(columns, index), contiguous(rows, index)
        return compress(Triplets(values.ravel()[kept], *coordinates, (width, height)))

    def _rows(self) -> Compressed:
        # The transpose stores a full height for each diagonal, which a tall matrix cannot afford.
        if self._shape[0] > 2 * self._parts()[0].shape[1]:
            return transposed(self._columns())
        return self._transposed()._columns()

    def _with_data(self, data: ndarray, copy: bool = True) -> Self:
        return self._around(data, self._offsets.copy() if copy else self._offsets, self._shape)

    def _canonical(self) -> Self:
        return self

    def _transposed(self) -> Self:
        (data, offsets), (height, width) = self._parts(), self._shape
        reach = min(width, data.shape[1])
        if not reach:
            return self._around(zeros((offsets.size, 0), data.dtype), -offsets, (width, height))
        columns = arange(height) + offsets[:, None]
        inside = (columns >= 0) & (columns < reach)
        moved = data[arange(offsets.size)[:, None], where(inside, columns, 0)]
        moved = contiguous(where(inside, moved, data.dtype.type(0)))
        return self._around(moved, -offsets, (width, height))

    def _times_dense(self, x: ndarray, transpose: bool = False) -> ndarray:
        if transpose:
            return self._transposed()._times_dense(x)
        (data, offsets), (height, width) = self._parts(), self._shape
        dtype = numpy.promote_types(data.dtype, "f" if x.dtype.char in "eE" else x.dtype)
        y = ndarray((height, *x.shape[1:]), dtype)
        if y.size:
            types = f"{ctype(dtype)}, i{8 * offsets.itemsize}"
            kernel = on_demand("sparse/diagonals.cuh", f"formats::DiagonalProduct<{types}>")
            kernel(
                -(-y.size // kernel.threads),
                *(contiguous(data, dtype), offsets, *data.shape, min(width, data.shape[1])),
                *(contiguous(x, dtype), Written(y), Divisor(y.size // height), y.size),
            )
        return y

    def _elements(self) -> ndarray:
        (data, offsets), (height, width) = self._parts(), self._shape
        data = data[:, :width]
        rows = arange(data.shape[1]) - offsets[:, None]
        elements: ndarray = data[(data != 0) & (rows >= 0) & (rows < height)]
        return elements

    def _diagonal(self, k: int, length: int) -> ndarray:
        data, offsets = self._parts()
        part = data[:, max(k, 0) : max(k, 0) + length]
        result = zeros(length, data.dtype)
        chosen = where((offsets.astype(INT64) == k)[:, None], part, data.dtype.type(0))
        result[: part.shape[1]] = chosen.sum(0, dtype=data.dtype)
        return result

    def _set_diagonal(self, values: ndarray, k: int) -> None:
        (data, offsets), first = self._parts(), max(k, 0)
        listed, end = offsets.tolist(), first + values.size
        if k not in listed:
            listed.append(k)
            offsets = concatenate([offsets, to_array([k], offsets.dtype)])
        shape = len(listed), max(end, data.shape[1])
        if shape != data.shape:
            grown = zeros(shape, data.dtype)
            grown[: data.shape[0], : data.shape[1]] = data
            self._data, self._offsets = grown, offsets
        self._data[listed.index(k), first:end] = values

    def _resized(self, shape: Shape) -> Self:
        (data, offsets), (height, width) = self._parts(), plane_of(self._shape)
        data = data[:, : min(width, shape[1])]
        # What lies below the last row is not part of the matrix, and must not become so.
        inside = arange(data.shape[1]) - offsets[:, None] < height
        data = contiguous(where(inside, data, data.dtype.type(0)))
        return self._around(data, contiguous(offsets, index_dtype(max(shape), offsets)), shape)

    @property
    def offsets(self) -> ndarray:
        """How far each stored diagonal lies above the main one."""
        return self._offsets

    @offsets.setter
    def offsets(self, values: Any) -> None:
        self._offsets = _read_offsets(values, self._shape)

    @property
    def nnz(self) -> int:
        """The number of stored values that lie inside the matrix, with zeros. It waits."""
        (data, offsets), (height, width) = self._parts(), self._shape
        reach = min(width, data.shape[1])
        return sum(max(0, min(height + k, reach) - max(k, 0)) for k in offsets.tolist())
