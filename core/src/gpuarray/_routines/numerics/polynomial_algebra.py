"""The functions of polynomials that need linear algebra, which is imported at their first use."""

from __future__ import annotations

import warnings
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._routines.creation import zeros
from gpuarray._routines.manipulation import concatenate, vander
from gpuarray._routines.matrices import eye
from gpuarray._routines.operands import plain
from gpuarray._routines.shaping import atleast_1d
from gpuarray._routines.ufuncs import sqrt

__all__ = ["eigenvalues_of", "polyfit", "roots_of"]


def eigenvalues_of(matrix: ndarray) -> ndarray:
    """Its eigenvalues, which are real if they can be, whichever NumPy is installed. It waits."""
    from gpuarray._routines.algebra.spectra.general import all_real, eigvals

    w = eigvals(matrix)
    return w.real.copy() if w.dtype.kind == "c" and all_real(matrix, w) else w


def roots_of(coefficients: Any) -> ndarray:
    """The eigenvalues of the companion matrix, then a zero for each trailing zero. It waits."""
    p = plain(atleast_1d(coefficients))
    if p.ndim != 1:
        raise ValueError(f"a polynomial must be 1d, but its coefficients have shape {p.shape}")
    terms = numpy.flatnonzero((p != 0).get())
    if terms.size == 0:
        return zeros(0)
    first, last = int(terms[0]), int(terms[-1])
    found = zeros(0)
    if first < last:
        p = p.astype(float) if p.dtype.kind in "biu" else p
        companion = eye(last - first, k=-1, dtype=p.dtype)
        companion[0] = -p[first + 1 : last + 1] / p[first]
        found = eigenvalues_of(companion)
    return concatenate([found, zeros(p.size - 1 - last, found.dtype)])


def _check_points(x: ndarray, y: ndarray, weights: ndarray | None) -> None:
    if x.ndim != 1 or x.size == 0:
        raise TypeError(f"x must be a vector that is not empty, but has shape {x.shape}")
    if y.ndim not in (1, 2) or len(y) != len(x):
        raise TypeError(f"y must have shape ({len(x)},) or ({len(x)}, k), but has {y.shape}")
    if weights is not None and weights.shape != x.shape:
        raise TypeError(f"w must have shape {x.shape}, like x, but has {weights.shape}")


def _covariance(design: ndarray, lengths: ndarray, residuals: ndarray | None) -> ndarray:
    from gpuarray._routines.algebra.factors.systems import inv

    (points, terms), unscaled = design.shape, inv(design.T @ design) / (lengths[:, None] * lengths)
    if residuals is None:
        return unscaled[..., None]
    if points <= terms:
        raise ValueError(
            f"scaling the covariance needs more than {terms} points, but there are {points}: "
            "pass cov='unscaled'"
        )
    if residuals.size == 0:
        raise ValueError("the fit is rank-deficient, so it has no covariance: lower the degree")
    return unscaled[..., None] * (residuals / (points - terms))


def polyfit(
    x: Any,
    y: Any,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: Any = None,
    cov: bool | str = False,
) -> Any:
    """The least-squares polynomial of degree `deg`, highest power first. It waits.

    `full` adds what `lstsq` found and `rcond`; otherwise `cov` adds the covariance.
    """
    from gpuarray._routines.algebra.spectra.least_squares import lstsq

    if deg < 0:
        raise ValueError(f"the degree cannot be negative, but is {deg}")
    x, y, terms = plain(x) + 0.0, plain(y) + 0.0, int(deg) + 1
    weights = None if w is None else plain(w) + 0.0
    _check_points(x, y, weights)
    rcond = len(x) * numpy.finfo(x.dtype).eps if rcond is None else rcond
    design, sides = vander(x, terms), y if y.ndim == 2 else y[:, None]
    if weights is not None:
        design *= weights[:, None]
        sides = sides * weights[:, None]
    # Columns of one length make the matrix far better conditioned.
    lengths = sqrt((design * design).sum(0))
    design /= lengths
    solution, residuals, rank, s = lstsq(design, sides, rcond)
    solution = solution / lengths[:, None]
    coefficients = solution if y.ndim == 2 else solution[:, 0]
    if full:
        return coefficients, residuals, rank, s, rcond
    if rank < terms:
        message = f"Polyfit may be poorly conditioned: the rank is {int(rank)} for {terms} terms"
        warnings.warn(message, numpy.exceptions.RankWarning, stacklevel=2)
    if not cov:
        return coefficients
    covariance = _covariance(design, lengths, None if cov == "unscaled" else residuals)
    return coefficients, covariance if y.ndim == 2 else covariance[..., 0]
