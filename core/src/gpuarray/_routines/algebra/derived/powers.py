"""Products of several matrices: powers of one, and chains in their cheapest order."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, SupportsIndex

from numpy.linalg import LinAlgError

from gpuarray._core.construction import as_operand
from gpuarray._routines.algebra.factors.systems import inv
from gpuarray._routines.algebra.operands import check_square
from gpuarray._routines.algebra.products import dot, matmul
from gpuarray._routines.creation import empty_like
from gpuarray._routines.matrices import eye

if TYPE_CHECKING:
    from collections.abc import Sequence

    from gpuarray._core.array import ndarray

__all__ = ["matrix_power", "multi_dot"]


def matrix_power(a: Any, n: SupportsIndex) -> ndarray:
    """Each square matrix to an integer power, by repeated squaring.

    A negative power inverts the matrices, and so waits for the device. The first power is `a`.
    """
    square: ndarray = as_operand(a)
    check_square(square)
    try:
        exponent = operator.index(n)
    except TypeError as error:
        raise TypeError(f"the exponent must be an integer, but is {n!r}") from error
    if exponent == 0:
        identity = empty_like(square)
        identity[...] = eye(square.shape[-1], dtype=square.dtype)
        return identity
    if exponent < 0:
        square = inv(square)
    power = square
    for bit in f"{abs(exponent):b}"[1:]:
        power = matmul(power, power)
        if bit == "1":
            power = matmul(power, square)
    return power


def _cheapest_splits(extents: Sequence[int]) -> dict[tuple[int, int], int]:
    """Where to cut each run `[start, stop)` of the factors, to multiply the fewest numbers.

    Factor `i` has `extents[i]` rows and `extents[i + 1]` columns.
    """
    count = len(extents) - 1
    costs, splits = {(i, i + 1): 0 for i in range(count)}, {}
    for length in range(2, count + 1):
        for start in range(count - length + 1):
            stop = start + length
            outputs = extents[start] * extents[stop]
            costs[start, stop], splits[start, stop] = min(
                (costs[start, cut] + costs[cut, stop] + outputs * extents[cut], cut)
                for cut in range(start + 1, stop)
            )
    return splits


def _extents_of(chain: Sequence[ndarray]) -> list[int]:
    shapes = [factor.shape for factor in chain]
    padded = list(shapes)
    if len(shapes[0]) == 1:
        padded[0] = (1, *shapes[0])
    if len(shapes[-1]) == 1:
        padded[-1] = (*shapes[-1], 1)
    if any(len(shape) != 2 for shape in padded):
        raise LinAlgError(
            f"multi_dot takes matrices, and vectors at the two ends, but the shapes are {shapes}"
        )
    extents = [shape[0] for shape in padded] + [padded[-1][1]]
    if extents[1:] != [shape[1] for shape in padded]:
        raise ValueError(f"each factor needs a column for each row of the next, but got {shapes}")
    return extents


def multi_dot(arrays: Sequence[Any], *, out: ndarray | None = None) -> ndarray:
    """The product of two or more matrices, grouped so as to do the least arithmetic.

    The first may be a row vector and the last a column vector. It does not wait.
    """
    chain = [as_operand(each) for each in arrays]
    if len(chain) < 2:
        raise ValueError(f"multi_dot needs at least two arrays, but got {len(chain)}")
    splits = _cheapest_splits(_extents_of(chain)) if len(chain) > 2 else {(0, 2): 1}

    # A stack in place of recursion, which a long chain would exhaust.
    runs, products = [(0, len(chain))], {(i, i + 1): each for i, each in enumerate(chain)}
    while True:
        start, stop = runs[-1]
        halves = (start, splits[start, stop]), (splits[start, stop], stop)
        if missing := [half for half in halves if half not in products]:
            runs.append(missing[0])
            continue
        left, right = map(products.pop, halves)
        if len(runs) == 1:
            return dot(left, right, out=out)
        products[runs.pop()] = dot(left, right)
