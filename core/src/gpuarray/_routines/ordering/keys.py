"""How the sorting kernels see a real array: as words of 4 or 8 bytes, and an order on them."""

from __future__ import annotations

import struct
from functools import cache
from typing import Any, NamedTuple

import numpy

from gpuarray._core.array import ndarray
from gpuarray._routines.kernel_operands import contiguous

__all__ = ["Keys", "keys_of"]


class Keys(NamedTuple):
    """The words that stand for the elements of one dtype."""

    dtype: numpy.dtype[Any]
    word: numpy.dtype[Any]
    order: bytes
    """A `KeyOrder` of core/cuda/ordering/key_order.cuh."""
    places: int
    """How many of a key's bytes matter."""

    def words(self, a: ndarray) -> ndarray:
        """The words of `a`, in C order."""
        bits = a.view(f"u{a.itemsize}") if self._is_padded else a
        return contiguous(bits, self.word, min(self.word.itemsize, 8))

    def elements(self, words: ndarray) -> ndarray:
        """The reverse of `words`."""
        if self._is_padded:
            return words.astype(f"u{self.dtype.itemsize}").view(self.dtype)
        return words if self.word == self.dtype else words.astype(self.dtype)

    @property
    def _is_padded(self) -> bool:
        return self.dtype.kind == "i" and self.dtype.itemsize < 4


@cache
def keys_of(dtype: numpy.dtype[Any], descending: bool = False, splits_zeros: bool = False) -> Keys:
    """With `splits_zeros`, -0.0 comes before 0.0, so that a key tells which it was."""
    if dtype.kind in "biu":
        word = dtype if dtype.itemsize >= 4 else numpy.dtype("u4")
        every = 256**word.itemsize - 1
        flip = 256**dtype.itemsize // 2 * (dtype.kind == "i") ^ every * descending
        return Keys(dtype, word, struct.pack("6Q", every, 0, 0, flip, every, 0), dtype.itemsize)
    word = dtype if dtype.itemsize >= 4 else numpy.dtype("f4")
    sign = 256**word.itemsize // 2
    infinity = 0x7F8 << 20 if word.itemsize == 4 else 0x7FF << 52
    order = struct.pack("6Q", sign - 1, sign, sign * descending, sign, infinity, splits_zeros)
    return Keys(dtype, word, order, word.itemsize)
