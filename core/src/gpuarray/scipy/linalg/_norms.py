"""SciPy's form of `norm`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.algebra.derived import norms
from gpuarray.scipy.linalg._operands import operand

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["norm"]


def _scaled_norm(vector: ndarray) -> ndarray:
    """The Euclidean norm, wherever the dtype can hold that, even if it cannot hold the squares."""
    limits = numpy.finfo(vector.dtype)
    vector = abs(vector) if vector.dtype.kind == "c" else vector  # scaling 1 + inf j would give NaN
    scale = norms.norm(vector, numpy.inf).clip(limits.tiny, 1 / limits.tiny)
    length: ndarray = norms.norm(vector * (1 / scale)) * scale
    return length


def norm(
    a: Any, ord: Any = None, axis: Any = None, keepdims: bool = False, check_finite: bool = True
) -> ndarray:
    """`gpuarray.linalg.norm`, but the length of one vector neither overflows nor underflows early.

    It does not wait, so the `ValueError` of `check_finite` comes at the next wait.
    """
    x = operand(a, check_finite, waits=False)
    is_length = x.ndim == 1 and axis is None and not keepdims and ord in (None, 2)
    if is_length and x.dtype.char in "fdFD":
        return _scaled_norm(x)
    return norms.norm(x, ord, axis, keepdims)
