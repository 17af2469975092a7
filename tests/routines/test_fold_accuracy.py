"""The rounding errors of sums, variances and scans. Run it to print those in docs/accuracy.md.

Errors are in units of roundoff, half of `finfo.eps`. Each input has so few bits that float64 (for
float32) or int64 (for float64) adds it exactly.
"""

from fractions import Fraction

import numpy
import pytest

import gpuarray

LAYOUTS = {
    "whole": ((3_000_001,), 0),
    "rows": ((2048, 1000), 1),
    "short rows": ((1 << 17, 16), 1),
    "columns": ((256, 8192), 0),
    "tall columns": ((700_000, 3), 0),
}
KINDS = ("uniform", "constant")


def fixed_point(kind, shape, axis, dtype):
    """Whole numbers and the power of two that scales them to [0, 1), exactly in `dtype`."""
    bits = numpy.finfo(dtype).nmant + 1
    drawn = [1 if kind == "constant" and d == axis else n for d, n in enumerate(shape)]
    whole = numpy.random.default_rng(0).integers(0, 2**bits, drawn)
    return numpy.ascontiguousarray(numpy.broadcast_to(whole, shape)), 2.0**-bits


def sum_errors(kind, layout, dtype):
    """The largest errors of our sum, our mean, NumPy's sum and NumPy's pairwise sum."""
    shape, axis = layout
    whole, scale = fixed_point(kind, shape, axis, dtype)
    host = (whole * scale).astype(dtype)
    high, low = ((whole >> 30).sum(axis) * 2.0**30, (whole & 2**30 - 1).sum(axis) * 1.0)

    def error(total):
        gap = (numpy.asarray(total, "float64") / scale - high) - low
        return float(numpy.max(abs(gap) / numpy.maximum(high + low, 1))) / scale

    device = gpuarray.array(host)
    pairwise = numpy.ascontiguousarray(numpy.moveaxis(host, axis, -1)).sum(-1)
    mean = device.mean(axis).get().astype("float64") * shape[axis]
    return error(device.sum(axis).get()), error(mean), error(host.sum(axis)), error(pairwise)


def scan_errors(kind, layout):
    """The largest errors of our float32 cumsum and of NumPy's."""
    shape, axis = layout
    whole, scale = fixed_point(kind, shape, axis, "float32")
    host, exact = (whole * scale).astype("float32"), whole.cumsum(axis) * scale
    totals = gpuarray.cumsum(host, axis).get(), host.cumsum(axis)
    return [float(numpy.max(abs(t - exact) / numpy.maximum(exact, scale))) / scale for t in totals]


def hard_variances(case, layout):
    shape, axis = layout
    host = numpy.random.default_rng(0).standard_normal(shape, "float32")
    if case == "offset":
        host += 1e6
    elif case == "outlier first":
        numpy.moveaxis(host, axis, 0)[0] = 1e7
    elif case == "huge":
        host = 1e20 + host * 1e15
    elif case == "tiny":
        host *= 1e-15
    return host


def variance_errors(case, layout):
    """The largest errors of our float32 variance and of NumPy's, against two passes in float64."""
    host, axis = hard_variances(case, layout), layout[1]
    exact = host.astype("float64").var(axis)
    with numpy.errstate(all="ignore"):
        results = gpuarray.var(host, axis).get(), host.var(axis)
    return [float(numpy.max(abs(result - exact) / exact)) * 2**24 for result in results]


VARIANCE_CASES = ("normal", "offset", "outlier first", "huge", "tiny")
every_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


@every_layout
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_sums_and_means_are_as_accurate_as_pairwise_ones(dtype, kind, layout):
    total, mean, _, pairwise = sum_errors(kind, layout, dtype)
    bound = max(pairwise, 3)  # either sum can be the luckier one by a rounding or two
    assert total <= bound
    assert mean <= bound + 2  # it is divided, and multiplied again here


def test_sums_of_gapped_and_transposed_views_are_as_accurate():
    whole, scale = fixed_point("uniform", (150, 160, 170), 0, "float32")
    device = gpuarray.array((whole * scale).astype("float32"))
    for view in (lambda a: a[::-1, 1:, ::2], lambda a: a.transpose(2, 0, 1)[:, ::2]):
        for axis in (None, (0, 2), (0, 1), 1):
            exact = view(whole).sum(axis) * scale
            numpy.testing.assert_allclose(view(device).sum(axis).get(), exact, rtol=4.5 * scale)


def test_ones_are_counted_beyond_the_last_whole_float32():
    ones = gpuarray.broadcast_to(gpuarray.ones(1, "float32"), (2**24 + 2**20,))
    assert (float(ones.sum()), float(ones.mean())) == (2**24 + 2**20, 1)


@every_layout
@pytest.mark.parametrize("kind", KINDS)
def test_running_sums_are_no_less_accurate_than_numpys(kind, layout):
    ours, numpys = scan_errors(kind, layout)
    assert ours <= numpys
    assert ours <= 6 or layout is LAYOUTS["columns"]


@every_layout
@pytest.mark.parametrize("case", VARIANCE_CASES)
def test_variances_keep_their_digits(case, layout):
    assert variance_errors(case, layout)[0] <= 30


def test_a_float64_variance_far_from_zero_matches_the_exact_one():
    host = 1e15 + numpy.random.default_rng(0).integers(0, 100, 100_000)
    gaps = (host - 1e15).astype("int64")
    exact = Fraction(int((gaps**2).sum()), gaps.size) - Fraction(int(gaps.sum()), gaps.size) ** 2
    assert float(gpuarray.var(host)) == pytest.approx(float(exact), rel=1e-15)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64"])
def test_the_variance_of_constant_data_is_exactly_zero(dtype):
    for value in (0.1, numpy.finfo(dtype).max, numpy.finfo(dtype).smallest_subnormal):
        a = gpuarray.full((300, 301), value, dtype)
        for axis in (None, 0, 1):
            assert not a.var(axis).any()


@pytest.mark.parametrize("length", [2, 1000, 100_000])
def test_a_variance_too_large_for_its_type_is_infinite(length):
    host = numpy.resize(numpy.array([1e30, -1e30], "float32"), length)
    assert float(gpuarray.var(host)) == numpy.inf


if __name__ == "__main__":
    for label, layout in LAYOUTS.items():
        print(f"{label}: shape {layout[0]}, axis {layout[1]}")
        rows = {}
        for kind in KINDS:
            for dtype in ("float32", "float64"):
                title = f"{kind} {dtype}: sum, mean, NumPy's sum, pairwise"
                rows[title] = sum_errors(kind, layout, dtype)
            rows[f"{kind} cumsum: ours, NumPy's"] = scan_errors(kind, layout)
        for case in VARIANCE_CASES:
            rows[f"{case} var: ours, NumPy's"] = variance_errors(case, layout)
        for title, errors in rows.items():
            print(f"  {title:54}", *(f"{error:10.3g}" for error in errors))
