"""Makes index arrays, and converts between flat positions and coordinates."""

from __future__ import annotations

import math
import operator
import sys
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.deferred_checks import normalize_indices
from gpuarray._core.gathering import Selection
from gpuarray._core.index_arrays import Index, Mode
from gpuarray._core.keys import as_index_array
from gpuarray._core.masks import Census, unravel
from gpuarray._routines.indexing.arguments import read_indices, read_mode
from gpuarray._routines.operands import host_or_device
from gpuarray._runtime.faults import code_for

__all__ = ["ix_", "ravel_multi_index", "unravel_index"]

_BAD_COORDINATE = code_for(
    ValueError,
    "invalid entry {index} for an axis of size {size} in the coordinates of ravel_multi_index",
)
_BAD_POSITION = code_for(
    ValueError, "index {index} is out of bounds for array with size {size}, in unravel_index"
)


def ix_(*args: Any) -> tuple[ndarray, ...]:
    """Each sequence along an axis of its own, so that together they index every combination.

    A mask stands for its true positions, and waits for their number if it is on the device.
    """
    mesh = []
    for axis, sequence in enumerate(args):
        line = as_index_array(sequence)
        if line.ndim != 1:
            raise ValueError(f"ix_ takes sequences with one axis, but got shape {line.shape}")
        line = Census(line).positions() if line.dtype == bool else as_operand(line)
        mesh.append(line.reshape([line.size if d == axis else 1 for d in range(len(args))]))
    return tuple(mesh)


def _read_extents(shape: Any) -> tuple[int, ...]:
    is_one = not hasattr(shape, "__len__") or getattr(shape, "ndim", 1) == 0
    extents = tuple(map(operator.index, [shape] if is_one else shape))
    if min(extents, default=0) < 0 or math.prod(extents) > sys.maxsize:
        raise ValueError(f"no array can have the shape {extents}")
    return extents


def _is_fortran(order: str | None) -> bool:
    if order is not None and not isinstance(order, str):
        raise TypeError(f"order must be a string, not {type(order).__name__}")
    if order not in (None, "C", "c", "F", "f"):
        raise ValueError(f"order must be C or F, but got {order!r}")
    return order in ("F", "f")


def _read_integers(values: Any) -> Any:
    values = host_or_device(values)
    if values.dtype.kind not in "biu":
        raise TypeError(f"indices must be integers, but have dtype {values.dtype}")
    return read_indices(values)


def _lie_transposed(arrays: list[Any], shape: tuple[int, ...]) -> bool:
    """Whether the result should be in Fortran order."""
    return len(shape) > 1 and all(
        each.ndim == 0 or (each.shape == shape and each.flags.f_contiguous) for each in arrays
    )


def ravel_multi_index(
    multi_index: Any, dims: Any, mode: Any = "raise", order: str | None = "C"
) -> ndarray:
    """The flat positions of coordinates in an array of shape `dims`. `mode` may differ by axis.

    It does not wait, so a coordinate that is out of range on the device raises ValueError later.
    """
    extents, fortran = _read_extents(dims), _is_fortran(order)
    modes = mode if isinstance(mode, tuple | list) else [mode] * len(extents)
    for name, given in (("coordinates", multi_index), ("modes", modes)):
        if len(given) != len(extents):
            raise ValueError(f"got {len(given)} {name} for the {len(extents)} axes of {extents}")
    coordinates = [_read_integers(each) for each in multi_index]
    shape = numpy.broadcast_shapes(*(each.shape for each in coordinates))
    transposed = _lie_transposed(coordinates, shape)
    indices = [
        Index(
            each.T if transposed else each,
            extents[axis],
            math.prod(extents[:axis] if fortran else extents[axis + 1 :]),
            0,
            read_mode(modes[axis], Mode.STRICT),
        )
        for axis, each in enumerate(coordinates)
    ]
    shape, rank = shape[::-1] if transposed else shape, len(shape)
    positions = Selection(None, shape, (0,) * rank, 0, rank, indices, _BAD_COORDINATE).positions()
    return positions.T if transposed else positions if rank else positions[()]


def unravel_index(indices: Any, shape: Any, order: str | None = "C") -> tuple[ndarray, ...]:
    """For each axis of an array of this shape, the coordinates of the flat positions.

    It does not wait, so a position that is out of range on the device raises ValueError later.
    """
    extents, fortran, flat = _read_extents(shape), _is_fortran(order), _read_integers(indices)
    if not extents and flat.ndim:
        raise ValueError(f"the shape () has one position, but the indices have shape {flat.shape}")
    if _lie_transposed([flat], flat.shape) and not flat.flags.c_contiguous:
        return tuple(each.T for each in unravel_index(flat.T, extents, order))
    positions = normalize_indices(flat, math.prod(extents), _BAD_POSITION, Mode.STRICT)
    table = unravel(positions, extents[::-1] if fortran else extents, False, 0)
    columns = [column.reshape(flat.shape) for column in table.T]
    return tuple(
        each if flat.ndim else each[()] for each in (columns[::-1] if fortran else columns)
    )
