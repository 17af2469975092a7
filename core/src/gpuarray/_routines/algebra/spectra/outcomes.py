"""What became of each matrix of a stack. The kernel has the same numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from numpy.linalg import LinAlgError

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["DONE", "NOT_FINITE", "UNCONVERGED", "check"]

DONE, NOT_FINITE, UNCONVERGED = range(3)

_FEW = 4096


def check(outcomes: ndarray, what: str, *, passes_nan: bool = False) -> None:
    """`LinAlgError` for a matrix that failed, or unless `passes_nan` was not finite. It waits."""
    worst = int(outcomes.max() if outcomes.size > _FEW else outcomes.get().max(initial=DONE))
    if worst == UNCONVERGED:
        raise LinAlgError(f"{what} did not converge")
    if worst == NOT_FINITE and not passes_nan:
        raise LinAlgError(f"{what} did not converge: a matrix holds NaN or infinity")
