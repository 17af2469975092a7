"""Reductions, scans and counts of more than 2**32 elements."""

import numpy
import pytest

import gpuarray as xp
from support.large import PERIOD, SIDE, WRAP, assert_follows
from support.tiers import jit_mode, needs_compiler

pytestmark = pytest.mark.large


def test_whole_reductions_count_every_element(tier, saw):
    a, n, counts = saw.array, saw.size, saw.counts()
    total = saw.total(0, n)
    assert a.sum().item() == total
    assert a[::-1][:-1].sum().item() == total - saw.at(0)
    assert a.reshape(-1, 4)[:, 1:].sum().item() == total - saw.total(0, n // 4, 4)
    assert a.mean().item() == total / n
    variance = (counts * (numpy.arange(PERIOD) - total / n) ** 2).sum() / n
    assert a.var().item() == pytest.approx(variance, 1e-12)
    assert xp.count_nonzero(a).item() == n - counts[0]


def test_a_masked_reduction_counts_every_element(room, tier, saw):
    room(2.5)
    assert (
        saw.array.sum(where=saw.array != 9).item() == saw.total(0, saw.size) - 9 * saw.counts()[9]
    )


@pytest.mark.parametrize("shape", [(-1, 2), (-1, 32), (-1, SIDE), (32, -1), (2, -1)], ids=str)
def test_rows_and_columns_are_reduced(room, tier, saw, shape):
    room(4.5)
    a = saw.array.reshape(shape)
    rows, columns = a.shape
    assert_follows(a.sum(1, "u4"), lambda i: saw.total(i * columns, columns) % 2**32)
    assert_follows(a.sum(0, "u4"), lambda j: saw.total(j, rows, columns) % 2**32)


def test_a_reduction_may_have_more_than_32_bits_of_results(room, tier, saw):
    room(2.5)
    windows = xp.lib.stride_tricks.sliding_window_view(saw.array, 3)
    assert_follows(windows.sum(1, "u1"), lambda i: saw.total(i, 3).astype("u1"))
    apart = xp.lib.stride_tricks.as_strided(saw.array, (2, saw.size - 100), (100, 1))
    assert_follows(apart.max(0), lambda i: numpy.maximum(saw.at(i), saw.at(i + 100)))


def test_positions_of_extremes_lie_past_32_bits(room, tier, saw):
    room(3)
    a, n = saw.array, saw.size
    a[n - 1001] = a[n - 3] = 255
    assert a.argmax().item() == n - 1001
    a[n - 1001] = a[n - 3] = 0
    a[4] = 255
    assert a[::-1].argmax().item() == n - 5
    a[4], a[n - 2], a[n - 1] = 0, 255, 254
    assert (~a).argmin().item() == n - 2
    assert a.reshape(2, -1).T.argmax().item() == n - 3
    assert a.reshape(-1, 2).argmax(0).tolist() == [n // 2 - 1] * 2
    both = xp.broadcast_to(a[:, None], (n, 2))
    assert both.argmax(0).tolist() == [n - 2] * 2
    assert (a.max().item(), (a == 254).any().item(), (a < 255).all().item()) == (255, True, False)


def test_fused_reductions_count_every_element(room, saw):
    room(4)  # where memory is short, the operand is stored first
    needs_compiler()
    a, n = saw.array, saw.size
    rows = a.reshape(-1, SIDE)
    with jit_mode("blocking"), xp.explain(show=False) as report:
        total = (a + 1).sum()  # an assert would hold the operand, and so store it
        assert total.item() == saw.total(0, n) + n
        assert_follows((rows + 1).sum(1), lambda i: saw.total(i * SIDE, SIDE) + SIDE)
        assert_follows((rows + 1).sum(0), lambda j: saw.total(j, len(rows), SIDE) + len(rows))
        assert_follows((a.reshape(-1, 16) + 1).sum(1, "u2"), lambda i: saw.total(16 * i, 16) + 16)
        a[n - 9] = 253
        position = (a + 1).argmax()
        assert position.item() == n - 9
    assert sum(each.kernel.startswith("fused_reduce") for each in report.launches) == 5


def test_one_long_line_is_scanned(room, tier, saw):
    room(9.5)
    a, n = saw.array, saw.size
    assert_follows(a.cumsum(), lambda i: saw.total(0, i + 1))
    assert_follows(a[::-1].cumsum(dtype="u2"), lambda i: saw.total(n - 1, i + 1, -1) % 2**16)
    a[n - 5] = 255
    assert xp.maximum.accumulate(a)[-7:].tolist() == [PERIOD - 1] * 2 + [255] * 5


@pytest.mark.parametrize("width", [4, 64, SIDE])
def test_rows_and_columns_are_scanned(room, tier, saw, width):
    room(4)
    a = saw.array.reshape(-1, width)
    assert_follows(a.cumsum(1, "u2"), lambda i, j: saw.total(i * width, j + 1) % 2**16)
    assert_follows(a.cumsum(0, "u2"), lambda i, j: saw.total(j, i + 1, width) % 2**16)


def test_segments_and_ordered_folds_reach_the_end(room, saw):
    room(2.5)
    a, n = saw.array, saw.size
    starts = numpy.array([0, 5, n - 3000, n - 7])
    found = xp.add.reduceat(a, starts, dtype="u1").get()
    assert (found == saw.total(starts, numpy.diff([*starts, n])).astype("u1")).all()
    assert_follows(
        xp.subtract.reduce(a.reshape(-1, 2), 1), lambda i: saw.at(2 * i) - saw.at(2 * i + 1)
    )


def test_bins_count_past_32_bits(saw):
    a, n, counts = saw.array, saw.size, saw.counts()
    assert xp.bincount(a).tolist() == counts.tolist()
    assert xp.bincount(a, a).tolist() == (counts * numpy.arange(PERIOD)).tolist()
    assert xp.histogram(a, [0, 1, 255])[0].tolist() == [counts[0], n - counts[0]]
    assert xp.bincount(xp.broadcast_to(xp.ones((), "u1"), n)).tolist() == [0, n]


@pytest.mark.parametrize(
    "fold",
    [
        pytest.param(fold, marks=[] if xp.is_available() else pytest.mark.thorough)
        for fold in ("sum", "argmax")
    ],
)
def test_a_broadcast_array_is_reduced_without_memory(fold):
    """Row `i` holds one value throughout, and only the last lies past 2**32 elements."""
    values = xp.asarray(numpy.arange(SIDE + 1, dtype="i4"))
    needs_compiler()  # on the CPU the generic kernel takes minutes
    with jit_mode("blocking"):
        found = getattr(xp.broadcast_to(values[:, None], (SIDE + 1, SIDE)), fold)().item()
    assert found == {"sum": SIDE * (SIDE + 1) // 2 * SIDE, "argmax": WRAP}[fold]


def test_a_call_that_needs_more_blocks_than_a_grid_has_is_refused():
    with pytest.raises(ValueError, match="more than one launch can have"):
        xp.bincount(xp.broadcast_to(xp.ones((), "u1"), 2**50 + 1))
