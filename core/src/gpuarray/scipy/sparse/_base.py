"""What every sparse class has: a shape, and conversions to the other formats.

A format supplies its entries as compressed rows, compressed columns or triplets, and the
operations are written once on those. They treat a vector as a matrix of one row.
"""

from __future__ import annotations

import math
import types
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Self

from gpuarray._core.array import ndarray
from gpuarray._core.crossing import carry, is_crossing
from gpuarray._core.devices import DeviceLike, as_device
from gpuarray._routines.creation import zeros
from gpuarray._routines.indexing.searching import flatnonzero
from gpuarray._runtime.stream import resolve_stream
from gpuarray.scipy.sparse._arguments import DType, Shape, checked_dtype, plane_of, read_values
from gpuarray.scipy.sparse._entries import scatter
from gpuarray.scipy.sparse._ordering import Triplets, canonical, transposed, triplets_of

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import DTypeLike

    from gpuarray._runtime.device import Device
    from gpuarray.scipy.sparse._compressed_rows import Compressed

__all__ = ["CLASSES", "Sparse", "class_for", "issparse"]

CLASSES: dict[tuple[str, bool], Any] = {}
"""The public classes, by their format and whether they are arrays. `_classes.py` fills it."""


def class_for(format: str, is_array: bool) -> Any:
    """The public class of that format."""
    if (format, is_array) in CLASSES:
        return CLASSES[format, is_array]
    kind = NotImplementedError if format in ("bsr", "dok", "lil") else ValueError
    raise kind(f"the format must be 'csr', 'csc', 'coo' or 'dia', but got {format!r}")


class Sparse(ABC):
    """The base of every sparse array and matrix."""

    # With no `__array_ufunc__`, this makes dense arrays leave their operators to us.
    __array_priority__ = 10.1
    __class_getitem__ = classmethod(types.GenericAlias)  # type: ignore[var-annotated]

    format: ClassVar[str]
    """The name of the layout: "coo", "csc", "csr" or "dia"."""
    _is_array: ClassVar[bool]
    _fields: ClassVar[tuple[str, ...]]
    """The attributes that hold the shape and the arrays."""
    _shape: Shape
    _data: ndarray

    @abstractmethod
    def _rows(self) -> Compressed:
        """The CSR form. Only a CSR object shares its arrays with that."""

    def _columns(self) -> Compressed:
        """The CSR form of the transpose. Only a CSC object shares its arrays with that."""
        return transposed(self._rows())

    def _lines(self) -> tuple[Compressed, bool]:
        """The cheaper of those two, and whether it is the second."""
        return self._rows(), False

    def _triplets(self) -> Triplets:
        """The stored entries, which may share this object's arrays."""
        lines, flipped = self._lines()
        return triplets_of(lines).swapped() if flipped else triplets_of(lines)

    @abstractmethod
    def _with_data(self, data: ndarray, copy: bool = True) -> Self:
        """The same structure with other values."""

    @abstractmethod
    def _canonical(self) -> Self:
        """The same elements, each stored at most once. It may share this object's arrays."""

    @abstractmethod
    def _parts(self) -> tuple[Any, ...]:
        """The constructor's first argument, as a tuple of the stored arrays."""

    def _class(self, format: str) -> Any:
        return type(self) if format == self.format else class_for(format, self._is_array)

    def _from_lines(self, a: Compressed, flipped: bool = False, rank: int = 2) -> Any:
        """A CSR object of this one's family around `a`, or a CSC one around its transpose."""
        return self._class("csc" if flipped else "csr")._wrap(a, rank)

    def _from_triplets(self, a: Triplets, rank: int = 2) -> Any:
        return self._class("coo")._wrap(a, rank)

    def _from_dense(self, a: ndarray) -> Any:
        """A CSC object if this is one, and otherwise a CSR one."""
        return self._class("csc" if self.format == "csc" else "csr")._from_nonzeros(a)

    def _as_diagonals(self, result: Sparse) -> Any:
        """A canonical result of DIA operands in their format, with no warning about its size."""
        return self._class("dia")._from_canonical(result._triplets(), 2)

    def _become(self, other: Sparse) -> None:
        """Take the shape and the arrays of an object of the same format."""
        vars(self).update({name: vars(other)[name] for name in self._fields})

    @classmethod
    def _ranks(cls) -> tuple[int, ...]:
        return (1, 2) if cls._is_array and cls.format in ("csr", "coo") else (2,)

    def _require_plane(self, operation: str) -> tuple[int, int]:
        if len(self._shape) != 2:
            raise ValueError(f"{operation} needs two axes, but the shape is {self._shape}")
        return plane_of(self._shape)

    @property
    def data(self) -> ndarray:
        """The stored values."""
        return self._data

    @data.setter
    def data(self, values: Any) -> None:
        self._data = read_values(values)

    @property
    def shape(self) -> Shape:
        """The extent of each axis."""
        return self._shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._shape)

    @property
    def dtype(self) -> DType:
        """The dtype of the values."""
        return self._data.dtype

    @property
    def device(self) -> Device:
        """The device that holds the values."""
        return self._data.device

    @property
    @abstractmethod
    def nnz(self) -> int:
        """The number of stored entries, with explicit zeros and duplicates."""

    @property
    def size(self) -> int:
        """The same as `nnz`."""
        return self.nnz

    def copy(self) -> Self:
        """A copy that shares no array, on the current device."""
        if is_crossing(self._data):
            return self._carried(lambda part: carry(part, "K", resolve_stream(None)))
        return self._with_data(self._data.copy())

    def to_device(self, device: DeviceLike, /, *, stream: Any = None) -> Self:
        """Itself if it is on `device`, and otherwise a copy there, as `ndarray.to_device` gives."""
        if as_device(device) == self.device:
            resolve_stream(stream)  # rejects what is no stream
            return self
        return self._carried(lambda part: part.to_device(device, stream=stream))

    def _carried(self, move: Callable[[ndarray], ndarray]) -> Self:
        copies: dict[int, ndarray] = {}

        def carried(field: Any) -> Any:
            if isinstance(field, tuple):
                return getattr(field, "_make", tuple)(map(carried, field))
            if isinstance(field, ndarray) and id(field) not in copies:
                copies[id(field)] = move(field)
            return copies.get(id(field), field)

        result = object.__new__(type(self))
        vars(result).update({name: carried(vars(self)[name]) for name in self._fields})
        return result

    def astype(self, dtype: DTypeLike, casting: str = "unsafe", copy: bool = True) -> Self:
        """Each stored value cast. For bool or integers it then sums duplicates, which waits."""
        dtype = checked_dtype(dtype)
        if dtype == self.dtype:
            return self.copy() if copy else self
        cast = self._with_data(self._data.astype(dtype, casting=casting))
        # Otherwise a later product or cast would count a True once for each duplicate.
        return cast if dtype.kind in "fc" else cast._canonical()

    def asformat(self, format: str | None, copy: bool = False) -> Any:
        """The same elements in that format. None keeps this one."""
        if format is None or format == self.format:
            return self.copy() if copy else self
        return self._class(format)._converted(self, copy)

    def tocsr(self, copy: bool = False) -> Any:
        """In compressed rows. From COO it sums duplicates and from DIA drops zeros, which waits."""
        return self.asformat("csr", copy)

    def tocsc(self, copy: bool = False) -> Any:
        """In compressed columns, as `tocsr`."""
        return self.asformat("csc", copy)

    def tocoo(self, copy: bool | None = None) -> Any:
        """In coordinates. Without `copy`, the default except in CSC, it may share the arrays."""
        return self.asformat("coo", self.format == "csc" if copy is None else copy)

    def todia(self, copy: bool = False) -> Any:
        """In diagonals. It waits for their number."""
        return self.asformat("dia", copy)

    def toarray(self, order: str | None = None, out: ndarray | None = None) -> ndarray:
        """The dense array, by default in C order unless the format is CSC. It waits."""
        if out is not None:
            if order is not None:
                raise ValueError("toarray takes `order` or `out`, but got both")
            if not isinstance(out, ndarray):
                raise TypeError(f"out must be a gpuarray.ndarray, but is a {type(out).__name__}")
            if (out.shape, out.dtype) != (self._shape, self.dtype):
                raise ValueError(
                    f"out must have shape {self._shape} and dtype {self.dtype}, but has "
                    f"{out.shape} and {out.dtype}"
                )
            out[...] = self.toarray("F" if out.flags.fnc else "C")
            return out
        lines, flipped = self._lines()
        lines = canonical(lines)
        dense = zeros(self._shape, self.dtype, order or ("F" if self.format == "csc" else "C"))
        scatter(lines, dense[None] if dense.ndim == 1 else dense.T if flipped else dense)
        return dense

    def todense(self, order: str | None = None, out: ndarray | None = None) -> ndarray:
        """The same as `toarray`."""
        return self.toarray(order, out)

    def nonzero(self) -> tuple[ndarray, ...]:
        """The coordinates of the stored entries that are not zero. Waits for their number."""
        entries = (self.tocsr() if self.format in ("csc", "dia") else self)._triplets()
        kept = flatnonzero(entries.data)
        return tuple(each[kept] for each in entries.coords(self.ndim))

    def __bool__(self) -> bool:
        if math.prod(self._shape) != 1:
            raise ValueError(
                f"the truth of a sparse array of shape {self._shape} is ambiguous: "
                "use count_nonzero()"
            )
        return bool(self.toarray())

    def __len__(self) -> int:
        raise TypeError("the length of a sparse array is ambiguous: use shape[0] or nnz")


def issparse(x: Any) -> bool:
    """Whether it is one of this package's sparse arrays or matrices. SciPy's are not."""
    return isinstance(x, Sparse)
