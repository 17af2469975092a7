"""One file for each module, with its code for every architecture."""

from __future__ import annotations

import struct
from collections.abc import Callable

from fatbin import Codes, Packer

from gpuarray._matrix import Toolkit

__all__ = ["packer_for"]

_ALIGNMENT = 4096


def packer_for(toolkit: Toolkit) -> Callable[[str, Codes, Codes], bytes]:
    """A function of a module's name, its machine code and its PTX."""
    return Packer(toolkit).pack if toolkit.cuda else lambda name, codes, ptx: _bundle(codes)


def _bundle(objects: Codes) -> bytes:
    """One of Clang's offload bundles, which ROCm's tools can open. The wheel compresses it."""
    entries = {b"host-x86_64-unknown-linux--": b""}
    entries |= {f"hipv4-amdgcn-amd-amdhsa--{gfx}".encode(): code for gfx, code in objects.items()}
    header, body = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries)), b""
    for name, code in entries.items():
        body += bytes(-len(body) % _ALIGNMENT)
        header += struct.pack("<3Q", _ALIGNMENT + len(body), len(code), len(name)) + name
        body += code
    return header + bytes(_ALIGNMENT - len(header)) + body
