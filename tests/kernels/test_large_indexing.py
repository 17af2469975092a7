"""Indexing, rearranging and sorting where positions, offsets and counts pass 32 bits."""

import numpy
import pytest

import gpuarray as xp

pytestmark = pytest.mark.large

SIDE = 2**16
SIZE = SIDE * (SIDE + 1)

only_on_a_gpu = pytest.mark.skipif("not xp.is_available()", reason="on the CPU it takes minutes")


@pytest.fixture
def make():
    """Makes an array of `SIZE` bytes, if there is room for `copies` of it."""

    def allocate(copies):
        if xp.cuda.Device().mem_info[0] < copies * SIZE:
            pytest.skip(f"needs {4 * copies} GB of free memory")
        return xp.empty(SIZE, "i1")

    yield allocate
    xp.get_default_memory_pool().free_all_blocks()


def test_indices_reach_past_four_gigabytes(make):
    a = make(1.5)
    a[xp.array([3, 2**32 + 3, -1, 2**32 + 3])] = xp.array([1, 2, 3, 4])
    assert [int(a[i]) for i in (3, 2**32 + 3, -1)] == [1, 4, 3]
    assert a[::-1][xp.array([0, -4])].tolist() == [3, 1]
    assert a[3 :: 2**32][xp.array([1, 0], "u1")].tolist() == [4, 1]


@only_on_a_gpu
def test_masks_and_results_may_have_more_than_32_bits_of_elements(make):
    a = make(5)
    a.fill(1)
    a[-3] = 7
    assert xp.flatnonzero(a == 7).tolist() == [SIZE - 3]
    assert a[a > 0][-4:].tolist() == [1, 7, 1, 1]
    swapped = a.reshape(2, -1)[:, ::-1][xp.array([1, 0])]
    assert (swapped[0, :4].tolist(), int(swapped[1, -1])) == ([1, 1, 7, 1], 1)


def patterned(a):
    """Fills `a` with a prime period, so that a position cut to 32 bits finds another value."""
    period = xp.arange(1, 128, dtype="i1")
    whole = a.size - a.size % period.size
    a[:whole].reshape(-1, period.size)[...] = period
    a[whole:] = period[: a.size - whole]
    return a


@only_on_a_gpu
@pytest.mark.parametrize("cut", [3, 16, SIZE - 5])
def test_runs_are_concatenated(make, cut):
    a = patterned(make(3.5))
    joined = xp.concatenate([a[cut:], a[:cut]])
    assert (joined[:-cut] == a[cut:]).all() and (joined[-cut:] == a[:cut]).all()


@only_on_a_gpu
@pytest.mark.parametrize("dtype", ["i1", "i2"])
def test_columns_are_concatenated(make, dtype):
    a = patterned(make(5)).reshape(-1, 4)
    joined = xp.concatenate([a[:, 1:], a[:, :1]], axis=1, dtype=dtype)
    assert (joined[:, :3] == a[:, 1:]).all() and (joined[:, 3] == a[:, 0]).all()


@only_on_a_gpu
@pytest.mark.parametrize("columns", [SIDE, SIDE + 1])  # in words of 16 bytes, and of one
def test_a_triangle_is_kept(make, columns):
    a = patterned(make(5.5)).reshape(-1, columns)
    kept = xp.arange(columns, dtype="i4") >= xp.arange(len(a), dtype="i4")[:, None] - 7
    assert (xp.triu(a, -7) == a * kept).all()


@only_on_a_gpu
def test_padding_and_repeats_reach_the_end(make):
    a = patterned(make(4))
    padded = xp.pad(a, 3, "wrap")
    assert (padded[3:-3] == a).all() and (padded[-3:] == a[:3]).all()
    del padded
    rows = a.reshape(SIDE, -1)
    repeated = rows.repeat([0] + [1] * (SIDE - 2) + [2], axis=0)
    assert (repeated[:-1] == rows[1:]).all() and (repeated[-1] == rows[-1]).all()


@only_on_a_gpu
@pytest.mark.parametrize("length", [2**8, SIDE + 1])  # a merge sort, and a radix sort
@pytest.mark.parametrize(("name", "copies"), [("sort", 11), ("argsort", 18)])
def test_each_line_of_a_large_array_is_sorted(make, name, copies, length):
    a = make(copies).reshape(-1, length)
    usual, last = numpy.random.default_rng(0).integers(-128, 128, (2, length), "i1")
    a[:-1], a[-1] = usual, last
    result = getattr(xp, name)(a)
    expected = getattr(numpy, name)([usual, last], kind="stable")
    assert (result[:-1] == expected[0]).all() and (result[-1] == expected[1]).all()
