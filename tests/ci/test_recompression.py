"""The second compression of a fatbin."""

import runpy
import struct

import pytest

from ci import ROOT
from ci.fatbins import read_module

block = pytest.importorskip("lz4.block")
recompress = runpy.run_path(ROOT / "core/backends/gpu/toolkit_build/recompression.py")["recompress"]

CODE = (ROOT / "core/cuda/math/power.cuh").read_bytes()
LZ4, ZSTD = 0x2011, 0x8011


def entry(data, flags, architecture):
    payload = data + bytes(-len(data) % 8)
    fields = (2, 64, len(payload), len(data), architecture, flags, len(CODE))
    return struct.pack("<H2xIQI8xI8xQ8xQ", *fields) + payload


def fatbin(*entries):
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, sum(map(len, entries))) + b"".join(entries)


def test_it_gives_the_same_code_in_fewer_bytes_and_leaves_other_entries_alone():
    other = entry(b"not LZ4", ZSTD, 90)
    before = fatbin(entry(block.compress(CODE, store_size=False), LZ4, 80), other)
    after = recompress(before)
    assert len(after) < len(before) and len(after) % 8 == 0 and after.endswith(other)
    assert read_module(after) == read_module(before)
    (length,) = struct.unpack_from("<I", after, 32)
    assert block.decompress(after[80 : 80 + length], len(CODE)) == CODE
