"""Read what code a toolkit wheel's modules hold, with no vendor's tool and none of the build's."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import NamedTuple

__all__ = ["GFX", "Code", "read_module"]

_FATBIN = struct.pack("<I", 0xBA55ED50)
_BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
_KINDS = {1: "ptx", 2: "cubin"}
_COMPRESSIONS = {0x2000: "lz4", 0x8000: "zstd"}
_AMDGPU = 224
# The low byte of a code object's flags, from LLVM's guide to its AMDGPU back end.
GFX = {
    0x30: "gfx908",
    0x36: "gfx1030",
    0x3F: "gfx90a",
    0x41: "gfx1100",
    0x46: "gfx1101",
    0x47: "gfx1102",
    0x48: "gfx1200",
    0x4A: "gfx1151",
    0x4C: "gfx942",
    0x4E: "gfx1201",
    0x4F: "gfx950",
}


class Code(NamedTuple):
    """One entry: a `cubin`, `ptx` or `code object`, and its compute capability or gfx target."""

    kind: str
    architecture: int | str
    compression: str = ""


def read_module(content: bytes) -> list[Code]:
    """The entries of a fatbin or an offload bundle. Raises `ValueError` if it is neither, whole."""
    try:
        if content.startswith(_FATBIN):
            return list(_fatbin(content))
        if content.startswith(_BUNDLE):
            return list(_bundle(content))
    except (struct.error, KeyError):
        raise ValueError("it is damaged") from None
    raise ValueError("it is neither a fatbin nor an offload bundle")


def _fatbin(content: bytes) -> Iterator[Code]:
    position, length = struct.unpack_from("<6xHQ", content)
    if position + length != len(content):
        raise ValueError("it is not of the length that it states")
    while position < len(content):
        kind, header, size, capability, flags = struct.unpack_from(
            "<H2xIQ12xI8xQ", content, position
        )
        if not header or not size:
            raise ValueError(f"its entry for {capability} is empty")
        compression = [name for flag, name in _COMPRESSIONS.items() if flags & flag]
        yield Code(_KINDS[kind], capability, *compression)
        position += header + size


def _bundle(content: bytes) -> Iterator[Code]:
    (entries,), position = struct.unpack_from("<Q", content, len(_BUNDLE)), len(_BUNDLE) + 8
    for _ in range(entries):
        start, size, length = struct.unpack_from("<3Q", content, position)
        position += 24 + length
        name, code = content[position - length : position].decode(), content[start : start + size]
        if name.startswith("host-"):
            continue
        machine, flags = struct.unpack_from("<18xH28xI", code)
        target = name.rpartition("--")[2]
        if len(code) != size or machine != _AMDGPU or GFX.get(flags & 0xFF) != target:
            raise ValueError(f"its entry for {target} is no code object that is known to run there")
        yield Code("code object", target)
