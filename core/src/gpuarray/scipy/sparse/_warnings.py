"""The warnings of sparse arrays."""

from __future__ import annotations

import sys
import warnings
from functools import cache

__all__ = ["SparseEfficiencyWarning", "SparseWarning", "warn_inefficient"]


class SparseWarning(Warning):
    """The base of the warnings about sparse arrays."""

    __module__ = "gpuarray.scipy.sparse"


class SparseEfficiencyWarning(SparseWarning):
    """An operation is slow in this format, or gives a result that is mostly full."""

    __module__ = "gpuarray.scipy.sparse"


@cache
def _also(theirs: type[Warning]) -> type[Warning]:
    members = {
        "__module__": SparseEfficiencyWarning.__module__,
        "__reduce__": lambda self: (SparseEfficiencyWarning, self.args),
    }
    return type("SparseEfficiencyWarning", (SparseEfficiencyWarning, theirs), members)


def warn_inefficient(message: str, stacklevel: int = 2) -> None:
    """A `SparseEfficiencyWarning`, which filters for SciPy's class of that name catch too."""
    theirs = getattr(sys.modules.get("scipy.sparse"), "SparseEfficiencyWarning", None)
    plain = theirs in (None, SparseEfficiencyWarning)
    warnings.warn(message, SparseEfficiencyWarning if plain else _also(theirs), stacklevel + 1)
