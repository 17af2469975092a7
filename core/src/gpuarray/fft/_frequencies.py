"""The frequency of each bin of a spectrum, and the two orders of the bins. Nothing here waits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy
from numpy.lib.array_utils import normalize_axis_tuple

from gpuarray._core.array import ndarray
from gpuarray._core.construction import stands_for_scalar
from gpuarray._core.devices import as_device
from gpuarray._routines.manipulation import roll
from gpuarray._routines.operands import plain
from gpuarray._routines.ranges import arange

if TYPE_CHECKING:
    from gpuarray._core.devices import DeviceLike

__all__ = ["fftfreq", "fftshift", "ifftshift", "rfftfreq"]


def _read_count(n: Any) -> int:
    is_scalar = stands_for_scalar(n) and n.dtype.kind in "iu"
    if not (is_scalar or isinstance(n, (int, numpy.integer))):
        raise ValueError(f"n must be an integer, but got {n!r}")
    return int(n)


def fftfreq(n: int, d: Any = 1.0, device: DeviceLike | None = None) -> ndarray:
    """The frequencies of `fft`'s bins for `n` samples that are `d` apart, in cycles per unit."""
    count = _read_count(n)
    if count < 0:
        raise ValueError(f"n cannot be negative, but is {count}")
    with as_device(device):
        spacing = 1.0 / (count * d)
        cycles = arange(count)
        cycles[(count + 1) // 2 :] -= count
        frequencies: ndarray = cycles * spacing
    return frequencies


def rfftfreq(n: int, d: Any = 1.0, device: DeviceLike | None = None) -> ndarray:
    """The `n // 2 + 1` frequencies of `rfft`'s bins for `n` samples that are `d` apart."""
    count = _read_count(n)
    with as_device(device):
        frequencies: ndarray = arange(count // 2 + 1) * (1.0 / (count * d))
    return frequencies


def _rolled_by_half(x: Any, axes: Any, sign: int) -> ndarray:
    a = plain(x)
    chosen = normalize_axis_tuple(range(a.ndim) if axes is None else axes, a.ndim, "axes", True)
    if not chosen:
        return a.copy("K")
    return roll(a, [sign * (a.shape[axis] // 2) for axis in chosen], chosen)


def fftshift(x: Any, axes: Any = None) -> ndarray:
    """A copy with frequency zero in the middle of these axes, or of all."""
    return _rolled_by_half(x, axes, 1)


def ifftshift(x: Any, axes: Any = None) -> ndarray:
    """Undoes `fftshift`. The two differ along axes of odd length."""
    return _rolled_by_half(x, axes, -1)
