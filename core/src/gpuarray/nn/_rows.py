"""Lays out an array as rows, and shares them among threads as core/cuda/nn/row.cuh describes."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Launcher, on_demand
from gpuarray._core.kernel_types import ctype
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.operands import plain

__all__ = ["PACK_BYTES", "accumulator", "floats", "launch"]

PACK_BYTES = 16
_MOST_LANES = 1024
# For a row that does not fit in registers: its threads, their packs, and the resident blocks.
_STREAMED = (512, 4, 2)
_SINGLE, _DOUBLE = numpy.dtype("f"), numpy.dtype("d")


def floats(x: Any, function: str) -> ndarray:
    """The input on the device, with integers as float64."""
    array = x if type(x) is ndarray else plain(x)  # a small call is mostly Python's time
    if (kind := array.dtype.kind) == "c":
        raise TypeError(f"{function} takes real numbers, not {array.dtype}")
    if array.ndim == 0:
        raise ValueError(f"{function} works along an axis, but the input has none")
    return array.astype(_DOUBLE) if kind in "biu" else array


def accumulator(dtype: numpy.dtype[Any]) -> numpy.dtype[Any]:
    """What floats of this type are computed in."""
    return _DOUBLE if dtype.itemsize == 8 else _SINGLE


def _division(packs: int, itemsize: int) -> tuple[int, int]:
    """The threads of a row, and the packs that each takes at a time."""
    room = 1 << (packs - 1).bit_length()
    if room <= 32:
        items = 1 if room < 8 else 2
        return room // items, items
    items = 8 if room > 2048 and itemsize > 2 else 4
    return room // items, items


@lru_cache(maxsize=1024)
def _kernel(
    header: str, operation: str, columns: int, dtypes: tuple[numpy.dtype[Any], ...]
) -> tuple[Launcher, int]:
    width = PACK_BYTES // dtypes[0].itemsize
    is_even = columns % width == 0
    packs = columns // width if is_even else (columns + 2 * width - 2) // width
    lanes, items = _division(packs, dtypes[0].itemsize)
    is_held, resident = lanes <= _MOST_LANES, 0
    if not is_held:
        lanes, items, resident = _STREAMED
    names, threads = list(map(ctype, dtypes)), max(lanes, 128)
    constants = f"{lanes}, {items}, {is_even:d}, {is_held:d}"
    struct = f"nn::Rows<nn::{operation.format(*names)}, {names[0]}, {constants}>"
    return on_demand(f"nn/{header}.cuh", struct, threads, resident), threads // lanes


def launch(
    header: str, operation: str, dtypes: tuple[numpy.dtype[Any], ...], x: ndarray, *fields: Any
) -> None:
    """Run an operation on each row of `x`. Its text has a `{}` for each dtype, and x's is first."""
    if size := x.size:
        columns = x.shape[-1]
        kernel, rows_per_block = _kernel(header, operation, columns, dtypes)
        rows = size // columns
        kernel(-(-rows // rows_per_block), contiguous(x, None, PACK_BYTES), rows, columns, *fields)
