"""Matrices that their order alone defines. Nothing here waits."""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING, Any

from gpuarray._routines.algebra.products import matmul
from gpuarray._routines.ranges import arange
from gpuarray._routines.selection import where
from gpuarray._routines.ufuncs import bitwise_count, exp, gcd, isnan, maximum, rint, sqrt

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from gpuarray._core.array import ndarray

__all__ = ["dft", "hadamard", "helmert", "hilbert", "invhilbert", "invpascal", "pascal"]

# The largest orders whose elements fit in 64 bits.
_EXACT_PASCAL, _EXACT_HILBERT = 34, 14
_KINDS = ("symmetric", "lower", "upper")


def _grid(n: int) -> tuple[ndarray, ndarray]:
    """The numbers of the rows, as a column, and those of the columns."""
    if operator.index(n) < 0:
        raise ValueError(f"the order of a matrix cannot be negative, but is {n}")
    numbers = arange(operator.index(n))
    return numbers[:, None], numbers


def _chequered(matrix: ndarray) -> ndarray:
    """`matrix` times `(-1) ** (i + j)`."""
    i, j = _grid(len(matrix))
    return where((i + j) & 1, -matrix, matrix)


def _check_exact(name: str, n: int, largest: int) -> None:
    if n > largest:
        raise ValueError(
            f"{name} is exact in 64-bit integers only up to order {largest}, not {n}: pass "
            "exact=False for floats"
        )


def hadamard(n: int, dtype: DTypeLike = int) -> ndarray:
    """Sylvester's matrix of 1 and -1 with orthogonal rows. `n` must be a power of 2."""
    if operator.index(n) < 1 or n & (n - 1):
        raise ValueError(f"the order of a Hadamard matrix must be a power of 2, but is {n}")
    i, j = _grid(n)
    one = arange(1, 2).astype(dtype)
    return where(bitwise_count(i & j) & 1, -one, one)


def helmert(n: int, full: bool = False) -> ndarray:
    """Orthonormal rows, each of which contrasts one column with all those before it.

    `full` puts the constant row first, which makes the matrix square.
    """
    if n < 1:
        raise ValueError(f"the order of a Helmert matrix must be positive, but is {n}")
    i, j = _grid(n)
    if not full:
        i = i[1:]
    counts = where(i == 0, 1, where(i == j, -i, j < i))
    matrix: ndarray = counts / sqrt(where(i == 0, n, i * (i + 1)))
    return matrix


def hilbert(n: int) -> ndarray:
    """The matrix of `1 / (i + j + 1)`."""
    i, j = _grid(n)
    matrix: ndarray = 1 / (i + 1.0 + j)
    return matrix


def invhilbert(n: int, exact: bool = False) -> ndarray:
    """The inverse of `hilbert(n)`, from its closed form. `exact` gives int64, up to order 14."""
    if exact:
        _check_exact("invhilbert", n, _EXACT_HILBERT)
    i, j = _grid(n)
    # An element is p[i] p[j] / (i + j + 1) in size, where p[j] = n C(n + j, j) C(n - 1, j).
    p, divisors = rint(where(j == 0, n, (n + j) * (n - j) / (j * j)).cumprod()), i + j + 1
    if n > _EXACT_HILBERT:
        return _chequered(rint(p[:, None] * (p / divisors)))
    p = p.astype("i8")
    shared = gcd(p[:, None], divisors)  # cancelled first, or the product would overflow
    matrix = _chequered((p[:, None] // shared) * (p // (divisors // shared)))
    return matrix if exact else matrix.astype("f8")


def _binomials(n: int) -> ndarray:
    """The floats `C(i + j, j)`. Rounding makes them exact below about 10^13."""
    i, j = _grid(n)
    table: ndarray = rint(where(j == 0, 1, (i + j) / j).cumprod(1))
    return table


def _triangle(name: str, n: int, kind: str, exact: bool) -> ndarray:
    """The lower triangle `C(i, j)`: in int64 where the symmetric matrices fit that."""
    if kind not in _KINDS:
        raise ValueError(f"kind must be one of {_KINDS}, but got {kind!r}")
    if exact:
        _check_exact(name, n, _EXACT_PASCAL)
    i, j = _grid(n)
    triangle = where(i >= j, _binomials(n)[maximum(i - j, 0), j], 0)
    return triangle.astype("i8") if n <= _EXACT_PASCAL else triangle


def pascal(n: int, kind: str = "symmetric", exact: bool = True) -> ndarray:
    """Binomial coefficients: `C(i + j, j)` if symmetric, `C(i, j)` if lower, `C(j, i)` if upper.

    `exact` gives uint64, up to order 34, and otherwise they are float64.
    """
    if kind == "symmetric" and n > _EXACT_PASCAL and not exact:
        return _binomials(n)
    matrix = _triangle("pascal", n, kind, exact)
    if kind == "symmetric":
        matrix = matmul(matrix, matrix.T)
    return (matrix.T if kind == "upper" else matrix).astype("u8" if exact else "f8", copy=False)


def invpascal(n: int, kind: str = "symmetric", exact: bool = True) -> ndarray:
    """The inverse of `pascal(n, kind)`. `exact` gives int64, up to order 34."""
    matrix = _triangle("invpascal", n, kind, exact)
    if kind == "symmetric":
        matrix = matmul(matrix.T, matrix)
        if n > _EXACT_PASCAL:  # a sum with the term inf * 0 also has an infinite one
            matrix = where(isnan(matrix), math.inf, matrix)
    matrix = _chequered(matrix)
    return (matrix.T if kind == "upper" else matrix).astype("i8" if exact else "f8", copy=False)


def dft(n: int, scale: Any = None) -> ndarray:
    """The matrix of the discrete Fourier transform, divided by "sqrtn" or "n" if `scale` says."""
    if scale not in (None, "sqrtn", "n"):
        raise ValueError(f"scale must be None, 'sqrtn' or 'n', but got {scale!r}")
    i, j = _grid(n)
    roots: ndarray = exp(j * (-2j * math.pi) / n)
    if scale is not None:
        roots /= n if scale == "n" else math.sqrt(n)
    return roots[i * j % len(j)]
