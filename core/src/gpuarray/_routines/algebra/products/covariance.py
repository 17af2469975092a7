"""Covariances and correlation coefficients. Nothing here waits."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.deferred_checks import raise_later_if
from gpuarray._core.multiplying import product
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray._routines.operands import host_or_device, plain, with_rank
from gpuarray._routines.ufuncs import maximum, sqrt

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = ["corrcoef", "cov"]


def _require(bad: Any, kind: type[Exception], message: str) -> None:
    """At once for a host array, and otherwise at the next wait."""
    if isinstance(bad, ndarray):
        raise_later_if(bad, kind, message)
    elif bad.any():
        raise kind(message)


def _weights(values: Any, name: str, observations: int) -> Any:
    """As float64, on the side where they were given."""
    weights = host_or_device(values).astype(float, copy=False)
    if name == "fweights":
        _require(weights != weights.round(), TypeError, "fweights must be integers")
    if weights.shape != (observations,):
        raise RuntimeError(
            f"{name} needs one weight for each of {observations} observations, but has shape "
            f"{weights.shape}"
        )
    _require(weights < 0, ValueError, f"{name} cannot be negative")
    return weights


def _total(weights: Any) -> Any:
    total = weights.sum()
    _require(total == 0, ZeroDivisionError, "the weights sum to zero, so there is no mean")
    return total


def _divisor(freedom: Any) -> Any:
    if isinstance(freedom, ndarray):
        return maximum(freedom, 0)
    if freedom <= 0:
        warnings.warn("Degrees of freedom <= 0 for slice", RuntimeWarning, stacklevel=3)
    return numpy.float64(max(freedom, 0))


def _variables(arrays: list[ndarray], rowvar: bool, dtype: DTypeLike) -> ndarray:
    """A new array with a row for each variable."""
    rows = []
    for n, array in enumerate(arrays):
        table = with_rank(array, 2)
        # As in NumPy, a single row of `y` is one variable whatever `rowvar` says.
        is_one_variable = len(table) == 1 if n else array.ndim == 1
        rows.append(table if rowvar or is_one_variable else table.T)
    if len(rows) == 1 or len(rows[0]) == 0:
        return rows[0].astype(dtype)
    return concatenate(rows, dtype=dtype, casting="unsafe")


def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Any = None,
    aweights: Any = None,
    *,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """The covariance of each pair of variables: the rows of `m` and `y`, or else their columns.

    `fweights` count how often each observation occurred, and `aweights` say how much it matters.
    Weights that are on the device are checked there, and the next wait raises any error.
    """
    if ddof is not None and ddof != int(ddof):
        raise ValueError(f"ddof must be an integer, but got {ddof!r}")
    arrays = [plain(m)] if y is None else [plain(m), plain(y)]
    for name, array in zip("my", arrays, strict=False):
        if array.ndim > 2:
            raise ValueError(f"{name} has more than 2 dimensions: its shape is {array.shape}")
    if dtype is None:
        dtype = numpy.result_type(*(array.dtype for array in arrays), float)
    table = _variables(arrays, rowvar, dtype)
    if len(table) == 0:
        return ndarray((0, 0), float)
    lost = (0 if bias else 1) if ddof is None else ddof
    observations = table.shape[1]

    counts = None if fweights is None else _weights(fweights, "fweights", observations)
    trust = None if aweights is None else _weights(aweights, "aweights", observations)
    weights = counts if trust is None else trust if counts is None else counts * trust
    if weights is None:
        freedom = observations - lost
        table -= table.mean(1, keepdims=True)
        weighted = table
    else:
        total = _total(weights)
        freedom = total - (lost if trust is None else lost * (weights * trust).sum() / total)
        weights = plain(weights)
        common = numpy.promote_types(table.dtype, float)
        table -= (product(table, weights, common, True, False) / total)[:, None]
        weighted = table * weights
    # Conjugating the first factor gives the transposed matrix.
    sums = product(weighted, table.T, weighted.dtype, True, True, True, order="F").T
    with numpy.errstate(divide="ignore"):
        sums *= 1 / _divisor(freedom)
    return sums.squeeze()


def corrcoef(
    x: Any, y: Any = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> ndarray:
    """Pearson's coefficient for each pair of variables, which are given as for `cov`."""
    matrix = cov(x, y, rowvar, dtype=dtype)
    if matrix.ndim == 0:
        return matrix / matrix
    spreads = sqrt(matrix.diagonal().real)
    matrix /= spreads[:, None]
    matrix /= spreads
    # Rounding can leave a coefficient just outside its range.
    for part in (matrix.real, matrix.imag) if matrix.dtype.kind == "c" else (matrix,):
        part.clip(-1, 1, out=part)
    return matrix
