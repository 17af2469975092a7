"""An array's elements in C order: `a.flat` and `ndenumerate`."""

from __future__ import annotations

import operator
from typing import Any, NoReturn, Self

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.array_likes import ImplicitDownloadError
from gpuarray._core.index_arrays import Mode
from gpuarray._core.keys import as_index_array
from gpuarray._core.subclassing import inherit, plain_view
from gpuarray._routines.indexing.arguments import check_target, read_values
from gpuarray._routines.indexing.masking import place
from gpuarray._routines.indexing.taking import cycled, select_flat
from gpuarray._routines.operands import plain
from gpuarray._routines.ranges import arange

__all__ = ["flatiter", "ndenumerate"]


def _coordinates(position: int, shape: tuple[int, ...]) -> tuple[int, ...]:
    """The first axis takes whatever is left, so the end has coordinates too."""
    inner: list[int] = []
    for extent in shape[:0:-1]:
        position, coordinate = divmod(position, extent or 1)
        inner.append(coordinate)
    return (position, *inner[::-1]) if shape else ()


def _read_key(key: Any, size: int) -> Any:
    """A position that is in range, a slice, a mask, or an array of integers."""
    if isinstance(key, tuple):
        if len(key) > 1:
            raise IndexError(f"a flat iterator has one axis, but {len(key)} were indexed")
        key = key[0] if key else ...
    if key is ... or isinstance(key, slice):
        return slice(None) if key is ... else key
    is_integer = hasattr(key, "__index__") and not isinstance(key, bool | numpy.bool_)
    if not is_integer or isinstance(key, ndarray | numpy.ndarray):
        is_list = isinstance(key, list)
        key = as_index_array(key.copy() if isinstance(key, flatiter) else key)
        if key.dtype.kind not in "biu":
            raise IndexError(
                "a flat iterator takes an integer, a slice, `...`, or an array of integers or "
                f"booleans, but got one of {key.dtype}"
            )
        if key.dtype == bool and is_list:
            raise IndexError("a flat iterator takes no list of booleans: make it an array")
        if key.dtype == bool and key.shape != (size,):
            raise IndexError(f"a mask of shape {key.shape} does not fit {size} flat elements")
        return key
    position = operator.index(key)
    if not -size <= position < size:
        raise IndexError(f"index {position} is out of bounds for size {size}")
    return position % size


class flatiter:
    """What `a.flat` gives: the elements in C order, to iterate over, index or assign to.

    Reading gives a copy. Assigned values repeat as needed. Only a mask on the device waits.
    """

    __slots__ = ("_base", "_plain", "_position")
    __module__ = "gpuarray"
    # Makes NumPy's comparisons hand over to ours.
    __array_ufunc__ = None

    def __init__(self, base: ndarray, /) -> None:
        if not isinstance(base, ndarray):
            raise TypeError(f"flatiter takes a gpuarray.ndarray, not {type(base).__name__}")
        self._base, self._plain, self._position = base, plain_view(base), 0

    @property
    def base(self) -> ndarray:
        """The array."""
        return self._base

    @property
    def index(self) -> int:
        """The flat position of the next element."""
        return self._position

    @property
    def coords(self) -> tuple[int, ...]:
        """The coordinates of the next element."""
        return _coordinates(self._position, self._plain.shape)

    def copy(self, /) -> ndarray:
        """All the elements, in a new array with one axis."""
        return inherit(self._plain.flatten(), self._base)

    def __len__(self) -> int:
        return self._plain.size

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> ndarray:
        if self._position >= self._plain.size:
            raise StopIteration
        element = self._plain[self.coords]
        self._position += 1
        return element

    def __array__(self, dtype: object = None, /, *, copy: object = None) -> NoReturn:
        raise ImplicitDownloadError("a.flat is never downloaded implicitly: call a.get().flat")

    def _line(self) -> ndarray | None:
        """A view with one axis, if the strides allow one."""
        try:
            return self._plain.reshape(-1, copy=False)
        except ValueError:
            return None

    def __getitem__(self, key: Any) -> ndarray:
        a, self._position = self._plain, 0
        key = _read_key(key, a.size)
        if isinstance(key, int):
            return a[_coordinates(key, a.shape)]
        if isinstance(key, slice):
            if key.indices(a.size) == (0, a.size, 1):
                return self.copy()
            if (line := self._line()) is not None:
                return inherit(line[key].copy(), self._base)
            key = arange(*key.indices(a.size))
        if key.dtype == bool:
            return inherit(a[key.reshape(a.shape)], self._base)
        result = select_flat(a, key, Mode.RAISE, "a.flat[index]").gather(
            ndarray(key.shape, a.dtype)
        )
        return inherit(result if key.ndim else result[()], self._base)

    def __setitem__(self, key: Any, value: Any) -> None:
        a, self._position = self._plain, 0
        check_target(a, "the array of a.flat")
        if isinstance(key, tuple) and not key:
            raise IndexError("a flat iterator cannot be assigned to with the index ()")
        key = _read_key(key, a.size)
        if isinstance(value, flatiter):
            value = value.copy()
        if isinstance(key, int):
            a[_coordinates(key, a.shape)] = value
            return
        is_sequence = isinstance(value, list | tuple) or getattr(value, "ndim", 0) != 0
        if is_sequence and not isinstance(key, slice) and key.ndim == 0:
            raise ValueError("setting an array element with a sequence: this index takes one value")
        values = read_values(value, a)
        if values.size:
            self._assign(key, values)

    def _assign(self, key: Any, values: ndarray) -> None:
        a = self._plain
        if isinstance(key, slice):
            positions = range(*key.indices(a.size))
            values = cycled(values, len(positions))
            if positions == range(a.size):
                a[...] = values.reshape(a.shape if values.size == a.size else ())
                return
            if (line := self._line()) is not None:
                line[key] = values
                return
            key = arange(positions.start, positions.stop, positions.step)
        if key.dtype == bool:
            place(a, key, values.astype(a.dtype, copy=False))
        else:
            selection = select_flat(a, key.reshape(-1), Mode.RAISE, "a.flat[index] = value")
            selection.scatter(cycled(values, key.size))

    def __delitem__(self, key: Any) -> NoReturn:
        raise TypeError("cannot delete the elements of a flat iterator")

    def _compare(self, comparison: Any, other: Any) -> Any:
        other = other.copy() if isinstance(other, flatiter) else other
        return comparison(inherit(self._plain.reshape(-1), self._base), other)

    def __eq__(self, other: object) -> Any:
        return self._compare(operator.eq, other)

    def __ne__(self, other: object) -> Any:
        return self._compare(operator.ne, other)

    def __lt__(self, other: Any) -> Any:
        return self._compare(operator.lt, other)

    def __le__(self, other: Any) -> Any:
        return self._compare(operator.le, other)

    def __gt__(self, other: Any) -> Any:
        return self._compare(operator.gt, other)

    def __ge__(self, other: Any) -> Any:
        return self._compare(operator.ge, other)


class ndenumerate:
    """Yields the coordinates of each element, with the element as a device scalar."""

    __module__ = "gpuarray"

    def __init__(self, arr: Any) -> None:
        self.iter = flatiter(plain(arr))
        """The `flatiter` that it steps."""

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[tuple[int, ...], ndarray]:
        return self.iter.coords, next(self.iter)
