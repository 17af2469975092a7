"""Elementwise work, fills and transfers on more than 2**32 elements."""

import numpy
import pytest

import gpuarray as xp
from support.large import PERIOD, SIDE, assert_follows
from support.tiers import jit_mode, needs_compiler

pytestmark = pytest.mark.large


def test_contiguous_and_strided_maps_reach_every_element(room, tier, saw):
    room(3)
    a, at, n = saw.array, saw.at, saw.size
    assert_follows(a[:-5] + 3, lambda i: at(i) + 3)
    assert_follows(a[1:] - a[:-1], lambda i: at(i + 1) - at(i))
    assert_follows(a[::-1] ^ a, lambda i: at(n - 1 - i) ^ at(i))
    assert_follows(a[2::3].copy(), lambda i: at(2 + 3 * i))
    assert_follows(a.reshape(-1, 4)[::-1, 1:] > 99, lambda i, j: at(n - 4 * i - 3 + j) > 99)


@pytest.mark.parametrize("width", [4, 16, SIDE])
def test_transposed_and_broadcast_maps_reach_every_element(room, tier, saw, width):
    room(3)
    a, at = saw.array.reshape(-1, width), saw.at
    assert_follows(a.T.copy(), lambda j, i: at(i * width + j))
    assert_follows(a - a[-1], lambda i, j: at(i * width + j) - at(a.size - width + j))
    assert_follows(a[:, :1] * a[0], lambda i, j: at(i * width) * at(j))


def test_writes_in_place_and_under_a_mask_reach_every_element(room, tier, saw):
    room(4.5)
    a, at = saw.array, saw.at
    a += 2
    xp.subtract(a, 1, out=a, where=a > 100)
    assert_follows(a, lambda i: at(i) + 2 - (at(i) > 98))
    quotient, remainder = divmod(a, 7)
    assert_follows(quotient, lambda i: (at(i) + 2 - (at(i) > 98)) // 7)
    assert_follows(remainder, lambda i: (at(i) + 2 - (at(i) > 98)) % 7)


@pytest.mark.parametrize("dtype", ["?", "f2", "i4", "f8"])
def test_casts_reach_every_element(room, tier, saw, dtype):
    room(2.5 + numpy.dtype(dtype).itemsize)
    cast = saw.array.astype(dtype)
    assert_follows(cast, lambda i: saw.at(i).astype(dtype))
    assert_follows(cast.astype("u1", copy=True), lambda i: saw.at(i).astype(dtype).astype("u1"))


def test_fills_reach_every_element(room, tier, saw):
    room(3.5)
    a = saw.array
    a[1::2] = 255
    assert_follows(a, lambda i: numpy.where(i % 2, 255, saw.at(i)))
    a[3:].fill(254)
    assert_follows(a[3:], lambda i: 254)
    a.data.memset(253, a.size)
    assert_follows(a, lambda i: 253)
    assert_follows(xp.full(a.size, 1000 + saw.phase, "i2"), lambda i: 1000 + saw.phase)
    assert_follows(xp.zeros(a.size, "i2"), lambda i: 0)
    assert_follows(xp.eye(a.size // SIDE, SIDE, -9, "u1"), lambda i, j: i - 9 == j)


def test_ranges_count_past_32_bits(room, size):
    room(8.5)
    assert_follows(xp.arange(7, size + 7), lambda i: i + 7)
    assert_follows(xp.arange(size, 0, -1.0), lambda i: size - i)
    assert_follows(xp.linspace(0, 2 * (size - 1), size), lambda i: 2 * i)


def test_fused_chains_reach_every_element(room, saw):
    room(4)
    needs_compiler()
    a, at, n = saw.array, saw.at, saw.size
    rows = a.reshape(-1, SIDE)
    with jit_mode("blocking"):
        with xp.explain(show=False) as report:
            assert_follows((a + 1) * 3 ^ a, lambda i: (at(i) + 1) * 3 ^ at(i))
        assert len(report.launches) == 1
        assert_follows(a[2:] - 2 * a[1:-1] + a[:-2], lambda i: at(i + 2) - 2 * at(i + 1) + at(i))
        assert_follows((a[::-1] + 1) * a, lambda i: (at(n - 1 - i) + 1) * at(i))
        assert_follows(xp.roll(a + 1, -5) * 3, lambda i: (at((i + 5) % n) + 1) * 3)
        assert_follows(
            (rows + rows[1]) * rows[:, 3:4],
            lambda i, j: (at(i * SIDE + j) + at(SIDE + j)) * at(i * SIDE + 3),
        )
        patched = a + 1
        patched[5:-7] = a[12:] * 2
        assert_follows(
            patched, lambda i: numpy.where((i < 5) | (i >= n - 7), at(i) + 1, at(i + 7) * 2)
        )


def test_transfers_carry_every_byte(room, saw):
    room(2.5)
    host = saw.array.get()
    turn = saw.at(numpy.arange(PERIOD << 12))
    assert all(
        (part := host[start : start + turn.size]).tobytes() == turn[: part.size].tobytes()
        for start in range(0, host.size, turn.size)
    )
    assert_follows(xp.asarray(host[1:]), lambda i: saw.at(i + 1))
    other = xp.empty(host.size - 2, "u1")
    other.data.copy_from_device(saw.array[2:].data, other.size)
    assert_follows(other, lambda i: saw.at(i + 2))
    assert_follows(xp.from_dlpack(saw.array), saw.at)


def test_users_kernels_count_past_32_bits(room, saw):
    room(3)
    needs_compiler()
    a, at, n = saw.array, saw.at, saw.size
    numbered = xp.ElementwiseKernel("T x", "T y", "y = x + i % 241")
    assert_follows(numbered(a), lambda i: at(i) + (i % 241).astype("u1"))
    assert_follows(
        numbered(a.reshape(-1, SIDE).T, xp.empty((SIDE, n // SIDE), "u1")),
        lambda j, i: at(i * SIDE + j) + ((j * (n // SIDE) + i) % 241).astype("u1"),
    )
    raw = xp.ElementwiseKernel("raw T x", "T y", "y = x[x.size() - 1 - i]")
    assert_follows(raw(a.reshape(-1, 4)[:, ::-1], size=n), lambda i: at(n - 1 - i ^ 3))
    total = xp.ReductionKernel("uint8 x", "int64 y", "x", "a + b", "y = a", "0", reduce_type="long")
    assert total(a).item() == saw.total(0, n)
    assert_follows(total(a.reshape(-1, SIDE), axis=0), lambda j: saw.total(j, n // SIDE, SIDE))

    @xp.jit.rawkernel()
    def backwards(x, y):
        i = xp.jit.grid(1)
        if i < x.size:
            y[i] = x[-1 - i]

    result = xp.empty_like(a)
    backwards[n // 256, 256](a, result)
    assert_follows(result, lambda i: at(n - 1 - i))
