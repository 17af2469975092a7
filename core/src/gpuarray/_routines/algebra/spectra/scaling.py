"""Matrices made safe for a library, which may hang on NaN or overflow on a square."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.algebra.spectra.outcomes import NOT_FINITE, UNCONVERGED
from gpuarray._routines.creation import zeros
from gpuarray._routines.selection import where
from gpuarray._routines.ufuncs import absolute, frexp, isfinite, ldexp

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["Scaled"]

_ORDINARY = (2.0**-8, 2.0**16)


class Scaled:
    """A stack of three axes, each matrix divided by a power of two near its largest element.

    That power is 1 up to `2**slack`. A matrix that is not finite becomes zero. One that `waits`
    looks at the sizes first, and saves those passes if they are ordinary.
    """

    def __init__(self, a: ndarray, dtype: numpy.dtype[Any], waits: bool, slack: int = 0) -> None:
        self.matrices = a = a.astype(dtype, copy=False)
        """Possibly the caller's own, so not to be written."""
        self.info = zeros(len(a), "i4")
        """For the provider to fill."""
        self._finite: ndarray | None = None
        peaks = absolute(a).max((1, 2), keepdims=True)
        if waits:
            seen = peaks.get()
            if _ORDINARY[0] <= seen.min() and seen.max() <= _ORDINARY[1]:
                return
        self._finite = isfinite(peaks)
        exponents, limit = frexp(peaks)[1], -numpy.finfo(dtype).minexp
        if slack:
            exponents = exponents - exponents.clip(-slack, slack)
        self._scales = ldexp(peaks.dtype.type(1), -exponents.clip(-limit, limit))
        self.matrices = where(self._finite, a, 0) * self._scales

    def all_finite(self) -> bool:
        """Whether the original matrices were. It may wait."""
        return self._finite is None or bool(self._finite.all())

    def restore(self, values: ndarray) -> ndarray:
        """The eigenvalues or singular values of the original matrices."""
        return values if self._finite is None else self.spoil(values[:, None] / self._scales)[:, 0]

    def spoil(self, stack: ndarray) -> ndarray:
        """In C order, with NaN for each matrix that was not finite."""
        stack = stack if self._finite is None else where(self._finite, stack, numpy.nan)
        return stack.astype(stack.dtype, "C", copy=False)

    def outcomes(self) -> ndarray:
        """What became of each matrix."""
        found: ndarray = (self.info != 0) * UNCONVERGED
        return found if self._finite is None else where(self._finite[:, 0, 0], found, NOT_FINITE)
