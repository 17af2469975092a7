"""Filters that run a user's function, against SciPy's."""

import functools

import numpy
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose

import gpuarray
from gpuarray import jit
from gpuarray.scipy import ndimage
from gpuarray.scipy.ndimage import _callbacks
from support.filtering import MODES, check, holes, image

X = image((6, 7))


def accumulates(x):
    total = x[0]
    total += x[1]
    return total + x[0]


def branches(x, floor, scale=1):
    count = 0
    for value in x:
        if value > floor:
            count += 1
    return count * scale


@pytest.mark.parametrize(
    "function",
    [
        numpy.mean,
        numpy.nanmedian,
        sum,
        len,
        max,
        lambda x: x @ numpy.arange(6) + numpy.dot(x, x),
        accumulates,
        lambda x: x.max() - x.min(),
        lambda x: x.std(ddof=1) + x.argmax(),
        lambda x: numpy.percentile(x, 30),
        lambda x: numpy.percentile(x, q=30, method="lower"),
        lambda x: (numpy.clip(x, -9, x[0]) + numpy.clip(x, None, 20)).sum(),
        lambda x: numpy.sort(x)[1:-1].mean(),
        lambda x: (numpy.arange(6) * x).sum(),
        lambda x: numpy.where(x > x[2], abs(x), 0).reshape(2, 3).max(axis=1)[0],
    ],
)
def test_a_function_of_arrays_matches(function):
    check("generic_filter", X, function, (2, 3), mode="constant", cval=2.5, atol=1e-10)


def test_a_reduction_of_ours_is_taken_too():
    expected = scipy.ndimage.generic_filter(X, numpy.std, 3)
    assert_allclose(ndimage.generic_filter(X, gpuarray.std, 3).get(), expected)


def test_a_function_that_branches_matches_in_batches(monkeypatch):
    monkeypatch.setattr(_callbacks, "_BATCH_ELEMENTS", 100)
    extras = {"extra_arguments": (9,), "extra_keywords": {"scale": 1.5}}
    check("generic_filter", X.astype("b"), branches, footprint=holes((3, 4)), origin=1, **extras)
    check("generic_filter", X, numpy.max, 3, axes=0)


class Counter:
    def count(self, x, floor, scale=1):
        return branches(x, floor, scale)


@pytest.mark.parametrize(
    "function", [functools.partial(branches), Counter().count, jit.rawkernel(device=True)(branches)]
)
def test_keywords_reach_any_callable_that_is_compiled(function):
    extras = {"extra_arguments": (9,), "extra_keywords": {"scale": 1.5}}
    expected = scipy.ndimage.generic_filter(X, branches, 3, **extras)
    assert_allclose(ndimage.generic_filter(X, function, 3, **extras).get(), expected)


def test_a_function_that_cannot_run_on_the_device_is_refused():
    with pytest.raises(TypeError, match="cannot run on the device"):
        ndimage.generic_filter(X, lambda x: len(numpy.unique(x)), 3)
    with pytest.raises(TypeError, match="one number"):
        ndimage.generic_filter(X, lambda x: x + 1, 3)


def test_a_keyword_that_the_function_lacks_is_refused():
    with pytest.raises(TypeError, match="unexpected keyword argument 'scal'"):
        ndimage.generic_filter(X, branches, 3, extra_arguments=(9,), extra_keywords={"scal": 2})


def slices(line, results, a):
    results[...] = line[:-2] + a * line[2:]


def loops(line, results, a):
    for n in range(len(results)):
        results[n] = line[n] if line[n + 2] > a else -line[n + 1]


@pytest.mark.parametrize("function", [slices, loops])
def test_a_function_of_lines_matches(function):
    for axis in range(3):
        x = image((3, 4, 5))
        check("generic_filter1d", x, function, 3, axis, origin=1, extra_arguments=(2,))


def test_a_raw_kernel_gets_each_window():
    code = """extern "C" __global__ void ends(const double* x, int n, double* y) {
      y[0] = x[n - 1] - 2 * x[0];
    }"""
    result = ndimage.generic_filter(X, gpuarray.RawKernel(code, "ends"), (2, 3))
    assert_allclose(
        result.get(), scipy.ndimage.generic_filter(X, lambda x: x[-1] - 2 * x[0], (2, 3))
    )
    with pytest.raises(NotImplementedError, match="extra arguments"):
        ndimage.generic_filter(X, gpuarray.RawKernel(code, "ends"), 3, extra_arguments=(1,))


def test_a_raw_kernel_gets_each_line():
    code = """extern "C" __global__
    void ends(const double* x, ptrdiff_t n, double* y, ptrdiff_t m) {
      for (ptrdiff_t k = 0; k < m; ++k) y[k] = x[k] + 3 * x[k + n - m];
    }"""
    result = ndimage.generic_filter1d(X, gpuarray.RawKernel(code, "ends"), 3, axis=0)
    assert_allclose(result.get(), scipy.ndimage.correlate1d(X, [1, 0, 3], axis=0))


def test_a_reduction_kernel_sees_one_window():
    above = "x > _raw_x[_in_ind.size() / 2] ? _j : 0"
    kernel = gpuarray.ReductionKernel("X x", "Y y", above, "a + b", "y = a / _in_ind.size()", "0")
    expected = scipy.ndimage.generic_filter(X, lambda x: numpy.flatnonzero(x > x[4]).sum() / 9, 3)
    assert_allclose(ndimage.generic_filter(X, kernel, 3).get(), expected)


needs_oracle = pytest.mark.skipif(
    not hasattr(scipy.ndimage, "vectorized_filter"), reason="this SciPy has no vectorized_filter"
)


@needs_oracle
@pytest.mark.parametrize("mode", [*MODES, "valid"])
@pytest.mark.parametrize("batch_memory", [800, numpy.inf])
def test_a_vectorized_function_matches(mode, batch_memory):
    options = {"mode": mode, "batch_memory": batch_memory, "atol": 1e-12}
    options |= {"constant": {"cval": 2}, "wrap": {"origin": (1, 0)}}.get(mode, {})
    check("vectorized_filter", X, numpy.sum, size=(3, 4), **options)
    check("vectorized_filter", X, numpy.mean, footprint=holes((3, 4)), axes=(1, 0), **options)


@needs_oracle
def test_batches_are_cut_along_an_axis_that_is_not_filtered():
    check("vectorized_filter", X[:2], numpy.max, size=3, axes=0, batch_memory=100)


def test_a_vectorized_filter_reflects_in_the_mode_grid_mirror():
    result = ndimage.vectorized_filter(X, numpy.sum, size=3, mode="grid-mirror")
    assert_allclose(result.get(), scipy.ndimage.correlate(X, numpy.ones((3, 3))))


def test_complex_elements_need_only_the_alignment_of_their_parts():
    x = gpuarray.arange(7, dtype="f")[1:].view("F")
    result = ndimage.vectorized_filter(x, numpy.sum, size=2, mode="constant", cval=1j)
    assert result.tolist() == [1 + 3j, 4 + 6j, 8 + 10j]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"size": 0},
        {"size": (3,)},
        {"size": 3, "footprint": [[1]]},
        {"size": 3, "origin": 0.5},
        {"size": 3, "cval": 1},
        {"size": 3, "mode": "valid", "origin": 1},
        {"size": 3, "mode": "torus"},
        {"size": 3, "batch_memory": 8},
    ],
)
def test_a_vectorized_filter_refuses_bad_options(options):
    with pytest.raises(ValueError, match=r"size|origin|cval|mode|batch_memory"):
        ndimage.vectorized_filter(X, numpy.sum, **options)
