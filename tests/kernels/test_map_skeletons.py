"""Elementwise kernels at the edges of their packs, tiles and blocks."""

import numpy as np
import pytest

import gpuarray as xp
from gpuarray._core.kernel import forget_kernels, kernels_in_use

pytestmark = pytest.mark.kernels

DTYPES = ["i1", "f2", "f4", "f8", "c16"]


def twins(shape, dtype, seed=0):
    host = np.random.default_rng(seed).integers(-50, 50, shape).astype(dtype)
    return host, xp.asarray(host)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_length_and_offset_writes_its_elements_and_no_others(dtype):
    a, device_a = twins(4200, dtype)
    for length in [1, 2, 3, 4, 5, 15, 16, 17, 511, 512, 513, 1023, 1024, 1025, 2049, 4097]:
        for start in (0, 1, 16):
            out, device_out = twins(4200, dtype, seed=1)
            part = slice(start, start + length)
            np.add(a[part], a[:length], out=out[part])
            xp.add(device_a[part], device_a[:length], out=device_out[part])
            np.testing.assert_array_equal(device_out.get(), out)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(16, 16), (64, 64), (65, 63), (17, 200), (130, 33)])
def test_operands_that_disagree_on_the_fast_axis(dtype, shape):
    (a, device_a), (b, device_b) = twins((3, *shape), dtype), twins((*shape[::-1], 3), dtype, 1)
    b, device_b = b.transpose(2, 0, 1).copy().swapaxes(1, 2), device_b.transpose(2, 0, 1).copy()
    device_b = device_b.swapaxes(1, 2)
    np.testing.assert_array_equal((device_a - device_b).get(), a - b)
    np.testing.assert_array_equal((device_b[:, ::-1] - device_a).get(), b[:, ::-1] - a)
    np.testing.assert_array_equal(xp.subtract(device_b, device_b[0], order="C").get(), b - b[0])
    np.testing.assert_array_equal(xp.subtract(3, device_b, order="C").get(), 3 - b)
    np.testing.assert_array_equal(device_b.copy().get(), b)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("width", [3, 16, 48, 50])
def test_rows_columns_and_single_values_broadcast(dtype, width):
    a, device_a = twins((5, 37, width), dtype)
    for part in [0, (0, 0), np.s_[:, :1], np.s_[:, :, :1], np.s_[0, 0, :1]]:
        np.testing.assert_array_equal((device_a - device_a[part]).get(), a - a[part])
        np.testing.assert_array_equal((device_a[part] - device_a).get(), a[part] - a)


def test_operands_of_different_widths_share_a_pack():
    (a, device_a), (b, device_b) = twins(1027, "i1"), twins(1027, "f8", 1)
    np.testing.assert_array_equal((device_a * device_b).get(), a * b)
    np.testing.assert_array_equal((device_a > device_b).get(), a > b)
    np.testing.assert_array_equal(xp.where(device_a, device_a, device_b).get(), np.where(a, a, b))


def test_more_axes_than_the_narrow_kernels_hold():
    a, device_a = twins((3,) * 8, "f4")
    part = (slice(None, None, 2),) * 8
    np.testing.assert_array_equal((device_a[part] + 1).get(), a[part] + 1)


def test_any_nonzero_byte_is_a_true_bool():
    raw = np.array([0, 1, 2, 128, 255] * 7, "u1")
    flags = xp.asarray(raw).view(bool)
    np.testing.assert_array_equal(flags.astype("f4").get(), raw != 0)
    np.testing.assert_array_equal(xp.logical_not(flags).get(), raw == 0)
    assert int(flags.sum()) == int(xp.count_nonzero(flags)) == 28


@pytest.mark.parametrize(
    ("skeleton", "call"),
    [
        ("map_packed", lambda m: m + m),
        ("map_packed", lambda m: m + m[0]),
        ("map_packed", lambda m: m * m[:, :1]),
        ("map_packed", lambda m: m.T + m.T),
        ("map_strided", lambda m: m[1:, 1:] + m[:-1, :-1]),
        ("map_tiled", lambda m: m + m.T),
        ("reduce_rows", lambda m: m.sum()),
        ("reduce_rows", lambda m: m.T.sum(axis=0)),
        ("reduce_short", lambda m: m.reshape(-1, 4).sum(axis=1)),
        ("reduce_columns", lambda m: m.sum(axis=0)),
        ("scan_rows", lambda m: m.cumsum(axis=1)),
        ("scan_columns", lambda m: m.cumsum(axis=0)),
    ],
)
def test_each_layout_gets_its_own_precompiled_kernel(skeleton, call):
    matrix = twins((64, 64), "f4")[1]
    forget_kernels()
    xp.evaluate(call(matrix))
    assert [(s.skeleton, generic) for s, generic in kernels_in_use().items()] == [(skeleton, False)]
