"""Joining, repeating and padding where the result has more than 2**32 elements."""

import numpy
import pytest

import gpuarray as xp
from support.large import SIDE, assert_follows

pytestmark = pytest.mark.large


@pytest.mark.parametrize("cut", [3, 16, -5])
def test_runs_are_concatenated(room, saw, cut):
    room(2.5)
    a = saw.array
    assert_follows(xp.concatenate([a[cut:], a[:cut]]), lambda i: saw.at((i + cut) % a.size))


@pytest.mark.parametrize("dtype", ["u1", "i2"])
@pytest.mark.parametrize("width", [4, SIDE])
def test_columns_are_concatenated(room, saw, width, dtype):
    room(3.5)
    a = saw.array.reshape(-1, width)
    joined = xp.concatenate([a[:, 1:], a[:, :1]], axis=1, dtype=dtype)
    assert_follows(joined, lambda i, j: saw.at(i * width + (j + 1) % width))


def test_arrays_are_stacked(room, saw):
    room(3.5)
    a, at, n = saw.array, saw.at, saw.size
    assert_follows(xp.stack([a[:-1], a[1:]]), lambda k, i: at(i + k))
    assert_follows(xp.stack([a, a[::-1]], 1), lambda i, k: at(numpy.where(k, n - 1 - i, i)))
    parts = xp.split(a, 256)[::-1]
    assert_follows(xp.stack(parts), lambda k, i: at((255 - k) * (n // 256) + i))


def test_arrays_are_rolled_repeated_and_tiled(room, tier, saw):
    room(3.5)
    a, at, n = saw.array, saw.at, saw.size
    rows = a.reshape(-1, SIDE)
    assert_follows(xp.roll(a, n - 77), lambda i: at((i + 77) % n))
    assert_follows(
        xp.roll(rows, (1, -3), (0, 1)), lambda i, j: at((i - 1) % len(rows) * SIDE + (j + 3) % SIDE)
    )
    assert_follows(a.repeat(2), lambda i: at(i // 2))
    assert_follows(xp.tile(a[:1009], n // 1009 + 1), lambda i: at(i % 1009))
    assert_follows(xp.resize(a, n + 999), lambda i: at(i % n))


def test_uneven_repeats_reach_the_end(room, saw):
    room(2.5)
    a, at, n = saw.array, saw.at, saw.size
    rows = a.reshape(-1, SIDE)
    repeated = rows.repeat([0] + [1] * (len(rows) - 2) + [2], axis=0)
    assert_follows(repeated, lambda i, j: at(numpy.minimum(i + 1, len(rows) - 1) * SIDE + j))
    del repeated
    counts = xp.array([n - 999] + [1] * 999)
    assert_follows(a[:1000].repeat(counts), lambda i: at(numpy.maximum(i - (n - 1000), 0)))


def test_padding_reaches_the_end(room, saw):
    room(2.5)
    a, at, n = saw.array, saw.at, saw.size
    assert_follows(xp.pad(a, 3, "wrap"), lambda i: at((i - 3) % n))
    assert_follows(xp.pad(a[:1009], (n, 0), "wrap"), lambda i: at((i - n) % 1009))
    rows = a.reshape(-1, SIDE)
    assert_follows(
        xp.pad(rows, 2, "edge"),
        lambda i, j: at((i - 2).clip(0, len(rows) - 1) * SIDE + (j - 2).clip(0, SIDE - 1)),
    )


@pytest.mark.parametrize("trimmed", [0, 1])  # in words of 16 bytes, and of one
def test_a_triangle_is_kept(room, saw, trimmed):
    room(2.5)
    a = saw.array.reshape(-1, SIDE)[:, trimmed:]
    assert_follows(xp.triu(a, -300), lambda i, j: saw.at(i * SIDE + j + trimmed) * (j >= i - 300))


def test_bits_are_packed_and_unpacked(room, saw):
    room(3.5)
    packed = xp.packbits(saw.array & 1)
    assert_follows(packed, lambda i: sum((saw.at(8 * i + k) & 1) << 7 - k for k in range(8)))
    assert_follows(xp.unpackbits(packed), lambda i: saw.at(i) & 1)
