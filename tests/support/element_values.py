"""Awkward and random values of every element type, and comparisons that see signed zeros."""

import numpy as np
import pytest

from gpuarray._kernels.dtypes import BY_CODE

try:
    import ml_dtypes
except ImportError:
    ml_dtypes = None


def dtype_of(code):
    """The dtype of a type code. Skips the test if that is bfloat16 and it is not installed."""
    if code != "E":
        return np.dtype(BY_CODE[code].name)
    if ml_dtypes is None:
        pytest.skip("bfloat16 needs ml_dtypes")
    return np.dtype(ml_dtypes.bfloat16)


def finfo(dtype):
    return (np if dtype.kind in "fc" else ml_dtypes).finfo(dtype)


def make_complex(real, imag):
    """Unlike ``real + 1j * imag``, this keeps infinities and signed zeros."""
    return np.stack([real, imag], axis=-1).view(np.result_type(real, np.complex64))[..., 0]


def cross(*axes):
    """Every combination of one value from each axis, as one flat array for each axis."""
    return [grid.ravel() for grid in np.meshgrid(*axes, indexing="ij")]


def special_values(dtype, brief=False):
    """Zeros, extremes and thresholds. ``brief`` gives fewer, for use in cross products."""
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        sizes = [0, 1, 2, 3, 7, 12, info.bits - 1, info.bits, info.bits + 1, 127, 255, 1100]
        sizes += [2**24 + 1, 2**31 - 1, 2**31, 2**32, 2**53 + 1, 2**63 - 1, 2**63]
        values = {*sizes, *(-size for size in sizes), info.min, info.min + 1, info.max}
        return np.array(sorted(x for x in values if info.min <= x <= info.max), dtype)
    if dtype.kind == "c":
        parts = special_values(np.finfo(dtype).dtype, brief)
        return make_complex(*cross(parts, parts))
    info = finfo(dtype)
    largest, eps = float(info.max), float(info.eps)
    sizes = [0, float(info.smallest_subnormal), 0.5, 1, 3, largest, np.inf]
    if not brief:
        tiny, overflow = float(info.tiny), np.log(largest)
        sizes += [tiny, tiny**0.5, eps, 0.1, 1 - eps / 2, 1 + eps, 1.5, np.pi / 2, 2, 2.5, np.pi]
        sizes += [23, 100, overflow - 0.1, overflow + 0.3, 2.02 * overflow, 1 / eps, largest**0.5]
    return np.array([*sizes, *(-float(size) for size in sizes), np.nan]).astype(dtype)


def random_values(dtype, rng, count):
    """Half of them of moderate size, and half with random bits (but no signalling NaN)."""
    if dtype.kind == "b":
        return rng.random(count) < 0.5
    if dtype.kind == "c":
        part = np.finfo(dtype).dtype
        return make_complex(random_values(part, rng, count), random_values(part, rng, count))
    wild = np.frombuffer(rng.bytes(count // 2 * dtype.itemsize), dtype).copy()
    if dtype.kind in "iu":
        moderate = rng.integers(-40 if dtype.kind == "i" else 0, 70, count - len(wild))
    else:
        moderate = rng.standard_normal(count - len(wild)) * rng.choice([1, 10], count - len(wild))
        with np.errstate(invalid="ignore"):
            wild[np.isnan(wild)] = np.nan
    return np.concatenate([moderate.astype(dtype), wild])


def parts_of(values):
    """Floats or complex numbers as float64, with a first axis of one or two parts."""
    with np.errstate(invalid="ignore"):
        parts = [values.real, values.imag] if values.dtype.kind == "c" else [values]
        return np.array([part.astype(np.float64) for part in parts])


def identical(actual, expected, any_zero=False):
    """Where two arrays agree, NaN for NaN and, unless ``any_zero``, in the signs of zeros."""
    if expected.dtype.kind in "biu":
        return actual == expected
    ours, theirs = parts_of(actual), parts_of(expected)
    same = (ours == theirs) & (any_zero | (np.signbit(ours) == np.signbit(theirs)))
    return (same | (np.isnan(ours) & np.isnan(theirs))).all(axis=0)


def assert_everywhere(good, inputs, actual, expected):
    """Fail with the first few inputs at which ``good`` is false."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    wrong = np.flatnonzero(~good)
    lines = [
        f"{[x[i].item() for x in inputs]}: {actual[i].item()}, expected {expected[i].item()}"
        for i in wrong[:: len(wrong) // 8 + 1]
    ]
    assert not lines, "\n".join([f"{len(wrong)} of {good.size} wrong, such as", *lines])
