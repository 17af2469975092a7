"""Dirichlet and multivariate normal draws."""

from __future__ import annotations

import math
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.dedicated import Written, dedicated
from gpuarray._routines.algebra.factors.definite import cholesky
from gpuarray._routines.algebra.products import matmul
from gpuarray._routines.algebra.spectra.hermitian import eigh
from gpuarray._routines.algebra.spectra.singular import svd
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.numerics import allclose
from gpuarray._routines.ufuncs import absolute, maximum, sqrt
from gpuarray._user_warning import warn_user
from gpuarray.random._arguments import read_floats, read_shape
from gpuarray.random._drawing import draw_standard, enforce
from gpuarray.random._launch import NO_LIMITS, Counters, fill_each
from gpuarray.random._laws import Rule

__all__ = ["dirichlet", "multivariate_normal"]

# A row's gammas sum to one of the total shape. From here on that is below 1e-200 once in 1e50.
_SMALLEST_PLAIN_TOTAL = 0.25
_NEGATIVE = Rule(lambda alpha: alpha < 0, "alpha must be non-negative")

_METHODS, _CHECKS = ("svd", "eigh", "cholesky"), ("warn", "raise", "ignore")
_INDEFINITE = "cov is not symmetric and positive semidefinite"


def dirichlet(bits: Counters, alpha: Any, size: Any, refused: Rule = _NEGATIVE) -> ndarray:
    """`Generator.dirichlet`."""
    given = read_floats(alpha, "alpha")
    if given.ndim != 1:
        kind = ValueError if given.ndim else TypeError
        raise kind(f"alpha must have one axis, but has shape {given.shape}")
    enforce(refused, (given,))
    gammas = ndarray((*read_shape(size), given.size), numpy.float64)
    if not gammas.size:
        return gammas
    alpha = contiguous(given)
    total = alpha.sum()
    is_tiny = total < _SMALLEST_PLAIN_TOTAL
    fill_each("gamma", bits, gammas, (alpha + is_tiny, 1.0), (NO_LIMITS,))
    rows, kernel = gammas.size // alpha.size, dedicated("lower_shapes")
    start = bits._reserve(gammas.size)
    kernel(
        -(-rows // kernel.threads), *start, is_tiny, alpha, total, Written(gammas), rows, alpha.size
    )
    gammas /= maximum(gammas.sum(-1, keepdims=True), math.ulp(0.0))  # No weight at all gives zeros.
    return gammas


def _root(cov: ndarray, method: str, check_valid: str, tol: float) -> ndarray:
    """A matrix R with `R.T @ R == cov`."""
    if method == "cholesky":
        lower: ndarray = cholesky(cov)
        return lower.T
    is_checked = check_valid != "ignore"
    if method == "svd":
        _, values, rows = svd(cov)
        is_bad = is_checked and not allclose(matmul(rows.T * values, rows), cov, tol, tol)
    else:
        values, columns = eigh(cov)
        rows, is_bad = columns.T, is_checked and bool((values < -tol).any())
    if is_bad and check_valid == "raise":
        raise ValueError(f"{_INDEFINITE}, within a tol of {tol}")
    if is_bad:
        warn_user(f"{_INDEFINITE}, within a tol of {tol}")
    # The symmetric root is unique, so a seed's values do not depend on a library's choice of signs.
    root: ndarray = matmul(rows.T * sqrt(absolute(values)), rows)
    return root


def multivariate_normal(
    bits: Counters,
    mean: Any,
    cov: Any,
    size: Any,
    check_valid: str,
    tol: float,
    method: str,
    dtype: Any = numpy.float64,
) -> ndarray:
    """`Generator.multivariate_normal`. The covariance is factored in float64 for any `dtype`."""
    if method not in _METHODS:
        raise ValueError(f"method must be one of {_METHODS}, but got {method!r}")
    if check_valid not in _CHECKS:
        raise ValueError(f"check_valid must be one of {_CHECKS}, but got {check_valid!r}")
    mean, cov, shape = read_floats(mean, "mean"), read_floats(cov, "cov"), read_shape(size)
    if mean.ndim != 1 or cov.shape != 2 * mean.shape:
        raise ValueError(
            "mean must be a vector and cov a square matrix of the same length, but their shapes "
            f"are {mean.shape} and {cov.shape}"
        )
    root = _root(to_array(cov), method, check_valid, tol)
    normals = draw_standard("normal", bits, (math.prod(shape), mean.size), dtype, None)
    values: ndarray = matmul(normals, root.astype(dtype, copy=False))
    values += to_array(mean, dtype)
    return values.reshape((*shape, mean.size))
