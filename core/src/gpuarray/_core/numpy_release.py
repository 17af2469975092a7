"""The installed NumPy's release, for the few rules and warnings that follow it."""

from __future__ import annotations

import numpy

__all__ = ["NUMPY_RELEASE"]

NUMPY_RELEASE = tuple(map(int, numpy.__version__.split(".")[:2]))
"""The major and the minor number, such as (2, 5)."""
