"""Scales a square sparse matrix, factors it as a ring of blocks, and refines its solutions."""

from __future__ import annotations

import math
from typing import Any

import numpy
from numpy.linalg import LinAlgError

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.creation import full, ones, zeros
from gpuarray._routines.selection import where
from gpuarray._runtime.backend import memory_info
from gpuarray.scipy.sparse._classes import csr_array
from gpuarray.scipy.sparse._compressed_rows import Compressed
from gpuarray.scipy.sparse._products import times_dense
from gpuarray.scipy.sparse.linalg._band_layout import Layout, lay_out
from gpuarray.scipy.sparse.linalg._ring_factors import RingFactors

__all__ = ["Factorisation"]

# The most blocks that are alive at once while factoring, for each block of the ring's length.
_RING_COPIES = 10
_DENSE_COPIES = 3
# How far below its row's largest an entry may lie on average before the columns are suspected.
_UNEVEN_BITS = 12
_LARGEST_BLOCK = 2**31 - 1  # the vendors' solvers count elements in 32 bits


def _check_memory(layout: Layout, data: ndarray) -> None:
    blocks, size = layout.blocks, layout.size
    needed = (_RING_COPIES * blocks if blocks > 1 else _DENSE_COPIES) * size**2 * data.itemsize
    total = memory_info(data.device.id)[1]
    if needed > total or (2 * size if blocks > 1 else size) ** 2 > _LARGEST_BLOCK:
        raise MemoryError(
            f"the band of this matrix of order {len(layout.unknowns):,} is {size:,} wide, which is "
            f"too wide to factor: that takes {needed / 2**30:,.1f} GiB of the device's "
            f"{total / 2**30:,.1f}, and a block may not pass 2^31 elements. Use an iterative "
            "solver, such as cg or gmres"
        )


def _largest(exponents: ndarray, lines: ndarray, n: int, lowest: int) -> ndarray:
    largest = full(n, lowest, exponents.dtype)
    UFUNCS["maximum"].at(largest, lines, exponents)
    return largest


def _row_scales(data: ndarray, rows: ndarray, columns: ndarray, n: int) -> ndarray:
    """Powers of two that bring each row's largest entry near 1, so that pivots compare fairly.

    They are all 1 if it is the columns whose scales differ. Pivoting is blind to those, and scaling
    the rows by them would mislead it.
    """
    sizes = UFUNCS["maximum"](abs(data.real), abs(data.imag))
    exponents, limits = UFUNCS["frexp"](sizes)[1], numpy.finfo(sizes.dtype)
    of_rows, of_columns = (_largest(exponents, each, n, limits.minexp) for each in (rows, columns))
    within_rows = (of_rows[rows] - exponents).mean()
    within_columns = (of_columns[columns] - exponents).mean()
    powers = (1 - of_rows).clip(limits.minexp, limits.maxexp - 1)
    powers = where(within_rows > 2 * within_columns + _UNEVEN_BITS, 0, powers)
    scales: ndarray = UFUNCS["ldexp"](ones(n, sizes.dtype), powers)
    return scales


def _ring(layout: Layout, values: ndarray) -> ndarray:
    blocks, size = layout.blocks, layout.size
    ring = zeros((blocks, size, 2 * size if blocks > 1 else size), values.dtype)
    flat = ring.reshape(-1)
    flat[layout.entries], flat[layout.ones], flat[layout.minus_ones] = values, 1, -1
    return ring


class Factorisation:
    """Making it waits for the device, and raises `LinAlgError` if the matrix is singular."""

    def __init__(self, matrix: Any, dtype: numpy.dtype[Any], reorder: bool) -> None:
        a = csr_array(matrix, dtype=dtype, copy=True)
        a.check_format()
        a.sum_duplicates()
        a.eliminate_zeros()
        n, self._dtype = a.shape[0], dtype
        if n == 0:
            return
        lengths = numpy.diff(a.indptr.get())
        if not lengths.all():
            raise LinAlgError(f"row {lengths.argmin()} is empty")
        if not UFUNCS["isfinite"](a.data).all():
            raise LinAlgError("it holds an infinity or a NaN")
        rows = numpy.repeat(numpy.arange(n), lengths)
        layout = lay_out(rows, a.indices.get().astype("i8"), n, reorder)
        _check_memory(layout, a.data)
        owners = to_array(rows)
        scales = _row_scales(a.data, owners, a.indices, n)
        self._matrix = Compressed(a.data * scales[owners], a.indices, a.indptr, (n, n))
        self._factors = RingFactors(_ring(layout, self._matrix.data))
        self._scales, self._blocks = scales[:, None], (layout.blocks, layout.size)
        self._equations, self._unknowns = to_array(layout.equations), to_array(layout.unknowns)

    def _substitute(self, sides: ndarray) -> ndarray:
        spread = zeros((math.prod(self._blocks), sides.shape[1]), self._dtype)
        spread[self._equations] = sides
        x = self._factors.solve(spread.reshape(*self._blocks, -1))
        return x.reshape(spread.shape)[self._unknowns]

    def solve(self, b: ndarray) -> ndarray:
        """The solution for a vector or a matrix. It does not wait for the device."""
        if b.size == 0:
            return ndarray(b.shape, self._dtype)
        sides = to_array(b, self._dtype).reshape(len(b), -1) * self._scales
        x = self._substitute(sides)
        # One step of refinement wins back what growth and a stretched border cost.
        correction = self._substitute(sides - times_dense(self._matrix, x))
        refined = where(UFUNCS["isfinite"](correction), x + correction, x)
        return to_array(refined, order="C").reshape(b.shape)
