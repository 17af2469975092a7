"""A result does not depend on the tier, on alignment or on the run."""

import numpy as np
import pytest

import gpuarray as xp
from gpuarray._core.kernel import kernels_in_use
from gpuarray._kernels.operations import OPERATIONS
from support.element_values import dtype_of, random_values, special_values
from support.tiers import jit_mode, needs_compiler


def bits(array):
    """The bytes of a result, with every NaN made the same."""
    host = np.ascontiguousarray(array.get())
    if host.dtype.kind == "c":
        host = host.view(host.real.dtype)
    if host.dtype.kind not in "biu":
        with np.errstate(invalid="ignore"):
            host[np.isnan(host)] = np.nan
    return host.view("u1")


def assert_tiers_agree(compute):
    needs_compiler()
    with jit_mode("off", precompiled=False):
        generic = [bits(result) for result in compute()]
        assert all(kernels_in_use().values())
    with jit_mode("blocking"):
        specialised = [bits(result) for result in compute()]
        assert not all(kernels_in_use().values())
    for first, second in zip(generic, specialised, strict=True):
        np.testing.assert_array_equal(first, second)


def inexact_loops():
    cheap = ("ops/comparison.cuh", "ops/representation.cuh", "ops/rounding.cuh")
    return [
        pytest.param(name, loop.inputs, id=f"{name}-{loop.inputs}")
        for name, operation in OPERATIONS.items()
        for loop in operation.loops
        if loop.inputs[0] in "fdD" and operation.header not in cheap and not operation.constants
    ]


@pytest.mark.parametrize(("name", "codes"), inexact_loops())
def test_float_functions_give_the_same_bits_on_both_tiers(name, codes):
    rng, dtype = np.random.default_rng(0), dtype_of(codes[0])
    values = np.concatenate([special_values(dtype), random_values(dtype, rng, 3000)])
    inputs = [xp.asarray(rng.permutation(values)) for _ in codes]

    def compute():
        results = getattr(xp, name)(*inputs)
        return results if isinstance(results, tuple) else [results]

    assert_tiers_agree(compute)


@pytest.mark.parametrize("code", "fdD")
def test_rows_with_constants_give_the_same_bits_on_both_tiers(code):
    rng, dtype = np.random.default_rng(0), dtype_of(code)
    a = xp.asarray(np.concatenate([special_values(dtype), random_values(dtype, rng, 3000)]))
    b = a * 1.00001
    assert_tiers_agree(lambda: [xp.isclose(a, b), xp.nan_to_num(a), a.round(3), a.round(-2)])


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8"])
@pytest.mark.parametrize("name", ["sum", "prod", "nanmean", "var", "cumsum"])
def test_reductions_and_scans_keep_their_order_on_both_tiers(name, dtype):
    rng = np.random.default_rng(0)
    shapes = [(70001,), (300, 200), (3000, 5), (1200, 20)]
    hosts = [1 + rng.normal(0, 0.01, shape) for shape in shapes]
    arrays = [xp.asarray((host * 1j**host if dtype == "c8" else host), dtype) for host in hosts]
    assert_tiers_agree(
        lambda: [getattr(xp, name)(a, axis=axis) for a in arrays for axis in range(a.ndim)]
    )


@pytest.mark.kernels
@pytest.mark.parametrize("name", ["sum", "var", "cumsum"])
@pytest.mark.parametrize("shape", [(100_000,), (400, 256), (25_000, 4)])
def test_a_float_total_does_not_depend_on_where_the_array_starts(name, shape):
    host = np.random.default_rng(0).normal(size=shape).astype("f4")
    shifted = xp.empty(host.size + 1, "f4")[1:].reshape(shape)
    shifted.set(host)
    for axis in range(host.ndim):
        expected = getattr(xp, name)(xp.asarray(host), axis=axis)
        np.testing.assert_array_equal(bits(getattr(xp, name)(shifted, axis=axis)), bits(expected))


def test_a_long_scan_gives_the_same_bits_on_every_run():
    values = xp.asarray(np.random.default_rng(0).normal(size=5_000_000).astype("f4"))
    first = values.cumsum()
    for _ in range(5):
        assert bool((values.cumsum() == first).all())
