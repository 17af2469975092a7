"""Find and open NVTX or rocTX, through which a program puts ranges and marks on a timeline."""

from __future__ import annotations

import ctypes
import functools
import os
import sys
from collections.abc import Iterator

from gpuarray._machine.libraries import search_folders
from gpuarray._machine.system import list_folder, loaded_libraries
from gpuarray._user_warning import warn_user

__all__ = ["Markers", "attached_family", "load", "warn_of_missing"]

# The newer first. CUDA 12.9 replaced NVTX's, and only the newer rocTX can pause a profiler.
_NAMES = {
    "cuda": ("libnvtx3interop.so.1", "libnvToolsExt.so.1"),
    "rocm": ("librocprofiler-sdk-roctx.so", "libroctx64.so"),
}
_NVTX_VERSION, _ARGB, _ASCII = 2, 1, 1


class _Attributes(ctypes.Structure):
    """nvtxEventAttributes_t."""

    _fields_ = (
        ("version", ctypes.c_uint16),
        ("size", ctypes.c_uint16),
        ("category", ctypes.c_uint32),
        ("colorType", ctypes.c_int32),
        ("color", ctypes.c_uint32),
        ("payloadType", ctypes.c_int32),
        ("reserved0", ctypes.c_int32),
        ("payload", ctypes.c_uint64),
        ("messageType", ctypes.c_int32),
        ("message", ctypes.c_char_p),
    )


class Markers:
    """One library's functions. A colour is ARGB or None, and rocTX has none."""

    def __init__(self, library: ctypes.CDLL, family: str) -> None:
        self.library = library
        self._has_colours = family == "cuda"
        prefix = "nvtx" if family == "cuda" else "roctx"
        self._push, self._mark = library[f"{prefix}RangePushA"], library[f"{prefix}MarkA"]
        self.pop = library[f"{prefix}RangePop"]

    def push(self, message: bytes, colour: int | None) -> None:
        """Open a range in this thread."""
        if colour is not None and self._has_colours:
            self.library.nvtxRangePushEx(_coloured(message, colour))
        else:
            self._push(message)

    def mark(self, message: bytes, colour: int | None) -> None:
        """Mark this instant."""
        if colour is not None and self._has_colours:
            self.library.nvtxMarkEx(_coloured(message, colour))
        else:
            self._mark(message)


def _coloured(message: bytes, colour: int) -> object:
    size = ctypes.sizeof(_Attributes)
    return ctypes.byref(
        _Attributes(_NVTX_VERSION, size, 0, _ARGB, colour, 0, 0, 0, _ASCII, message)
    )


def attached_family() -> str | None:
    """`cuda` or `rocm` if a profiler that listens to that family's markers started this process."""
    if os.environ.get("NVTX_INJECTION64_PATH"):
        return "cuda"
    lists = ("ROCP_TOOL_LIBRARIES", "HSA_TOOLS_LIB", "LD_PRELOAD")
    tools = " ".join(os.environ.get(name, "") for name in lists)
    return "rocm" if "rocprof" in tools or "roctracer" in tools else None


@functools.cache
def load(family: str) -> Markers | None:
    """The first copy that opens. Neither library depends on the version of the toolkit."""
    for path in _candidates(family):
        try:
            return Markers(ctypes.CDLL(path), family)
        except (OSError, AttributeError):
            continue
    return None


def warn_of_missing(family: str, loss: str) -> None:
    """Say what to install, but only to a user whose profiler is waiting for the markers."""
    if attached_family() != family:
        return
    from gpuarray._machine.installer import find_installer

    command = "sudo apt install rocprofiler-sdk-roctx"
    if family == "cuda":
        command = find_installer().install("nvidia-nvtx")
    warn_user(
        f"A profiler is attached, but {loss}: gpuarray could not load {_NAMES[family][0]}. "
        f"Run `{command}`."
    )


def _candidates(family: str) -> Iterator[str]:
    folders = [folder for folder, _ in search_folders(sys.prefix, sys.path)]
    for name in _NAMES[family]:
        yield from loaded_libraries([name])
        for folder in folders:
            yield from sorted(list_folder(folder, name), key=len)
        yield name
