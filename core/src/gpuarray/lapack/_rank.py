"""What the R of a QR factorisation shows of a matrix's rank."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["lacks_rank"]

_MARGIN = 4


def lacks_rank(r: ndarray, length: int) -> bool:
    """Whether a column of this length lay within rounding of the span of those before it. Waits.

    Each diagonal element is set against its own column, so that scaling a column changes nothing.
    """
    sizes = abs(r)
    largest = sizes.max(0)
    noise = _MARGIN * math.sqrt(length) * float(numpy.finfo(r.dtype).eps)
    return bool(((sizes.diagonal() <= noise * largest) & (largest < math.inf)).any())
