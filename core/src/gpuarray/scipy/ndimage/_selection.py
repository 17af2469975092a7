"""Chooses the kernel that finds the element of a given rank in every window."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING

import numpy

from gpuarray._core.construction import to_array
from gpuarray._core.kernel_types import ctype
from gpuarray.scipy.ndimage._arguments import packed
from gpuarray.scipy.ndimage._networks import network
from gpuarray.scipy.ndimage._patches import as_volume, patch_for, patch_step
from gpuarray.scipy.ndimage._rank_tiles import tile_step
from gpuarray.scipy.ndimage._steps import LARGE, DType, Step, as_element, numeric_dtype, run_steps
from gpuarray.scipy.ndimage._windows import Window, run_padded

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray

__all__ = ["select"]

# By the bytes of a key. Beyond these, a network does not fit in registers.
_MOST_HELD = {4: 180, 8: 64}


@functools.lru_cache(maxsize=256)
def _plan(
    window: Window, taps: bytes, rank: int, shape: tuple[int, ...], dtype: DType
) -> Step | None:
    volume = as_volume(shape, window)
    if volume is None:
        return None
    footprint = numpy.frombuffer(taps, bool).reshape(volume.sizes)
    count = int(footprint.sum())
    extreme = rank in (0, count - 1)
    patch = patch_for(volume, 600 if extreme else _MOST_HELD[max(dtype.itemsize, 4)])
    # A network of many taps takes seconds to compile, which only a very large array repays.
    if patch and (extreme or count < 64 or math.prod(shape) >= 16 * LARGE):
        prelude = network(frozenset(map(tuple, numpy.argwhere(footprint).tolist())), rank, patch)
        filter = f"Selection<{ctype(dtype)}, ndimage::Network>"
        return patch_step(volume, patch, window, (dtype, dtype), filter, prelude=prelude)
    if not extreme and count > 16 and math.prod(shape) * count >= 32 * LARGE:
        return tile_step(volume, window, footprint, rank, dtype)
    return None


def select(
    input: ndarray, window: Window, footprint: NDArray[numpy.bool_], rank: int, result: ndarray
) -> ndarray:
    """Write into `result` the element of each window that `rank` others come before."""
    if not input.size:
        return result
    dtype = numeric_dtype(input.dtype)
    if window.cval:
        window = window._replace(cval=as_element(window.cval, dtype))
    step = _plan(window, footprint.tobytes(), rank, input.shape, dtype)
    if step:
        return run_steps([step], input, result)
    count = int(footprint.sum())
    mask = None if count == footprint.size else to_array(footprint, order="C")
    source, name = packed(input, dtype), ctype(dtype)
    if 0 < rank < count - 1:
        return run_padded(f"RankByCounting<{name}>", (rank, mask), window, source, dtype, result)
    struct = f"Windows<{name}, {name}, ndimage::Flat<{name}, {int(rank > 0)}>>"
    return run_padded(struct, (mask,), window, source, dtype, result)
