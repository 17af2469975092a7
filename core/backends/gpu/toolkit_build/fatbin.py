"""Packing machine code and PTX into one compressed fatbin, with nvFatbin."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping

from recompression import recompress
from requirements import BuildError, find_file

from gpuarray._matrix import Toolkit

__all__ = ["Codes", "Packer"]

Codes = Mapping[int | str, bytes]


class Packer:
    """The toolkit's nvFatbin."""

    def __init__(self, toolkit: Toolkit) -> None:
        # The library first came with CUDA 12.
        path = find_file(toolkit, f"libnvfatbin.so.{max(toolkit.cuda, 12)}")
        self._library = ctypes.CDLL(str(path))
        self._library.nvFatbinGetErrorString.restype = ctypes.c_char_p

    def pack(self, name: str, cubins: Codes, ptx: Codes) -> bytes:
        """A fatbin of code by architecture."""
        handle, size = ctypes.c_void_p(), ctypes.c_size_t()
        # Without this option only PTX is compressed.
        options = (ctypes.c_char_p * 1)(b"-compress-all")
        self._call("Create", ctypes.byref(handle), options, ctypes.c_size_t(len(options)))
        try:
            for function, codes, more in (("AddCubin", cubins, []), ("AddPTX", ptx, [b""])):
                for architecture, code in codes.items():
                    labels = (str(architecture).encode(), name.encode())
                    self._call(function, handle, code, ctypes.c_size_t(len(code)), *labels, *more)
            self._call("Size", handle, ctypes.byref(size))
            buffer = ctypes.create_string_buffer(size.value)
            self._call("Get", handle, buffer)
            return recompress(buffer.raw)
        finally:
            self._call("Destroy", ctypes.byref(handle))

    def _call(self, function: str, *arguments: object) -> None:
        if result := self._library[f"nvFatbin{function}"](*arguments):
            meaning = self._library.nvFatbinGetErrorString(result).decode()
            raise BuildError(f"nvFatbin{function} failed: {meaning}")
