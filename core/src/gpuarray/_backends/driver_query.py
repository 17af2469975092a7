"""Ask the NVIDIA driver about itself and its GPUs.

The probe runs this file as a script, because a broken driver can crash or hang whoever calls it.
"""

from __future__ import annotations

import ctypes
import os
import sys

__all__ = ["open_driver"]

_LIBRARIES = (
    ["nvcuda.dll"] if sys.platform == "win32" else ["libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1"]
)
_ATTRIBUTE_MAJOR, _ATTRIBUTE_MINOR = 75, 76


class _DriverError(Exception):
    """Its argument is the driver's error code."""


def open_driver() -> ctypes.CDLL | None:
    """Load the driver's library, if there is one, without initialising it."""
    for name in _LIBRARIES:
        try:
            return ctypes.CDLL(name)
        except OSError:
            continue
    return None


def _check(code: int) -> None:
    if code:
        raise _DriverError(code)


def _get_integer(driver: ctypes.CDLL, function: str, *arguments: int) -> int:
    result = ctypes.c_int()
    _check(driver[function](ctypes.byref(result), *arguments))
    return result.value


def _describe_gpu(driver: ctypes.CDLL, index: int) -> tuple[str, int]:
    device = _get_integer(driver, "cuDeviceGet", index)
    name = ctypes.create_string_buffer(256)
    _check(driver.cuDeviceGetName(name, len(name), device))
    major = _get_integer(driver, "cuDeviceGetAttribute", _ATTRIBUTE_MAJOR, device)
    minor = _get_integer(driver, "cuDeviceGetAttribute", _ATTRIBUTE_MINOR, device)
    return name.value.decode(errors="replace"), 10 * major + minor


def _query(driver: ctypes.CDLL) -> dict[str, object]:
    version = 0
    try:
        version = _get_integer(driver, "cuDriverGetVersion")
        _check(driver.cuInit(0))
        count = _get_integer(driver, "cuDeviceGetCount")
        gpus = [_describe_gpu(driver, index) for index in range(count)]
    except _DriverError as error:
        return {"version": version, "error": error.args[0], "gpus": []}
    return {"version": version, "error": 0, "gpus": gpus}


def _main() -> None:
    import json

    driver = open_driver()
    # On a line of its own, after anything that the driver printed.
    print("\n" + json.dumps(None if driver is None else _query(driver)), flush=True)
    # Skips the driver's exit handlers, which take time and can hang.
    os._exit(0)


if __name__ == "__main__":
    _main()
