"""Reserves the counters of a draw, and launches the kernel that turns them into values."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import FAULT, Launcher, Walk, Written, dedicated
from gpuarray._core.element import type_code
from gpuarray._kernels.dedicated.random import FILLS, LAWS
from gpuarray._routines.shaping import broadcast_to

__all__ = ["NO_LIMITS", "Counters", "Limits", "fill", "fill_each", "output_for"]

# A thread takes several batches only once there are enough for every multiprocessor.
_MOST_ROUNDS, _BLOCKS_WANTED = 8, 2048
_CASES = {law: case for case, law in enumerate(LAWS)}
_NO_WALK = Walk((), (), (), ())


class Counters(Protocol):
    """What a launch needs of `Philox`."""

    def _reserve(self, blocks: int) -> tuple[int, int, int]: ...


class Limits(NamedTuple):
    """What the kernel checks of an array: the end of `Draw::Parameter` in random/draw.cuh."""

    least: int
    most: int
    nan_passes: bool
    fault_code: int


NO_LIMITS = Limits(-(1 << 63), (1 << 63) - 1, False, 0)


def _lanes(itemsize: int) -> int:
    """The elements that share a block."""
    return 2 if itemsize == 8 else 4


@cache
def _filler(law: str, dtype: numpy.dtype[Any]) -> tuple[Launcher, int, int]:
    """The kernel, the elements in a block, and the blocks in a batch."""
    if law == "integers":
        dtype = numpy.dtype(f"u{dtype.itemsize}")
    kernel = dedicated(f"random_{law}_{dtype.name}")
    return kernel, _lanes(dtype.itemsize), FILLS[law][type_code(dtype)]


def fill(law: str, bits: Counters, out: ndarray, *settings: float) -> ndarray:
    """Fill the contiguous `out` in memory order. `settings` are the maker's, in random/fill.cuh."""
    count = out.size
    if count:
        kernel, lanes, batch = _filler(law, out.dtype)
        counters = -(-count // lanes)
        rows = -(-counters // kernel.threads)
        rounds = (min(_MOST_ROUNDS, rows // _BLOCKS_WANTED) // batch or 1) * batch
        kernel(-(-rows // rounds), *bits._reserve(counters), Written(out), count, rounds, *settings)
    return out


def fill_each(
    law: str, bits: Counters, out: ndarray, values: Sequence[Any], limits: Sequence[Limits]
) -> ndarray:
    """Fill the C-contiguous `out`. A value is a number, or an aligned array of 8-byte elements."""
    count = counters = out.size
    if not count:
        return out
    if law == "integers":
        counters = -(-count // _lanes(out.itemsize))
    elif _CASES[law] <= _CASES["lognormal"]:
        counters = -(-count // 2)
    shape, has_arrays = out.shape, False
    fields: list[Any] = [0] * 18
    strides = [(0,) * len(shape)] * 3
    for n, value in enumerate(values):
        if isinstance(value, ndarray):
            has_arrays = True
            fields[6 * n : 6 * n + 6] = value, 0, *limits[n]
            strides[n] = (value if value.shape == shape else broadcast_to(value, shape)).strides
        else:
            fields[6 * n + 1] = value
    kernel = dedicated("random_draw")
    kernel(
        -(-count // kernel.threads),
        *bits._reserve(counters),
        *(Written(out), count, _CASES[law], out.itemsize, FAULT if has_arrays else None),
        *fields,
        Walk(shape, *strides) if has_arrays else _NO_WALK,
    )
    return out


def output_for(
    values: Sequence[Any], size: Any, dtype: numpy.dtype[Any], out: ndarray | None = None
) -> ndarray:
    """`out`, or else a new array. Without `size`, it has the shape that `values` broadcast to."""
    shapes = [value.shape for value in values if not isinstance(value, (int, float))]
    common = numpy.broadcast_shapes(*shapes) if len(shapes) > 1 else shapes[0] if shapes else ()
    if out is None:
        out = ndarray(common if size is None else size, dtype)
    if common and common != out.shape and numpy.broadcast_shapes(common, out.shape) != out.shape:
        raise ValueError(f"parameters of shape {common} do not broadcast to size {out.shape}")
    return out
