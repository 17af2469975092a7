"""Assertions for tests of code that uses device arrays. They need no test framework."""

from numpy.testing import assert_, assert_no_warnings, assert_raises, assert_raises_regex

from gpuarray.testing._against_numpy import assert_like_numpy, assert_same
from gpuarray.testing._assertions import (
    assert_allclose,
    assert_almost_equal,
    assert_approx_equal,
    assert_array_almost_equal,
    assert_array_almost_equal_nulp,
    assert_array_equal,
    assert_array_less,
    assert_array_list_equal,
    assert_array_max_ulp,
    assert_equal,
)

__all__ = [
    "assert_",
    "assert_allclose",
    "assert_almost_equal",
    "assert_approx_equal",
    "assert_array_almost_equal",
    "assert_array_almost_equal_nulp",
    "assert_array_equal",
    "assert_array_less",
    "assert_array_list_equal",
    "assert_array_max_ulp",
    "assert_equal",
    "assert_like_numpy",
    "assert_no_warnings",
    "assert_raises",
    "assert_raises_regex",
    "assert_same",
]
