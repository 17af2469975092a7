"""The warnings of sparse arrays."""

from __future__ import annotations

from gpuarray.scipy._warnings import warn_as_scipy

__all__ = ["SparseEfficiencyWarning", "SparseWarning", "warn_inefficient"]


class SparseWarning(Warning):
    """The base of the warnings about sparse arrays."""

    __module__ = "gpuarray.scipy.sparse"


class SparseEfficiencyWarning(SparseWarning):
    """An operation is slow in this format, or gives a result that is mostly full."""

    __module__ = "gpuarray.scipy.sparse"


def warn_inefficient(message: str, stacklevel: int = 2) -> None:
    """A `SparseEfficiencyWarning`, which filters for SciPy's class of that name catch too."""
    warn_as_scipy(message, SparseEfficiencyWarning, stacklevel + 1)
