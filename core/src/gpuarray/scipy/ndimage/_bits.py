"""Binary images as the words of bits that `core/cuda/regions/bits.cuh` describes."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Divisor, Written, alignment_of, on_demand
from gpuarray.scipy.ndimage._arguments import deliver, packed, target_for

__all__ = ["WORD", "Layout", "layout_of", "pack", "unpack"]

WORD = numpy.dtype("u4")

_BOOL = numpy.dtype("?")
_HEADER = "regions/bits.cuh"


class Layout(NamedTuple):
    """How the pixels of a shape that is not empty lie in words."""

    axes: tuple[int, ...]
    """The axes that count: those longer than 1."""
    extents: tuple[int, ...]
    """Of the axes that number the rows, the fastest first. There are at least two."""
    width: int
    across: int
    """The words of one row."""
    words: int
    rows: tuple[Any, ...]
    """The fields of a `Rows`."""
    stack: tuple[Any, ...]
    """The fields of a `Stack`."""

    def steps(self, offsets: Any) -> Any:
        """Offsets along an image's axes, one in each row, as steps along a row and `extents`."""
        steps = numpy.zeros((len(offsets), len(self.extents) + 1), int)
        steps[:, : len(self.axes)] = offsets[:, self.axes[::-1]]
        return steps


@functools.lru_cache(maxsize=256)
def layout_of(shape: tuple[int, ...]) -> Layout:
    """The layout of an image of this shape."""
    axes = tuple(axis for axis, extent in enumerate(shape) if extent != 1)
    width, *extents = [shape[axis] for axis in reversed(axes)] + [1] * (3 - len(axes))
    across = -(-width // 32)
    words = across * math.prod(extents)
    rows = (words, width, Divisor(across))
    return Layout(axes, tuple(extents), width, across, words, rows, (*rows, *map(Divisor, extents)))


def pack(image: ndarray, layout: Layout, *, invert: bool = False) -> ndarray:
    """A bit for each element of a real image that is not zero, or with `invert` is."""
    source, bits = packed(image, image.dtype), ndarray(layout.words, WORD)
    size = source.itemsize
    aligned = size == 1 and layout.width % 16 == 0 and alignment_of(source) == 16
    name = "PackAlignedBytes" if aligned else f"PackBits<u{8 * size}>"
    significant = 256**size - 1 >> (source.dtype.kind not in "biu")
    on_demand(_HEADER, f"regions::{name}")(
        -(-layout.words // 256), source, Written(bits), significant, -invert, *layout.rows
    )
    return bits


def unpack(bits: ndarray, layout: Layout, result: ndarray, *, invert: bool = False) -> ndarray:
    """Write the bits, or their complement, to `result`, and return that."""
    target = target_for(result, dtype=_BOOL)
    if alignment_of(target) < 16:
        target = ndarray(result.shape, _BOOL)
    on_demand(_HEADER, "regions::UnpackBits")(
        -(-result.size // 4096),
        *(bits, Written(target), -invert, result.size, layout.across, Divisor(layout.width)),
    )
    return deliver(target, result)
