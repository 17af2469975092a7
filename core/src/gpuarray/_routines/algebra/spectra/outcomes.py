"""What became of each matrix of a stack. The kernel has the same numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["DONE", "HAS_INFINITY", "HAS_NAN", "UNCONVERGED", "worst"]

DONE, HAS_INFINITY, HAS_NAN, UNCONVERGED = range(4)

_FEW = 4096


def worst(outcomes: ndarray) -> int:
    """The highest of them. It waits."""
    if outcomes.size > _FEW:
        return int(outcomes.max())
    return int(outcomes.get().max(initial=DONE))
