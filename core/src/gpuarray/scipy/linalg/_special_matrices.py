"""Matrices that are laid out from given values. Axes before those of the values are a batch."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.restriding import strided_view
from gpuarray._routines.creation import zeros, zeros_like
from gpuarray._routines.operands import host_or_device, plain, with_rank
from gpuarray._routines.ufuncs import absolute, multiply
from gpuarray.scipy.linalg._bands import diagonal_from

if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = [
    "block_diag",
    "circulant",
    "companion",
    "convolution_matrix",
    "fiedler",
    "fiedler_companion",
    "hankel",
    "khatri_rao",
    "leslie",
    "toeplitz",
]


def _vectors(value: Any) -> ndarray:
    return with_rank(plain(value), 1)


def _blank(arrays: Sequence[ndarray], *extents: int) -> ndarray:
    """Zeros for the common batch and dtype of `arrays`, whose own axes are as many as `extents`."""
    batch = numpy.broadcast_shapes(*(a.shape[: -len(extents)] for a in arrays))
    return zeros((*batch, *extents), numpy.result_type(*(a.dtype for a in arrays)))


def _joined(first: ndarray, second: ndarray) -> ndarray:
    cut = first.shape[-1]
    line = _blank((first, second), cut + second.shape[-1])
    line[..., :cut], line[..., cut:] = first, second
    return line


def _windows(line: ndarray, rows: int, columns: int) -> ndarray:
    """The view with `line[..., i + j]` in row `i` and column `j`."""
    strides = (*line.strides, line.strides[-1])
    return strided_view(line, (*line.shape[:-1], rows, columns), strides, False)


def toeplitz(c: Any, r: Any = None) -> ndarray:
    """The matrix with constant diagonals whose first column is `c` and first row `r`.

    The corner comes from `c`. Without `r`, the row is the conjugate of `c`. It does not wait.
    """
    column = _vectors(c)
    row = column.conj() if r is None else _vectors(r)
    line = _joined(column[..., ::-1], row[..., 1:])
    return _windows(line, column.shape[-1], row.shape[-1])[..., ::-1, :].copy()


def circulant(c: Any) -> ndarray:
    """The matrix whose column `j` is `c` rolled down by `j` places. It does not wait."""
    column = _vectors(c)
    n = column.shape[-1]
    return _windows(_joined(column[..., 1:], column), n, n)[..., ::-1].copy()


def hankel(c: Any, r: Any = None) -> ndarray:
    """The matrix with constant antidiagonals whose first column is `c` and last row `r`.

    The corner comes from `c`. Without `r`, the row is zero. It does not wait.
    """
    column = _vectors(c)
    row = zeros_like(column) if r is None else _vectors(r)
    return _windows(_joined(column, row[..., 1:]), column.shape[-1], row.shape[-1]).copy()


def convolution_matrix(a: Any, n: int, mode: str = "full") -> ndarray:
    """The matrix that, times a vector `v` of `n` elements, gives `convolve(a, v, mode)`.

    It does not wait.
    """
    taps, n = _vectors(a), operator.index(n)
    count = taps.shape[-1]
    if n < 1 or count < 1:
        raise ValueError(f"n and the length of a must be positive, but are {n} and {count}")
    rows = {"full": count + n - 1, "same": max(count, n), "valid": abs(count - n) + 1}.get(mode)
    if rows is None:
        raise ValueError(f"mode must be 'full', 'same' or 'valid', but got {mode!r}")
    line = _blank((taps,), count + 2 * (n - 1))
    line[..., n - 1 : n - 1 + count] = taps
    skipped = (count + n - 1 - rows) // 2
    return _windows(line[..., skipped:], rows, n)[..., ::-1].copy()


def leslie(f: Any, s: Any) -> ndarray:
    """The matrix with fecundities `f` in its first row and survival rates `s` below its diagonal.

    It does not wait.
    """
    births, survivals = _vectors(f), _vectors(s)
    n = births.shape[-1]
    if n < 2 or survivals.shape[-1] != n - 1:
        raise ValueError(
            f"s needs at least one element, and f one more, but the shapes of f and s are "
            f"{births.shape} and {survivals.shape}"
        )
    matrices = _blank((births[..., None], survivals[..., None]), n, n)
    matrices[..., 0, :] = births
    diagonal_from(matrices, 1, 0)[...] = survivals
    return matrices


def block_diag(*arrs: Any) -> ndarray:
    """The matrix with these blocks along its diagonal. A vector is one row. It does not wait."""
    blocks = [with_rank(plain(block), 2) for block in arrs or ([],)]
    matrices = _blank(blocks, *(sum(block.shape[d] for block in blocks) for d in (-2, -1)))
    top = left = 0
    for block in blocks:
        rows, columns = block.shape[-2:]
        matrices[..., top : top + rows, left : left + columns] = block
        top, left = top + rows, left + columns
    return matrices


def _negated_monic(a: Any) -> ndarray:
    """`-a[1:] / a[0]` for each polynomial. It waits if they are on the device."""
    given = host_or_device(a)
    if given.ndim == 0 or given.shape[-1] < 2:
        raise ValueError(f"a polynomial needs two coefficients or more, not shape {given.shape}")
    if not given[..., 0].all():
        raise ValueError("the leading coefficient, a[..., 0], must not be zero: trim such terms")
    coefficients = plain(given)
    ratios: ndarray = -(coefficients[..., 1:] / coefficients[..., :1])
    return ratios


def companion(a: Any) -> ndarray:
    """The matrix whose eigenvalues are the roots of a polynomial, given from its highest power.

    It waits to check the leading coefficient, if `a` is on the device.
    """
    row = _negated_monic(a)
    n = row.shape[-1]
    matrices = zeros((*row.shape, n), row.dtype)
    matrices[..., 0, :] = row
    diagonal_from(matrices, 1, 0)[...] = 1
    return matrices


def fiedler_companion(a: Any) -> ndarray:
    """A matrix of five diagonals with the eigenvalues of `companion(a)`. It waits as that does."""
    given = with_rank(host_or_device(a), 1)
    if given.shape[-1] < 2:
        return ndarray((*given.shape[:-1], 0, 0), given.dtype)
    terms = _negated_monic(given)
    n = terms.shape[-1]
    matrices = zeros((*terms.shape, n), terms.dtype)
    matrices[..., 0, 0] = terms[..., 0]
    matrices[..., 1:2, 0] = 1
    diagonal_from(matrices, 0, 1)[..., ::2] = terms[..., 1::2]
    diagonal_from(matrices, 2, 1)[..., ::2] = terms[..., 2::2]
    diagonal_from(matrices, 0, 2)[..., ::2] = 1
    diagonal_from(matrices, 3, 1)[..., ::2] = 1
    return matrices


def fiedler(a: Any) -> ndarray:
    """The matrix of `abs(a[i] - a[j])`. It does not wait."""
    values = _vectors(a)
    if values.shape in ((0,), (1,)):
        return zeros(values.shape * 2)
    distances: ndarray = absolute(values[..., :, None] - values[..., None, :])
    return distances


def khatri_rao(a: Any, b: Any) -> ndarray:
    """The Kronecker product of each column of `a` with the same one of `b`. It does not wait."""
    left, right = plain(a), plain(b)
    if min(left.ndim, right.ndim) < 2 or left.shape[-1] != right.shape[-1]:
        raise ValueError(
            f"khatri_rao takes matrices with equally many columns, but got shapes {left.shape} "
            f"and {right.shape}"
        )
    products: ndarray = multiply(left[..., :, None, :], right[..., None, :, :], order="C")
    *batch, outer, inner, columns = products.shape
    return products.reshape(*batch, outer * inner, columns)
