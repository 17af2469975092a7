"""The formats CSR and CSC. A CSC object stores the compressed rows of its transpose."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Self

from gpuarray._routines.kernel_operands import contiguous
from gpuarray.scipy.sparse._arguments import (
    Shape,
    index_dtype,
    plane_of,
    read_indices,
    read_values,
)
from gpuarray.scipy.sparse._base import Sparse, class_for
from gpuarray.scipy.sparse._compressed_rows import Compressed
from gpuarray.scipy.sparse._entries import copied, keep, with_index_dtype
from gpuarray.scipy.sparse._indexing import Indexable
from gpuarray.scipy.sparse._inspection import Findings, inspect_rows
from gpuarray.scipy.sparse._operations import Operations
from gpuarray.scipy.sparse._ordering import (
    Triplets,
    canonical,
    compress,
    dense_triplets,
    group_by_row,
    in_order,
    transposed,
    triplets_of,
)

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["CompressedFormat"]


def _checked(
    data: ndarray, indices: ndarray, indptr: ndarray, shape: tuple[int, int] | None, narrows: bool
) -> Compressed:
    """A well-formed matrix, without the entries that no row uses. It waits."""
    if data.ndim != 1 or data.size != indices.size:
        raise ValueError(
            f"data and indices must be vectors of one length, but have shapes {data.shape} and "
            f"{indices.shape}"
        )
    pointers = max(indptr.size, 1) if shape is None else shape[0] + 1
    if indptr.size != pointers:
        raise ValueError(f"indptr must have {pointers} values, but has {indptr.size}")
    index = index_dtype(max(data.size, pointers - 1, *(shape or ())), indices, indptr)
    indices, indptr = contiguous(indices, index), contiguous(indptr, index)
    found = inspect_rows(indices, indptr, shape)
    if shape is None:
        if not found.used:
            raise ValueError("the shape cannot be inferred when nothing is stored: pass `shape`")
        shape = (pointers - 1, found.width)
    if found.used < data.size:
        data, indices = data[: found.used], indices[: found.used]
    index = index_dtype(max(data.size, *shape), *(() if narrows else (indices,)))
    return with_index_dtype(Compressed(data, indices, indptr, shape), index)


class CompressedFormat(Indexable, Operations):
    """The base of the CSR and CSC classes."""

    _fields = ("_shape", "_data", "_indices", "_indptr", "_checked")
    _flipped: ClassVar[bool]
    _indices: ndarray
    _indptr: ndarray
    _checked: Compressed | None
    """The arrays as they were when last checked, or None if the structure was replaced since."""

    @classmethod
    def _wrap(cls, a: Compressed, rank: int = 2) -> Self:
        """An object around a matrix that is known to be well formed."""
        self = object.__new__(cls)
        self._shape = a.shape[::-1] if cls._flipped else a.shape[2 - rank :]
        self._hold(a)
        return self

    def _hold(self, a: Compressed) -> None:
        self._data, self._indices, self._indptr, _ = self._checked = a

    @classmethod
    def _stored_shape(cls, shape: Shape) -> tuple[int, int]:
        return (shape[1], shape[0]) if cls._flipped else plane_of(shape)

    def _stored(self) -> Compressed:
        """The arrays, after a check of those that the user has replaced."""
        a, shape = self._checked, self._stored_shape(self._shape)
        # `ndarray.resize` works in place, and programs written for SciPy assign to `_shape`.
        if (
            a is None
            or self._data.shape != a.indices.shape
            or a.indptr.size != shape[0] + 1
            or a.shape != shape
        ):
            self._hold(a := _checked(self._data, self._indices, self._indptr, shape, False))
        elif a.data is not self._data:
            self._hold(a := a._replace(data=self._data))
        return a

    @classmethod
    def _converted(cls, source: Sparse, copy: bool) -> Self:
        if cls._flipped:
            source._require_plane("the CSC format")
        a = source._columns() if cls._flipped else source._rows()
        return cls._wrap(copied(a) if copy and source.format == cls.format else a, source.ndim)

    @classmethod
    def _from_parts(
        cls, parts: tuple[Any, ...], shape: Shape | None, dtype: Any, copy: bool
    ) -> Self:
        if len(parts) == 2:
            return cls._converted(class_for("coo", cls._is_array)(parts, shape, dtype), False)
        if len(parts) != 3:
            raise ValueError(
                f"{cls.__name__} takes (data, (row, col)) or (data, indices, indptr), but got a "
                f"tuple of {len(parts)}"
            )
        a = _checked(
            read_values(parts[0], dtype, copy),
            read_indices(parts[1], "indices", copy),
            read_indices(parts[2], "indptr", copy),
            None if shape is None else cls._stored_shape(shape),
            narrows=not cls._is_array,
        )
        return cls._wrap(a, 2 if shape is None else len(shape))

    @classmethod
    def _from_canonical(cls, entries: Triplets, rank: int) -> Self:
        return cls._wrap(
            group_by_row(entries.swapped()) if cls._flipped else compress(entries), rank
        )

    @classmethod
    def _from_nonzeros(cls, dense: ndarray) -> Self:
        return cls._wrap(compress(dense_triplets(dense.T if cls._flipped else dense)), dense.ndim)

    def _with_shape(self, shape: Shape) -> Self:
        return self._from_parts(self._parts(), shape, None, False)

    def _rows(self) -> Compressed:
        return transposed(self._stored()) if self._flipped else self._stored()

    def _columns(self) -> Compressed:
        return self._stored() if self._flipped else transposed(self._stored())

    def _lines(self) -> tuple[Compressed, bool]:
        return self._stored(), self._flipped

    def _parts(self) -> tuple[Any, ...]:
        return self._stored()[:3]

    def _with_data(self, data: ndarray, copy: bool = True) -> Self:
        _, indices, indptr, shape = self._stored()
        if copy:
            indices, indptr = indices.copy(), indptr.copy()
        if data.size != indices.size:  # the check has just dropped unused entries
            data = data[: indices.size]
        return self._wrap(Compressed(data, indices, indptr, shape), self.ndim)

    def _canonical(self) -> Self:
        return self._wrap(canonical(self._stored()), self.ndim)

    def _transposed(self) -> Any:
        return self._from_lines(self._stored(), not self._flipped)

    def _findings(self) -> Findings:
        a = self._stored()
        return inspect_rows(a.indices, a.indptr, a.shape)

    @property
    def indices(self) -> ndarray:
        """Each entry's column in CSR, and its row in CSC."""
        return self._indices

    @indices.setter
    def indices(self, values: Any) -> None:
        self._indices, self._checked = read_indices(values, "indices"), None

    @property
    def indptr(self) -> ndarray:
        """Where each row of CSR, or column of CSC, starts among the entries, and then their end."""
        return self._indptr

    @indptr.setter
    def indptr(self, values: Any) -> None:
        self._indptr, self._checked = read_indices(values, "indptr"), None

    @property
    def nnz(self) -> int:
        """The number of stored entries, with explicit zeros and duplicates."""
        return self._stored().data.size

    @property
    def has_sorted_indices(self) -> bool:
        """Whether each line's indices are in order. Reading it checks them, and waits."""
        return not self._findings().falls

    @has_sorted_indices.setter
    def has_sorted_indices(self, _: bool) -> None:
        """Programs assign to discard a remembered answer, and none is remembered."""

    @property
    def has_canonical_format(self) -> bool:
        """Whether the indices are sorted and distinct. Reading it checks them, and waits."""
        return self._findings().canonical

    @has_canonical_format.setter
    def has_canonical_format(self, _: bool) -> None:
        """As for `has_sorted_indices`."""

    def check_format(self, full_check: bool = True) -> None:
        """Raise ValueError for a malformed structure. Only `full_check` reads it, and waits."""
        if full_check:
            self._checked = None
        self._stored()

    def prune(self) -> None:
        """Drop the entries beyond the last value of `indptr`. It waits."""
        self.check_format()

    def sum_duplicates(self) -> None:
        """Sort the indices and add up duplicates, into new arrays if anything changes. It waits."""
        self._hold(canonical(self._stored()))

    def sort_indices(self) -> None:
        """Sort each line's indices, into new arrays if they are out of order. It waits."""
        if not self.has_sorted_indices:
            self._hold(compress(in_order(triplets_of(self._stored()))))

    def sorted_indices(self) -> Self:
        """A copy with sorted indices. It waits."""
        result = self.copy()
        result.sort_indices()
        return result

    def eliminate_zeros(self) -> None:
        """Drop the stored zeros, into new arrays if there are any. It waits."""
        a = self._stored()
        kept = keep(a, a.data)
        if kept.data.size < a.data.size:
            self._hold(kept)
