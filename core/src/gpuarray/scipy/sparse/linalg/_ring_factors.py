"""LU factors, with partial pivoting, of the ring of blocks that `_band_layout` describes.

Two neighbouring blocks of equations share one block of unknowns, which no other holds. Eliminating
it leaves one block of equations, so doing that for all pairs at once leaves a ring of half the
length. Each pivot is the largest of its whole column, as in any LU with partial pivoting.
"""

from __future__ import annotations

from typing import NamedTuple

from numpy.linalg import LinAlgError

from gpuarray._core.array import ndarray
from gpuarray._routines.algebra.factors.elimination import eliminate, row_order
from gpuarray._routines.algebra.factors.triangular import Triangle, substitute
from gpuarray._routines.algebra.operands import by_columns
from gpuarray._routines.creation import zeros
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray._routines.ranges import arange

__all__ = ["RingFactors"]

_LOWER, _UPPER = Triangle(True, unit=True), Triangle(False)


class _Panels(NamedTuple):
    """The factors of a stack of blocks of columns."""

    square: ndarray
    below: ndarray
    places: ndarray
    """Where pivoting takes each row, among the rows of the whole stack."""

    @classmethod
    def of(cls, columns: ndarray) -> _Panels:
        count, height, size = columns.shape
        factors, pivots, info = eliminate(columns, columns.dtype)
        if info.any():
            raise LinAlgError("a pivot is zero")
        places = row_order(pivots - 1, height, sources=False) + arange(count)[:, None] * height
        return cls(by_columns(factors[:, :size], columns.dtype), factors[:, size:].copy(), places)

    def forward(self, pivoted: ndarray) -> tuple[ndarray, ndarray]:
        """The pivots' rows and the other rows, once the columns are eliminated from these."""
        size = self.square.shape[1]
        top = substitute(self.square, pivoted[:, :size], pivoted.dtype, _LOWER)
        return top, pivoted[:, size:] - self.below @ top

    def pivoted(self, sides: ndarray) -> ndarray:
        result = ndarray((*self.places.shape, sides.shape[2]), sides.dtype)
        rows = sides.reshape(-1, sides.shape[2])
        result.reshape(rows.shape)[self.places.ravel()] = rows
        return result

    def backward(self, top: ndarray) -> ndarray:
        return substitute(self.square, top, top.dtype, _UPPER)


def _with_odd_one(halved: ndarray, whole: ndarray) -> ndarray:
    return concatenate([halved, whole[-1:]]) if len(whole) % 2 else halved


def _halve(ring: ndarray) -> tuple[_Panels, ndarray, ndarray]:
    """The panels, the rest of their pivots' rows, and the shorter ring."""
    size, first, second = ring.shape[1], ring[:-1:2], ring[1::2]
    panels = _Panels.of(concatenate([first[..., size:], second[..., :size]], 1))
    rest = zeros((len(first), 2 * size, 2 * size), ring.dtype)
    rows = rest.reshape(-1, 2 * size)
    rows[panels.places[:, :size], :size] = first[..., :size]
    rows[panels.places[:, size:], size:] = second[..., size:]
    top, bottom = panels.forward(rest)
    return panels, top, _with_odd_one(bottom, ring)


class RingFactors:
    """Making them waits for the device, and raises `LinAlgError` at a pivot of zero."""

    def __init__(self, ring: ndarray) -> None:
        self._levels = []
        while len(ring) > 1:
            panels, coupling, ring = _halve(ring)
            self._levels.append((panels, coupling))
        _, size, width = ring.shape
        self._last = _Panels.of(ring if width == size else ring[..., :size] + ring[..., size:])

    def solve(self, sides: ndarray) -> ndarray:
        """The unknowns, for right-hand sides of shape `(blocks, size, count)`."""
        tops = []
        for panels, _ in self._levels:
            top, bottom = panels.forward(panels.pivoted(sides[: len(sides) // 2 * 2]))
            tops.append(top)
            sides = _with_odd_one(bottom, sides)
        x = substitute(self._last.square, self._last.pivoted(sides), sides.dtype, _LOWER, _UPPER)
        for panels, coupling in reversed(self._levels):
            pairs = len(coupling)
            around = concatenate([x[:pairs], concatenate([x[1:], x[:1]])[:pairs]], 1)
            longer = ndarray((len(x) + pairs, *x.shape[1:]), x.dtype)
            longer[::2], longer[1::2] = x, panels.backward(tops.pop() - coupling @ around)
            x = longer
        return x
