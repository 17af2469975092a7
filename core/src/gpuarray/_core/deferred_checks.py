"""Checks of values on the device that do not wait: the next wait raises their errors."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.gathering import Selection
from gpuarray._core.index_arrays import Index, Mode
from gpuarray._runtime.faults import code_for

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["normalize_indices", "raise_later_if"]


def _selection(values: Any, extent: int, axis: int, mode: int, code: int) -> Selection:
    rank = values.ndim
    index = Index(values, extent, 1, axis, mode)
    return Selection(None, values.shape, (0,) * rank, 0, rank, [index], code)


def raise_later_if(bad: ndarray, kind: type[Exception], message: str) -> None:
    """Have `kind(message)` raised if any element of the boolean array `bad` is true.

    The message must be a constant: see `gpuarray._runtime.faults.code_for`.
    """
    _selection(bad, 1, 0, Mode.STRICT, code_for(kind, message)).check()


def normalize_indices(
    indices: Any, extent: int, code: int, mode: int = Mode.RAISE, axis: int = 0
) -> ndarray:
    """Integers, on the host or the device, as C-contiguous int64 positions in `[0, extent)`.

    One that `mode` refuses raises the fault `code`: at once if it is on the host, and otherwise
    later, with -1 in its place. `gpuarray._runtime.faults` makes codes.
    """
    return _selection(indices, extent, axis, mode, code).positions()
