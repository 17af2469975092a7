"""The matrix exponential, by scaling and squaring.

The method and its constants are those of A. H. Al-Mohy and N. J. Higham, "A new scaling and
squaring algorithm for the matrix exponential", SIAM J. Matrix Anal. Appl. 31 (2009), 970-989.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.fold_types import is_inexact, widened
from gpuarray._routines.algebra.factors.systems import solve
from gpuarray._routines.algebra.operands import check_square
from gpuarray._routines.algebra.products import matmul
from gpuarray._routines.operands import plain
from gpuarray._routines.selection import where
from gpuarray._routines.ufuncs import exp, expm1
from gpuarray.scipy.linalg._bands import diagonal_from
from gpuarray.scipy.linalg._scaling import DEGREES, choose_scaling, survey

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["expm"]

# The powers of A that make the 2nd, 4th, 6th, 8th and 10th, as places in the stack of those.
_FACTORS = ((0, 0), (0, 1), (1, 1), (1, 2))
# With x the even powers (2, 4, 6), the numerator is A (A^6 (r0 . x) + r2 . x + b1) +
# A^6 (r1 . x) + r3 . x + b0, where row r holds the coefficients of these degrees.
_ROWS = numpy.array([[9, 11, 13], [8, 10, 12], [3, 5, 7], [2, 4, 6]])
# For each degree m, the coefficients of the numerator of the [m/m] Padé approximant.
_PADE = numpy.array(
    [[math.comb(m, j) / math.perm(2 * m, min(j, m)) for j in range(14)] for m in DEGREES]
)


def _each(values: NDArray[Any], dtype: Any = None) -> ndarray:
    """One host value for each matrix, on the device and shaped to broadcast against them."""
    return plain(numpy.asarray(values, dtype)[:, None, None])


def _chosen(mask: NDArray[Any], first: ndarray, second: Any) -> ndarray:
    """The matrices of `first` where the host's `mask` is true, and `second` elsewhere."""
    return first if mask.all() else where(_each(mask), first, second)


def _even_powers(a: ndarray, count: int) -> ndarray:
    powers = ndarray((count, *a.shape), a.dtype)
    matmul(a, a, out=powers[0])
    for place, (left, right) in enumerate(_FACTORS[: count - 1], 1):
        matmul(powers[left], powers[right], out=powers[place])
    return powers


def _approximant(a: ndarray, powers: ndarray, degrees: NDArray[Any]) -> ndarray:
    """The Padé approximant of each matrix, of its own degree, given its powers 2, 4 and 6."""
    count, n, _ = a.shape
    b = _PADE[numpy.searchsorted(DEGREES, degrees)].astype(a.dtype)
    rows = _ROWS if degrees.max() > 7 else _ROWS[2:]
    sums = matmul(plain(b[:, rows]), powers.reshape(3, count, n * n).swapaxes(0, 1))
    sums = sums.reshape(count, len(rows), n, n)
    halves = sums[:, -2:]
    if len(rows) > 2:
        halves += matmul(powers[2][:, None], sums[:, :2])
    constants = diagonal_from(halves, 0, 0)
    constants += plain(b[:, 1::-1, None])
    odd, even = matmul(a, halves[:, 0]), halves[:, 1]
    return solve(even - odd, even + odd)


def _known_diagonals(a: ndarray, levels: int) -> tuple[ndarray, ndarray]:
    """The first two diagonals of `exp(a / 2**i)` for each `i` below `levels`, if `a` is upper."""
    scales = _each(numpy.ldexp(1.0, -numpy.arange(levels)), a.real.dtype)
    exponents = scales * diagonal_from(a, 0, 0)
    left, right = exponents[..., :-1], exponents[..., 1:]
    # The divided difference of exp, from the larger end: it neither cancels nor overflows early.
    rises = left.real < right.real
    gaps = where(rises, left - right, right - left)
    slopes = exp(where(rises, right, left)) * where(gaps == 0, 1, expm1(gaps) / gaps)
    above = scales * diagonal_from(a, 0, 1)
    return exp(exponents), where(above == 0, 0, above * slopes)


def _squared(x: ndarray, a: ndarray, squarings: NDArray[Any], upper: NDArray[Any]) -> ndarray:
    """Undo the scaling. Triangular matrices get their first two diagonals anew at each step."""
    most = int(squarings.max())
    known = _known_diagonals(a, most + 1) if upper.any() else ()
    for level in reversed(range(most + 1)):
        if level < most:
            x = _chosen(squarings > level, matmul(x, x), x)
        for offset, values in enumerate(known):
            diagonal = diagonal_from(x, 0, offset)[:, None]
            diagonal[...] = _chosen(upper & (squarings >= level), values[level, :, None], diagonal)
    return x


def _exponentials(given: ndarray) -> ndarray:
    """The exponential of each of a stack of matrices, which has three axes and is not empty."""
    norms, has_lower, has_upper = survey(given)
    # A lower triangle is turned over, so that pivoting cannot fill in its zeros.
    turned, is_diagonal = has_lower & ~has_upper, ~has_lower & ~has_upper
    usable = numpy.isfinite(norms) & ~is_diagonal
    a = _chosen(usable, _chosen(~turned, given, given.mT), 0)
    powers = _even_powers(a, 5)
    degrees, squarings, overflowed = choose_scaling(a, powers[1:], numpy.where(usable, norms, 0))

    scaled, powers, real = a, powers[:3], a.real.dtype
    if squarings.any():
        scaled = a * _each(numpy.ldexp(1.0, -squarings), real)
    if overflowed or 6 * squarings.max() > -numpy.finfo(real).minexp:
        powers = _even_powers(scaled, 3)
    elif squarings.any():
        scales = numpy.ldexp(1.0, -numpy.outer((2, 4, 6), squarings)).astype(real)
        powers *= plain(scales[..., None, None])

    x = _approximant(scaled, powers, degrees)
    x = _squared(x, a, squarings, usable & ~(has_lower & has_upper))
    x = _chosen(usable | is_diagonal, _chosen(~turned, x, x.mT), math.nan)
    if is_diagonal.any():
        diagonal = diagonal_from(x, 0, 0)[:, None]
        diagonal[...] = _chosen(is_diagonal, exp(diagonal_from(given, 0, 0))[:, None], diagonal)
    return x


def expm(A: Any) -> ndarray:
    """The exponential of each square matrix. Each has its own scaling and degree of approximant.

    It waits for the norms that decide those. A matrix that is neither finite nor diagonal gives
    NaN. Integers give float64, and 16-bit floats float32.
    """
    a = plain(A)
    if a.ndim < 2 and a.size == 1:
        a = a.reshape(1, 1)
    check_square(a)
    a = a.astype(widened(a.dtype) if is_inexact(a.dtype) else "f8", copy=False)
    n = a.shape[-1]
    if a.size == 0 or n == 1:
        elements: ndarray = exp(a)
        return elements
    return _exponentials(a.reshape(-1, n, n)).astype(a.dtype, "C", copy=False).reshape(a.shape)
