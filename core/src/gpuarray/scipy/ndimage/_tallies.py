"""Folds values over labelled regions, by the kernels of `core/cuda/regions/measure.cuh`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Divisor, Written, on_demand
from gpuarray._core.kernel_types import ctype
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.creation import zeros
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.manipulation.joining import stack
from gpuarray._routines.operands import host_or_device, plain
from gpuarray._routines.ordering.searching import searchsorted
from gpuarray._routines.ordering.sorting import sort
from gpuarray._routines.selection import where
from gpuarray.scipy.ndimage._arguments import kernel_dtype

if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = ["Regions", "aligned", "regions_of"]

_BLOCK_ELEMENTS = 256 * 8 * 8
_COPIED_CELLS, _MOST_COPIES = 1 << 15, 256
_EXACT, _PEAKS, _DIGITS = range(3)
_SIGN = 1 << 63


def aligned(a: ndarray) -> ndarray:
    """`a` as these kernels read it."""
    return contiguous(a, kernel_dtype(a.dtype), 16)


def _axis(shape: Sequence[int], axis: int) -> tuple[Divisor, Divisor]:
    return Divisor(math.prod(shape[axis + 1 :]) or 1), Divisor(shape[axis] or 1)


class Regions(NamedTuple):
    """Region `r`, below `size`, is where the aligned integers `labels` equal `first + r`.

    Its methods take aligned values, and return one result for each region.
    """

    labels: ndarray
    first: int
    size: int

    def _table(self, words: int) -> ndarray:
        blocks = -(-self.labels.size // _BLOCK_ELEMENTS)
        copies = max(1, min(_COPIED_CELLS // self.size, _MOST_COPIES, blocks))
        return zeros((copies, self.size, words), "u8")

    def _fold(self, measure: str, values: ndarray | None, table: ndarray, *fields: Any) -> None:
        if count := self.labels.size:
            header = "regions/sums.cuh" if measure.startswith("Sums") else "regions/measure.cuh"
            types = f"{ctype(self.labels.dtype)}, {'u8' if values is None else ctype(values.dtype)}"
            on_demand(header, f"regions::MeasureRegions<{types}, regions::{measure}>")(
                -(-count // _BLOCK_ELEMENTS),
                *(self.labels, values, Written(table), count, self.first, self.size, len(table)),
                *fields,
            )

    def _highest(self, measure: str, values: ndarray | None, *fields: Any) -> ndarray:
        table = self._table(2)
        self._fold(measure, values, table, *fields)
        return table.max(axis=0) if len(table) > 1 else table[0]

    def numbers(self) -> ndarray:
        """Each element's region, or `size` if it has none, flattened."""
        labels = self.labels.ravel().astype("u8", copy=False) - self.first % 2**64
        numbers: ndarray = UFUNCS["minimum"](labels, self.size)
        return numbers.astype("i4" if self.size < 2**31 else "i8")

    def sums(
        self,
        values: ndarray,
        *,
        counted: bool = False,
        means: ndarray | None = None,
        axis: int | None = None,
    ) -> tuple[ndarray, ndarray]:
        """Sums in float64, and if `counted` the counts.

        The terms are the values, their squared deviations from `means`, or their products with the
        coordinate along `axis`.
        """
        term = "squared_deviation" if means is not None else "value" if axis is None else "moment"
        along = _axis((1,), 0) if axis is None else _axis(values.shape, axis)
        largest = 256**values.itemsize * (1 if axis is None else values.shape[axis])
        exact = means is None and values.dtype.kind in "biu" and largest * values.size <= 2**53
        table, digits = self._table(4), min(62 - values.size.bit_length(), 52)
        for stage in (_EXACT,) if exact else (_PEAKS, _DIGITS):
            fields = (stage, counted and stage != _DIGITS, digits, means, *along)
            self._fold(f"Sums<regions::Term::{term}>", values, table, *fields)
        sums = ndarray(table.shape[:2], "f8")
        on_demand("regions/sums.cuh", "regions::FinishSums")(
            -(-sums.size // 256), table, Written(sums), sums.size, digits
        )
        if len(table) == 1:
            return sums[0], table[0, :, 1]
        return sums.sum(axis=0), table[..., 1].sum(axis=0) if counted else table[0, :, 1]

    def extremes(self, values: ndarray) -> ndarray:
        """The two keys of `Extremes`, which are both 0 only in an empty region."""
        return self._highest("Extremes", values)

    @staticmethod
    def extreme_values(keys: ndarray, side: int, dtype: numpy.dtype[Any]) -> ndarray:
        """The least (side 0) or greatest (side 1) values of `extremes`; 0 in an empty region."""
        key = keys[:, 1] if side else ~keys[:, 0]
        if dtype.kind == "i":
            found = (key ^ _SIGN).view("i8")
        elif dtype.kind in "bu":
            found = key
        else:
            found = where(key >= _SIGN, key ^ _SIGN, ~key).view("f8")
        present = keys[:, 0] | keys[:, 1] != 0
        return where(present, found, 0).astype(dtype, copy=False)

    def extreme_positions(self, values: ndarray, keys: ndarray) -> tuple[ndarray, ndarray]:
        """The flat indices of the first least and last greatest values; 0 in an empty region."""
        found = self._highest("Positions", values, keys).view("i8")
        return where(found[:, 0] != 0, ~found[:, 0], 0), found[:, 1]

    def bounds(self, axis: int) -> tuple[Any, Any]:
        """On the host, where each region starts and stops along an axis. Empty ones stop at 0."""
        found = self._highest("Bounds", None, *_axis(self.labels.shape, axis)).get().view("i8")
        return ~found[:, 0], found[:, 1]


def _range_of(index: Any) -> tuple[int, int]:
    if isinstance(index, ndarray):
        low, high = stack((index.min(), index.max())).get().tolist()
        return int(low), int(high)
    return int(index.min()), int(index.max())


def regions_of(labels: ndarray, index: Any) -> tuple[Regions, ndarray]:
    """Regions that include those that `index` names, and which of them each of its elements is.

    It waits for the range of an `index` on the device.
    """
    index = host_or_device(index)
    wanted = plain(index)
    if wanted.size == 0:
        return Regions(aligned(zeros(labels.shape, "i4")), 1, 1), zeros(wanted.shape, "i8")
    if labels.dtype.kind in "biu" and wanted.dtype.kind in "biu":
        low, high = _range_of(index)
        # Modulo 2^64, a negative label and a huge unsigned one would be the same.
        unambiguous = low >= 0 and high < _SIGN
        if unambiguous and high - low < max(4 * wanted.size, 1 << 12):
            return Regions(aligned(labels), low, high - low + 1), wanted.astype("i8") - low
        names = wanted.astype(labels.dtype)
    else:
        names = wanted.astype(numpy.promote_types(labels.dtype, wanted.dtype))
    ordered = sort(names.ravel())
    places = UFUNCS["minimum"](searchsorted(ordered, labels), ordered.size - 1)
    numbers = where(ordered[places] == labels, places, -1)
    numbers = numbers.astype("i4" if ordered.size < 2**31 else "i8", copy=False)
    # The last region is empty, for what no label can equal.
    picks = where(names == wanted, searchsorted(ordered, names), ordered.size)
    return Regions(aligned(numbers), 0, ordered.size + 1), picks
