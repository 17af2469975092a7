"""Comparing a special function with SciPy's."""

import itertools
import warnings

import numpy
import pytest
import scipy.special

import gpuarray
from gpuarray.scipy import special

EDGES = (-numpy.inf, -3, -2.5, -1, -0.5, -0.0, 0, 0.3, 0.5, 1, 2, 2.5, numpy.inf, numpy.nan)

# SciPy's answers at the ends of domains change between releases.
with_current_scipy = pytest.mark.skipif(
    numpy.lib.NumpyVersion(scipy.__version__) < "1.18.0", reason="the edge values are SciPy 1.18's"
)


def grid(*axes, dtype="float64"):
    """Every combination, as one flat array for each axis."""
    return [numpy.array(column, dtype) for column in zip(*itertools.product(*axes), strict=True)]


def ours(name, *arguments):
    """All the arrays are flat and contiguous, so that a function needs one kernel for a dtype."""
    arrays = [gpuarray.asarray(a.flatten()) for a in numpy.broadcast_arrays(*arguments)]
    return getattr(special, name)(*arrays).get()


def scipys(name, *arguments):
    with warnings.catch_warnings(action="ignore"):
        return numpy.ravel(getattr(scipy.special, name)(*arguments))


def assert_like_scipy(name, *arguments, rtol=1e-12, atol=1e-300):
    found, expected = ours(name, *arguments), scipys(name, *arguments)
    assert found.dtype == expected.dtype
    numpy.testing.assert_allclose(found, expected, rtol, atol)
