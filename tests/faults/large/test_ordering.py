"""Sorting works up to its stated limit and refuses beyond; selection and search have none."""

import numpy
import pytest

import gpuarray as xp
from support.large import PERIOD, SIDE, WRAP, Sawtooth, assert_follows, no_memory

pytestmark = pytest.mark.large

LONGEST = WRAP - SIDE

SORTS = {
    "sort": xp.sort,
    "argsort": xp.argsort,
    "partition": lambda a: xp.partition(a, 5),
    "argpartition": lambda a: xp.argpartition(a, 5),
    "lexsort": lambda a: xp.lexsort([a, a]),
    "sort_complex": xp.sort_complex,
    "unique": xp.unique,
    "isin": lambda a: xp.isin(xp.zeros(3, a.dtype), a),
    "quantiles": lambda a: xp.quantile(a, numpy.linspace(0, 1, 11)),
}


@pytest.mark.parametrize(("name", "dtype"), [*((name, "u1") for name in SORTS), ("argsort", "c8")])
def test_a_longer_axis_is_refused_before_any_memory_is_taken(name, dtype):
    a = xp.broadcast_to(xp.ones((), dtype), 2**32 - 2**16 + 1)
    with no_memory(), pytest.raises(ValueError, match=r"most 4,294,901,760 .* 4,294,901,761"):
        SORTS[name](a)


def value_of_rank(counts, rank):
    return counts.cumsum().searchsorted(rank, "right")


def test_the_longest_axis_is_sorted(room):
    room(11)
    saw = Sawtooth(LONGEST, 1)
    assert_follows(xp.sort(saw.array), lambda i: value_of_rank(saw.counts(), i))


def test_several_passes_sort_past_31_bits(room):
    room(8)
    saw = Sawtooth(WRAP // 2 + SIDE + 1, 2)
    keys = saw.array.astype("i4") * -65793  # three bytes vary, and so does the sign
    found = xp.sort(keys, descending=True)
    assert_follows(found, lambda i: value_of_rank(saw.counts(), i) * -65793)


def test_positions_of_a_sort_pass_31_bits(room):
    room(7.5)
    saw = Sawtooth(WRAP // 2 + 99 * SIDE + 1, 3)
    counts = saw.counts()

    def position(rank):
        value = value_of_rank(counts, rank)
        return saw.first(value) + PERIOD * (rank - (counts.cumsum() - counts)[value])

    order = xp.argsort(saw.array)
    assert_follows(order, position)
    ends = counts.cumsum() - 1
    assert (order[ends].get() == position(ends)).all()
    del order
    values, found = xp.unique(saw.array, return_counts=True)
    assert (values.tolist(), found.tolist()) == (list(range(PERIOD)), counts.tolist())


@pytest.mark.parametrize("length", [SIDE // 256, SIDE])  # a merge sort, and a radix sort
@pytest.mark.parametrize(("name", "copies"), [("sort", 11), ("argsort", 14)])
def test_each_line_of_a_larger_array_is_sorted(room, saw, name, copies, length):
    room(copies)
    lines = saw.at(numpy.arange(PERIOD)[:, None] + numpy.arange(length))
    expected = getattr(numpy, name)(lines, kind="stable")
    found = getattr(xp, name)(saw.array.reshape(-1, length))
    assert_follows(found, lambda i, j: expected[i * length % PERIOD, j])


def test_the_median_and_a_few_quantiles_have_no_limit(room, saw):
    room(5.5)
    a, n = saw.array, saw.size
    a[-3:] = 255
    counts = saw.counts(n - 3)
    assert xp.median(a).item() == value_of_rank(counts, [n // 2 - 1, n // 2]).mean()
    found = xp.quantile(a, [0.999, 1 - 3.5 / n, 1 - 1.5 / n], method="lower")
    assert found.tolist() == [value_of_rank(counts, int(0.999 * (n - 1))), PERIOD - 1, 255]


def test_a_search_finds_places_past_32_bits(room, size):
    room(5.5)
    table = xp.arange(size // 4, dtype="i4").repeat(4)
    values = numpy.linspace(0, size // 4 - 1, 3001).astype("i4")
    assert (xp.searchsorted(table, values).get() == 4 * values.astype("i8")).all()
    assert (xp.searchsorted(table, values, "right").get() == 4 * values.astype("i8") + 4).all()


def test_more_than_31_bits_of_values_are_searched_for(room):
    room(7.5)
    saw = Sawtooth(WRAP // 2 + SIDE, 4)
    table = xp.arange(0, 256, 2, dtype="u1")
    assert_follows(xp.searchsorted(table, saw.array), lambda i: (saw.at(i) + 1) // 2)
