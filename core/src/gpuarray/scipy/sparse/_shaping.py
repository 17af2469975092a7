"""Transposes, changes of shape, and diagonals."""

from __future__ import annotations

import math
import operator
from abc import abstractmethod
from typing import TYPE_CHECKING, Any

from gpuarray._core.construction import to_array
from gpuarray._routines.creation import zeros
from gpuarray._routines.indexing.searching import flatnonzero
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.ranges import arange
from gpuarray._routines.shaping import broadcast_to
from gpuarray.scipy.sparse._arguments import (
    INT64,
    Shape,
    index_dtype,
    is_scalar,
    plane_of,
    read_shape,
)
from gpuarray.scipy.sparse._assignment import assigned
from gpuarray.scipy.sparse._base import Sparse
from gpuarray.scipy.sparse._entries import scan_diagonal, values_at
from gpuarray.scipy.sparse._ordering import Triplets, canonical, unravel

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["Shaping"]


def _extents(arguments: tuple[Any, ...]) -> Shape:
    if not arguments:
        raise TypeError("a new shape is required")
    packs = len(arguments) == 1 and not is_scalar(arguments[0])
    return tuple(map(operator.index, arguments[0] if packs else arguments))


def _completed(shape: Shape, size: int) -> Shape:
    """`shape` with its unknown extent, if it has one, worked out."""
    known = math.prod(n for n in shape if n >= 0)
    unknown = sum(n < 0 for n in shape)
    result = tuple(size // known if n < 0 and known else n for n in shape)
    if unknown > 1 or (unknown and not known) or math.prod(result) != size:
        raise ValueError(f"{size} elements cannot take the shape {shape}")
    return result


def _reshaped(a: Triplets, shape: tuple[int, int]) -> Triplets:
    """In C order."""
    if math.prod(shape) >= 2**63:
        raise ValueError(f"reshape counts elements in 64 bits, too few for the shape {shape}")
    flat = a.rows.astype(INT64) * a.shape[1] + a.columns
    return Triplets(a.data, *unravel(flat, shape[1], index_dtype(max(shape), a.rows)), shape)


def _diagonal_places(k: int, length: int, flipped: bool) -> tuple[ndarray, ndarray]:
    row, column = max(-k, 0), max(k, 0)
    rows, columns = arange(row, row + length), arange(column, column + length)
    return (columns, rows) if flipped else (rows, columns)


class Shaping(Sparse):
    """The methods that move elements."""

    @abstractmethod
    def _transposed(self) -> Any:
        """The transpose of an object with two axes."""

    def transpose(self, axes: Any = None, copy: bool = False) -> Any:
        """The transpose. Without `copy` it shares this object's arrays, except in DIA."""
        order = (1, 0)[2 - self.ndim :]
        given = order if axes is None else (axes,) if is_scalar(axes) else tuple(axes)
        stays = given == tuple(range(self.ndim))
        if given != order and not (stays and self._is_array and self.format == "coo"):
            raise ValueError(f"the axes of a sparse transpose can only be {order}, but are {axes}")
        result = self if stays else self._transposed()
        return result.copy() if copy else result

    @property
    def T(self) -> Any:
        """The transpose."""
        return self.transpose()

    @property
    def mT(self) -> Any:
        """The transpose of an object with two axes."""
        self._require_plane("mT")
        return self._transposed()

    def reshape(self, *shape: Any, order: str = "C", copy: bool = False) -> Any:
        """The same elements in another shape, as COO if the shape changes."""
        wanted = _completed(_extents(shape), math.prod(self._shape))
        wanted = read_shape(wanted, (1, 2) if self._is_array else (2,))
        if order not in ("C", "F"):
            raise ValueError(f"order must be 'C' or 'F', but is {order!r}")
        if wanted == self._shape:
            return self.copy() if copy else self
        a, (height, width) = self._triplets(), plane_of(wanted)
        if order == "C":
            a = _reshaped(a, (height, width))
        else:
            a = _reshaped(a.swapped(), (width, height)).swapped()
        return self._from_triplets(a._replace(data=a.data.copy()) if copy else a, len(wanted))

    def _resized(self, shape: Shape) -> Any:
        a, (height, width) = self._triplets(), plane_of(shape)
        index = index_dtype(max(shape), a.rows)
        a = Triplets(
            a.data, contiguous(a.rows, index), contiguous(a.columns, index), (height, width)
        )
        a = a.taken(flatnonzero((a.rows < height) & (a.columns < width)))
        return self._from_triplets(a, len(shape)).asformat(self.format)

    def resize(self, *shape: Any) -> None:
        """Change the shape in place. Elements keep their coordinates, or are dropped. It waits."""
        wanted = read_shape(_extents(shape), self._ranks())
        if len(wanted) != self.ndim and self.format == "coo":  # SciPy's COO then keeps the C order
            flat = self.reshape(-1)._resized((math.prod(wanted),))
            self._become(flat.reshape(wanted))
        else:
            self._become(self._resized(wanted))

    def _diagonal_length(self, k: int, operation: str) -> int:
        height, width = self._require_plane(operation)
        return max(0, min(height + min(k, 0), width - max(k, 0)))

    def _diagonal(self, k: int, length: int) -> ndarray:
        lines, flipped = self._lines()
        found = scan_diagonal(lines, -k if flipped else k, length)
        if found is None:
            return values_at(canonical(lines), *_diagonal_places(k, length, flipped))
        return found

    def diagonal(self, k: int = 0) -> ndarray:
        """The elements `[i, i + k]`, as a dense vector. It waits, except in DIA."""
        k = operator.index(k)
        length = self._diagonal_length(k, "diagonal")
        return self._diagonal(k, length) if length else zeros(0, self.dtype)

    def trace(self, offset: int = 0) -> ndarray:
        """The sum of a diagonal."""
        total: ndarray = self.diagonal(offset).sum()
        return total

    def _set_diagonal(self, values: ndarray, k: int) -> None:
        lines, flipped = self._lines()
        result, _ = assigned(canonical(lines), *_diagonal_places(k, values.size, flipped), values)
        self._become(self._from_lines(result, flipped).asformat(self.format))

    def setdiag(self, values: Any, k: int = 0) -> None:
        """Set a diagonal to a scalar, or as much of it as a vector reaches. It waits."""
        k = operator.index(k)
        length = self._diagonal_length(k, "setdiag")
        if k and not length:
            raise ValueError(f"a matrix of shape {self._shape} has no diagonal {k}")
        given = to_array(values, self.dtype)
        if given.ndim > 1:
            raise ValueError(f"a diagonal takes a scalar or a vector, not the shape {given.shape}")
        given = given[:length] if given.ndim else broadcast_to(given, (length,))
        if given.size:
            self._set_diagonal(given, k)
