"""The functions of the layer above that methods and NumPy's protocols hand over to, by name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

__all__ = ["ROUTINES", "SUBMODULES"]

ROUTINES: dict[str, Callable[..., Any]] = {}
"""Each public function, and each method of a ufunc as `ufunc.reduce`. `gpuarray` fills it."""

SUBMODULES = ("emath", "fft", "lib.stride_tricks", "linalg")
"""The modules below `gpuarray` that take the calls of their namesakes below `numpy`."""
