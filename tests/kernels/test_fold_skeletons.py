"""Reduction and scan kernels at the edges of their packs, teams, splits and tiles.

The values are small integers, so that float results are exact in any order.
"""

import numpy as np
import pytest

import gpuarray as xp

pytestmark = pytest.mark.kernels

DTYPES = ["i1", "f4", "f8", "c16"]
LENGTHS = [1, 3, 4, 5, 16, 17, 33, 64, 127, 129, 1024, 1025, 4099, 8192, 8193, 16385, 40001]
SHAPES = [(7, 1030), (1030, 7), (300, 200), (5000, 4), (4, 5000), (9001, 3), (600, 130), (2, 40001)]


def twins(shape, dtype):
    host = np.random.default_rng(0).integers(-9, 10, shape).astype(dtype)
    return host, xp.asarray(host)


def check(host, device, axis):
    np.testing.assert_array_equal(device.sum(axis).get(), host.sum(axis))
    if not isinstance(axis, tuple):
        np.testing.assert_array_equal(device.argmax(axis).get(), host.argmax(axis))
        np.testing.assert_array_equal(device.cumsum(axis).get(), host.cumsum(axis))
    np.testing.assert_allclose(device.var(axis).get(), host.astype("c16").var(axis), rtol=2e-6)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_length_and_offset_of_one_row(dtype):
    host, device = twins(max(LENGTHS) + 1, dtype)
    for length in LENGTHS:
        for start in (0, 1):
            check(host[start : start + length], device[start : start + length], 0)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", SHAPES)
def test_rows_and_columns_of_a_matrix(dtype, shape):
    host, device = twins(shape, dtype)
    for part in (np.s_[:], np.s_[1:, 1:], np.s_[::-1, ::2]):
        for axis in (0, 1, None):
            check(host[part], device[part], axis)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("width", [8, 10])
def test_axes_that_do_not_merge(dtype, width):
    host, device = twins((6, 5, 40, 12), dtype)
    part = np.s_[:, 1:, 1:, :width]
    for axis in (0, 1, 2, 3, (0, 2), (1, 3), (0, 1, 3), (2, 3), (0, 1, 2)):
        check(host[part], device[part], axis)


def test_more_axes_than_the_narrow_kernels_hold():
    host, device = twins((3,) * 8, "f4")
    part = (slice(None, None, 2),) * 8
    for axis in (0, 7, (0, 1, 2, 3, 4, 5, 6), (1, 2, 3, 4, 5, 6, 7)):
        check(host[part], device[part], axis)


@pytest.mark.parametrize("shape", [(300, 200), (9001, 3), (2, 40001)])
def test_a_mask_is_read_in_step_with_the_values(shape):
    host, device = twins(shape, "f4")
    for mask in (host > 0, host[0] > 0, host[:, :1] > 0):
        for axis in (0, 1, None):
            result = device.sum(axis, where=xp.asarray(mask))
            np.testing.assert_array_equal(result.get(), host.sum(axis, where=mask))


@pytest.mark.parametrize(("dtype", "tile"), [("f4", 8192), ("i8", 4096), ("c16", 2048)])
def test_a_scan_carries_its_total_across_spans_of_tiles(dtype, tile):
    host, device = twins((2, 2 * 256 * tile + 5), dtype)
    np.testing.assert_array_equal(device.cumsum(1).get(), host.cumsum(1))


def test_a_nan_made_by_a_column_scan_is_not_skipped_later():
    host = np.ones((2000, 16), "f4")
    host[3], host[5], host[1000] = np.inf, -np.inf, np.nan
    with np.errstate(invalid="ignore"):
        expected = np.nancumsum(host, axis=0)
    np.testing.assert_array_equal(xp.nancumsum(xp.asarray(host), axis=0).get(), expected)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
@pytest.mark.parametrize("shape", [(50,), (1000,), (70000,), (1000, 20), (600, 1024)])
def test_a_product_that_starts_with_zero_stays_zero(dtype, shape):
    values = xp.arange(shape[0], dtype=dtype).reshape(-1, *[1] * (len(shape) - 1))
    values = xp.broadcast_to(values, shape).copy()
    assert not values.prod(axis=0).get().any()
    assert not values.cumprod(axis=0).get().any()


@pytest.mark.parametrize(("dtype", "exponent"), [("f4", 100), ("f8", 1000), ("c16", 1000)])
def test_no_part_of_a_product_overflows_or_vanishes(dtype, exponent):
    factors = [2.0**exponent, 2.0**-exponent, 2.0**-exponent, -(2.0**exponent)]
    host = np.tile(np.array(factors, dtype), 5001)
    np.testing.assert_array_equal(xp.cumprod(host).get(), host.cumprod())
    assert xp.prod(host).item() == -1
    np.testing.assert_array_equal(xp.prod(host.reshape(-1, 4)[:, :2].T).get(), 1)


@pytest.mark.parametrize("shape", [(256, 8192), (2048, 4096)])
def test_a_long_run_of_equal_terms_gathers_no_error(shape):
    values = xp.full(shape, 0.1, "f4")
    for axis in (0, 1):
        exact = float(np.float32(0.1)) * shape[axis]
        np.testing.assert_allclose(values.sum(axis).get(), exact, rtol=2**-23)


def test_a_reduction_too_long_to_run_raises():
    with pytest.raises(MemoryError):
        xp.broadcast_to(xp.ones(1, "i1"), (2**63 - 1,)).sum()
