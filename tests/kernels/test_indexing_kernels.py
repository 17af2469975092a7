import numpy
import pytest

import gpuarray
from support.arrays import INTEGERS, assert_like_numpy, assert_same, pair, sample

pytestmark = pytest.mark.kernels
SIZES = ["uint8", "float16", "float32", "int64", "complex128"]


def integers(low, high, shape, dtype="int64"):
    return numpy.random.default_rng(1).integers(low, high, shape, dtype)


def swap(xp, a, key):
    """Reads at `key`, and writes other values there."""
    key = tuple(xp.array(each) if isinstance(each, numpy.ndarray) else each for each in key)
    before = a[key]
    a[key] = xp.array(sample(before.shape, a.dtype, 5))
    return before, a


@pytest.mark.parametrize("dtype", SIZES)
@pytest.mark.parametrize("row", [(), (3,), (16,)])
def test_rows_of_each_size_move_across_blocks(dtype, row):
    assert_like_numpy(swap, pair((700, *row), dtype), (integers(-700, 700, 1100),))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_indices_keep_their_sign_and_top_bit(dtype):
    limits = numpy.iinfo(dtype)
    indices = integers(max(limits.min, -70000), min(limits.max, 69999), 1500, dtype)
    assert_like_numpy(swap, pair(70000, "int16"), (indices,))


@pytest.mark.parametrize("count", [2, 1024, 1025, 9000])
@pytest.mark.parametrize(("extent", "places"), [(1, 1), (500, 500), (100_000, 3), (100_000, 4000)])
def test_the_last_of_repeated_indices_wins(count, extent, places):
    indices = integers(0, places, count) * (extent // places)

    def assign(xp):
        a = xp.zeros(extent, "int32")
        a[::-1][xp.array(indices)] = xp.arange(1, count + 1)
        return a

    assert_like_numpy(assign)


@pytest.mark.parametrize("rows", [1024, 1055])
def test_many_columns_are_gathered_in_bands_of_rows(rows):
    columns = integers(-40, 40, 300)
    assert_like_numpy(lambda xp, a: a[::-1, xp.array(columns)], pair((rows, 40), "int16"))


def test_several_indices_combine_across_blocks():
    key = tuple(integers(-n, n, (40, 1 if n == 4 else 60)) for n in (3, 4, 5, 6))
    assert_like_numpy(lambda xp, a: swap(xp, a[::-1, :, ::-1], key), pair((3, 4, 5, 6, 2)))


@pytest.mark.parametrize("dtype", SIZES)
def test_many_axes_take_the_wide_kernels(dtype):
    key = (integers(0, 3, 9),)
    assert_like_numpy(lambda xp, a: swap(xp, a.T, key), pair((3,) * 7, dtype))
    every_other = (slice(None, None, 2),) * 7
    assert_like_numpy(lambda xp, a: swap(xp, a[every_other], (key[0] // 2,)), pair((3,) * 7, dtype))


@pytest.mark.parametrize("dtype", ["int16", "float32", "complex128"])
@pytest.mark.parametrize("offset", [1, 8])
def test_misaligned_operands_move_in_smaller_words(dtype, offset):
    def shifted(xp, values):
        a = xp.zeros(values.nbytes + offset, "uint8")[offset:].view(values.dtype)
        a[...] = values
        return a

    def run(xp):
        a, indices = shifted(xp, sample(1500, dtype)), shifted(xp, integers(0, 1500, 1200))
        read = a[indices], a[a.real > 0]
        a[indices] = shifted(xp, sample(1200, dtype, 1))
        a[indices[:9]] = 3
        return *read, *swap(xp, a, (sample(1500, bool),))

    assert_like_numpy(run)


@pytest.mark.parametrize("dtype", SIZES)
@pytest.mark.parametrize("size", [31, 8192, 2 * 8192 + 33])
def test_masks_compact_across_tiles(dtype, size):
    assert_like_numpy(lambda xp, a: swap(xp, a[::-1], (sample(size, bool),)), pair(size, dtype))


@pytest.mark.parametrize("share", [0, 0.001, 1])
def test_counts_add_up_over_more_tiles_than_threads(share):
    mask = numpy.random.default_rng(0).random(300 * 8192 + 5, "float32") < share
    assert_same(gpuarray.flatnonzero(mask), numpy.flatnonzero(mask))


def test_coordinates_are_found_across_blocks():
    assert_like_numpy(lambda xp, a: (xp.nonzero(a), a.T[a.T]), pair((7, 33, 50), "bool"))
