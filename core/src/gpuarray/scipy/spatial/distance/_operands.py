"""Reads the points and the weights that distances take."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.operands import host_or_device, plain

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["as_points", "as_weights"]


def as_points(**named: Any) -> list[ndarray]:
    """Matrices with a point in each row, all in one space."""
    arrays = [plain(value) for value in named.values()]
    for name, a in zip(named, arrays, strict=True):
        if a.ndim != 2:
            raise ValueError(f"{name} must have 2 axes, with a point in each row, not {a.shape}")
    if arrays[0].shape[1] != arrays[-1].shape[1]:
        raise ValueError(
            f"{' and '.join(named)} must have the same number of columns, "
            f"but have {arrays[0].shape[1]} and {arrays[-1].shape[1]}"
        )
    return arrays


def as_weights(w: Any, width: int) -> ndarray:
    """A float64 weight for each coordinate. It waits to check weights that are on the device."""
    found = host_or_device(w)
    if found.shape != (width,) or found.dtype.kind == "c":
        raise ValueError(
            f"w must be {width} real numbers, not {found.dtype} of shape {found.shape}"
        )
    if (found < 0).any():
        raise ValueError(f"weights must not be negative, but w holds {found.min()}")
    return contiguous(found, "d")
