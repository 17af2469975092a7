"""Subclasses in the methods of ufuncs and in the reductions."""

import numpy
import pytest

import gpuarray
from support.arrays import assert_expression, assert_same, expressions


def instance(xp, **methods):
    return xp.arange(1.0, 7.0).reshape(2, 3).view(type("Sub", (xp.ndarray,), methods))


@pytest.mark.parametrize("name", ["add", "logical_or", "subtract"])
@pytest.mark.parametrize(
    "call",
    [
        lambda f, a: f.reduce(a),
        lambda f, a: f.reduce(a[0]),
        lambda f, a: f.accumulate(a),
        lambda f, a: f.reduceat(a, [0]),
        lambda f, a: f.outer([1, 2], a),
    ],
)
def test_a_result_has_numpys_class(name, call):
    ours, theirs = (call(getattr(xp, name), instance(xp)) for xp in (gpuarray, numpy))
    assert (type(ours).__name__, ours.tolist()) == (type(theirs).__name__, theirs.tolist())


@pytest.mark.parametrize(
    "name",
    [
        "sum",
        "prod",
        "min",
        "max",
        "any",
        "all",
        "argmin",
        "argmax",
        "cumsum",
        "cumprod",
        "mean",
        "var",
        "std",
        "trace",
    ],
)
def test_a_function_calls_an_override_with_numpys_keywords(name):
    given = [{}] if name.startswith(("cum", "trace")) else [{}, {"axis": 1, "keepdims": True}]
    for options in given:
        ours, theirs = (
            getattr(xp, name)(instance(xp, **{name: lambda _, **seen: seen}), **options)
            for xp in (gpuarray, numpy)
        )
        assert ours == theirs


FOLDS = ["sum", "prod", "min", "max", "mean", "var", "std", "cumsum", "cumprod"]
OTHERS = ["any", "all", "ptp", "count_nonzero", "cumulative_sum", "cumulative_prod"]


@pytest.mark.parametrize("name", [*FOLDS, *(f"nan{name}" for name in FOLDS), *OTHERS])
def test_a_function_reaches_an_override_of_ufuncs(name):
    methods = set()

    def unwrap(_, function, method, *inputs, **options):
        methods.add(method)
        return getattr(function, method)(*map(gpuarray.asarray, inputs), **options)

    host = numpy.array([[1, numpy.nan, 3], [4, 5, 0]])
    a = gpuarray.array(host).view(type("Sub", (gpuarray.ndarray,), {"__array_ufunc__": unwrap}))
    expected = getattr(numpy, name.replace("cumulative_", "cum"))(host, axis=1)
    assert_same(getattr(gpuarray, name)(a, axis=1), expected, rtol=1e-12)
    assert ("accumulate" if "cum" in name else "reduce") in methods
    assert_same(gpuarray.asarray(a), host)


def test_an_override_of_ufuncs_keeps_the_rules_of_means_and_variances():
    class Passing(gpuarray.ndarray):
        def __array_ufunc__(self, function, method, *inputs, **options):
            return getattr(function, method)(*map(gpuarray.asarray, inputs), **options)

    whole = gpuarray.array([1, 2, 4]).view(Passing)
    assert_same(gpuarray.mean(whole, dtype=int), numpy.int64(2))
    assert_same(gpuarray.var(whole, mean=2), numpy.float64(5 / 3), rtol=1e-12)
    gappy = gpuarray.array([[1, 3, numpy.nan], [1, 2, 3]]).view(Passing)
    assert_same(gpuarray.nanvar(gappy, 1, ddof=2), numpy.array([numpy.nan, 2]))


def test_a_count_of_all_elements_is_a_plain_scalar():
    count = gpuarray.count_nonzero(instance(gpuarray))
    assert (type(count), gpuarray.isscalar(count), count.item()) == (gpuarray.ndarray, True, 6)


@expressions("""
    xp.sum(f, keepdims=np._NoValue, where=np._NoValue), xp.argmax(f, keepdims=np._NoValue)
    xp.max(f, 0, keepdims=np._NoValue, initial=np._NoValue, where=np._NoValue)
    xp.any(f, where=np._NoValue), xp.ptp(f, keepdims=np._NoValue)
    xp.mean(i, dtype=int, keepdims=np._NoValue, where=np._NoValue)
    xp.var(f, keepdims=np._NoValue, where=np._NoValue, mean=np._NoValue)
    xp.nanstd(f, keepdims=np._NoValue, where=np._NoValue, mean=1)
""")
def test_a_wrapper_may_pass_on_numpys_marker_for_no_argument(source):
    assert_expression(source, rtol=1e-5)
