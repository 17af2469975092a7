"""Eight elements to a byte, and back. Neither waits."""

from __future__ import annotations

import operator
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Walk, Written, dedicated
from gpuarray._core.subclassing import inherit
from gpuarray._routines.manipulation.words import blocks_for, slowest_first
from gpuarray._routines.operands import order_of, plain, with_axis, with_extent, with_rank

__all__ = ["packbits", "unpackbits"]


def _is_little(bitorder: str) -> bool:
    if not isinstance(bitorder, str):
        raise TypeError(f"bitorder must be a string, not {type(bitorder).__name__}")
    if bitorder not in ("big", "little"):
        raise ValueError(f"bitorder must be 'big' or 'little', but got {bitorder!r}")
    return bitorder == "little"


def _converted(job: str, source: ndarray, axis: int, extent: int, little: bool) -> ndarray:
    """Runs a kernel of bits.cuh, which takes one packed byte at a time."""
    shape = with_extent(source.shape, axis, extent)
    result = ndarray(shape, numpy.uint8, order=order_of(source))
    if result.size == 0:
        return result
    packs = job == "pack_bits"
    loose, known = (source, source.shape[axis]) if packs else (result, 8 * source.shape[axis])
    length, stride = loose.shape[axis], loose.strides[axis]
    axes = list(zip(shape, source.strides, result.strides, [0] * len(shape), strict=True))
    steps = (8 * stride, result.strides[axis]) if packs else (source.strides[axis], 8 * stride)
    axes[axis] = (-(-length // 8), *steps, 8)
    walk = Walk(*zip(*[axes[d] for d in slowest_first(result) or [axis]], strict=True))
    dedicated(job)(
        blocks_for(walk.size, job),
        *(source, Written(result), walk.size, length, stride, loose.itemsize, known, little, walk),
    )
    return result


def packbits(a: Any, /, axis: int | None = None, bitorder: str = "big") -> ndarray:
    """Bytes with one bit for each integer or boolean along `axis`, set where that is nonzero.

    Zeros fill up the last byte. `bitorder` says whether the first element is the high bit.
    """
    little, source = _is_little(bitorder), plain(a)
    if source.dtype.kind not in "biu":
        raise TypeError(f"packbits takes integers or booleans, not {source.dtype}")
    source, axis = with_axis(with_rank(source, 1), axis)
    return inherit(_converted("pack_bits", source, axis, -(-source.shape[axis] // 8), little), a)


def unpackbits(
    a: Any, /, axis: int | None = None, count: int | None = None, bitorder: str = "big"
) -> ndarray:
    """A 0 or 1 for each bit of the bytes along `axis`.

    `count` is how many to give, with zeros past the end, or if negative how many to leave off.
    """
    little, source = _is_little(bitorder), plain(a)
    if source.dtype != numpy.uint8:
        raise TypeError(f"unpackbits takes an array of uint8, not of {source.dtype}")
    source, axis = with_axis(with_rank(source, 1), axis)
    bits = 8 * source.shape[axis]
    count = bits if count is None else operator.index(count)
    if count < -bits:
        raise ValueError(f"count is {count}, but there are only {bits} bits to leave off")
    extent = count if count >= 0 else bits + count
    return inherit(_converted("unpack_bits", source, axis, extent, little), a)
