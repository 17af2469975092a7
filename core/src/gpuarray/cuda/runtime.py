"""The calls of the CUDA runtime that CuPy programs use most, on every back end."""

from __future__ import annotations

from gpuarray._runtime import backend
from gpuarray._runtime.device import Device
from gpuarray._runtime.errors import CUDARuntimeError

__all__ = [
    "CUDARuntimeError",
    "deviceSynchronize",
    "getDevice",
    "getDeviceCount",
    "memGetInfo",
    "setDevice",
]


def getDeviceCount() -> int:
    """The number of devices. The CPU back end has one."""
    return backend.device_count()


def getDevice() -> int:
    """This thread's current device."""
    return Device().id


def setDevice(device: int) -> None:
    """Choose this thread's current device."""
    Device(device).use()


def deviceSynchronize() -> None:
    """Wait for all the work of the current device."""
    Device().synchronize()


def memGetInfo() -> tuple[int, int]:
    """The free and the total bytes of the current device."""
    return Device().mem_info
