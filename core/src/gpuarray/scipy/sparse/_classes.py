"""The public classes: each format as an array and as a matrix."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, Self

import numpy

from gpuarray._routines.creation import ones
from gpuarray.scipy.sparse._arguments import INT64, Shape, is_scalar
from gpuarray.scipy.sparse._base import CLASSES
from gpuarray.scipy.sparse._compressed import CompressedFormat
from gpuarray.scipy.sparse._coordinates import CoordinateFormat
from gpuarray.scipy.sparse._diagonals import DiagonalFormat
from gpuarray.scipy.sparse._entries import row_lengths
from gpuarray.scipy.sparse._indexing import Indexable
from gpuarray.scipy.sparse._operations import Operations
from gpuarray.scipy.sparse._ordering import group_by_row

if TYPE_CHECKING:
    from collections.abc import Iterator

__all__ = [
    "coo_array",
    "coo_matrix",
    "csc_array",
    "csc_matrix",
    "csr_array",
    "csr_matrix",
    "dia_array",
    "dia_matrix",
    "isspmatrix",
    "isspmatrix_coo",
    "isspmatrix_csc",
    "isspmatrix_csr",
    "isspmatrix_dia",
    "sparray",
    "spmatrix",
]


class sparray(Operations):
    """The base of the sparse arrays, whose `*` and `**` work element by element."""

    _is_array = True

    def __mul__(self, other: Any) -> Any:
        return self._multiplied(other)

    __rmul__ = __mul__

    def __pow__(self, n: Any) -> Any:
        return self.power(n)

    def __iter__(self) -> Iterator[Any]:
        if self.ndim == 1:
            return iter(self.toarray())
        rows, format = self.tocsr(), "coo" if self.format == "coo" else "csr"
        return (rows[i].asformat(format) for i in range(self._shape[0]))


class spmatrix(Operations):
    """The base of the sparse matrices, whose `*` and `**` are matrix products."""

    _is_array = False

    def __mul__(self, other: Any) -> Any:
        return self._multiplied(other) if is_scalar(other) else self.__matmul__(other)

    def __rmul__(self, other: Any) -> Any:
        return self._multiplied(other) if is_scalar(other) else self.__rmatmul__(other)

    def __pow__(self, n: Any) -> Any:
        height, width = self._shape
        if height != width:
            raise TypeError(f"only a square matrix has powers, but the shape is {self._shape}")
        if not is_scalar(n) or n != int(n.real) or n.real < 0:
            raise ValueError(f"the exponent must be an integer that is not negative, but is {n}")
        n = int(n.real)
        if n == 0:
            return dia_matrix((ones(width, self.dtype), 0), self._shape)
        if n == 1:
            return self.copy()
        root = self ** (n // 2)
        return root @ root @ self if n % 2 else root @ root

    def __iter__(self) -> Iterator[Any]:
        rows = self.tocsr()
        return (rows[i] for i in range(self._shape[0]))

    def get_shape(self) -> Shape:
        """The rows and columns."""
        return self._shape

    def set_shape(self, shape: Any) -> None:
        """Reshape in place."""
        self._become(self.reshape(shape).asformat(self.format))

    shape = property(get_shape, set_shape)

    def asfptype(self) -> Self:
        """The matrix in the narrowest floating dtype that holds its values."""
        return self.astype(numpy.promote_types(self.dtype, "f"), copy=False)

    def getformat(self) -> str:
        """The name of the format."""
        return self.format

    def getmaxprint(self) -> int:
        """The most entries that `str` shows."""
        return self.maxprint

    def getH(self) -> Any:
        """The conjugate transpose."""
        return self.T.conj()

    def getnnz(self, axis: int | None = None) -> Any:
        """The number of stored entries: an integer, or a device vector along an axis."""
        found = self._axis(axis)
        if found is None:
            return self.nnz
        if self.format == "dia":
            raise NotImplementedError("getnnz takes no axis in DIA: use count_nonzero or tocsr")
        if self.format == ("csr" if found else "csc"):
            return row_lengths(self._lines()[0].indptr)
        entries = self._triplets() if found else self._triplets().swapped()
        return row_lengths(group_by_row(entries).indptr).astype(INT64)

    def getrow(self, i: int) -> Any:
        """A copy of a row, as CSR."""
        source = self if self.format == "csc" else self.tocsr()
        return source[operator.index(i), :].tocsr()  # type: ignore[index]

    def getcol(self, j: int) -> Any:
        """A copy of a column, as CSC if this is, and otherwise as CSR."""
        source = self if self.format == "csc" else self.tocsr()
        return source[:, operator.index(j)]  # type: ignore[index]


class csr_array(sparray, CompressedFormat):
    """A sparse array of one or two axes, in compressed rows.

    It is made from a shape, a dense or sparse array, `(data, (row, col))` or
    `(data, indices, indptr)`. Indices are checked, which waits.
    """

    format, _flipped = "csr", False


class csc_array(sparray, CompressedFormat):
    """A sparse array in compressed columns. It is made as `csr_array` is."""

    format, _flipped = "csc", True


class coo_array(sparray, Indexable, CoordinateFormat):
    """A sparse array of one or two axes, as a list of entries. Duplicates add up.

    It is made from a shape, a dense or sparse array, or `(data, coords)`. Indices are checked,
    which waits.
    """


class dia_array(sparray, DiagonalFormat):
    """A sparse array of a few diagonals.

    It is made from a shape, a dense or sparse array, or `(data, offsets)` with `shape`.
    """


class csr_matrix(spmatrix, CompressedFormat):
    """`csr_array` with the operators of a matrix."""

    format, _flipped = "csr", False


class csc_matrix(spmatrix, CompressedFormat):
    """`csc_array` with the operators of a matrix."""

    format, _flipped = "csc", True


class coo_matrix(spmatrix, CoordinateFormat):
    """`coo_array` with the operators of a matrix. It cannot be indexed."""


class dia_matrix(spmatrix, DiagonalFormat):
    """`dia_array` with the operators of a matrix."""


# Pickles name the classes, so their module must be the public one.
for _family in (sparray, spmatrix):
    _family.__module__ = "gpuarray.scipy.sparse"
    for _each in _family.__subclasses__():
        _each.__module__ = _family.__module__
        CLASSES[_each.format, _each._is_array] = _each


def isspmatrix(x: Any) -> bool:
    """Whether it is a sparse matrix, and not a sparse array."""
    return isinstance(x, spmatrix)


def isspmatrix_csr(x: Any) -> bool:
    """Whether it is a `csr_matrix`."""
    return isinstance(x, csr_matrix)


def isspmatrix_csc(x: Any) -> bool:
    """Whether it is a `csc_matrix`."""
    return isinstance(x, csc_matrix)


def isspmatrix_coo(x: Any) -> bool:
    """Whether it is a `coo_matrix`."""
    return isinstance(x, coo_matrix)


def isspmatrix_dia(x: Any) -> bool:
    """Whether it is a `dia_matrix`."""
    return isinstance(x, dia_matrix)
