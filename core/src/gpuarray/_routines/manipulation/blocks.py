"""An array from nested lists of blocks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray._routines.operands import with_extent, with_rank

__all__ = ["block"]

# Above this many elements times levels, each block is copied once, and not once for each level.
# NumPy changes its method here too, and the memory order of the result shows it.
_LARGE = 1 << 19


def _uploaded(node: Any, path: str, leaves: list[tuple[ndarray, int]], depth: int = 0) -> Any:
    """The same lists with device arrays in them. `leaves` receives each, with its depth."""
    if isinstance(node, tuple):
        raise TypeError(f"{path} is a tuple: only lists arrange blocks")
    if not isinstance(node, list):
        leaves.append((as_operand(node), depth))
        if depth != leaves[0][1]:
            raise ValueError(
                f"List depths are mismatched: {path} is at depth {depth}, "
                f"but the first block is at depth {leaves[0][1]}"
            )
        return leaves[-1][0]
    if not node:
        raise ValueError(f"the list at {path} cannot be empty")
    return [_uploaded(each, f"{path}[{i}]", leaves, depth + 1) for i, each in enumerate(node)]


def _joined(node: Any, axis: int, rank: int) -> ndarray:
    if axis == rank:
        return with_rank(node, rank)
    return concatenate([_joined(each, axis + 1, rank) for each in node], axis)


def _shape(node: Any, axis: int, rank: int) -> tuple[int, ...]:
    if axis == rank:
        return with_rank(node, rank).shape
    shapes = [_shape(each, axis + 1, rank) for each in node]
    if len({shape[:axis] + shape[axis + 1 :] for shape in shapes}) > 1:
        raise ValueError(f"Mismatched array shapes in block along axis {axis}: {shapes}")
    return with_extent(shapes[0], axis, sum(shape[axis] for shape in shapes))


def _places(node: Any, axis: int, rank: int) -> Iterator[tuple[slice, ...]]:
    """For each block, its slices of the axes from `axis` on."""
    if axis == rank:
        yield ()
        return
    start = 0
    for each in node:
        stop = start + _shape(each, axis + 1, rank)[axis]
        yield from ((slice(start, stop), *rest) for rest in _places(each, axis + 1, rank))
        start = stop


def block(arrays: Any) -> ndarray:
    """The blocks of the innermost lists joined along the last axis, and so on outwards.

    It does not wait.
    """
    leaves: list[tuple[ndarray, int]] = []
    tree = _uploaded(arrays, "arrays", leaves)
    blocks, depth = [leaf for leaf, _ in leaves], leaves[0][1]
    if depth == 0:
        return blocks[0].copy()
    rank = max(depth, *(a.ndim for a in blocks))
    if depth * sum(a.size for a in blocks) <= _LARGE:
        return _joined(tree, rank - depth, rank)
    fortran = all(a.flags.f_contiguous for a in blocks)
    order = "F" if fortran and not all(a.flags.c_contiguous for a in blocks) else "C"
    dtype = numpy.result_type(*{a.dtype for a in blocks})
    result = ndarray(_shape(tree, rank - depth, rank), dtype, order=order)
    for place, a in zip(_places(tree, rank - depth, rank), blocks, strict=True):
        result[(..., *place)] = a
    return result
