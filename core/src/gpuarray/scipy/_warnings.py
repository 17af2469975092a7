"""Gives warnings that filters for SciPy's class of the same name catch too."""

from __future__ import annotations

import sys
import warnings
from functools import cache

__all__ = ["warn_as_scipy"]


@cache
def _joined(ours: type[Warning], theirs: type[Warning]) -> type[Warning]:
    # This class has no name that a pickle could import, so its instances pickle as the plain one.
    members = {"__module__": ours.__module__, "__reduce__": lambda self: (ours, self.args)}
    return type(ours.__name__, (ours, theirs), members)


def warn_as_scipy(message: str, category: type[Warning], stacklevel: int = 2) -> None:
    """`warnings.warn`, for a class whose `__module__` is a public one under `gpuarray.scipy`."""
    module = sys.modules.get(category.__module__.removeprefix("gpuarray."))
    theirs = getattr(module, category.__name__, category)
    if theirs is not category:
        category = _joined(category, theirs)  # type: ignore[arg-type]
    warnings.warn(message, category, stacklevel + 1)
