"""Joins sparse arrays into a larger one."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray.scipy.sparse._arguments import checked_dtype, index_dtype, plane_of
from gpuarray.scipy.sparse._base import Sparse, class_for
from gpuarray.scipy.sparse._compressed_rows import Compressed
from gpuarray.scipy.sparse._operands import any_array, as_sparse, operand
from gpuarray.scipy.sparse._ordering import Triplets, group_by_row

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from numpy.typing import DTypeLike

__all__ = ["block_array", "block_diag", "bmat", "hstack", "vstack"]


def _values(parts: Sequence[Triplets] | Sequence[Compressed], dtype: Any) -> ndarray:
    if dtype is not None:
        dtype = checked_dtype(dtype)
    return concatenate([each.data for each in parts], dtype=dtype, casting="unsafe")


def _placed(
    parts: Sequence[Triplets],
    corners: Sequence[tuple[int, int]],
    shape: tuple[int, int],
    dtype: Any,
) -> Triplets:
    """The entries of all the parts, each moved to its corner."""
    index = index_dtype(max(shape), *(each.rows for each in parts))
    pairs = list(zip(parts, corners, strict=True))
    rows = concatenate([each.rows.astype(index) + top for each, (top, _) in pairs])
    columns = concatenate([each.columns.astype(index) + left for each, (_, left) in pairs])
    return Triplets(_values(parts, dtype), rows, columns, shape)


def _piled(parts: Sequence[Compressed], dtype: Any) -> Compressed:
    """The rows of each part after those of the one before, which needs no sort."""
    starts = [0, *itertools.accumulate(each.data.size for each in parts)]
    shape = (sum(each.shape[0] for each in parts), max(each.shape[1] for each in parts))
    index = index_dtype(max(starts[-1], *shape), *(each.indptr for each in parts))
    ends = [each.indptr[1:].astype(index) + n for each, n in zip(parts, starts, strict=False)]
    indices = concatenate([each.indices for each in parts], dtype=index)
    indptr = concatenate([parts[0].indptr[:1], *ends], dtype=index)
    return Compressed(_values(parts, dtype), indices, indptr, shape)


def _edges(lines: Iterable[Sequence[Any]], axis: int, strict: bool) -> list[int]:
    """Where each row or column of blocks starts, and then the end of the last."""
    edges = [0]
    for number, line in enumerate(lines):
        extents = {plane_of(block.shape)[axis] for block in line if block is not None}
        if not strict:
            extents.discard(0)  # so that an empty matrix can start a pile
        if len(extents) > 1:
            raise ValueError(
                f"the blocks of {('row', 'column')[axis]} {number} must have one "
                f"{('height', 'width')[axis]}, but have {sorted(extents)}"
            )
        edges.append(edges[-1] + max(extents, default=0))
    return edges


def _read_grid(blocks: Any) -> list[list[Any]]:
    grid = list(blocks)
    nested = all(isinstance(row, (list, tuple, numpy.ndarray)) for row in grid)
    if not nested or len({len(row) for row in grid}) != 1 or not len(grid[0]):
        raise ValueError("the blocks must be a grid: lists of one length, with at least one block")
    return [[operand(block) for block in row] for row in grid]


def _assembled(blocks: Any, format: str | None, dtype: Any, is_array: bool = False) -> Any:
    grid = _read_grid(blocks)
    is_array = is_array or any_array(itertools.chain(*grid))
    formats = {x.format if isinstance(x, Sparse) else None for x in itertools.chain(*grid)}
    grid = [[None if x is None else as_sparse(x, is_array) for x in row] for row in grid]
    compressed = next(iter(formats)) if formats in ({"csr"}, {"csc"}) else None
    stays = compressed is not None and format in (None, compressed)
    tops, lefts = _edges(grid, 0, stays), _edges(zip(*grid, strict=True), 1, stays)
    flipped = compressed == "csc"
    if compressed and len(tops if flipped else lefts) == 2:
        lines = _piled([block._lines()[0] for block in itertools.chain(*grid)], dtype)
        return class_for(compressed, is_array)._wrap(lines).asformat(format)
    present = [(x, i, j) for i, row in enumerate(grid) for j, x in enumerate(row) if x is not None]
    if not present:
        return class_for(format or "coo", is_array)((0, 0), dtype=dtype)
    parts, corners = (
        [x._triplets() for x, _, _ in present],
        [(tops[i], lefts[j]) for _, i, j in present],
    )
    entries = _placed(parts, corners, (tops[-1], lefts[-1]), dtype)
    if compressed and stays:
        lines = group_by_row(entries.swapped() if flipped else entries)
        return class_for(compressed, is_array)._wrap(lines)
    return class_for("coo", is_array)._wrap(entries).asformat(format)


def block_array(blocks: Any, *, format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    """A sparse array from a grid of blocks, where None is a block of zeros.

    By default it is CSR or CSC if every block is, and otherwise COO.
    """
    return _assembled(blocks, format, dtype, is_array=True)


def bmat(blocks: Any, format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    """`block_array`, but a matrix unless one of the blocks is a sparse array."""
    return _assembled(blocks, format, dtype)


def hstack(blocks: Any, format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    """The blocks side by side, as `bmat` joins them."""
    return _assembled([list(blocks)], format, dtype)


def vstack(blocks: Any, format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    """The blocks one above another, as `bmat` joins them."""
    return _assembled([[block] for block in blocks], format, dtype)


def block_diag(mats: Any, format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    """The blocks along the diagonal, by default in COO. A vector is one row."""
    blocks = [operand(each) for each in mats]
    if not blocks:
        raise ValueError("block_diag needs at least one block")
    is_array = any_array(blocks)
    parts = [as_sparse(each, is_array)._triplets() for each in blocks]
    corners = [(0, 0)]
    for part in parts:
        corners.append((corners[-1][0] + part.shape[0], corners[-1][1] + part.shape[1]))
    entries = _placed(parts, corners[:-1], corners[-1], dtype)
    return class_for("coo", is_array)._wrap(entries).asformat(format)
