"""Lengths whose prime factors are small, for which an FFT is fast."""

from __future__ import annotations

import functools
import operator
from typing import SupportsIndex

__all__ = ["next_fast_len", "prev_fast_len"]

_LARGEST = 2**61


def _read(target: SupportsIndex) -> int:
    length = operator.index(target)
    if not 0 <= length <= _LARGEST:
        raise ValueError(f"the target length must be from 0 to 2**61, but is {length}")
    return length


def _odd_parts(limit: int, real: bool) -> list[int]:
    """Every product of the fast odd primes up to `limit`."""
    products = [1]
    for prime in (3, 5) if real else (3, 5, 7):
        for product in products:  # the loop reaches what it appends
            if product * prime <= limit:
                products.append(product * prime)
    return products


@functools.lru_cache(maxsize=256)
def _nearest(length: int, real: bool, above: bool) -> int:
    if length == 0:
        return 0
    if above:
        parts = _odd_parts(2 * length, real)
        return min(odd << ((length - 1) // odd).bit_length() for odd in parts)
    return max(odd << ((length // odd).bit_length() - 1) for odd in _odd_parts(length, real))


def next_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """The least length from `target` up with no prime factor over 7, or over 5 if `real`.

    SciPy allows 11 too, for which the GPU libraries have no fast path.
    """
    return _nearest(_read(target), bool(real), True)


def prev_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """The greatest length up to `target` that `next_fast_len` could give."""
    return _nearest(_read(target), bool(real), False)
