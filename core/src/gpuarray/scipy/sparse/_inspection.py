"""Checks the indices of a matrix, with one kernel and one wait.

Nothing that it finds is remembered, since a user can overwrite the indices at any time.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from gpuarray._core.dedicated import Written, on_demand
from gpuarray._routines.creation import zeros

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["Findings", "inspect_coordinates", "inspect_rows"]

_MOST_BLOCKS, _INDICES_PER_BLOCK = 1024, 2048
_FLAWS = {
    1: "an index is negative",
    2: "indptr decreases",
    3: "the last value of indptr is more than the number of indices",
    4: "indptr does not start with 0",
}


class Findings(NamedTuple):
    """As in core/cuda/sparse/inspect.cuh."""

    height: int
    width: int
    falls: int
    repeats: int
    used: int

    @property
    def canonical(self) -> bool:
        """Whether the entries are in order, and none is stored twice."""
        return not (self.falls or self.repeats)


def _inspect(
    indptr: ndarray | None, rows: ndarray | None, columns: ndarray, shape: tuple[int, int] | None
) -> Findings:
    row_count = 0 if indptr is None else indptr.size - 1
    blocks = min(max(row_count, columns.size) // _INDICES_PER_BLOCK + 1, _MOST_BLOCKS)
    report = zeros(1 + len(Findings._fields), "u8")
    kernel = on_demand("sparse/inspect.cuh", f"formats::Inspect<i{8 * columns.itemsize}>")
    kernel(blocks, indptr, rows, columns, row_count, columns.size, Written(report))
    flaw, *rest = report.tolist()
    if flaw:
        raise ValueError(f"the sparse structure is malformed: {_FLAWS[flaw]}")
    found = Findings(*rest)
    for reach, extent in zip(found[:2], shape or (), strict=False):
        if reach > extent:
            raise ValueError(
                f"the sparse structure is malformed: the index {reach - 1} is outside an axis of "
                f"{extent} elements"
            )
    return found


def inspect_rows(indices: ndarray, indptr: ndarray, shape: tuple[int, int] | None) -> Findings:
    """Raises ValueError for a malformed compressed structure. The arrays have one dtype."""
    return _inspect(indptr, None, indices, shape)


def inspect_coordinates(rows: ndarray, columns: ndarray, shape: tuple[int, int] | None) -> Findings:
    """Raises ValueError for coordinates outside the shape. The arrays have one dtype and size."""
    return _inspect(None, rows, columns, shape)
