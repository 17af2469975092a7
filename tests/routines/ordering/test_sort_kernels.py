"""The kernels that sort, select and search, at sizes that cross their tiles."""

import numpy
import pytest

import gpuarray
from gpuarray._kernels.dedicated.ordering import MERGE_TILE, RADIX_TILES
from gpuarray._routines.ordering import lines, order_statistics
from support.arrays import DTYPES, assert_same

pytestmark = pytest.mark.kernels

REALS = [dtype for dtype in DTYPES if not dtype.startswith("complex")]
LARGEST_TILE = max(tile.size for tile in RADIX_TILES.values())


def hard_values(shape, dtype, seed=0):
    """Any bits, with many ties, and the extremes of the dtype."""
    dtype, random = numpy.dtype(dtype), numpy.random.default_rng(seed)
    if dtype.kind == "b":
        return random.random(shape) < 0.5
    if dtype.kind == "f":
        extremes = [0.0, -0.0, numpy.nan, -numpy.nan, numpy.inf, -numpy.inf]
    else:
        extremes = [0, numpy.iinfo(dtype).min, numpy.iinfo(dtype).max]
    pool = numpy.frombuffer(random.bytes(3000 * dtype.itemsize), dtype)
    return random.choice(numpy.concatenate([pool, numpy.array(extremes * 50, dtype)]), shape)


def stable_order(host, descending=False):
    if not descending:
        return numpy.argsort(host, kind="stable")
    with numpy.errstate(invalid="ignore"):
        return numpy.argsort(-host if host.dtype.kind == "f" else ~host, kind="stable")


def check(host, descending=False):
    device, order = gpuarray.array(host), stable_order(host, descending)
    assert_same(gpuarray.argsort(device, descending=descending), order)
    ours, theirs = (
        gpuarray.sort(device, descending=descending),
        numpy.take_along_axis(host, order, -1),
    )
    with numpy.errstate(invalid="ignore"):
        assert_same(ours, theirs)
    if host.itemsize >= 4:
        assert ours.tobytes() == theirs.tobytes(), "each NaN keeps its sign and payload"
    assert device.tobytes() == host.tobytes()


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("length", [700, LARGEST_TILE + 1001])
@pytest.mark.parametrize("descending", [False, True])
def test_every_dtype_sorts_stably_with_nan_last(dtype, length, descending):
    check(hard_values(length, dtype), descending)


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize(
    "shape",
    [
        (1100, 1),
        (1100, 2),
        (300, 9),
        (600, MERGE_TILE.items),
        (300, MERGE_TILE.items + 1),
        (41, 137),
        (3, MERGE_TILE.size // 2 + 1),
        (2, MERGE_TILE.size),
        (3, MERGE_TILE.size + 1),
        (2, 2 * LARGEST_TILE + 3),
    ],
)
def test_lines_of_any_length_sort_apart(dtype, shape):
    check(hard_values(shape, dtype))


@pytest.mark.parametrize("kind", RADIX_TILES)
def test_a_line_that_just_fills_its_tiles_sorts(kind):
    check(hard_values(2 * RADIX_TILES[kind].size, f"u{kind[0]}"))


def test_a_tile_looks_back_over_many():
    check(hard_values(11 * LARGEST_TILE, "int32"))


@pytest.mark.parametrize("places", [[], [0], [7], [1, 4], [0, 2, 7], [1, 2, 3, 5]])
def test_places_where_all_keys_agree_are_skipped_safely(places):
    mask = numpy.uint64(sum(0xFF << 8 * place for place in places))
    check(hard_values(LARGEST_TILE + 5, "uint64") & mask | numpy.uint64(0x0123456789ABCDEF) & ~mask)


def test_a_place_that_varies_in_one_line_or_one_key_is_not_skipped():
    host = numpy.array([[5], [1 << 20], [9]]).repeat(MERGE_TILE.size + 9, axis=1)
    host[1, -1] = 3
    check(host)


@pytest.mark.parametrize("dtype", REALS)
def test_selection_finds_what_a_sort_would(dtype, monkeypatch):
    monkeypatch.setattr(lines, "_FEWEST_TO_SELECT", 0)
    monkeypatch.setattr(lines, "sorted_lines", None)
    host = hard_values((2, 9001), dtype)
    expected, device = numpy.sort(host), gpuarray.array(host)
    for ranks in ([4500], [4499, 4500, 9000], [9000, 0, 1, 7, 7, 3000, 8000, 8900]):
        with numpy.errstate(invalid="ignore"):
            numpy.testing.assert_array_equal(
                order_statistics(device, ranks).get(), expected[:, ranks]
            )
    ranks = numpy.array([[5, 6000], [8000, 77]])
    found = order_statistics(device, gpuarray.array(ranks)).get()
    numpy.testing.assert_array_equal(found, numpy.take_along_axis(expected, ranks, 1))


@pytest.mark.parametrize("length", [0, 1, 2, 3, 4, 1022, 1023, 1024, 1025, 2047, 2048, 5000])
@pytest.mark.parametrize("side", ["left", "right"])
def test_a_search_is_right_within_and_beyond_its_tree(length, side):
    table, values = numpy.arange(length) // 2 * 2, numpy.arange(-1, length + 2)
    assert_same(gpuarray.searchsorted(table, values, side), table.searchsorted(values, side))


def test_a_block_searches_for_several_values_in_each_thread():
    table, values = numpy.arange(0, 1000, 7), numpy.arange(2**18 + 5) % 1001
    assert_same(gpuarray.searchsorted(table, values), table.searchsorted(values))


def test_a_line_too_long_to_count_is_refused():
    line = gpuarray.broadcast_to(gpuarray.zeros(1, "f4"), 2**32)
    with pytest.raises(ValueError, match="a sorted axis can have"):
        gpuarray.sort(line)
