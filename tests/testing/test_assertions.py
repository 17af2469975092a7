import inspect
import subprocess
import sys

import numpy
import pytest

import gpuarray
from gpuarray import testing

ONE_UP = numpy.nextafter(1.0, 2.0)
# The name, a pair that passes, and a value in place of the second that fails.
CASES = [
    ("assert_allclose", [1.0, numpy.nan], [1 + 1e-8, numpy.nan], [1.001, numpy.nan]),
    ("assert_array_equal", [1, 2], [1.0, 2.0], [1, 3]),
    ("assert_equal", [1, 2], [1, 2], [1, 2, 3]),
    ("assert_array_less", [1, 2], [2, 3], [2, 2]),
    ("assert_array_almost_equal", [1.0], [1 + 1e-6], [1 + 2e-6]),
    ("assert_almost_equal", [1j], [1j + 1e-7], [1j + 2e-7]),
    ("assert_approx_equal", 100.0, 100.00001, 100.001),
    ("assert_array_almost_equal_nulp", [1.0], [ONE_UP], [1 + 1e-15]),
    ("assert_array_max_ulp", [1.0], [ONE_UP], [1 + 1e-15]),
]


@pytest.mark.parametrize(("name", "actual", "near", "far"), CASES)
@pytest.mark.parametrize("second", [numpy.array, gpuarray.array])
def test_an_assertion_passes_and_fails_where_numpys_does(name, actual, near, far, second):
    getattr(testing, name)(gpuarray.array(actual), second(near))
    with pytest.raises(AssertionError) as theirs:
        getattr(numpy.testing, name)(numpy.array(actual), numpy.array(far))
    with pytest.raises(AssertionError) as ours:
        getattr(testing, name)(gpuarray.array(actual), second(far))
    assert str(ours.value) == str(theirs.value)


@pytest.mark.parametrize("name", [case[0] for case in CASES])
def test_an_assertion_has_numpys_parameters_and_defaults(name):
    ours, theirs = (
        [
            (each.name, each.kind, each.default)
            for each in inspect.signature(getattr(module, name)).parameters.values()
        ]
        for module in (testing, numpy.testing)
    )
    assert ours == theirs


@pytest.mark.parametrize("name", ["allclose", "array_equal", "equal", "array_less"])
def test_strict_compares_dtypes(name):
    x, y = gpuarray.ones(2, "float32"), gpuarray.ones(2) + (name == "array_less")
    getattr(testing, f"assert_{name}")(x, y)
    with pytest.raises(AssertionError, match="dtypes"):
        getattr(testing, f"assert_{name}")(x, y, strict=True)


def test_device_values_are_found_in_containers_and_tolerances():
    a = gpuarray.arange(3.0)
    testing.assert_equal({"x": [a, (a[1], "text")]}, {"x": [[0, 1, 2], (1, "text")]})
    testing.assert_allclose([a[0], a[2]], [0.5, 2], atol=a[1])
    with pytest.raises(AssertionError):
        testing.assert_equal(-a[0], 0.0)  # NumPy tells the zeros apart only in scalars


def test_max_ulp_returns_the_distances():
    assert testing.assert_array_max_ulp(gpuarray.ones(2), [1.0, ONE_UP]).max() == 1


def test_lists_of_arrays_must_agree_in_type_length_and_values():
    a = gpuarray.arange(3)
    testing.assert_array_list_equal([a, a[:1]], [[0, 1, 2], numpy.zeros(1)])
    for other, message in [((a, a), "list and tuple"), ([a], "2 and 1"), ([a, -a], "item 1")]:
        with pytest.raises(AssertionError, match=message):
            testing.assert_array_list_equal([a, a], other)


def test_the_module_loads_at_first_use_and_needs_no_test_framework():
    source = """
import sys, gpuarray
assert not {"gpuarray.testing", "numpy.testing", "zipfile"} & (sys.modules.keys() - before)
if numpy.lib.NumpyVersion(numpy.__version__) >= "2.6.0":
    sys.modules["pytest"] = None  # numpy.testing imports it if it can
gpuarray.testing.assert_raises(AttributeError, lambda: gpuarray.tested)
assert not any(map(sys.modules.get, ["pytest", "hypothesis"]))
"""
    start = "import sys, numpy; before = set(sys.modules)"
    subprocess.run([sys.executable, "-c", start + source], check=True)
