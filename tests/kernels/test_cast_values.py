"""``astype`` between every pair of element types."""

import math
import warnings

import numpy as np
import pytest

import gpuarray as xp
from gpuarray._kernels.dtypes import BY_CODE
from support.element_values import (
    assert_everywhere,
    dtype_of,
    identical,
    parts_of,
    random_values,
    special_values,
)

pytestmark = pytest.mark.kernels


def cast(values, dtype):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", np.exceptions.ComplexWarning)
        return xp.asnumpy(xp.asarray(values).astype(dtype))


def assert_cast(values, expected):
    actual = cast(values, expected.dtype)
    assert_everywhere(identical(actual, expected), [values], actual, expected)


def x86_truncation(value, dtype):
    """NumPy's answer on x86-64 for one float. Its SIMD loops and other processors give others."""
    if dtype == np.uint64 and value >= 2**63:
        return int(value) if value < 2**64 else 0
    limit = 2**63 if dtype.itemsize == 8 or dtype == np.uint32 else 2**31
    whole = int(value) if math.isfinite(value) and abs(value) < limit else -limit
    return whole % 2 ** (8 * dtype.itemsize)


@pytest.mark.parametrize("target", BY_CODE)
@pytest.mark.parametrize("source", BY_CODE)
def test_a_cast_gives_numpys_values(source, target):
    source, target = dtype_of(source), dtype_of(target)
    rng = np.random.default_rng(0)
    values = np.concatenate([special_values(source), random_values(source, rng, 1000)])
    if target.kind in "iu" and source.kind not in "biu":
        whole, info = np.trunc(parts_of(values)[0]), np.iinfo(target)
        values = values[(whole >= info.min) & (whole < float(info.max + 1))]
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", np.exceptions.ComplexWarning)
        expected = values.astype(target)
    assert_cast(values, expected)


@pytest.mark.parametrize("target", "bhilBHIL")
@pytest.mark.parametrize("source", "eEfdFD")
def test_floats_out_of_an_integers_range_convert_as_on_x86(source, target):
    source, target = dtype_of(source), dtype_of(target)
    sizes = [2.0**bits + step for bits in (7, 8, 15, 16, 31, 32, 63, 64) for step in (-1, -0.5, 0)]
    sizes += [0.9, 1.5, 300, 2.0**31 + 256, 2.0**32 + 512, 1.5 * 2**63, 1e30, np.inf, np.nan]
    with np.errstate(over="ignore"):
        values = np.array([*sizes, *(-size for size in sizes)]).astype(source)
    bits = [x86_truncation(value, target) for value in parts_of(values)[0].tolist()]
    assert_cast(values, np.array(bits, f"u{target.itemsize}").view(target))


@pytest.mark.parametrize("half", "eE")
def test_every_half_widens_exactly(half):
    values = np.arange(2**16, dtype=np.uint16).view(dtype_of(half))
    with np.errstate(invalid="ignore"):
        expected = values.astype(np.float32)
    assert_cast(values, expected)


@pytest.mark.parametrize("half", "eE")
@pytest.mark.parametrize("source", "fdD")
def test_rounding_to_a_half_happens_once_with_ties_to_even(source, half):
    source, half = dtype_of(source), dtype_of(half)
    below = np.arange(np.array(np.inf, half).view(np.uint16), dtype=np.uint16)
    steps = below.view(half).astype(np.float64)
    gaps = np.diff(steps)
    ties = (steps + np.append(gaps, gaps[-1]) / 2).astype(np.finfo(source).dtype)
    values = np.concatenate([np.nextafter(ties, 0), ties, np.nextafter(ties, np.inf)])
    bits = np.concatenate([below, below + below % 2, below + 1])
    values, bits = np.concatenate([values, -values]), np.concatenate([bits, bits | 0x8000])
    assert_cast(values.astype(source), bits.view(half))


@pytest.mark.parametrize(("target", "digits"), [("E", 8), ("f", 24), ("F", 24), ("d", 53)])
@pytest.mark.parametrize("source", "ilIL")
def test_rounding_an_integer_happens_once_with_ties_to_even(source, target, digits):
    source, target = dtype_of(source), dtype_of(target)
    pairs = [(0, 0)]
    for bits in range(digits + 2, np.iinfo(source).max.bit_length() + 1):
        base, gap = 2 ** (bits - 1), 2 ** (bits - digits)
        tie = base + gap // 2
        pairs += [(tie, base), (tie + 1, base + gap)]
        pairs += [(tie + gap - 1, base + gap), (tie + gap, base + 2 * gap)]
    if source.kind == "i":
        pairs += [(-value, -rounded) for value, rounded in pairs]
    values, rounded = zip(*pairs, strict=True)
    assert_cast(np.array(values, source), np.array(rounded, np.float64).astype(target))
