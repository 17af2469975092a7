"""Sums, counts and extremes. Each gives the same bits on every run."""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING, Any

import numpy
from numpy.lib.array_utils import normalize_axis_tuple

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.creation import zeros
from gpuarray._routines.reductions import count_nonzero
from gpuarray._routines.selection import where
from gpuarray.scipy.sparse._arguments import INT64
from gpuarray.scipy.sparse._base import Sparse
from gpuarray.scipy.sparse._compressed_rows import Compressed
from gpuarray.scipy.sparse._entries import expand, fold_rows, row_lengths
from gpuarray.scipy.sparse._ordering import (
    canonical,
    canonical_triplets,
    dense_triplets,
    pointers_into,
    sort_with_order,
)

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import DTypeLike

__all__ = ["Reductions"]


def _extreme_columns(function: str, a: Compressed, explicit: bool) -> ndarray:
    """The first column of each canonical row's extreme, or of its first NaN."""
    count, width = a.data.size, a.shape[1]
    best, lengths = fold_rows(function, a.data, a.indptr), row_lengths(a.indptr)
    rows = expand(a.indptr, count)
    hits = (a.data == best[rows]) | (a.data != a.data)
    found = fold_rows("minimum", where(hits, a.indices, width), a.indptr)
    if explicit:
        return found
    # Up to a row's first gap, each entry's column is its place in the row.
    places = expand(a.indptr, count, zeros(a.shape[0], a.indptr.dtype))
    gaps = fold_rows("add", places == a.indices, a.indptr, found.dtype)
    loses = UFUNCS["less" if function == "maximum" else "greater"](best, 0)
    return where((lengths < width) & (loses | ((best == 0) & (gaps < found))), gaps, found)


def _extreme(name: str, function: str, doc: str) -> Callable[..., Any]:
    def method(
        self: Reductions, axis: Any = None, out: None = None, *, explicit: bool = False
    ) -> Any:
        axis = self._extreme_axis(axis, out)
        fold, zero = UFUNCS[function], self.dtype.type(0)
        if axis is None:
            values = self._distinct_elements()
            full = values.size == math.prod(self._shape) or (explicit and values.size)
            return fold.reduce(values) if full else fold.reduce(values, initial=zero)
        lines = canonical(self._across(axis))
        best = fold_rows(function, lines.data, lines.indptr)
        if not explicit:
            best = where(row_lengths(lines.indptr) < lines.shape[1], fold(best, zero), best)
        best = self._oriented(best, axis)
        return self._from_triplets(dense_triplets(best), best.ndim)

    method.__name__ = method.__qualname__ = name
    method.__doc__ = f"""{doc}. Along an axis the result is COO. It waits.

    With `explicit`, only stored entries take part, and a line that has none gives 0.
    """
    return method


def _position(name: str, function: str, doc: str) -> Callable[..., ndarray]:
    def method(
        self: Reductions, axis: Any = None, out: None = None, *, explicit: bool = False
    ) -> ndarray:
        axis = self._extreme_axis(axis, out)
        if axis is not None:
            found = _extreme_columns(function, canonical(self._across(axis)), explicit)
            return self._oriented(found.astype(INT64), axis)
        data, rows, columns, (height, width) = canonical_triplets(self._triplets())
        if explicit and not data.size:
            raise ValueError("explicit=True needs a stored entry, but there is none")
        if height * width >= 2**63:
            raise ValueError(f"a position in the shape {self._shape} needs more than 64 bits")
        flat = rows.astype(INT64) * width + columns
        line = Compressed(data, flat, to_array([0, data.size], INT64), (1, height * width))
        return _extreme_columns(function, line, explicit)[0]

    method.__name__ = method.__qualname__ = name
    method.__doc__ = f"{doc}, among the stored entries alone if `explicit`. It waits."
    return method


class Reductions(Sparse):
    """The methods that fold an axis, or all of them."""

    def _axis(self, axis: Any) -> int | None:
        """0 or 1, or None if every axis is folded."""
        if axis is None:
            return None
        listed = axis if isinstance(axis, tuple) else (axis,)
        axes = normalize_axis_tuple(tuple(map(operator.index, listed)), self.ndim)
        if not axes:
            raise ValueError("a sparse reduction needs at least one axis, but got ()")
        return None if len(axes) == self.ndim else axes[0]

    def _extreme_axis(self, axis: Any, out: object) -> int | None:
        if out is not None:
            raise ValueError("the extremes of a sparse array take no `out`")
        found = self._axis(axis)
        if not (math.prod(self._shape) if found is None else self._shape[found]):
            raise ValueError(f"the shape {self._shape} has no element along axis {axis}")
        return found

    def _across(self, axis: int) -> Compressed:
        """The matrix whose rows are the lines along an axis."""
        return self._rows() if axis else self._columns()

    def _values_by_line(self, axis: int) -> tuple[ndarray, ndarray]:
        """The `data` and `indptr` of `_across`, with duplicates. Its indices are not worked out."""
        if self.format in ("dia", "csr" if axis else "csc"):
            data, _, indptr, _ = self._across(axis)
            return data, indptr
        if self.format == "coo":
            entries = self._triplets()
            data, lines = entries.data, entries.rows if axis else entries.columns
        else:
            data, lines = self._parts()[:2]
        lines, order = sort_with_order(lines)
        return data[order], pointers_into(lines, self._shape[1 - axis])

    def _oriented(self, totals: ndarray, axis: int) -> ndarray:
        """A matrix keeps the folded axis."""
        return totals if self._is_array else totals[:, None] if axis else totals[None]

    def _delivered(self, result: ndarray, out: ndarray | None) -> ndarray:
        if out is None:
            return result
        if not isinstance(out, ndarray):
            raise TypeError(f"out must be a gpuarray.ndarray, but is a {type(out).__name__}")
        keeps_axes = not self._is_array and not result.ndim and out.shape == (1, 1)
        if out.shape != result.shape and not keeps_axes:
            raise ValueError(f"out must have the shape {result.shape}, but has {out.shape}")
        out[...] = result
        return out

    def _elements(self) -> ndarray:
        """The stored values that are part of the matrix."""
        return self._parts()[0]  # type: ignore[no-any-return]

    def _distinct_elements(self) -> ndarray:
        return self._canonical()._elements()

    def sum(
        self, axis: Any = None, dtype: DTypeLike | None = None, out: ndarray | None = None
    ) -> ndarray:
        """The sum of all elements, or the dense sums along an axis."""
        found = self._axis(axis)
        # Duplicates add up in the stored dtype, where Booleans saturate and integers wrap.
        linear = self.dtype.kind in "fc" and (dtype is None or numpy.dtype(dtype).kind in "fc")
        source = self if linear else self._canonical()
        if found is None:
            return self._delivered(source._elements().sum(dtype=dtype), out)
        totals = fold_rows("add", *source._values_by_line(found), dtype)
        return self._delivered(self._oriented(totals, found), out)

    def mean(
        self, axis: Any = None, dtype: DTypeLike | None = None, out: ndarray | None = None
    ) -> ndarray:
        """The mean of all elements, or the dense means along an axis. Zeros count."""
        found = self._axis(axis)
        share = 1.0 / (math.prod(self._shape) if found is None else self._shape[found])
        working = self.dtype if self.dtype.kind in "fc" else numpy.dtype(float)
        result = working if dtype is None else numpy.dtype(dtype)
        mean = self.sum(found, numpy.promote_types(working, result)) * share
        return self._delivered(mean.astype(result, copy=False), out)

    def count_nonzero(self, axis: Any = None) -> ndarray:
        """The number of elements that are not zero, in all or along an axis. It waits."""
        found = self._axis(axis)
        if found is None:
            return count_nonzero(self._distinct_elements())
        lines = canonical(self._across(found))
        return fold_rows("add", lines.data != 0, lines.indptr, INT64)

    max = _extreme("max", "maximum", "The largest element")
    min = _extreme("min", "minimum", "The smallest element")
    nanmax = _extreme("nanmax", "fmax", "The largest element that is not NaN")
    nanmin = _extreme("nanmin", "fmin", "The smallest element that is not NaN")
    argmax = _position("argmax", "maximum", "The position of the first largest element")
    argmin = _position("argmin", "minimum", "The position of the first smallest element")
