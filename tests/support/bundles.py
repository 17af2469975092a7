"""Offload bundles of code objects that have a header and a label, but no code."""

import struct

MACHINES = {"gfx90a": 0x3F, "gfx942": 0x4C, "gfx1100": 0x41, "gfx1200": 0x48}


def code_object(target):
    header = struct.pack("<4s14xH28xI12x", b"\x7fELF", 224, MACHINES[target])
    return header + f"code for {target}\0".encode()


def bundle(objects):
    header, body = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(objects)), b""
    for target, code in objects.items():
        name = f"hipv4-amdgcn-amd-amdhsa--{target}".encode()
        header += struct.pack("<3Q", 512 + len(body), len(code), len(name)) + name
        body += code
    return header.ljust(512, b"\0") + body
