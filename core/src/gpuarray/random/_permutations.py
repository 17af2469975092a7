"""Random permutations, and the shuffles that are made of them."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import allocate_like, stands_for_scalar
from gpuarray._core.dedicated import Divisor, Written, dedicated
from gpuarray._core.folding import check_out, deliver
from gpuarray._core.foreign_arrays import shared
from gpuarray._kernels.dedicated.sampling import LONGEST_SHORT_LINE
from gpuarray._routines.indexing import take_along_axis
from gpuarray._routines.operands import along, plain
from gpuarray._routines.shaping import moveaxis
from gpuarray._user_warning import warn_user
from gpuarray.random._launch import Counters

__all__ = ["permutation", "permutations", "permuted", "shuffle"]

# A difference between two inputs survives a double round of the cipher about once in as many
# tries as the smaller radix has values. There are enough to bring that down to 2^-64.
_SAFETY_BITS, _FEWEST_DOUBLE_ROUNDS = 64, 6


def permutations(bits: Counters, length: int, shape: tuple[int, ...]) -> ndarray:
    """Each line is the start of a permutation of `range(length)`."""
    out = ndarray(shape, numpy.int64)
    if not out.size:
        return out
    lines, taken = math.prod(shape[:-1]), shape[-1]
    start = *bits._reserve(lines), Written(out)
    if length <= LONGEST_SHORT_LINE:
        kernel = dedicated("short_permutations")
        kernel(-(-lines // kernel.threads), *start, lines, length, taken)
        return out
    low_bits = ((length - 1).bit_length() + 1) // 2
    radix = -(-length >> low_bits)
    rounds = max(_FEWEST_DOUBLE_ROUNDS, -(-_SAFETY_BITS // (radix.bit_length() - 1)))
    kernel, cipher = dedicated("long_permutations"), (length, low_bits, radix, rounds)
    kernel(-(-out.size // kernel.threads), *start, out.size, *cipher, Divisor(taken))
    return out


def _reordered(bits: Counters, x: ndarray, axis: int) -> ndarray:
    axis = normalize_axis_index(axis, x.ndim)
    length = x.shape[axis]
    return x[along(axis, permutations(bits, length, (length,)))]


def permutation(bits: Counters, x: Any, axis: int) -> ndarray:
    """`Generator.permutation`."""
    if isinstance(x, (int, numpy.integer)) or (stands_for_scalar(x) and x.dtype.kind in "iu"):
        length = max(0, operator.index(x))
        return permutations(bits, length, (length,))
    return _reordered(bits, plain(x), axis)


def shuffle(bits: Counters, x: Any, axis: int) -> None:
    """`Generator.shuffle`."""
    x = shared(x)
    length = len(x)
    if isinstance(x, (ndarray, numpy.ndarray)):
        axis = normalize_axis_index(axis, x.ndim)
        if not x.flags.writeable:
            raise ValueError("cannot shuffle a read-only array: use permutation for a copy")
        length = x.shape[axis]
    elif axis != 0:
        raise NotImplementedError(f"a {type(x).__name__} has only axis 0, but got axis {axis}")
    elif not isinstance(x, Sequence):
        warn_user(
            f"a {type(x).__name__} is neither an array nor a Sequence, and if its items are views "
            "of it, shuffling repeats some and loses others: index it with permutation(len(x))",
            UserWarning,
        )

    if isinstance(x, ndarray):
        x[...] = _reordered(bits, x, axis)
        return
    order = permutations(bits, length, (length,)).get()
    if isinstance(x, numpy.ndarray):
        x[...] = x[along(axis, order)]
    else:
        for place, item in enumerate([x[source] for source in order.tolist()]):
            x[place] = item


def permuted(bits: Counters, x: Any, axis: int | None, out: ndarray | None) -> ndarray:
    """`Generator.permuted`."""
    a = plain(x)
    if out is not None:
        check_out(a, out)
        if not numpy.can_cast(a.dtype, out.dtype):
            raise TypeError(f"x cannot be cast safely from {a.dtype} to the {out.dtype} of out")
    if axis is None:
        if not a.ndim:
            raise TypeError(f"x must have at least one axis, but got {x!r}")
        result = _reordered(bits, a.ravel(), 0).reshape(a.shape)
    else:
        lines = moveaxis(a, axis, -1)
        order = permutations(bits, lines.shape[-1], lines.shape)
        result = take_along_axis(a, moveaxis(order, -1, axis), axis)
    if out is None and result.strides == a.strides:
        return result
    return deliver(result, allocate_like(a, None, "K", None) if out is None else out)
