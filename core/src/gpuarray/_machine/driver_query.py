"""Ask libcuda or the HIP runtime about itself and its GPUs. The answers are fields of `Driver`.

The probe runs this file as a script, because a broken driver can crash or hang whoever calls it.
"""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

__all__ = ["file_of", "query"]

_ATTRIBUTE_MAJOR, _ATTRIBUTE_MINOR = 75, 76
_STATE_OF_ERROR = {34: "stub", 100: "no_device", 803: "mismatch", 804: "mismatch"}
_NAME_BYTES = 256


class _DriverError(Exception):
    """Its argument is the driver's error code."""


def _open(candidates: Sequence[str]) -> ctypes.CDLL:
    """Load the first of these that loads, or raise the first's `OSError`."""
    errors = []
    for name in candidates:
        try:
            return ctypes.CDLL(name)
        except OSError as error:
            errors.append(error)
    raise errors[0]


def file_of(function: object) -> str:
    """The library that a foreign function is in, by the path that the loader took."""
    if sys.platform == "win32":
        return ""
    details = (ctypes.c_char_p * 4)()  # Dl_info, which starts with the file's name
    ctypes.CDLL(None).dladdr(function, details)
    return os.fsdecode(details[0] or b"")


def query(family: str, candidates: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Yield what is known before each risky step. The last answer has the `state`."""
    try:
        library = _open(candidates)
    except OSError as error:
        yield {"state": "absent", "detail": str(error)}
        return
    try:
        yield from _query_cuda(library) if family == "cuda" else _query_hip(library)
    except _DriverError as error:
        yield {"state": _STATE_OF_ERROR.get(error.args[0], "failed"), "error": error.args[0]}
    except AttributeError as error:
        yield {"state": "failed", "detail": str(error)}


def _check(code: int) -> None:
    if code:
        raise _DriverError(code)


def _get_integer(library: ctypes.CDLL, function: str, *arguments: int) -> int:
    result = ctypes.c_int()
    _check(library[function](ctypes.byref(result), *arguments))
    return result.value


def _listing(gpus: list[tuple[str, str]]) -> dict[str, Any]:
    return {"state": "working" if gpus else "no_device", "gpus": gpus}


def _query_cuda(driver: ctypes.CDLL) -> Iterator[dict[str, Any]]:
    path = file_of(driver.cuInit)
    release = os.path.realpath(path).rpartition("libcuda.so.")[2]
    yield {"path": path, "release": release if release[:3].isdecimal() and "." in release else ""}
    yield {"version": divmod(_get_integer(driver, "cuDriverGetVersion") // 10, 100)}
    _check(driver.cuInit(0))
    gpus = []
    for index in range(_get_integer(driver, "cuDeviceGetCount")):
        device = _get_integer(driver, "cuDeviceGet", index)
        name = ctypes.create_string_buffer(_NAME_BYTES)
        _check(driver.cuDeviceGetName(name, len(name), device))
        major = _get_integer(driver, "cuDeviceGetAttribute", _ATTRIBUTE_MAJOR, device)
        minor = _get_integer(driver, "cuDeviceGetAttribute", _ATTRIBUTE_MINOR, device)
        gpus.append((name.value.decode(errors="replace"), f"sm_{major}{minor}"))
    yield _listing(gpus)


def _query_hip(runtime: ctypes.CDLL) -> Iterator[dict[str, Any]]:
    import re

    yield {"path": file_of(runtime.hipGetDeviceCount)}
    gpus = []
    for device in range(_get_integer(runtime, "hipGetDeviceCount")):
        # hipDeviceProp_t takes 1472 bytes. It starts with the name, and has one `gfx...` after it.
        properties = ctypes.create_string_buffer(4096)
        _check(runtime.hipGetDevicePropertiesR0600(properties, device))
        target = re.search(rb"gfx[0-9a-f]+", properties.raw[_NAME_BYTES:])
        name = properties.value.decode(errors="replace") or "AMD GPU"
        gpus.append((name, target[0].decode() if target else "unknown"))
    yield _listing(gpus)


def _main() -> None:
    import json

    for answer in query(sys.argv[1], sys.argv[2:]):
        # On a line of its own, after anything that the driver printed.
        print("\n" + json.dumps(answer), flush=True)
    # Skips the driver's exit handlers, which take time and can hang.
    os._exit(0)


if __name__ == "__main__":
    _main()
