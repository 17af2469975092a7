"""The arguments that the indexing routines share."""

from __future__ import annotations

import operator
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import stands_for_scalar, to_array
from gpuarray._core.index_arrays import Mode
from gpuarray._core.keys import as_index_array
from gpuarray._core.subclassing import plain_view
from gpuarray._routines.operands import host_or_device

__all__ = [
    "check_out",
    "check_target",
    "read_axis",
    "read_indices",
    "read_mode",
    "read_values",
    "returned_out",
]

# NumPy also numbers the modes.
_MODES = {
    "clip": Mode.CLIP,
    0: Mode.CLIP,
    "wrap": Mode.WRAP,
    1: Mode.WRAP,
    "raise": None,
    2: None,
    None: None,
}


def read_mode(mode: Any, raising: Mode = Mode.RAISE) -> Mode:
    """What to do with an index that is out of range. `raising` is what "raise" stands for."""
    if isinstance(mode, bytes):
        mode = mode.decode()
    if mode is not None and not isinstance(mode, str):
        mode = operator.index(mode)
    if mode not in _MODES:
        raise ValueError(f"mode must be 'clip', 'raise' or 'wrap', but got {mode!r}")
    return _MODES[mode] or raising


def read_axis(axis: Any, rank: int) -> int:
    """One axis, counted from the start."""
    if isinstance(axis, bool):
        raise TypeError(f"an axis is an integer, but got {axis}")
    return normalize_axis_index(axis, rank)


def read_indices(indices: Any, casting: Any = "same_kind") -> Any:
    """Integers, on the host or the device. Only an array must obey `casting`."""
    values = host_or_device(as_index_array(indices))
    if isinstance(indices, numpy.ndarray | ndarray) and not stands_for_scalar(indices):
        if not numpy.can_cast(values.dtype, numpy.intp, casting):
            raise TypeError(
                f"Cannot cast indices from {values.dtype} to int64 by the rule {casting!r}"
            )
    elif values.dtype.kind != "i" and not isinstance(values, ndarray):
        return numpy.asarray(indices, numpy.intp)
    return values if values.dtype.kind in "iu" else values.astype(numpy.intp)


def read_values(values: Any, target: ndarray, casting: Any = "unsafe") -> ndarray:
    """Values for `target`, along one axis. Only an array must obey `casting`."""
    is_array = isinstance(values, numpy.ndarray | ndarray) and not stands_for_scalar(values)
    if is_array and not numpy.can_cast(values.dtype, target.dtype, casting):
        raise TypeError(
            f"Cannot cast values from {values.dtype} to {target.dtype} "
            f"according to the rule {casting!r}"
        )
    if not isinstance(values, ndarray):
        values = to_array(values, target.dtype)
    return plain_view(values).reshape(-1)


def check_target(a: object, name: str) -> None:
    """`a` must be a device array that can be written."""
    if not isinstance(a, ndarray) or stands_for_scalar(a):
        kind = "a scalar" if isinstance(a, ndarray) else f"{type(a).__module__}.{type(a).__name__}"
        raise TypeError(f"{name} must be a gpuarray.ndarray, not {kind}")
    if not a.flags.writeable:
        raise ValueError(f"{name} is read-only: write to a copy of it instead")


def check_out(out: ndarray, shape: tuple[int, ...], mismatch: type[Exception] = ValueError) -> None:
    """`out` must be a device array of this shape that can be written."""
    check_target(out, "out")
    if out.shape != shape:
        raise mismatch(f"out has shape {out.shape}, but the result has shape {shape}")


def returned_out(out: ndarray, a: object) -> ndarray:
    """`out`, but a scalar if `a` is one: no method of NumPy's scalars returns a 0-d array."""
    is_scalar = isinstance(a, numpy.generic) or stands_for_scalar(a)
    return out[()] if is_scalar and out.ndim == 0 else out
