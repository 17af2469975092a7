"""SciPy's forms of `fftfreq` and `rfftfreq`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray.fft import _frequencies

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray
    from gpuarray._core.devices import DeviceLike

__all__ = ["fftfreq", "rfftfreq"]


def _check_namespace(xp: Any) -> None:
    if xp is not None and getattr(xp, "__name__", None) != "gpuarray":
        raise ValueError(f"xp must be None or gpuarray, but is {xp!r}: for others, use scipy.fft")


def fftfreq(n: int, d: Any = 1.0, *, xp: Any = None, device: DeviceLike | None = None) -> ndarray:
    """`gpuarray.fft.fftfreq`. `xp` can only be gpuarray."""
    _check_namespace(xp)
    return _frequencies.fftfreq(n, d, device)


def rfftfreq(n: int, d: Any = 1.0, *, xp: Any = None, device: DeviceLike | None = None) -> ndarray:
    """`gpuarray.fft.rfftfreq`. `xp` can only be gpuarray."""
    _check_namespace(xp)
    return _frequencies.rfftfreq(n, d, device)
