"""The format COO."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from gpuarray._routines.creation import zeros
from gpuarray._routines.indexing.searching import flatnonzero
from gpuarray._routines.kernel_operands import contiguous
from gpuarray.scipy.sparse._arguments import (
    Shape,
    index_dtype,
    plane_of,
    read_indices,
    read_shape,
    read_values,
)
from gpuarray.scipy.sparse._inspection import inspect_coordinates
from gpuarray.scipy.sparse._operations import Operations
from gpuarray.scipy.sparse._ordering import Triplets, canonical_triplets, compress, group_by_row

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray
    from gpuarray.scipy.sparse._base import Sparse
    from gpuarray.scipy.sparse._compressed_rows import Compressed

__all__ = ["CoordinateFormat"]


def _as_plane(coords: tuple[ndarray, ...]) -> tuple[ndarray, ndarray]:
    return coords[0] if len(coords) == 2 else zeros(coords[0].size, coords[0].dtype), coords[-1]


def _checked(
    data: ndarray, coords: tuple[ndarray, ...], shape: Shape | None, narrows: bool
) -> tuple[tuple[ndarray, ...], Shape]:
    """Coordinates of one dtype that lie within the shape, and the shape. It waits."""
    if shape is not None and len(coords) != len(shape):
        raise ValueError(f"the shape {shape} needs an index array for each axis, not {len(coords)}")
    if any(each.shape != data.shape for each in coords):
        shapes = ", ".join(str(each.shape) for each in (data, *coords))
        raise ValueError(f"the data and the coordinates must be vectors of one length: {shapes}")
    if shape is None and not data.size:
        raise ValueError("the shape cannot be inferred when nothing is stored: pass `shape`")
    index = index_dtype(0, *coords)
    coords = tuple(contiguous(each, index) for each in coords)
    found = inspect_coordinates(*_as_plane(coords), None if shape is None else plane_of(shape))
    shape = shape or found[2 - len(coords) : 2]
    index = index_dtype(max(shape), *(() if narrows else coords))
    return tuple(contiguous(each, index) for each in coords), shape


def _compressed(a: Triplets) -> Compressed:
    """Canonical, and in new arrays."""
    result = compress(canonical_triplets(a))
    if result.data is a.data:
        return result._replace(data=a.data.copy(), indices=result.indices.copy())
    return result


class CoordinateFormat(Operations):
    """The base of the COO classes."""

    format = "coo"
    _fields = ("_shape", "_data", "_coords", "_replaced")
    _coords: tuple[ndarray, ...]
    _replaced: bool
    """Whether the user has assigned coordinates that are not yet checked."""

    @classmethod
    def _around(cls, data: ndarray, coords: tuple[ndarray, ...], shape: Shape) -> Self:
        self = object.__new__(cls)
        self._data, self._coords, self._shape, self._replaced = data, coords, shape, False
        return self

    @classmethod
    def _wrap(cls, a: Triplets, rank: int = 2) -> Self:
        """An object around entries that are known to be well formed."""
        return cls._around(a.data, a.coords(rank), a.shape[2 - rank :])

    @classmethod
    def _from_canonical(cls, entries: Triplets, rank: int) -> Self:
        return cls._wrap(entries, rank)

    @classmethod
    def _converted(cls, source: Sparse, copy: bool) -> Self:
        result = cls._wrap(source._triplets(), source.ndim)
        return result.copy() if copy else result

    @classmethod
    def _from_parts(
        cls, parts: tuple[Any, ...], shape: Shape | None, dtype: Any, copy: bool
    ) -> Self:
        try:
            values, coords = parts
            coords = tuple(coords)
        except (TypeError, ValueError):
            raise TypeError(
                f"{cls.__name__} takes a tuple of the form (data, (row, col))"
            ) from None
        read_shape((0,) * len(coords) if shape is None else shape, cls._ranks())
        data = read_values(values, dtype, copy)
        coords = tuple(read_indices(each, "an array of coordinates", copy) for each in coords)
        return cls._around(data, *_checked(data, coords, shape, not cls._is_array))

    def _parts(self) -> tuple[Any, ...]:
        if self._replaced or any(each.shape != self._data.shape for each in self._coords):
            self._coords, _ = _checked(self._data, self._coords, self._shape, False)
            self._replaced = False
        return self._data, self._coords

    def _triplets(self) -> Triplets:
        data, coords = self._parts()
        return Triplets(data, *_as_plane(coords), plane_of(self._shape))

    def _rows(self) -> Compressed:
        return _compressed(self._triplets())

    def _columns(self) -> Compressed:
        return _compressed(self._triplets().swapped())

    def _factor(self) -> tuple[Compressed, bool]:
        return group_by_row(self._triplets()), False

    def _with_data(self, data: ndarray, copy: bool = True) -> Self:
        _, coords = self._parts()
        return self._around(data, tuple(a.copy() for a in coords) if copy else coords, self._shape)

    def _canonical(self) -> Self:
        return self._wrap(canonical_triplets(self._triplets()), self.ndim)

    def _transposed(self) -> Any:
        return self._wrap(self._triplets().swapped())

    def _diagonal(self, k: int, length: int) -> ndarray:
        a, result = self._triplets(), zeros(length, self.dtype)
        a = canonical_triplets(a.taken(flatnonzero(a.columns - a.rows == k)))
        result[a.rows if k >= 0 else a.columns] = a.data
        return result

    @property
    def coords(self) -> tuple[ndarray, ...]:
        """For each axis, the index of each entry."""
        return self._coords

    @coords.setter
    def coords(self, values: Any) -> None:
        self._coords = tuple(read_indices(each, "an array of coordinates") for each in values)
        self._replaced = True

    @property
    def row(self) -> ndarray:
        """The row of each entry. A vector's are zeros."""
        return _as_plane(self._coords)[0]

    @row.setter
    def row(self, values: Any) -> None:
        self._require_plane("assigning to `row`")
        self.coords = values, self._coords[1]

    @property
    def col(self) -> ndarray:
        """The column of each entry."""
        return self._coords[-1]

    @col.setter
    def col(self, values: Any) -> None:
        self.coords = *self._coords[:-1], values

    @property
    def nnz(self) -> int:
        """The number of stored entries, with explicit zeros and duplicates."""
        self._parts()
        return self._data.size

    @property
    def has_canonical_format(self) -> bool:
        """Whether the entries are in C order and distinct. Reading it checks them, and waits."""
        return inspect_coordinates(*self._triplets()[1:]).canonical

    @has_canonical_format.setter
    def has_canonical_format(self, _: bool) -> None:
        """Programs assign to discard a remembered answer, and none is remembered."""

    def sum_duplicates(self) -> None:
        """Sort the entries and add up duplicates, into new arrays if anything changes. It waits."""
        self._become(self._canonical())

    def eliminate_zeros(self) -> None:
        """Drop the stored zeros, into new arrays if there are any. It waits."""
        entries = self._triplets()
        kept = flatnonzero(entries.data)
        if kept.size < entries.data.size:
            self._become(self._wrap(entries.taken(kept), self.ndim))
