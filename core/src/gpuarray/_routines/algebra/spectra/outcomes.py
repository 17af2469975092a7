"""What became of each matrix of a stack. The kernel has the same numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from numpy.linalg import LinAlgError

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["DONE", "HAS_INFINITY", "HAS_NAN", "UNCONVERGED", "no_convergence", "worst"]

DONE, HAS_INFINITY, HAS_NAN, UNCONVERGED = range(4)

_CAUSES = {HAS_INFINITY: ": a matrix holds an infinity", HAS_NAN: ": a matrix holds NaN"}
_FEW = 4096


def no_convergence(what: str, outcome: int) -> LinAlgError:
    """The error for an outcome."""
    return LinAlgError(f"{what} did not converge{_CAUSES.get(outcome, '')}")


def worst(outcomes: ndarray) -> int:
    """The highest of them. It waits."""
    if outcomes.size > _FEW:
        return int(outcomes.max())
    return int(outcomes.get().max(initial=DONE))
