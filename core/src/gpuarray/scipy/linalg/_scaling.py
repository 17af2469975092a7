"""Chooses the degree and the number of squarings for `expm`, from a few norms of each matrix.

It follows Algorithm 5.1 of the paper that `_exponential.py` cites, but with exact 1-norms in place
of estimates: on a GPU, one more product costs less than the estimator's waits.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._routines.algebra.derived.norms import matrix_norm
from gpuarray._routines.algebra.products import matmul
from gpuarray._routines.manipulation import concatenate, stack
from gpuarray._routines.operands import plain
from gpuarray._routines.ufuncs import absolute
from gpuarray.scipy.linalg._bands import bandwidths

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["DEGREES", "choose_scaling", "survey"]

# For each degree, the size of matrix up to which the approximant's backward error is below 2^-53.
_REACH = {
    3: 1.495585217958292e-2,
    5: 2.539398330063230e-1,
    7: 9.504178996162932e-1,
    9: 2.097847961257068,
    13: 4.25,
}
DEGREES = tuple(_REACH)
_POWERS = numpy.arange(3, 28, 4)
_HEADROOM = 36  # as much as the 27th power allows, so that the powers seldom underflow
_TINY = float(numpy.finfo("f8").tiny)
_LARGEST_SQUARED = 512  # up to this order, a product of matrices costs no more than a launch or two


def survey(a: ndarray) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Each matrix's 1-norm, and whether it has anything below and above its diagonal. It waits."""
    sizes = absolute(a).sum(-2, "f8").max(-1)
    norms, lower, upper = stack((sizes, *bandwidths(a))).get()
    return norms, lower > 0, upper > 0


def _growth(a: ndarray, norms: NDArray[Any]) -> ndarray:
    """The 1-norms of the powers 3, 7, ..., 27 of B, which is |A| scaled to a norm of 2^_HEADROOM.

    The 1-norm of a matrix without negative elements is the largest element of `ones @ matrix`.
    """
    b = absolute(a) / plain(numpy.maximum(norms * 2.0**-_HEADROOM, _TINY)[:, None, None])
    rows = ndarray((len(_POWERS), len(b), 1, b.shape[-1]), b.dtype)
    row, ratio = b.sum(-2, keepdims=True), 1
    for place in range(len(_POWERS)):
        if place < 2 and b.shape[-1] <= _LARGEST_SQUARED:
            b, ratio = matmul(b, b), 2 * ratio
        for _ in range((4 if place else 2) // ratio - 1):
            row = matmul(row, b)
        row = matmul(row, b, out=rows[place])
    return rows.max((-2, -1))


def choose_scaling(
    a: ndarray, powers: ndarray, norms: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any], bool]:
    """Each matrix's degree and squarings, and whether any of the `powers` overflowed. It waits.

    `powers` holds the 4th, 6th, 8th and 10th of `a`, and `norms` the 1-norms of `a` itself.
    """
    measured = concatenate((matrix_norm(powers, ord=1), _growth(a, norms))).get()
    with numpy.errstate(divide="ignore"):
        logs, size = numpy.log2(measured), numpy.log2(norms)
    # The logarithms of ||A^k||^(1/k). Where a power overflowed, lower ones still bound it.
    d4 = numpy.fmin(logs[0] / 4, size)
    d6 = numpy.fmin(logs[1] / 6, (2 * d4 + size) / 3)
    d8 = numpy.fmin(logs[2] / 8, d4)
    d10 = numpy.fmin(logs[3] / 10, (2 * d4 + 3 * d6) / 5)
    low, middle = numpy.maximum(d4, d6), numpy.maximum(d6, d8)
    high = numpy.minimum(middle, numpy.maximum(d8, d10))
    growth, precision = logs[4:] - _HEADROOM * _POWERS[:, None], numpy.finfo(a.dtype).nmant + 1

    def halvings(m: int, bound: NDArray[Any]) -> NDArray[Any]:
        """Enough to bring A within reach, and the first term of the error in |A| below rounding."""
        leading = -math.log2(math.comb(2 * m, m) * math.factorial(2 * m + 1))
        rounding = size + (leading + growth[(m - 1) // 2] + precision) / (2 * m)
        needed = numpy.maximum(bound - math.log2(_REACH[m]), rounding)
        return numpy.asarray(numpy.ceil(needed.clip(0)), int)

    squarings, degrees = halvings(13, high), numpy.full(len(norms), 13)
    for m, bound in ((9, middle), (7, middle), (5, low), (3, low)):
        degrees[halvings(m, bound) == 0] = m
    squarings[degrees < 13] = 0
    return degrees, squarings, not numpy.isfinite(measured[:2]).all()
