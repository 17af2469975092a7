"""Squeezes a fatbin harder, in the same format.

Drivers before 550 read only LZ4, for which nvFatbin has only the fastest setting. LZ4's slowest
takes a sixth off a wheel, and the same decoder reads it.
"""

from __future__ import annotations

import struct

__all__ = ["recompress"]

_OPENING = struct.Struct("<6xHQ")  # its own length, and that of the entries
_ENTRY = struct.Struct("<4xIQI20xQ")  # the lengths of the header, the payload and its data; flags
_LENGTHS, _LENGTHS_AT, _PLAIN_LENGTH_AT = struct.Struct("<QI"), 8, 56
_LZ4 = 0x2000


def recompress(fatbin: bytes) -> bytes:
    """Entries that are not LZ4's stay as they are."""
    start, _ = _OPENING.unpack_from(fatbin)
    position, entries = start, bytearray()
    while position < len(fatbin):
        header_length, padded, length, flags = _ENTRY.unpack_from(fatbin, position)
        header = bytearray(fatbin[position : position + header_length])
        payload = fatbin[position + header_length :][:padded]
        if flags & _LZ4:
            (plain_length,) = struct.unpack_from("<Q", header, _PLAIN_LENGTH_AT)
            data = _squeeze(payload[:length], plain_length)
            payload = data + bytes(-len(data) % 8)
            _LENGTHS.pack_into(header, _LENGTHS_AT, len(payload), len(data))
        entries += header + payload
        position += header_length + padded
    return fatbin[:8] + struct.pack("<Q", len(entries)) + fatbin[16:start] + entries


def _squeeze(data: bytes, plain_length: int) -> bytes:
    from lz4 import block  # which only the toolkits that use it require

    plain = block.decompress(data, plain_length)
    squeezed: bytes = block.compress(plain, "high_compression", compression=12, store_size=False)
    return squeezed
