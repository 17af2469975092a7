"""Compares the results of Fourier transforms, whose errors go by the largest element."""

import numpy


def assert_close(result, expected):
    """A device array has the shape and dtype of a NumPy one, and its values but for rounding."""
    __tracebackhide__ = True
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    largest = max(float(abs(expected).max(initial=0)), 1)
    epsilons = 4 if expected.dtype == "float16" else 64
    tolerance = epsilons * float(numpy.finfo(expected.dtype).eps) * largest
    numpy.testing.assert_allclose(result.get(), expected, rtol=0, atol=tolerance)
