"""Matrices made safe for a library, which may hang on NaN or overflow on a square."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.algebra.operands import empty_by_columns
from gpuarray._routines.algebra.spectra.outcomes import NOT_FINITE, UNCONVERGED
from gpuarray._routines.creation import zeros
from gpuarray._routines.selection import where
from gpuarray._routines.ufuncs import absolute, frexp, isfinite, ldexp, multiply

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["Scaled"]


class Scaled:
    """A stack of three axes, each matrix divided by a power of two near its largest element.

    That power is 1 up to `2**slack`. A matrix that is not finite becomes zero. Nothing here waits.
    """

    def __init__(self, a: ndarray, dtype: numpy.dtype[Any], slack: int = 0) -> None:
        a = a.astype(dtype, copy=False)
        peaks = absolute(a).max((1, 2), keepdims=True)
        self.finite = isfinite(peaks)
        exponents, limit = frexp(peaks)[1], -numpy.finfo(dtype).minexp
        if slack:
            exponents = exponents - exponents.clip(-slack, slack)
        self._scales = ldexp(peaks.dtype.type(1), -exponents.clip(-limit, limit))
        self.matrices = empty_by_columns(a.shape, dtype)
        """A copy, for the provider to overwrite."""
        multiply(where(self.finite, a, 0), self._scales, out=self.matrices)
        self.info = zeros(len(a), "i4")
        """For the provider to fill."""

    def restore(self, values: ndarray) -> ndarray:
        """The eigenvalues or singular values of the original matrices."""
        return self.spoil(values[:, None] / self._scales)[:, 0]

    def spoil(self, stack: ndarray) -> ndarray:
        """A C-contiguous copy, with NaN for each matrix that was not finite."""
        return where(self.finite, stack, numpy.nan).astype(stack.dtype, "C", copy=False)

    def outcomes(self) -> ndarray:
        """What became of each matrix."""
        return where(self.finite[:, 0, 0], (self.info != 0) * UNCONVERGED, NOT_FINITE)
