"""Gathers, scatters and masks whose positions or counts pass 32 bits."""

import numpy
import pytest

import gpuarray as xp
from support.large import PERIOD, SIDE, assert_follows

pytestmark = pytest.mark.large


def test_indices_may_pass_32_bits(saw):
    a, n = saw.array, saw.size
    places = numpy.linspace(0, n - 1, 5001).astype("i8")
    on_device = xp.asarray(places)
    for found in (a[places], a[on_device - n], a.take(on_device + 3 * n, mode="wrap")):
        assert (found.get() == saw.at(places)).all()
    assert (a.reshape(-1, SIDE)[divmod(on_device, SIDE)].get() == saw.at(places)).all()
    assert (a.reshape(-1, SIDE).T.flat[1].item(), a.flat[n - 2].item()) == (*saw.at([SIDE, n - 2]),)
    a[on_device] = xp.asarray(places % 2 + 252)
    a.put(on_device[1:] - 1, 255)
    xp.add.at(a, xp.array([n - 3, n - 3]), 2)
    assert a[-3:].tolist() == [saw.at(n - 3) + 4, 255, (n - 1) % 2 + 252]
    assert (a[places].get() == places % 2 + 252).all()


def test_an_index_out_of_range_is_reported_whole(saw):
    n = saw.size
    with pytest.raises(IndexError, match=f"{n + 2**32}.* {n}"):
        saw.array[xp.array([n + 2**32])].get()


def test_a_gather_may_have_more_than_32_bits_of_results(room, saw):
    room(2.5)
    a, at = saw.array, saw.at
    table = xp.asarray(numpy.arange(255, -1, -1, dtype="u1"))
    assert_follows(table[a], lambda i: 255 - at(i))
    rows = a.reshape(-1, SIDE)
    last = len(rows) - 1
    assert_follows(rows[xp.arange(last, -1, -1)], lambda i, j: at((last - i) * SIDE + j))
    assert_follows(rows.take(xp.arange(SIDE) ^ 5, axis=1), lambda i, j: at(i * SIDE + (j ^ 5)))
    assert_follows(rows[:, xp.arange(SIDE) ^ 5], lambda i, j: at(i * SIDE + (j ^ 5)))
    assert_follows(
        a.reshape(2, -1)[:, ::-1][xp.array([1, 0])].ravel(), lambda i: at(a.size - 1 - i)
    )


def test_a_scatter_may_have_more_than_32_bits_of_values(room, saw):
    room(10.5)
    a, at, n = saw.array, saw.at, saw.size
    rows = a.reshape(-1, SIDE)
    target, last = xp.empty_like(rows), len(rows) - 1
    target[xp.arange(last, -1, -1)] = rows
    assert_follows(target, lambda i, j: at((last - i) * SIDE + j))

    values = target.ravel()
    values[...] = 0
    values[-PERIOD:] = xp.arange(1, PERIOD + 1, dtype="u1")
    winners = xp.zeros(PERIOD, "u1")
    winners[a] = values  # of equal indices the last wins
    assert winners.get()[at(numpy.arange(n - PERIOD, n))].tolist() == list(range(1, PERIOD + 1))


def kept_position(saw, rank):
    """Where the element of that rank lies, among those that are not zero."""
    return rank + (rank - saw.first(0)) // (PERIOD - 1) + 1


def test_a_mask_selects_and_assigns_more_than_32_bits_of_elements(room, tier, saw):
    room(5)
    a, at = saw.array, saw.at
    mask = a != 0
    chosen = a[mask]
    assert chosen.size == saw.size - saw.counts()[0]
    assert_follows(chosen, lambda k: at(kept_position(saw, k)))
    chosen += 1
    a[mask] = chosen
    assert_follows(a, lambda i: at(i) + (at(i) != 0))
    a[a == 0] = 255
    assert_follows(a, lambda i: numpy.where(at(i), at(i) + 1, 255))


def test_nonzero_finds_positions_past_32_bits(room, saw):
    room(10.5)
    a = saw.array
    assert_follows(xp.flatnonzero(a), lambda k: kept_position(saw, k))
    rows, columns = (each.copy() for each in xp.nonzero(a.reshape(2, -1) == 7))
    assert rows.size == saw.counts()[7]
    assert_follows(rows, lambda k: (saw.first(7) + PERIOD * k) // (a.size // 2))
    assert_follows(columns, lambda k: (saw.first(7) + PERIOD * k) % (a.size // 2))
